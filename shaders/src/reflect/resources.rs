//! The last step for a stage: its final form, its bindings, and what each of them is.

use naga::valid::FunctionInfo;
use naga::{
    AddressSpace, GlobalVariable, Handle, ImageClass, ImageDimension, Module, ResourceBinding, ScalarKind, ShaderStage,
    StorageAccess, TypeInner,
};
use reglow_protocol::{Blob, BufferSource, Dimension, Resource, ResourceKind, Scalar, Stage, Texture, TextureClass};

use super::Block;
use crate::entry::{Fault, Prepared};
use crate::link::Interface;
use crate::source_map::CodeLines;
use crate::wgsl;

/// A [`Stage`] but for what depends on comments and on where its lines were written.
pub(crate) struct Bound {
    pub module: Blob,
    pub resources: Vec<Resource>,
    /// As in [`SourceMap`](reglow_protocol::SourceMap).
    pub annotated: Blob,
    pub loops: Vec<Option<u32>>,
    pub has_assertions: bool,
    /// For each code line, whether `annotated` has anything from it.
    pub used_lines: Vec<bool>,
}

/// `lines` are those of the text that `prepared` was compiled from.
pub(crate) fn bind(prepared: &Prepared, interface: Option<&Interface>, lines: &CodeLines) -> Result<Bound, Fault> {
    let _span = tracing::debug_span!("bind").entered();
    let mut annotated = prepared.module.clone();
    if let Some(interface) = interface {
        interface.wrap(&mut annotated, &prepared.ports);
    }
    let (mut module, origins) = reglow_ir::canonical(&annotated, &annotated.entry_points[0]);

    let is_assertion = |(_, local): (_, &naga::LocalVariable)| local.name.as_deref() == Some(reglow_ir::ASSERTION);
    let has_assertions = reglow_ir::functions(&mut module).any(|it| it.local_variables.iter().any(is_assertion));
    let group = u32::from(module.entry_points[0].stage == ShaderStage::Fragment);
    let mut bound = Vec::new();
    annotated.global_variables.iter_mut().for_each(|(_, global)| global.binding = None);
    for (handle, global) in module.global_variables.iter_mut().filter(|(_, global)| global.binding.is_some()) {
        global.binding = Some(ResourceBinding { group, binding: bound.len() as u32 });
        annotated.global_variables[origins[handle.index()]].binding = global.binding;
        bound.push(handle);
    }
    let info = wgsl::validate(&module)
        .map_err(|error| Fault::whole(format!("WebGPU cannot run this shader: {}", wgsl::cause(error.as_inner()))))?;

    let names = origins.iter().map(|&origin| annotated.global_variables[origin].name.as_deref().unwrap_or_default());
    let names = Vec::from_iter(names);
    let resource = |handle: Handle<GlobalVariable>| {
        let name = names[handle.index()];
        let kind = match prepared.blocks.iter().find(|block| block.global == origins[handle.index()]) {
            Some(Block { bytes, uniforms, .. }) => ResourceKind::Block { bytes: *bytes, uniforms: uniforms.clone() },
            None => resource_kind(&module, &names, info.get_entry_point(0), handle)
                .ok_or_else(|| Fault::at(name, format!("Reglow cannot bind anything to the type of `{name}`")))?,
        };
        Ok(Resource { name: name.into(), kind })
    };
    let loops = reglow_ir::loop_spans(&module).into_iter().map(|span| lines.at(reglow_ir::position(span)?));
    let mut used_lines = vec![false; lines.count()];
    let code_line = |offset| lines.at(offset).inspect(|&line| used_lines[line as usize] = true);
    Ok(Bound {
        resources: bound.into_iter().map(resource).collect::<Result<_, _>>()?,
        module: Stage::encode_module(&module),
        annotated: reglow_ir::encode_annotated(&annotated, code_line),
        loops: loops.collect(),
        has_assertions,
        used_lines,
    })
}

/// `names` are those of the module's global variables.
pub(crate) fn resource_kind(
    module: &Module,
    names: &[&str],
    info: &FunctionInfo,
    handle: Handle<GlobalVariable>,
) -> Option<ResourceKind> {
    let (global, own_name) = (&module.global_variables[handle], names[handle.index()]);
    let inner = &module.types[global.ty].inner;
    Some(match (global.space, inner) {
        (AddressSpace::Storage { access }, _) => ResourceKind::Buffer {
            min_bytes: inner.size(module.to_ctx()).into(),
            writable: access.contains(StorageAccess::STORE),
            default: BufferSource::for_name(own_name),
        },
        (_, &TypeInner::Image { dim, arrayed, class }) => ResourceKind::Texture {
            dimension: dimension(dim, arrayed)?,
            class: texture_class(class)?,
            default: Texture::for_name(own_name),
        },
        (_, &TypeInner::Sampler { comparison }) => {
            let pairs = info.sampling_set.iter().filter(|pair| pair.sampler == handle);
            let mut images: Vec<_> = pairs.map(|pair| pair.image).collect();
            images.sort();
            let sampled: Vec<_> = images.into_iter().map(|image| names[image.index()].to_owned()).collect();
            // A sampler under any other name follows the first texture that it is used on.
            let named = own_name.strip_suffix("_sampler").filter(|texture| sampled.iter().any(|used| used == texture));
            let texture = named.or(sampled.first().map(String::as_str)).unwrap_or(own_name).to_owned();
            ResourceKind::Sampler { texture, sampled, comparison }
        }
        _ => return None,
    })
}

fn dimension(dimension: ImageDimension, arrayed: bool) -> Option<Dimension> {
    Some(match (dimension, arrayed) {
        (ImageDimension::D1, false) => Dimension::D1,
        (ImageDimension::D2, false) => Dimension::D2,
        (ImageDimension::D2, true) => Dimension::D2Array,
        (ImageDimension::D3, false) => Dimension::D3,
        (ImageDimension::Cube, false) => Dimension::Cube,
        (ImageDimension::Cube, true) => Dimension::CubeArray,
        (ImageDimension::D1 | ImageDimension::D3, true) => return None,
    })
}

fn texture_class(class: ImageClass) -> Option<TextureClass> {
    Some(match class {
        ImageClass::Sampled { kind, multi } => {
            let scalar = match kind {
                ScalarKind::Sint => Scalar::Int,
                ScalarKind::Uint => Scalar::Uint,
                _ => Scalar::Float,
            };
            TextureClass::Sampled { scalar, multisampled: multi }
        }
        ImageClass::Depth { multi } => TextureClass::Depth { multisampled: multi },
        ImageClass::Storage { format, access } => TextureClass::Storage {
            format,
            read: access.contains(StorageAccess::LOAD),
            write: access.contains(StorageAccess::STORE),
        },
        ImageClass::External => return None,
    })
}
