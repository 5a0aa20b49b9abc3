//! The parts of an image that differ from its last version, staged for copying to its texture.

use std::ops::Range;

use bytes::Bytes;
use rayon::prelude::*;
use reglow_protocol::Image;
use wgpu::{Extent3d, Origin3d};

use super::texels::Conversion;
use crate::gpu::device::Gpu;

/// A rectangle of one slice of one level.
pub struct Patch {
    pub staging: wgpu::Buffer,
    pub pitch: u32,
    pub level: u32,
    pub origin: Origin3d,
    pub size: Extent3d,
    /// The bytes of its texels, without padding.
    pub bytes: u64,
}

/// A band that has changed, and where it lies.
struct Band<'a> {
    new: &'a Bytes,
    old: Option<&'a Bytes>,
    level: u32,
    /// Its first row, counted through all the slices of its level.
    top: usize,
}

/// Stages what differs from `old` in the first `levels` levels. `old` has the size, layers and levels of `image`.
pub fn patches(
    gpu: &Gpu,
    (image, old): (&Image, Option<&Image>),
    levels: u32,
    conversion: Conversion,
    flipped: bool,
) -> Result<Vec<Patch>, String> {
    let old = old.filter(|old| (old.channels, old.sample) == (image.channels, image.sample));
    let (mut changed, mut level, mut top) = (Vec::new(), 0, 0);
    for (index, band) in image.bands.iter().enumerate() {
        let before = old.and_then(|old| old.bands.get(index));
        if before != Some(band) && level < levels {
            changed.push(Band { new: band.bytes(), old: before.map(|before| before.bytes()), level, top });
        }
        let [columns, rows, slices] = image.grid(level).map(|count| count as usize);
        top += band.bytes().len() / (columns * image.texel_bytes());
        if top >= rows * slices * image.layers as usize {
            (level, top) = (level + 1, 0);
        }
    }
    changed.into_par_iter().map(|band| stage(gpu, image, band, conversion, flipped)).collect()
}

fn stage(gpu: &Gpu, image: &Image, band: Band, conversion: Conversion, flipped: bool) -> Result<Patch, String> {
    let ([width, height, _], texel_bytes) = (image.grid(band.level).map(|count| count as usize), image.texel_bytes());
    let row_bytes = width * texel_bytes;
    let whole = (0..band.new.len() / row_bytes, 0..width);
    let (rows, columns) = band.old.and_then(|old| difference(band.new, old, row_bytes, texel_bytes)).unwrap_or(whole);
    let staged_row = columns.len() * conversion.texel_bytes();
    let pitch = staged_row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
    let staging = gpu.checked(|| {
        gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("texels to upload"),
            size: (pitch * rows.len()) as u64,
            usage: wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
            mapped_at_creation: true,
        })
    })?;
    let mut mapped = staging.get_mapped_range_mut(..).map_err(|error| error.to_string())?;
    let mut scratch = Vec::new();
    for row in rows.clone() {
        let texels = &band.new[row * row_bytes..][columns.start * texel_bytes..columns.end * texel_bytes];
        let texels = conversion.apply(texels, &mut scratch);
        let start = pitch * if flipped { rows.end - 1 - row } else { row - rows.start };
        mapped.slice(start..start + texels.len()).copy_from_slice(texels);
    }
    drop(mapped);
    staging.unmap();
    let y = if flipped { height - band.top % height - rows.end } else { band.top % height + rows.start };
    let [across, down] = image.cell_size();
    Ok(Patch {
        staging,
        pitch: pitch as u32,
        level: band.level,
        origin: Origin3d { x: columns.start as u32 * across, y: y as u32 * down, z: (band.top / height) as u32 },
        size: Extent3d {
            width: columns.len() as u32 * across,
            height: rows.len() as u32 * down,
            depth_or_array_layers: 1,
        },
        bytes: (staged_row * rows.len()) as u64,
    })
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
