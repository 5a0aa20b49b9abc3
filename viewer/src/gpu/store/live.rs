//! The textures of inputs that change with time. The store only makes room for them; frames fill them.

use std::sync::Arc;

use reglow_protocol::{Dimension, LiveInput};
use wgpu::TextureFormat;

use super::blit::{Blit, Blitter};
use super::pool::{Leases, Pool};
use super::texels::Reading;
use super::textures::create_sampled;
use crate::gpu::device::Gpu;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LiveKey {
    pub input: LiveInput,
    pub size: [u32; 2],
    /// A 1D texture has the first row alone.
    pub dimension: Dimension,
    pub reading: Reading,
}

pub struct LiveTexture {
    pub key: LiveKey,
    pub view: wgpu::TextureView,
    /// Renews the mip levels.
    mipmaps: Vec<Blit>,
}

impl PartialEq for LiveTexture {
    fn eq(&self, other: &Self) -> bool {
        self.view == other.view
    }
}

impl LiveTexture {
    pub fn format(&self) -> TextureFormat {
        self.view.texture().format()
    }

    /// `texels` are rows in the texture's own format.
    pub fn write(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, texels: &[u8]) {
        let texture = self.view.texture();
        let bytes_per_row = Some(texels.len() as u32 / self.key.size[1]);
        let rows = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
        gpu.queue.write_texture(texture.as_image_copy(), texels, rows, texture.size());
        self.mipmaps.iter().for_each(|blit| blit.record(encoder));
    }
}

pub struct LiveTextures(Pool<LiveKey, Arc<LiveTexture>>);

impl LiveTextures {
    pub fn new(leases: &Leases) -> Self {
        Self(Pool::new(leases))
    }

    pub fn get(&mut self, gpu: &Gpu, blitter: &mut Blitter, key: LiveKey) -> Result<Arc<LiveTexture>, String> {
        self.0.try_get(key, |key| create(gpu, blitter, key).map(Arc::new)).cloned()
    }

    pub fn sweep(&mut self) {
        self.0.sweep();
    }
}

fn create(gpu: &Gpu, blitter: &mut Blitter, key: &LiveKey) -> Result<LiveTexture, String> {
    let format = match key.input {
        LiveInput::Keyboard => TextureFormat::R8Unorm,
        LiveInput::Sound(..) if gpu.can_filter(TextureFormat::Rgba32Float) => TextureFormat::Rgba32Float,
        LiveInput::Sound(..) => TextureFormat::Rgba16Float,
        LiveInput::Movie(..) | LiveInput::Webcam if key.reading.srgb => TextureFormat::Rgba8UnormSrgb,
        LiveInput::Movie(..) | LiveInput::Webcam => TextureFormat::Rgba8Unorm,
    };
    let (read_as, height) =
        if key.dimension == Dimension::D1 { (Dimension::D1, 1) } else { (Dimension::D2, key.size[1]) };
    let size = wgpu::Extent3d { width: key.size[0], height, depth_or_array_layers: 1 };
    let view =
        create_sampled(gpu, &format!("{:?}", key.input), read_as, size, format, key.reading.mipmaps.then_some(1))?;
    let mipmaps = if view.texture().mip_level_count() > 1 { blitter.mipmaps(view.texture()) } else { Vec::new() };
    Ok(LiveTexture { key: key.clone(), view, mipmaps })
}
