//! Raw grids of numbers, mapped to 0…1.

use std::ops::Range;

use bytes::Bytes;
use half::f16;
use reglow_protocol::{Channels, Diagnostic, File, Image, Place, Sample, Voxel};

use crate::image::Layout;
use crate::{OnBand, data, parallel};

/// What a raw file holds: a regular grid, x fastest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Volume {
    pub size: [u32; 3],
    pub voxel: Voxel,
    pub big_endian: bool,
    /// The values that become 0 and 1; by default the least and the greatest.
    pub range: Option<[f64; 2]>,
}

/// Voxels are turned into floats this many at a time, which keeps each step a simple loop over cached numbers.
const BATCH: usize = 4096;

impl Volume {
    #[tracing::instrument(name = "decode_volume", skip_all, fields(file = %file.name))]
    pub fn decode(&self, file: &File, on_band: OnBand) -> Result<Image, Diagnostic> {
        let error = |cause| Diagnostic::error(Place::file(&file.name), format!("cannot load this volume: {cause}"));
        let layout = |sample| Layout::new(self.size, Channels::R, sample).map_err(error);
        let (narrow, width) = (layout(Sample::U8)?, self.voxel.bytes());
        let (needed, found) = (narrow.texels() * width as u64, file.bytes.len() as u64);
        if needed != found {
            let voxels = format!("{} voxels of {}", narrow.describe(), format!("{:?}", self.voxel).to_lowercase());
            return Err(error(format!("{voxels} take {needed} bytes, but the file has {found}")));
        }

        let range = self.range.unwrap_or_else(|| self.own_range(&file.bytes));
        Ok(match (self.voxel, range, self.big_endian) {
            (Voxel::U8, [0.0, 255.0], _) => narrow.cut(&file.bytes, on_band),
            (Voxel::U16, [0.0, 65535.0], false) => layout(Sample::U16)?.cut(&file.bytes, on_band),
            // Eight bits are enough while the range keeps neighbouring values apart.
            (Voxel::U8 | Voxel::I8, [low, high], _) if (high - low).abs() <= 255.0 => {
                narrow.fill(|band| self.map(&file.bytes[band], range, 255.0, |level| level as u8), on_band)
            }
            _ => {
                let source = |band: Range<usize>| &file.bytes[band.start / 2 * width..band.end / 2 * width];
                layout(Sample::U16)?.fill(|band| self.map(source(band), range, 65535.0, |level| level as u16), on_band)
            }
        })
    }

    fn batches(&self, bytes: &[u8], mut each: impl FnMut(&[f32])) {
        fn read<const N: usize>(bytes: &[u8], swap: bool, values: &mut Vec<f32>, value: impl Fn([u8; N]) -> f32) {
            let voxels = bytes.as_chunks::<N>().0.iter();
            if swap {
                values.extend(voxels.map(|voxel| value(std::array::from_fn(|byte| voxel[N - 1 - byte]))));
            } else {
                values.extend(voxels.copied().map(value));
            }
        }
        let (mut values, swap) = (Vec::with_capacity(BATCH), self.big_endian);
        for batch in bytes.chunks(BATCH * self.voxel.bytes()) {
            values.clear();
            match self.voxel {
                Voxel::U8 => read(batch, swap, &mut values, |voxel| u8::from_le_bytes(voxel).into()),
                Voxel::I8 => read(batch, swap, &mut values, |voxel| i8::from_le_bytes(voxel).into()),
                Voxel::U16 => read(batch, swap, &mut values, |voxel| u16::from_le_bytes(voxel).into()),
                Voxel::I16 => read(batch, swap, &mut values, |voxel| i16::from_le_bytes(voxel).into()),
                Voxel::F16 => read(batch, swap, &mut values, |voxel| f16::from_le_bytes(voxel).into()),
                Voxel::F32 => read(batch, swap, &mut values, f32::from_le_bytes),
            }
            each(&values);
        }
    }

    fn own_range(&self, bytes: &[u8]) -> [f64; 2] {
        let parts: Vec<_> = bytes.chunks(1 << 20).collect();
        let extremes = parallel::map(parts.len(), bytes.len(), |part| {
            let mut extremes = data::Extremes::<16>::default();
            self.batches(parts[part], |values| extremes.add(values));
            extremes
        });
        let low = extremes.iter().flat_map(|part| part.low).fold(f32::INFINITY, f32::min);
        let high = extremes.iter().flat_map(|part| part.high).fold(f32::NEG_INFINITY, f32::max);
        // A grid of one value is solid, unless that value is zero.
        match (low < high, high > 0.0) {
            (true, _) => [low.into(), high.into()],
            (false, true) => [0.0, high.into()],
            (false, false) => [0.0, 1.0],
        }
    }

    /// Maps `range` to the whole numbers from 0 to `top`. What is not a number becomes 0.
    fn map<T: bytemuck::Pod + Send>(&self, bytes: &[u8], range: [f64; 2], top: f32, cast: impl Fn(u32) -> T) -> Bytes {
        // Added to a float, this leaves the nearest whole number in the low bits. `as` would not be vectorised.
        const ROUNDER: f32 = (1 << 23) as f32;
        let (low, scale) = (range[0] as f32, (f64::from(top) / (range[1] - range[0])) as f32);
        let level = |value: &f32| cast((((value - low) * scale).max(0.0).min(top) + ROUNDER).to_bits());
        let mut levels = Vec::with_capacity(bytes.len() / self.voxel.bytes());
        self.batches(bytes, |values| levels.extend(values.iter().map(level)));
        data::bytes(levels)
    }
}
