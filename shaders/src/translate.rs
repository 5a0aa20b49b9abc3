//! A stage in other shading languages.

use std::error::Error;

use naga::back::{hlsl, msl, spv, wgsl};
use reglow_ir::Form;
use reglow_protocol::{Diagnostic, Outcome, Place, Stage};

use crate::stack::guarded;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Target {
    #[strum(to_string = "SPIR-V")]
    SpirV,
    Wgsl,
    Msl,
    Hlsl,
}

/// The content of a file: UTF-8, or SPIR-V's words in little-endian order. The entry point is `main` (`main_` in MSL).
///
/// Bindings are those of [`Stage::resources`]. In HLSL the binding is the register and the group the space; in MSL it
/// is the index of the buffer, texture or sampler, and the lengths of runtime arrays are in the buffer after the last.
pub fn translate(stage: &Stage, target: Target) -> Result<Vec<u8>, Diagnostic> {
    let outcome = guarded(stage.file.clone(), |diagnostics| {
        let failed =
            |error| Diagnostic::error(Place::file(&stage.file), format!("cannot write this as {target}: {error}"));
        write(stage, target).map_err(|error| diagnostics.push(failed(error))).ok()
    });
    let Outcome { value, mut diagnostics } = outcome;
    value.ok_or_else(|| diagnostics.remove(0))
}

fn write(stage: &Stage, target: Target) -> Result<Vec<u8>, Box<dyn Error>> {
    // This is the stage's module, but with the user's names.
    let annotated = reglow_ir::decode_annotated(&stage.source)?;
    let (module, _) = reglow_ir::canonical_as(Form::Named, &annotated, &annotated.entry_points[0]);
    let info = crate::wgsl::validate(&module)?;
    Ok(match target {
        Target::SpirV => {
            let options = spv::Options { lang_version: (1, 3), ..Default::default() };
            let flags = options.flags - spv::WriterFlags::DEBUG;
            let words = spv::write_vec(&module, &info, &spv::Options { flags, ..options }, None)?;
            words.into_iter().flat_map(u32::to_le_bytes).collect()
        }
        Target::Wgsl => wgsl::write_string(&module, &info, wgsl::WriterFlags::empty())?.into(),
        Target::Msl => {
            let per_entry_point_map = [("main".into(), metal_bindings(&module)?)].into();
            let options = msl::Options { lang_version: (2, 4), per_entry_point_map, ..Default::default() };
            let (text, written) = msl::write_string(&module, &info, &options, &Default::default())?;
            written.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
            text.into()
        }
        Target::Hlsl => {
            let options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, ..Default::default() };
            let mut text = String::new();
            let written = hlsl::Writer::new(&mut text, &options, &Default::default()).write(&module, &info, None)?;
            written.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
            text.into()
        }
    })
}

fn metal_bindings(module: &naga::Module) -> Result<msl::EntryPointResources, Box<dyn Error>> {
    let mut bindings = msl::EntryPointResources::default();
    for (_, global) in module.global_variables.iter() {
        let Some(binding) = global.binding else { continue };
        let slot = u8::try_from(binding.binding)?;
        let target = msl::BindTarget {
            buffer: Some(slot),
            texture: Some(slot),
            sampler: Some(msl::BindSamplerTarget::Resource(slot)),
            mutable: true,
            ..Default::default()
        };
        let target = match module.types[global.ty].inner {
            naga::TypeInner::Image { .. } => msl::BindTarget { buffer: None, sampler: None, ..target },
            naga::TypeInner::Sampler { .. } => msl::BindTarget { buffer: None, texture: None, ..target },
            _ => msl::BindTarget { texture: None, sampler: None, ..target },
        };
        bindings.resources.insert(binding, target);
    }
    bindings.sizes_buffer = Some(u8::try_from(bindings.resources.len())?);
    Ok(bindings)
}
