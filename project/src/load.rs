//! Images, models, volumes and environments.

use std::fmt;
use std::sync::Arc;

use reglow_assets::{self as assets, ImageSource, MeshArrays, ModelImage, Shape, Tangents};
use reglow_config::{Document, Either, Endian, Mesh};
use reglow_graph::Pending;
use reglow_protocol::{
    Blob, Diagnostic, File, FileName, Image, ImageId, Model, ModelId, Outcome, Place, ReadError, Voxel,
};

use super::hosts::MediaSource;
use super::scene::Assembly;
use super::{Context, Key, Value, quietly, unreadable, with_file};

pub fn image(context: &Context, name: &FileName) -> Outcome<Image> {
    with_file(context, name, |file| decode(context, name, &file.bytes))
}

fn decode(context: &Context, name: &FileName, bytes: &[u8]) -> Outcome<Image> {
    assets::decode_image(name, bytes, &|band| context.offer(band)).into()
}

#[derive(Debug, PartialEq)]
pub struct Loaded {
    pub model: Arc<Model>,
    images: Vec<ModelImage>,
}

impl From<Model> for Value {
    fn from(model: Model) -> Self {
        Loaded { model: Arc::new(model), images: Vec::new() }.into()
    }
}

/// Something to decode, with every setting that the result depends on. Floats are held as their bits.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Load {
    Model(FileName, Tangents),
    Shape(String),
    Volume {
        file: FileName,
        size: [u32; 3],
        voxel: Voxel,
        big_endian: bool,
        range: Option<[u64; 2]>,
    },
    /// It follows its volume's samples, so that a wrong `size` changes neither.
    VolumeBox {
        samples: Box<Load>,
        spacing: [u32; 3],
    },
    /// `None` is the built-in one.
    Environment(Option<FileName>),
    /// An image inside this model. It is named by its bytes, so an export that leaves them alone decodes nothing.
    Embedded(FileName, Blob),
    /// A texture that a host supplies.
    Media(MediaSource),
}

impl Load {
    /// The loads of a volume's samples and of its box.
    pub fn volume(file: FileName, volume: &reglow_config::Volume) -> [Self; 2] {
        let size = volume.size.map(|side| side.0);
        let voxel = volume.r#type.0;
        let big_endian = volume.endian.is_some_and(|endian| endian.0 == Endian::Big);
        let range = volume.range.map(|range| range.map(f64::to_bits));
        let spacing = volume.spacing.map_or([1.0; 3], |spacing| spacing.map(|step| step.0)).map(f32::to_bits);
        let samples = Self::Volume { file, size, voxel, big_endian, range };
        [samples.clone(), Self::VolumeBox { samples: samples.into(), spacing }]
    }

    pub fn file(&self) -> Option<&FileName> {
        match self {
            Self::Model(file, _) | Self::Volume { file, .. } | Self::Embedded(file, _) => Some(file),
            Self::Environment(file) => file.as_ref(),
            Self::Media(source) => source.file(),
            Self::Shape(_) | Self::VolumeBox { .. } => None,
        }
    }

    pub fn is_heavy(&self) -> bool {
        !matches!(self, Self::Shape(_) | Self::VolumeBox { .. })
    }

    pub(super) fn run(&self, context: &Context) -> Outcome<Value> {
        match self {
            Self::Model(name, tangents) if name.ends_with(".toml") => {
                with_file(context, name, |file| mesh(file, *tangents).into()).map(Value::from)
            }
            Self::Model(name, tangents) => with_file(context, name, |file| gltf(context, file, *tangents)),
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
            Self::Embedded(model, bytes) => decode(context, model, bytes.bytes()).map(Value::from),
        }
    }
}

impl fmt::Display for Load {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Model(file, _) => write!(f, "model {file}"),
            Self::Media(source) => write!(f, "{source}"),
            Self::Shape(name) => write!(f, "shape {name}"),
            Self::Volume { file, .. } => write!(f, "volume {file}"),
            Self::VolumeBox { samples, .. } => write!(f, "box of {samples}"),
            Self::Environment(Some(file)) => write!(f, "environment {file}"),
            Self::Environment(None) => write!(f, "built-in environment"),
            Self::Embedded(model, bytes) => write!(f, "image of {} bytes in {model}", bytes.bytes().len()),
        }
    }
}

fn gltf(context: &Context, file: &File, tangents: Tangents) -> Outcome<Value> {
    let mut outcome = assets::read_gltf(file, context, tangents);
    for image in outcome.value.iter_mut().flat_map(|gltf| &mut gltf.images) {
        match &mut image.source {
            ImageSource::Embedded(blob) => {
                // The key outlives this version of the file, all of which a slice would keep in memory.
                *blob = Blob::with_digest(blob.digest(), blob.bytes().to_vec().into());
                context.want(Key::Load(Load::Embedded(file.name.clone(), blob.clone())));
            }
            ImageSource::File(name) => {
                context.want(Key::Image(name.clone()));
                let missing = || Diagnostic::error(Place::file(&file.name), unreadable(name, &ReadError::Missing));
                outcome.diagnostics.extend((!context.exists(name)).then(missing));
            }
        }
    }
    outcome.map(|gltf| Loaded { model: Arc::new(gltf.model), images: gltf.images }.into())
}

fn mesh(file: &File, tangents: Tangents) -> Result<Model, Diagnostic> {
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
    arrays.model(tangents).map_err(|error| text.error(mesh.span(error.key, error.item).fault(error.message)))
}

/// A name that viewers know a resource by. When its [`Load`] changes, it holds the old result until there is a new one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Slot {
    Model(ModelId),
    Image(ImageId),
    Embedded(ModelId, ImageId),
}

impl Slot {
    pub(super) fn fill(&self, context: &Context) -> Result<Outcome<Value>, Pending> {
        let load = match self {
            Self::Embedded(model, id) => {
                Key::Slot(Self::Model(model.clone())).need::<Loaded>(context)?.and_then(|loaded| {
                    let ImageSource::Embedded(bytes) = &loaded.images.iter().find(|image| image.id == *id)?.source
                    else {
                        return None;
                    };
                    Some(Load::Embedded(FileName::new(&model.0), bytes.clone()))
                })
            }
            _ => Key::Scene.need::<Assembly>(context)?.and_then(|assembly| assembly.loads.get(self).cloned()),
        };
        // To wait here would hold back the scene, which is published only once the keys that need it are done.
        let value = load.and_then(|load| context.need(Key::Load(load)).ok()?).map(Arc::unwrap_or_clone);
        if let (Self::Model(model), Some(Value::Model(loaded))) = (self, &value) {
            for image in loaded.images.iter().filter(|image| matches!(image.source, ImageSource::Embedded(_))) {
                context.want(Key::Slot(Self::Embedded(model.clone(), image.id.clone())));
            }
        }
        Ok(quietly(value))
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Model(id) => write!(f, "mesh slot {id}"),
            Self::Image(id) | Self::Embedded(_, id) => write!(f, "texture slot {id}"),
        }
    }
}
