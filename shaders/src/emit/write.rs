//! A stage in other shading languages.

use std::error::Error;

use naga::back::pipeline_constants::process_overrides;
use naga::back::{hlsl, msl, spv, wgsl};
use naga::proc::IndexableLength;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{AddressSpace, ArraySize, Module, ResourceBinding, Type, TypeInner};
use reglow_protocol::{Diagnostic, Outcome, Place, Stage};

use super::{EmittedBinding, EmittedStage, names, text};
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

#[derive(Clone, Copy, Default)]
pub struct TargetOptions<'a> {
    /// Leaves Y pointing up in SPIR-V's clip space, for an engine that turns its viewport over by itself.
    pub keeps_y: bool,
    /// The stage that a vertex stage feeds. HLSL's outputs must be listed just as that one lists its inputs.
    pub next: Option<&'a EmittedStage>,
}

/// A stage as Reglow itself runs it, which tells whether every backend of wgpu can take it.
pub fn translate(stage: &Stage, target: Target) -> Result<Vec<u8>, Diagnostic> {
    let group = stage.decode_module().is_ok_and(|it| it.entry_points[0].stage == naga::ShaderStage::Fragment).into();
    let binding = |index: usize| EmittedBinding {
        name: String::new(),
        place: [group, index as u32],
        kind: None,
        combined_place: None,
        is_push_constant: false,
        metal_index: index as u8,
    };
    let emitted = EmittedStage {
        file: stage.file.clone(),
        language: stage.language,
        entry_point: "main".into(),
        module: stage.module.clone(),
        bindings: (0..stage.resources.len()).map(binding).collect(),
        metal_sizes: stage.resources.len() as u8,
    };
    emitted.write(target, TargetOptions::default()).map(|(bytes, _)| bytes)
}

/// The content of a file, and what its entry point is called there.
type Written = (Vec<u8>, String);

impl EmittedStage {
    /// The content is UTF-8, or SPIR-V's words in little-endian order.
    pub fn write(&self, target: Target, options: TargetOptions) -> Result<Written, Diagnostic> {
        let outcome = guarded(self.file.clone(), |diagnostics| {
            let failed =
                |error| Diagnostic::error(Place::file(&self.file), format!("cannot write this as {target}: {error}"));
            self.try_write(target, options).map_err(|error| diagnostics.push(failed(error))).ok()
        });
        let Outcome { value, mut diagnostics } = outcome;
        value.ok_or_else(|| diagnostics.remove(0))
    }

    /// Each resource of the module, with its type and its binding.
    fn resources<'a>(
        &'a self,
        module: &'a Module,
    ) -> impl Iterator<Item = (ResourceBinding, &'a TypeInner, &'a EmittedBinding)> {
        module.global_variables.iter().filter_map(|(_, global)| {
            let place = global.binding?;
            // An unused declaration may have the same place.
            let candidates = self.bindings.iter().filter(|it| it.place == [place.group, place.binding]);
            Some((place, &module.types[global.ty].inner, candidates.max_by_key(|it| it.kind.is_some())?))
        })
    }

    fn try_write(&self, target: Target, options: TargetOptions) -> Result<Written, Box<dyn Error>> {
        let mut module = Stage::decode(&self.module)?;
        let mut info = crate::wgsl::validate(&module)?;
        // Only WGSL's writer can leave an `override` for the engine to set, and not as the length of an array.
        let has_open_length =
            module.types.iter().any(|(_, ty)| matches!(ty.inner, TypeInner::Array { size: ArraySize::Pending(_), .. }));
        if (target != Target::Wgsl || has_open_length) && !module.overrides.is_empty() {
            let (resolved, resolved_info) = process_overrides(&module, &info, None, &Default::default())?;
            (module, info) = (resolved.into_owned(), resolved_info.into_owned());
            settle_lengths(&mut module)?;
        }
        if target != Target::SpirV {
            names::spell_as_identifiers(&mut module);
        }
        let native = |binding: &EmittedBinding| binding.combined_place.unwrap_or(binding.place);
        let (text, entry_point, keywords) = match target {
            Target::SpirV => {
                let binding_map = self.resources(&module).map(|(place, _, it)| {
                    let [descriptor_set, binding] = native(it);
                    (place, spv::BindingInfo { descriptor_set, binding, binding_array_size: None })
                });
                let mut writer =
                    spv::Options { lang_version: (1, 3), binding_map: binding_map.collect(), ..Default::default() };
                writer.flags |= spv::WriterFlags::DEBUG;
                writer.flags.set(spv::WriterFlags::ADJUST_COORDINATE_SPACE, !options.keeps_y);
                let pushed = self.bindings.iter().find(|it| it.is_push_constant).map(|it| &it.name);
                for (_, global) in
                    module.global_variables.iter_mut().filter(|(_, it)| pushed.is_some() && it.name.as_ref() == pushed)
                {
                    (global.space, global.binding) = (AddressSpace::Immediate, None);
                }
                // The types of pointers follow their variables' spaces.
                let info = Validator::new(ValidationFlags::empty(), Capabilities::all()).validate(&module)?;
                let words = spv::write_vec(&module, &info, &writer, None)?;
                return Ok((words.into_iter().flat_map(u32::to_le_bytes).collect(), self.entry_point.clone()));
            }
            Target::Wgsl => {
                let text =
                    text::with_member_sizes(&wgsl::write_string(&module, &info, wgsl::WriterFlags::empty())?, &module);
                // Browsers refuse a derivative in a branch, which OpenGL, Vulkan, Metal and Direct3D all allow.
                let is_fragment = module.entry_points[0].stage == naga::ShaderStage::Fragment;
                let header = if is_fragment { "diagnostic(off, derivative_uniformity);\n\n" } else { "" };
                (header.to_owned() + &text, self.entry_point.clone(), naga::keywords::wgsl::RESERVED)
            }
            Target::Msl => {
                let target = |(place, ty, binding): (_, &TypeInner, &EmittedBinding)| {
                    let (index, unbound) =
                        (Some(binding.metal_index), msl::BindTarget { mutable: true, ..Default::default() });
                    let target = match ty {
                        TypeInner::Image { .. } => msl::BindTarget { texture: index, ..unbound },
                        TypeInner::Sampler { .. } => {
                            msl::BindTarget { sampler: index.map(msl::BindSamplerTarget::Resource), ..unbound }
                        }
                        _ => msl::BindTarget { buffer: index, ..unbound },
                    };
                    (place, target)
                };
                let (resources, sizes_buffer) = (self.resources(&module).map(target).collect(), Some(self.metal_sizes));
                let resources = msl::EntryPointResources { resources, sizes_buffer, ..Default::default() };
                let per_entry_point_map = [(module.entry_points[0].name.clone(), resources)].into();
                let writer = msl::Options { lang_version: (2, 4), per_entry_point_map, ..Default::default() };
                let (text, mut written) = msl::write_string(&module, &info, &writer, &Default::default())?;
                (text, written.entry_point_names.remove(0)?, VECTOR_TYPES)
            }
            Target::Hlsl => {
                let binding_map = self.resources(&module).map(|(place, _, it)| {
                    let [space, register] = native(it);
                    Ok((place, hlsl::BindTarget { space: u8::try_from(space)?, register, ..Default::default() }))
                });
                let binding_map = binding_map.collect::<Result<_, Box<dyn Error>>>()?;
                let writer = hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, binding_map, ..Default::default() };
                let next = options.next.map(|next| Stage::decode(&next.module)).transpose()?;
                let next = next.as_ref().and_then(|it| hlsl::FragmentEntryPoint::new(it, &it.entry_points[0].name));
                let mut text = String::new();
                let mut written =
                    hlsl::Writer::new(&mut text, &writer, &Default::default()).write(&module, &info, next.as_ref())?;
                (text::with_plain_samplers(&text), written.entry_point_names.remove(0)?, VECTOR_TYPES)
            }
        };
        let restore = |text: &str| names::restore(text, &module, keywords);
        Ok((restore(&text).into(), restore(&entry_point)))
    }
}

/// Writes out the lengths of arrays that are still the names of overrides, whose values are known by now.
fn settle_lengths(module: &mut Module) -> Result<(), Box<dyn Error>> {
    for (handle, ty) in module.types.clone().iter() {
        if let TypeInner::Array { base, size: size @ ArraySize::Pending(_), stride } = ty.inner
            && let IndexableLength::Known(length) = size.resolve(module.to_ctx())?
        {
            let inner = TypeInner::Array { base, size: ArraySize::Constant(length.try_into()?), stride };
            // The name keeps it apart from an equal type that the module may have.
            module.types.replace(handle, Type { name: Some(format!("settled{}", handle.index())), inner });
        }
    }
    Ok(())
}

/// The words of HLSL and MSL that end in a digit, and that someone might give to a variable in another language.
const VECTOR_TYPES: &[&str] =
    &["float2", "float3", "float4", "half2", "half3", "half4", "int2", "int3", "int4", "uint2", "uint3", "uint4"];
