//! Images on the GPU. A new version of one is compared with the old, and only the difference is sent.

use std::sync::Arc;

use reglow_protocol::{Dimension, Image, ImageId, Sample};
use wgpu::{Extent3d, TextureDimension, TextureFormat, TextureUsages, TextureView};

use super::adapt::adapt;
use super::blit::Blitter;
use super::patches::patches;
use super::pool::{Leases, Pool};
use super::state::view_dimension;
use super::texels::{Conversion, Reading, best_sample};
use super::uploads::Uploads;
use crate::gpu::device::Gpu;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    /// The layers of these images, one after another.
    Images(Vec<ImageId>),
    /// One texel, which stands in for an absent image.
    Solid([u8; 4]),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TextureKey {
    pub content: Content,
    pub dimension: Dimension,
    pub reading: Reading,
}

struct Entry {
    view: TextureView,
    /// The versions that the texture was made from.
    sources: Vec<Arc<Image>>,
    /// The same, as the texture holds them.
    images: Vec<Arc<Image>>,
}

pub struct Textures(Pool<TextureKey, Option<Entry>>);

impl Textures {
    pub fn new(leases: &Leases) -> Self {
        Self(Pool::new(leases))
    }

    /// The texture, brought up to date with `images`, of which there is at least one.
    pub fn get(
        &mut self,
        gpu: &Gpu,
        uploads: &mut Uploads,
        blitter: &mut Blitter,
        key: TextureKey,
        images: Vec<Arc<Image>>,
    ) -> Result<TextureView, String> {
        let (entry, reading) = (self.0.get(key.clone(), |_| None), key.reading);
        let is_solid = matches!(key.content, Content::Solid(_));
        let is_current =
            |entry: &&Entry| is_solid || entry.sources.iter().map(Arc::as_ptr).eq(images.iter().map(Arc::as_ptr));
        if let Some(entry) = entry.as_ref().filter(is_current) {
            return Ok(entry.view.clone());
        }
        let _span = tracing::info_span!("upload texture").entered();
        let (sources, is_alone) = (images.clone(), images.len() == 1);
        let adapted = images.iter().map(|image| adapt(gpu, image, key.dimension, reading, is_alone));
        let mut images = adapted.collect::<Result<Vec<_>, _>>()?;
        if images.iter().any(|image| image.blocks != images[0].blocks) {
            images.iter_mut().for_each(|image| *image = Arc::new(reglow_texels::decompress(image)));
        }
        let (first, shape) = (&images[0], |image: &Image| (image.size, image.layers, image.levels, image.blocks));
        if images.iter().any(|image| shape(image) != shape(first)) {
            return Err("its images differ in size".into());
        }
        let widest = images.iter().map(|image| image.sample).max_by_key(|sample| sample.bytes());
        let sample = best_sample(gpu, widest.unwrap_or(Sample::U8), reading);
        let format = Conversion::new(first, reading, sample).format;
        let old =
            entry.take().filter(|old| shape(&old.images[0]) == shape(first) && old.view.texture().format() == format);
        let view = old.as_ref().map_or_else(|| create(gpu, &key, &images, format), |old| Ok(old.view.clone()))?;
        let (texture, mut is_changed) = (view.texture(), false);
        for (index, image) in images.iter().enumerate() {
            let versions = (&**image, old.as_ref().map(|old| &*old.images[index]));
            let conversion = Conversion::new(image, reading, sample);
            for mut patch in patches(gpu, versions, texture.mip_level_count(), conversion, reading.flipped)? {
                patch.origin.z += index as u32 * image.layers;
                let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(patch.pitch), ..Default::default() };
                uploads.encoder.copy_buffer_to_texture(
                    wgpu::TexelCopyBufferInfo { buffer: &patch.staging, layout },
                    wgpu::TexelCopyTextureInfo {
                        mip_level: patch.level,
                        origin: patch.origin,
                        ..texture.as_image_copy()
                    },
                    patch.size,
                );
                uploads.bytes += if is_solid { 0 } else { patch.bytes };
                is_changed = true;
            }
        }
        if is_changed && texture.mip_level_count() > first.levels {
            blitter.mipmaps(texture).iter().for_each(|blit| blit.record(uploads.for_pass()));
        }
        *entry = Some(Entry { view: view.clone(), sources, images });
        Ok(view)
    }

    pub fn sweep(&mut self) {
        self.0.sweep();
    }
}

fn create(gpu: &Gpu, key: &TextureKey, images: &[Arc<Image>], format: TextureFormat) -> Result<TextureView, String> {
    let &Image { size: [width, height, depth], layers, levels, .. } = &*images[0];
    let size = Extent3d { width, height, depth_or_array_layers: depth * layers * images.len() as u32 };
    let label = match &key.content {
        Content::Images(ids) => &ids[0].0,
        Content::Solid(_) => "stand-in texel",
    };
    create_sampled(gpu, label, key.dimension, size, format, key.reading.mipmaps.then_some(levels))
}

/// A texture that is filled by copies. `given_levels` is `None` if it needs no mipmaps, and 1 if they are to be drawn.
pub(super) fn create_sampled(
    gpu: &Gpu,
    label: &str,
    read_as: Dimension,
    size: Extent3d,
    format: TextureFormat,
    given_levels: Option<u32>,
) -> Result<TextureView, String> {
    let (dimension, limit, depth) = match read_as {
        Dimension::D1 => (TextureDimension::D1, gpu.limits.max_texture_dimension_1d, 1),
        Dimension::D3 => (TextureDimension::D3, gpu.limits.max_texture_dimension_3d, size.depth_or_array_layers),
        _ => (TextureDimension::D2, gpu.limits.max_texture_dimension_2d, 1),
    };
    if size.width.max(size.height).max(depth) > limit {
        return Err(format!("it is past this device's limit of {limit} pixels a side"));
    }
    let (mip_level_count, drawn) = match given_levels.filter(|_| dimension != TextureDimension::D1) {
        Some(1) => (size.max_mips(dimension), TextureUsages::RENDER_ATTACHMENT),
        levels => (levels.unwrap_or(1), TextureUsages::empty()),
    };
    gpu.checked(|| {
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size,
            mip_level_count,
            sample_count: 1,
            dimension,
            format,
            usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST | drawn,
            view_formats: &[],
        });
        let dimension = Some(view_dimension(read_as));
        // A binding that has no room for all the layers sees the first.
        let array_layer_count = match read_as {
            Dimension::D2 => Some(1),
            Dimension::Cube => Some(6),
            _ => None,
        };
        texture.create_view(&wgpu::TextureViewDescriptor {
            label: Some(label),
            dimension,
            array_layer_count,
            ..Default::default()
        })
    })
}
