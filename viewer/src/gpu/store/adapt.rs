//! Makes an image into what its binding and the device can take. Nearly every image is that already.

use std::sync::Arc;

use reglow_protocol::{Dimension, Image, Sample};
use reglow_texels::{cube_from_panorama, decompress};

use super::texels::{Reading, block_format};
use crate::gpu::device::Gpu;

/// `is_alone` is false for one of several images that make a cube or an array together.
pub fn adapt(
    gpu: &Gpu,
    image: &Arc<Image>,
    dimension: Dimension,
    reading: Reading,
    is_alone: bool,
) -> Result<Arc<Image>, String> {
    let is_cube = matches!(dimension, Dimension::Cube | Dimension::CubeArray);
    if image.size[2] > 1 && dimension != Dimension::D3 {
        return Err("it is a volume, and the shader declares no 3D texture".into());
    }
    if image.layers > 1 && matches!(dimension, Dimension::D1 | Dimension::D3) {
        return Err("it has layers, and the shader declares neither an array nor a cube".into());
    }
    if is_cube && is_alone && !image.has_cube_faces() {
        return match image.layers {
            1 => Ok(Arc::new(cube_from_panorama(image))),
            layers => Err(format!("the shader declares a cube, but its {layers} layers are not six squares")),
        };
    }
    let Some(blocks) = image.blocks else { return Ok(Arc::clone(image)) };
    let (format, [across, down]) = (block_format(blocks, reading.srgb), blocks.size());
    let fits = gpu.features.contains(format.required_features())
        && !matches!(dimension, Dimension::D1 | Dimension::D3)
        && image.size[0].is_multiple_of(across)
        && image.size[1].is_multiple_of(down);
    // Blocks cannot be turned over, lose a channel or be drawn to, and not all formats have an sRGB twin.
    let is_read_as_stored = !reading.flipped
        && reading.format >= image.channels
        && (!reading.mipmaps || image.levels > 1)
        && (!reading.srgb || format.is_srgb() || image.sample == Sample::F32);
    if fits && is_read_as_stored {
        return Ok(Arc::clone(image));
    }
    tracing::info!(?blocks, fits, is_read_as_stored, "fallback: a compressed image is decompressed");
    Ok(Arc::new(decompress(image)))
}
