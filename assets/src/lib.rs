//! Decoders for images, models and volumes: bytes in, protocol types out.
//!
//! Nothing here touches the disk or keeps state. Every index and length that a file gives is checked before it is used.

mod budget;
mod data;
mod environment;
mod gltf;
mod image;
mod mesh;
mod parallel;
mod volume;

pub use environment::{builtin_environment, environment};
pub use gltf::{Gltf, ImageSource, ModelImage, read_gltf};
pub use image::{OnBand, decode_image};
pub use mesh::{MeshArrays, MeshError, Shape, Tangents, volume_box};
pub use volume::Volume;
