//! Frames read back from the GPU, and written as PNG.

use std::io::Write;

use anyhow::Context;

use super::device::Gpu;

/// The texels of a rectangle of a texture's first level, rows tightly packed. Waits for the GPU.
pub fn read_texels(
    gpu: &Gpu,
    texture: &wgpu::Texture,
    [x, y]: [u32; 2],
    [width, height]: [u32; 2],
) -> anyhow::Result<Vec<u8>> {
    let row = width * texture.format().block_copy_size(None).context("this format cannot be read back")?;
    let pitch = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = gpu.buffer(
        "texels to read",
        u64::from(pitch) * u64::from(height),
        wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
    );
    let mut encoder = gpu.encoder("read texels");
    encoder.copy_texture_to_buffer(
        wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z: 0 }, ..texture.as_image_copy() },
        wgpu::TexelCopyBufferInfo {
            buffer: &buffer,
            layout: wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() },
        },
        wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
    );
    gpu.queue.submit([encoder.finish()]);
    let (sender, mapped) = std::sync::mpsc::channel();
    buffer.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
    gpu.finish()?;
    mapped.recv()??;
    let rows = buffer.get_mapped_range(..)?;
    Ok(rows.chunks(pitch as usize).map(|padded| &padded[..row as usize]).collect::<Vec<_>>().concat())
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
