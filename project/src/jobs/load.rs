//! Images, models, volumes and environments.

use std::collections::BTreeSet;
use std::sync::Arc;

use reglow_assets::{self as assets, Derive, ImageSource, MeshArrays, ModelOptions, Orient, Shape};
use reglow_config::{Document, Either, Mesh};
use reglow_graph::Pending;
use reglow_protocol::{Blob, Diagnostic, File, FileName, Image, Model, ModelNode, Outcome, Place, ReadError};

use super::outcome::{quietly, with_file};
use crate::files::unreadable;
use crate::keys::assembly::Assembly;
use crate::keys::load::{AssetId, Load, Loaded};
use crate::keys::program::ProgramKey;
use crate::keys::{Context, Key, Value};

pub fn decode(context: &Context, name: &FileName, bytes: &[u8]) -> Outcome<Image> {
    assets::decode_image(name, bytes, &|band| context.offer(band)).into()
}

impl From<Model> for Value {
    fn from(model: Model) -> Self {
        Loaded { model: Arc::new(model), images: Vec::new(), variants: Vec::new() }.into()
    }
}

impl Load {
    pub(crate) fn run(&self, context: &Context) -> Outcome<Value> {
        match self {
            Self::Model(name, options) if name.ends_with(".toml") => {
                with_file(context, name, |file| mesh(file, options.derive).into()).map(Value::from)
            }
            Self::Model(name, options) => with_file(context, name, |file| model(context, file, options)),
            Self::Primitive(model, index) => {
                let whole = Key::Asset(AssetId::Model(model.clone())).need::<Loaded>(context).unwrap_or_default();
                quietly(whole.and_then(|whole| primitive(&whole.model, *index)).map(Value::from))
            }
            Self::Shape(name) => quietly(Shape::from_name(name).map(|shape| shape.model().into())),
            &Self::Volume { ref file, size, voxel, big_endian, range } => {
                let volume =
                    assets::Volume { size, voxel, big_endian, range: range.map(|ends| ends.map(f64::from_bits)) };
                with_file(context, file, |file| volume.decode(file, &|band| context.offer(band)).into())
                    .map(Value::from)
            }
            Self::VolumeBox { samples, spacing } => {
                let samples = Key::Load(Load::clone(samples)).need::<Image>(context).unwrap_or_default();
                quietly(samples.map(|image| assets::volume_box(image.size, spacing.map(f32::from_bits)).into()))
            }
            Self::Environment(None) => quietly(Some(assets::builtin_environment().into())),
            Self::Environment(Some(name)) => {
                with_file(context, name, |file| assets::environment(file).into()).map(Value::from)
            }
            Self::Media(source) => Outcome::from(source.load(context)).map(Value::from),
            Self::Embedded(model, bytes) => decode_stored(context, model, bytes.bytes()),
            Self::Stored(name) => with_file(context, name, |file| decode_stored(context, name, &file.bytes)),
            Self::Bytes(name) => with_file(context, name, |file| quietly(Some(padded(file).into()))),
        }
    }
}

/// A model is drawn without an image that cannot be decoded, so that is only a warning.
fn decode_stored(context: &Context, name: &FileName, bytes: &[u8]) -> Outcome<Value> {
    match assets::decode_oriented(name, bytes, Orient::AsStored, &|band| context.offer(band)) {
        Ok(image) => quietly(Some(image.into())),
        Err(error) => {
            let message = format!("a model's texture cannot be used: {}", error.message);
            Outcome { value: None, diagnostics: vec![Diagnostic::warning(error.place, message)] }
        }
    }
}

fn padded(file: &File) -> Blob {
    match file.bytes.len().max(1).next_multiple_of(4) - file.bytes.len() {
        0 => Blob::new(file.bytes.clone()),
        missing => Blob::new([&file.bytes[..], &[0; 4][..missing]].concat()),
    }
}

fn model(context: &Context, file: &File, options: &ModelOptions) -> Outcome<Value> {
    let mut outcome = assets::read_model(file, context, options);
    for image in outcome.value.iter_mut().flat_map(|imported| &mut imported.images) {
        match &mut image.source {
            ImageSource::Embedded(blob) => {
                // The key outlives this version of the file, all of which a slice would keep in memory.
                *blob = Blob::with_digest(blob.digest(), blob.bytes().to_vec().into());
                context.want(Key::Load(Load::Embedded(file.name.clone(), blob.clone())));
            }
            ImageSource::File(name) => {
                context.want(Key::Load(Load::Stored(name.clone())));
                // An OBJ file is often passed on without its textures.
                let report = if file.name.ends_with(".obj") { Diagnostic::warning } else { Diagnostic::error };
                let missing = || report(Place::file(&file.name), unreadable(name, &ReadError::Missing));
                outcome.diagnostics.extend((!context.exists(name)).then(missing));
            }
        }
    }
    outcome.map(|it| Loaded { model: Arc::new(it.model), images: it.images, variants: it.variants }.into())
}

/// A model of one primitive, at the origin. It keeps the skin and the morph weights of a node that shows its mesh.
fn primitive(model: &Model, index: usize) -> Option<Model> {
    let mut all = model.meshes.iter().enumerate().flat_map(|(at, mesh)| mesh.primitives.iter().map(move |it| (at, it)));
    let (mesh, primitive) = all.nth(index)?;
    let user = model.nodes.iter().find(|node| node.mesh == Some(mesh));
    let weights = user.map_or_else(|| vec![0.0; primitive.morph_targets() as usize], |node| node.weights.clone());
    let shown = ModelNode { mesh: Some(0), skin: user.and_then(|node| node.skin), weights, ..ModelNode::default() };
    let joint = |node: &ModelNode| ModelNode { mesh: None, camera: None, light: None, ..node.clone() };
    let mut nodes = Vec::from_iter(model.nodes.iter().filter(|_| shown.skin.is_some()).map(joint));
    let skins = if shown.skin.is_some() { model.skins.clone() } else { Vec::new() };
    nodes.push(shown);
    let meshes =
        vec![reglow_protocol::Mesh { name: model.meshes[mesh].name.clone(), primitives: vec![primitive.clone()] }];
    Some(Model { nodes, meshes, materials: model.materials.clone(), skins, ..Model::default() })
}

fn mesh(file: &File, derive: Derive) -> Result<Model, Diagnostic> {
    let Document { text, value: mesh } = Document::<Mesh>::parse(file)?;
    let opaque = |colour: &Either<[f32; 3], [f32; 4]>| match *colour {
        Either::Short([red, green, blue]) => [red, green, blue, 1.0],
        Either::Long(colour) => colour,
    };
    let arrays = MeshArrays {
        positions: mesh.positions.to_vec(),
        normals: mesh.normals.as_ref().map(|list| list.to_vec()),
        uvs: mesh.uvs.as_ref().map(|list| list.to_vec()),
        colors: mesh.colors.as_ref().map(|list| list.iter().map(opaque).collect()),
        indices: mesh.indices.as_ref().map(|list| list.iter().map(|index| index.0).collect()),
    };
    arrays.model(derive).map_err(|error| text.error(mesh.span(error.key, error.item).fault(error.message)))
}

impl AssetId {
    pub(crate) fn fill(&self, context: &Context) -> Result<Outcome<Value>, Pending> {
        let (load, assembly) = match self {
            Self::Embedded(model, id) => {
                let loaded = Key::Asset(Self::Model(model.clone())).need::<Loaded>(context)?;
                let image = loaded.as_ref().and_then(|loaded| loaded.images.iter().find(|image| image.id == *id));
                let load = image.map(|image| match &image.source {
                    ImageSource::File(name) => Load::Stored(name.clone()),
                    ImageSource::Embedded(bytes) => Load::Embedded(
                        FileName::new(id.0.rsplit_once('#').map_or(&id.0, |(file, _)| file)),
                        bytes.clone(),
                    ),
                });
                (load, None)
            }
            _ => {
                let assembly = Key::Scene.need::<Assembly>(context)?;
                (assembly.as_ref().and_then(|assembly| assembly.loads.get(self).cloned()), assembly)
            }
        };
        // To wait here would hold back the scene, which is published only once the keys that need it are done.
        let value = load.and_then(|load| context.need(Key::Load(load)).ok()?).map(Arc::unwrap_or_clone);
        if let (Self::Model(model), Some(Value::Model(loaded)), Some(assembly)) = (self, &value, assembly) {
            loaded
                .images
                .iter()
                .for_each(|image| context.want(Key::Asset(Self::Embedded(model.clone(), image.id.clone()))));
            need_materials(context, &loaded.model, &assembly.material_programs)?;
        }
        Ok(quietly(value))
    }
}

/// Has the versions of the built-in material compiled that a model calls for, so that it never shows without them.
fn need_materials(context: &Context, model: &Model, programs: &[ProgramKey]) -> Result<(), Pending> {
    let primitives = model.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let all =
        BTreeSet::from_iter(primitives.map(|primitive| primitive.features).filter(|features| !features.is_empty()));
    let versions =
        programs.iter().flat_map(|plain| all.iter().map(|&features| ProgramKey { features, ..plain.clone() }));
    let results = Vec::from_iter(versions.map(|version| context.need(Key::Program(version)).map(drop)));
    results.into_iter().collect()
}
