//! Decoders for images, models and volumes, and the pictures that stand in for missing stock media.
//!
//! Bytes go in and protocol types come out. This crate is not for finding, watching or uploading files: nothing here
//! touches the disk or keeps state. Every index and length that a file gives is checked before it is used.

mod budget;
mod data;
mod environment;
mod formats;
mod gltf;
mod image;
mod mesh;
mod model;
mod parallel;
mod stand_in;
mod volume;

pub use environment::{builtin_environment, environment};
pub use formats::{AUTHORING_SUFFIXES, MODEL_SUFFIXES, read_model};
pub use image::{IMAGE_SUFFIXES, OnBand, Orient, decode_image, decode_oriented};
pub use mesh::{Derive, MeshArrays, MeshError, Shape, volume_box};
pub use model::{ImageSource, ImportedModel, ModelImage, ModelOptions};
pub use stand_in::{Look, StandIn, Surface};
pub use volume::Volume;
