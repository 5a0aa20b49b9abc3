//! Access to an image's texels by their position, across its bands.

use glam::{Vec2, Vec4};
use reglow_protocol::{Channels, Image, Sample};

/// The first level of an uncompressed image. Its layers or slices lie one below the other.
pub struct Rows<'a> {
    image: &'a Image,
    rows: Vec<&'a [u8]>,
}

impl<'a> Rows<'a> {
    pub fn new(image: &'a Image) -> Self {
        let count = image.size[1] * image.size[2] * image.layers;
        Self { image, rows: Self::all(image).take(count as usize).collect() }
    }

    /// The rows of texels or blocks of every level, in the order in which they are stored.
    pub(crate) fn all(image: &Image) -> impl Iterator<Item = &[u8]> {
        let lengths = (0..image.levels).flat_map(|level| {
            let [columns, rows, slices] = image.grid(level).map(|count| count as usize);
            std::iter::repeat_n(columns * image.texel_bytes(), rows * slices * image.layers as usize)
        });
        let (mut bands, mut rest) = (image.bands.iter(), &[][..]);
        lengths.map_while(move |length| {
            if rest.is_empty() {
                rest = bands.next()?.bytes();
            }
            rest.split_off(..length)
        })
    }

    /// A texel as a shader sees it, without any sRGB decoding.
    pub fn get(&self, x: usize, y: usize) -> Vec4 {
        let (sample, texel) = (self.image.sample, &self.rows[y][x * self.image.texel_bytes()..]);
        let value = |channel: usize| {
            let bytes = &texel[channel * sample.bytes()..][..sample.bytes()];
            match sample {
                Sample::U8 => f32::from(bytes[0]) / 255.0,
                Sample::U16 => f32::from(bytemuck::pod_read_unaligned::<u16>(bytes)) / 65535.0,
                Sample::F16 => bytemuck::pod_read_unaligned::<half::f16>(bytes).into(),
                Sample::F32 => bytemuck::pod_read_unaligned(bytes),
            }
        };
        self.image.channels.seen_as(Channels::Rgba).map(|channel| channel.map_or(1.0, value)).into()
    }

    /// Interpolates between the texels around `uv`. The picture repeats from left to right, as a panorama does.
    pub(crate) fn sample_panorama(&self, uv: Vec2) -> Vec4 {
        let [width, height, _] = self.image.size.map(|side| side as usize);
        let (x, y) = ((uv.x + 1.0) * width as f32 - 0.5, (uv.y * height as f32 - 0.5).max(0.0));
        let (left, top) = (x as usize, y as usize);
        let row = |y: usize| {
            let y = y.min(height - 1);
            self.get(left % width, y).lerp(self.get((left + 1) % width, y), x.fract())
        };
        row(top).lerp(row(top + 1), y.fract())
    }
}

pub fn srgb_to_linear(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}
