//! Textures that change with time. A plan only makes room for one, and each step of the scene fills it.
//!
//! A new kind of input needs a variant of [`LiveInput`], and an arm in each function here.

use reglow_protocol::LiveInput;
use wgpu::TextureFormat;

use super::input::Input;
use crate::gpu::device::Gpu;

/// The size and format of an input's texture.
pub fn layout(input: &LiveInput) -> ([u32; 2], TextureFormat) {
    match input {
        LiveInput::Keyboard => ([256, 3], TextureFormat::R8Unorm),
    }
}

/// Gives an input's texture its present content.
pub fn fill(gpu: &Gpu, input: &LiveInput, texture: &wgpu::Texture, devices: &Input) {
    let texels = match input {
        LiveInput::Keyboard => devices.keyboard(),
    };
    let rows = wgpu::TexelCopyBufferLayout {
        bytes_per_row: Some(texels.len() as u32 / texture.height()),
        ..Default::default()
    };
    gpu.queue.write_texture(texture.as_image_copy(), texels, rows, texture.size());
}
