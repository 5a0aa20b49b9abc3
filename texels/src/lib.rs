//! Conversions of decoded images that both the importers and the viewer need.
//!
//! The viewer converts an image only when its device or a shader cannot take it as it is. This crate is not for reading
//! files, which `reglow-assets` does, and it knows nothing of the GPU.

mod blocks;
mod packed;
mod rows;
mod sphere;

pub use blocks::{block_format, decoded_type, decompress};
pub use packed::Packed;
pub use rows::{Rows, srgb_to_linear};
pub use sphere::{cube_from_panorama, cube_texel};
