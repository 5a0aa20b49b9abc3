//! Frames and buffers read back from the GPU.

use std::io::Write;
use std::ops::Range;

use anyhow::Context;

use super::device::Gpu;

/// The texels of a rectangle of a texture's first level, rows tightly packed. Waits for the GPU.
pub fn read_texels(gpu: &Gpu, texture: &wgpu::Texture, [x, y]: [u32; 2], size: [u32; 2]) -> anyhow::Result<Vec<u8>> {
    read_layer_texels(gpu, texture, [x, y, 0], size)
}

/// As [`read_texels`], from the layer, face or slice `z`.
pub fn read_layer_texels(
    gpu: &Gpu,
    texture: &wgpu::Texture,
    [x, y, z]: [u32; 3],
    [width, height]: [u32; 2],
) -> anyhow::Result<Vec<u8>> {
    let row = width * texture.format().block_copy_size(None).context("this format cannot be read back")?;
    let pitch = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let copy = |encoder: &mut wgpu::CommandEncoder, buffer: &wgpu::Buffer| {
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
        encoder.copy_texture_to_buffer(
            wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z }, ..texture.as_image_copy() },
            wgpu::TexelCopyBufferInfo { buffer, layout },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
    };
    let rows = read_back(gpu, u64::from(pitch) * u64::from(height), copy)?;
    let rows = rows.get_mapped_range(..)?;
    Ok(rows.chunks(pitch as usize).map(|padded| &padded[..row as usize]).collect::<Vec<_>>().concat())
}

/// Some bytes of a buffer, from and to a multiple of four. Waits for the GPU.
pub fn read_buffer(gpu: &Gpu, buffer: &wgpu::Buffer, bytes: Range<u64>) -> anyhow::Result<Vec<u8>> {
    let length = bytes.end - bytes.start;
    let copy =
        read_back(gpu, length, |encoder, copy| encoder.copy_buffer_to_buffer(buffer, bytes.start, copy, 0, length))?;
    Ok(copy.get_mapped_range(..)?.to_vec())
}

/// A mapped buffer that `copy` has filled.
fn read_back(
    gpu: &Gpu,
    bytes: u64,
    copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
) -> anyhow::Result<wgpu::Buffer> {
    let buffer = gpu.buffer("read back", bytes, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
    let mut encoder = gpu.encoder("read back");
    copy(&mut encoder, &buffer);
    gpu.queue.submit([encoder.finish()]);
    map(gpu, &buffer)?;
    Ok(buffer)
}

/// Waits for the GPU, and maps a buffer that the processor can read.
pub fn map(gpu: &Gpu, buffer: &wgpu::Buffer) -> anyhow::Result<()> {
    let (sender, mapped) = std::sync::mpsc::channel();
    buffer.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
    gpu.finish()?;
    Ok(mapped.recv()??)
}

/// Eight-bit RGB, top row first.
pub struct Picture {
    pub size: [u32; 2],
    pub rgb: Vec<u8>,
}

impl Picture {
    /// Reads a texture of [`SCREEN_FORMAT`](crate::plan::resources::SCREEN_FORMAT).
    pub fn read(gpu: &Gpu, texture: &wgpu::Texture) -> anyhow::Result<Self> {
        let size = [texture.width(), texture.height()];
        let texels = read_texels(gpu, texture, [0, 0], size)?;
        let pixels: Vec<_> = texels.as_chunks().0.iter().map(|&[blue, green, red, _]| [red, green, blue]).collect();
        Ok(Self { size, rgb: pixels.into_flattened() })
    }

    pub fn write_png(&self, out: &mut dyn Write) -> anyhow::Result<()> {
        let mut writer = reglow_output::png_encoder(out, self.size).write_header()?;
        writer.write_image_data(&self.rgb)?;
        Ok(writer.finish()?)
    }
}
