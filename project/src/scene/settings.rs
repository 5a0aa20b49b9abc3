//! The parts of a scene that are neither nodes nor passes.

use std::collections::BTreeMap;
use std::sync::Arc;

use reglow_config::{self as config, Document, Project, Shared, Span};
use reglow_graph::Pending;
use reglow_protocol::{
    Blob, Buffer, Camera, Diagnostic, Files, Item, Param, Place, Places, ReadError, Scalar, Scene, Work,
};
use reglow_shaders::{BuiltinEffect, Usage};
use rustc_hash::FxHashMap;

use crate::files::unreadable;
use crate::keys::assembly::Record;
use crate::keys::load::Load;
use crate::keys::program::ProgramKey;
use crate::keys::{Context, Key};

pub fn camera(project: &Project) -> Camera {
    let mut camera = project.camera.as_ref().map(config::Camera::resolve).unwrap_or_default();
    let nodes = &project.node;
    let mut drawn = nodes.iter().filter(|node| node.mesh.is_some() || node.volume.is_some() || node.vertices.is_some());
    let is_volume_alone = drawn.next().is_some_and(|node| node.volume.is_some()) && drawn.next().is_none();
    // A box that is scaled far up or down would fall outside these planes.
    let is_near_unit_size = |node: &Shared<config::Node>| {
        (0.2..2.0).contains(&node.transform().to_scale_rotation_translation().0.abs().max_element())
    };
    if is_volume_alone
        && (camera.position, camera.near, camera.far) == (None, None, None)
        && nodes.iter().all(is_near_unit_size)
    {
        (camera.near, camera.far) = (Some(0.1), Some(10.0));
    }
    camera
}

pub fn params(project: &Project) -> BTreeMap<String, Param> {
    project.params.0.iter().map(|(name, param)| (name.clone(), param.resolve())).collect()
}

/// Gives each parameter the type of the uniforms that link to it, so that its slider moves in whole numbers if they do.
pub fn type_params(params: &mut BTreeMap<String, Param>, links: &FxHashMap<&str, Scalar>) {
    for (name, param) in params.iter_mut().filter(|(_, param)| param.scalar != Scalar::Bool) {
        param.scalar = links.get(name.as_str()).copied().unwrap_or(param.scalar);
    }
}

/// Adds to `diagnostics` for a file that is missing, or larger than its buffer.
pub fn buffers(
    context: &Context,
    document: &Document<Project>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<BTreeMap<String, Buffer>, Pending> {
    let (text, mut buffers) = (&document.text, BTreeMap::new());
    for (name, keys) in document.value.buffer.iter() {
        let (mut bytes, mut content) = (keys.bytes.map(|bytes| u64::from(bytes.0)), None);
        if let Some(path) = &keys.file {
            let file = context.resolve(&text.folder, path);
            if !context.exists(&file) {
                diagnostics.push(text.error(path.span.fault(unreadable(&file, &ReadError::Missing))));
            }
            content = Key::Load(Load::Bytes(file)).need::<Blob>(context)?.map(Arc::unwrap_or_clone);
            let length = content.as_ref().map_or(4, |content| content.bytes().len() as u64);
            if let Some(bytes) = bytes.filter(|&bytes| bytes < length) {
                let message = format!("`{}` has {length} bytes, more than the buffer's {bytes}", path.value);
                diagnostics.push(text.error(keys.span().fault(message)));
            }
            bytes = bytes.max(Some(length));
        }
        let bytes_per_pixel = keys.bytes_per_pixel.map_or(0, |bytes| bytes.0);
        buffers.insert(name.to_string(), Buffer { bytes: bytes.unwrap_or_default(), bytes_per_pixel, content });
    }
    Ok(buffers)
}

/// Whether the built-in material draws to the window.
pub fn shows_material(scene: &Scene) -> bool {
    let material = ProgramKey::new(BuiltinEffect::Material.file(), Usage::Mesh).id();
    scene.passes.iter().filter(|pass| pass.targets.is_empty()).any(|pass| match &pass.work {
        Work::Nodes { effect: Some(effect), .. } => effect.program == material,
        Work::Nodes { nodes, .. } => {
            let mut drawables = nodes.iter().filter_map(|&index| scene.nodes[index].drawable.as_ref());
            drawables.any(|drawable| drawable.effect.program == material)
        }
        Work::FullScreen(_) | Work::Compute { .. } => false,
    })
}

/// Where each item is written. Most scenes never ask, so the lines are found only when one does.
pub fn places(
    document: Arc<Document<Project>>,
    records: Vec<Arc<Record>>,
    passes: Vec<(Item, Span)>,
    targets: Vec<(Item, Place)>,
) -> Places {
    Places::lazy(move || {
        let Document { text, value: project } = &*document;
        let effects =
            records.iter().flat_map(|record| &record.effects).map(|it| (Item::Effect(it.id.clone()), it.span));
        let buffers = project.buffer.iter().map(|(name, it)| (Item::Buffer(name.to_string()), it.span()));
        let params = project
            .params
            .0
            .iter()
            .filter_map(|(name, it)| Some((Item::Param(name.clone()), it.numbers.first()?.span)));
        effects
            .chain(passes)
            .chain(buffers)
            .chain(params)
            .map(|(item, span)| (item, text.place(span)))
            .chain(targets)
            .collect()
    })
}
