//! Decoders for images, models and volumes, and the pictures that stand in for missing stock media.
//!
//! Bytes go in and protocol types come out. This crate is not for finding, watching or uploading files: nothing here
//! touches the disk or keeps state. Every index and length that a file gives is checked before it is used.

mod budget;
mod data;
mod environment;
mod gltf;
mod image;
mod mesh;
mod parallel;
mod stand_in;
mod volume;

pub use environment::{builtin_environment, environment};
pub use gltf::{Gltf, ImageSource, ModelImage, read_gltf};
pub use image::{OnBand, Orient, decode_image, decode_oriented};
pub use mesh::{MeshArrays, MeshError, Shape, Tangents, volume_box};
pub use stand_in::{Look, StandIn, Surface};
pub use volume::Volume;
