//! What names an image, a model or a volume, and how it is to be decoded.

use std::fmt;
use std::sync::Arc;

use reglow_assets::{ModelImage, ModelOptions};
use reglow_config::Endian;
use reglow_protocol::{Blob, FileName, ImageId, Model, ModelId, Voxel};

use crate::hosts::MediaSource;

#[derive(Debug, PartialEq)]
pub struct Loaded {
    pub model: Arc<Model>,
    pub images: Vec<ModelImage>,
    pub variants: Vec<String>,
}

/// Something to decode, with every setting that the result depends on. Floats are held as their bits.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Load {
    Model(FileName, ModelOptions),
    Shape(String),
    /// One primitive of a model, counted through all its meshes.
    Primitive(ModelId, usize),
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
    /// An image file that a model names. It is decoded as it is stored, whatever its EXIF orientation.
    Stored(FileName),
    /// A buffer's first content, padded to a multiple of four bytes.
    Bytes(FileName),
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
            Self::Stored(file) | Self::Bytes(file) => Some(file),
            Self::Environment(file) => file.as_ref(),
            Self::Media(source) => source.file(),
            Self::Shape(_) | Self::Primitive(..) | Self::VolumeBox { .. } => None,
        }
    }

    pub fn is_heavy(&self) -> bool {
        !matches!(self, Self::Shape(_) | Self::Primitive(..) | Self::VolumeBox { .. })
    }
}

impl fmt::Display for Load {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Model(file, _) => write!(f, "model {file}"),
            Self::Media(source) => write!(f, "{source}"),
            Self::Primitive(model, index) => write!(f, "primitive {index} of {model}"),
            Self::Stored(file) => write!(f, "image {file}"),
            Self::Bytes(file) => write!(f, "bytes of {file}"),
            Self::Shape(name) => write!(f, "shape {name}"),
            Self::Volume { file, .. } => write!(f, "volume {file}"),
            Self::VolumeBox { samples, .. } => write!(f, "box of {samples}"),
            Self::Environment(Some(file)) => write!(f, "environment {file}"),
            Self::Environment(None) => write!(f, "built-in environment"),
            Self::Embedded(model, bytes) => write!(f, "image of {} bytes in {model}", bytes.bytes().len()),
        }
    }
}

/// A name that viewers know a resource by. When its [`Load`] changes, it holds the old result until there is a new one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AssetId {
    Model(ModelId),
    Image(ImageId),
    Embedded(ModelId, ImageId),
}

impl fmt::Display for AssetId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Model(id) => write!(f, "mesh slot {id}"),
            Self::Image(id) | Self::Embedded(_, id) => write!(f, "texture slot {id}"),
        }
    }
}
