//! The textures of inputs that change with time. The store only makes room for them; frames fill them.

use std::sync::Arc;

use reglow_protocol::{Dimension, LiveInput};
use wgpu::{TextureDimension, TextureFormat, TextureUsages};

use super::blit::{Blit, Blitter};
use super::pool::{Leases, Pool};
use super::texels::Reading;
use crate::gpu::device::{Gpu, whole_view};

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
    let ([width, height], limit) = (key.size, gpu.limits.max_texture_dimension_2d);
    if width.max(height) > limit {
        return Err(format!("it is past this device's limit of {limit} pixels a side"));
    }
    let (dimension, height) =
        if key.dimension == Dimension::D1 { (TextureDimension::D1, 1) } else { (TextureDimension::D2, height) };
    let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
    let (mip_level_count, drawn) = match key.reading.mipmaps && dimension == TextureDimension::D2 {
        true => (size.max_mips(dimension), TextureUsages::RENDER_ATTACHMENT),
        false => (1, TextureUsages::empty()),
    };
    let label = format!("{:?}", key.input);
    let texture = gpu.checked(|| {
        gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(&label),
            size,
            mip_level_count,
            sample_count: 1,
            dimension,
            format,
            usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST | drawn,
            view_formats: &[],
        })
    })?;
    let mipmaps = if mip_level_count > 1 { blitter.mipmaps(&texture) } else { Vec::new() };
    Ok(LiveTexture { key: key.clone(), view: whole_view(&label, &texture), mipmaps })
}
