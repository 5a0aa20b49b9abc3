//! Equirectangular pictures of linear light.

use std::f32::consts::{PI, TAU};

use glam::{Vec3A, vec3a};
use reglow_protocol::{Image, Sample};
use reglow_texels::{Rows, cube_texel, decompress, srgb_to_linear};

use crate::parallel;

/// Rows run from straight up to straight down.
pub struct Panorama {
    pub width: usize,
    pub texels: Vec<Vec3A>,
}

/// The sine and cosine at the middle of each of `count` equal parts of `angle`.
fn turns(count: usize, angle: f32) -> Vec<(f32, f32)> {
    (0..count).map(|part| ((part as f32 + 0.5) / count as f32 * angle).sin_cos()).collect()
}

impl Panorama {
    pub fn from_fn(height: usize, light: impl Fn(Vec3A) -> Vec3A) -> Self {
        let (rows, columns) = (turns(height, PI), turns(2 * height, TAU));
        let row =
            |&(radius, y): &(f32, f32)| columns.iter().map(move |(sin, cos)| vec3a(-radius * sin, y, radius * cos));
        Self { width: 2 * height, texels: rows.iter().flat_map(row).map(light).collect() }
    }

    /// Each texel is the mean of those that it covers, so that a small sun keeps its energy.
    pub fn from_image(image: &Image, height: usize) -> Self {
        let image = &decompress(image);
        let (rows, [columns, lines, _]) = (Rows::new(image), image.size.map(|side| side as usize));
        let is_srgb = matches!(image.sample, Sample::U8 | Sample::U16);
        let light = |(x, y): (usize, usize)| {
            let stored = Vec3A::from_vec4(rows.get(x, y));
            // An EXR may hold NaN and negative light, either of which would spread over the whole blur.
            if is_srgb {
                stored.map(srgb_to_linear)
            } else {
                stored.map(|value| if value > 0.0 { value.min(1e20) } else { 0.0 })
            }
        };
        if image.has_cube_faces() {
            let fine = (2 * columns).next_power_of_two().clamp(height, 2048);
            let mut panorama = Self::from_fn(fine, |direction| light(cube_texel(direction.into(), columns)));
            while panorama.height() > height {
                panorama = panorama.halved();
            }
            return panorama;
        }
        let covered = |index: usize, count: usize, of: usize| {
            let start = index * of / count;
            start..((index + 1) * of / count).max(start + 1)
        };
        let width = 2 * height;
        let texels = parallel::map(height, lines * image.row_bytes(), |y| {
            let mean = |x| {
                let (across, down) = (covered(x, width, columns), covered(y, height, lines));
                let count = across.len() * down.len();
                down.flat_map(|y| across.clone().map(move |x| (x, y))).map(light).sum::<Vec3A>() / count as f32
            };
            (0..width).map(mean).collect::<Vec<_>>()
        });
        Self { width, texels: texels.concat() }
    }

    pub fn height(&self) -> usize {
        self.texels.len() / self.width
    }

    pub fn halved(&self) -> Self {
        let texels = self.texels.chunks(2 * self.width).flat_map(|rows| {
            let (upper, lower) = rows.split_at(self.width);
            upper.chunks(2).zip(lower.chunks(2)).map(|(a, b)| (a[0] + a[1] + b[0] + b[1]) / 4.0)
        });
        Self { width: self.width / 2, texels: texels.collect() }
    }

    pub fn widened(&self, width: usize) -> Self {
        let step = self.width as f32 / width as f32;
        let texel = |row: &[Vec3A], x: usize| {
            let at = (x as f32 + 0.5) * step - 0.5 + self.width as f32;
            let left = at as usize;
            // Widths are powers of two.
            row[left & (self.width - 1)].lerp(row[(left + 1) & (self.width - 1)], at - left as f32)
        };
        let texels = self.texels.chunks(self.width).flat_map(|row| (0..width).map(move |x| texel(row, x)));
        Self { width, texels: texels.collect() }
    }

    /// The mean of the light around each direction, weighted by `lobe`, which falls with the cosine that it is given.
    ///
    /// Summing every texel leaves no noise, and is quick because all texels of a row share their weights. The first
    /// and last rows lie on the poles, so that a floor has no pinch in it.
    pub fn convolved(&self, height: usize, lobe: impl Fn(f32) -> f32 + Sync) -> Self {
        let width = self.width;
        let latitudes = turns(self.height(), PI);
        let shifts: Vec<_> = (0..=width / 2).map(|shift| (shift as f32 / width as f32 * TAU).cos()).collect();
        let rows = parallel::map(height, height * width * 64, |row| {
            let (sin, cos) = (row as f32 / (height - 1) as f32 * PI).sin_cos();
            let (mut sums, mut total) = (vec![Vec3A::ZERO; width], 0.0);
            for (source, (radius, y)) in self.texels.chunks(width).zip(&latitudes) {
                let weights = shifts.iter().map(|shift| lobe(cos * y + sin * radius * shift) * radius);
                for (shift, weight) in weights.take_while(|&weight| weight > 0.0).enumerate() {
                    let both_ways = [shift, width - shift];
                    for &shift in &both_ways[..if shift == 0 || shift == width / 2 { 1 } else { 2 }] {
                        let (left, right) = sums.split_at_mut(width - shift);
                        left.iter_mut().zip(&source[shift..]).for_each(|(sum, light)| *sum += light * weight);
                        right.iter_mut().zip(source).for_each(|(sum, light)| *sum += light * weight);
                        total += weight;
                    }
                }
            }
            sums.into_iter().map(|sum| sum / total).collect::<Vec<_>>()
        });
        Self { width, texels: rows.concat() }
    }
}
