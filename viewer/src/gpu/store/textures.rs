//! Images on the GPU. A new version of one is compared with the old, and only the difference is sent.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use reglow_protocol::{Dimension, Image, ImageId, Sample};
use wgpu::{Extent3d, TextureDimension, TextureUsages, TextureView};

use super::texels::{Conversion, best_sample};
use super::{Blitter, Pool, Reading, Uploads, view_dimension};
use crate::Gpu;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    /// One for each layer.
    Images(Vec<ImageId>),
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
    layers: Vec<Arc<Image>>,
}

#[derive(Default)]
pub struct Textures(Pool<TextureKey, Option<Entry>>);

/// A rectangle of one slice, ready to be copied.
struct Patch {
    staging: wgpu::Buffer,
    pitch: u32,
    origin: wgpu::Origin3d,
    size: Extent3d,
}

impl Textures {
    /// The texture, brought up to date with `layers`, of which there is at least one.
    pub fn get(
        &mut self,
        gpu: &Gpu,
        uploads: &mut Uploads,
        blitter: &mut Blitter,
        key: TextureKey,
        layers: Vec<Arc<Image>>,
    ) -> Result<TextureView, String> {
        let (dimension, reading, counted) = (key.dimension, key.reading, matches!(key.content, Content::Images(_)));
        let entry = self.0.get(key, |_| None);
        if let Some(entry) =
            entry.as_ref().filter(|entry| entry.layers.iter().map(Arc::as_ptr).eq(layers.iter().map(Arc::as_ptr)))
        {
            return Ok(entry.view.clone());
        }
        let _span = tracing::info_span!("upload texture").entered();
        let first = &layers[0];
        if layers.iter().any(|layer| layer.size != first.size) {
            return Err("its images differ in size".into());
        }
        let widest = layers.iter().map(|layer| layer.sample).max_by_key(|sample| sample.bytes());
        let sample = best_sample(gpu, widest.unwrap_or(Sample::U8), reading);
        let format = Conversion::new(first, reading, sample).format;
        let old = entry.take().filter(|old| old.layers[0].size == first.size && old.view.texture().format() == format);
        let view = match &old {
            Some(old) => old.view.clone(),
            None => create(gpu, dimension, first.size, layers.len() as u32, format, reading.mipmaps)?,
        };
        let mut changed = false;
        for (layer, image) in layers.iter().enumerate() {
            let conversion = Conversion::new(image, reading, sample);
            let old = old.as_ref().map(|old| &*old.layers[layer]);
            for mut patch in patches(gpu, image, old, conversion, reading.flipped)? {
                patch.origin.z += layer as u32;
                let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(patch.pitch), ..Default::default() };
                uploads.encoder.copy_buffer_to_texture(
                    wgpu::TexelCopyBufferInfo { buffer: &patch.staging, layout },
                    wgpu::TexelCopyTextureInfo { origin: patch.origin, ..view.texture().as_image_copy() },
                    patch.size,
                );
                let bytes = u64::from(patch.size.width * patch.size.height) * conversion.texel_bytes() as u64;
                uploads.bytes += if counted { bytes } else { 0 };
                changed = true;
            }
        }
        if changed {
            blitter.mipmaps(view.texture()).iter().for_each(|blit| blit.record(&mut uploads.encoder));
        }
        *entry = Some(Entry { view: view.clone(), layers });
        Ok(view)
    }

    pub fn sweep(&mut self) {
        self.0.sweep();
    }
}

fn create(
    gpu: &Gpu,
    view: Dimension,
    [width, height, depth]: [u32; 3],
    layers: u32,
    format: wgpu::TextureFormat,
    mipmaps: bool,
) -> Result<TextureView, String> {
    let (dimension, limit) = match view {
        Dimension::D1 => (TextureDimension::D1, gpu.limits.max_texture_dimension_1d),
        Dimension::D3 => (TextureDimension::D3, gpu.limits.max_texture_dimension_3d),
        _ => (TextureDimension::D2, gpu.limits.max_texture_dimension_2d),
    };
    if width.max(height).max(depth) > limit {
        return Err(format!("it is past this device's limit of {limit} pixels a side"));
    }
    let size = Extent3d { width, height, depth_or_array_layers: depth * layers };
    let mipmaps = mipmaps && dimension == TextureDimension::D2;
    let drawn = if mipmaps { TextureUsages::RENDER_ATTACHMENT } else { TextureUsages::empty() };
    gpu.checked(|| {
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size,
            mip_level_count: if mipmaps { size.max_mips(dimension) } else { 1 },
            sample_count: 1,
            dimension,
            format,
            usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST | drawn,
            view_formats: &[],
        });
        texture
            .create_view(&wgpu::TextureViewDescriptor { dimension: Some(view_dimension(view)), ..Default::default() })
    })
}

/// Stages the parts of `image` that differ from `old`, which has the same size.
fn patches(
    gpu: &Gpu,
    image: &Image,
    old: Option<&Image>,
    conversion: Conversion,
    flipped: bool,
) -> Result<Vec<Patch>, String> {
    let old = old.filter(|old| (old.channels, old.sample) == (image.channels, image.sample));
    let (row_bytes, texel_bytes, height) = (image.row_bytes(), image.texel_bytes(), image.size[1] as usize);
    let mut changed = Vec::new();
    let mut top = 0;
    for (index, band) in image.bands.iter().enumerate() {
        let before = old.and_then(|old| old.bands.get(index));
        if before != Some(band) {
            changed.push((top, band.bytes(), before.map(|before| before.bytes())));
        }
        top += band.bytes().len() / row_bytes;
    }
    let stage = |(top, band, before): (usize, &bytes::Bytes, Option<&bytes::Bytes>)| {
        let whole = (0..band.len() / row_bytes, 0..image.size[0] as usize);
        let (rows, columns) =
            before.and_then(|before| difference(band, before, row_bytes, texel_bytes)).unwrap_or(whole);
        let pitch =
            (columns.len() * conversion.texel_bytes()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let staging = gpu.checked(|| {
            gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: (pitch * rows.len()) as u64,
                usage: wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: true,
            })
        })?;
        let mut mapped = staging.get_mapped_range_mut(..).map_err(|error| error.to_string())?;
        let mut scratch = Vec::new();
        for row in rows.clone() {
            let texels = &band[row * row_bytes..][columns.start * texel_bytes..columns.end * texel_bytes];
            let texels = conversion.apply(texels, &mut scratch);
            let start = pitch * if flipped { rows.end - 1 - row } else { row - rows.start };
            mapped.slice(start..start + texels.len()).copy_from_slice(texels);
        }
        drop(mapped);
        staging.unmap();
        let y = if flipped { height - top % height - rows.end } else { top % height + rows.start };
        Ok(Patch {
            staging,
            pitch: pitch as u32,
            origin: wgpu::Origin3d { x: columns.start as u32, y: y as u32, z: (top / height) as u32 },
            size: Extent3d { width: columns.len() as u32, height: rows.len() as u32, depth_or_array_layers: 1 },
        })
    };
    changed.into_par_iter().map(stage).collect()
}

/// The rows and columns that enclose every texel in which two bands differ.
fn difference(new: &[u8], old: &[u8], row_bytes: usize, texel_bytes: usize) -> Option<(Range<usize>, Range<usize>)> {
    let rows = new.chunks_exact(row_bytes).zip(old.chunks_exact(row_bytes)).enumerate();
    let spans = rows.filter(|(_, (new, old))| new != old).filter_map(|(row, (new, old))| {
        let differs = |at: &usize| new[*at] != old[*at];
        let (first, last) = ((0..row_bytes).find(differs)?, (0..row_bytes).rfind(differs)?);
        Some((row..row + 1, first / texel_bytes..last / texel_bytes + 1))
    });
    spans.reduce(|(rows, columns), (row, more)| {
        (rows.start..row.end, columns.start.min(more.start)..columns.end.max(more.end))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_difference_encloses_every_changed_texel() {
        let old = [0; 4 * 5 * 3];
        let mut new = old;
        assert_eq!(super::difference(&new, &old, 15, 3), None);
        (new[15 + 11], new[30 + 3]) = (1, 1);
        assert_eq!(super::difference(&new, &old, 15, 3), Some((1..3, 1..4)));
    }
}
