//! A picture as it comes from the GPU, and what is done to it on the way to a file.

use std::array::from_fn;

/// Rows run from the top.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub size: [u32; 2],
    pub pixels: Pixels,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Pixels {
    /// Blue, green, red and alpha, as the window shows them.
    Bgra8(Vec<[u8; 4]>),
    /// Red, green, blue and alpha, as the shaders wrote them.
    Float {
        rgba: Vec<[f32; 4]>,
        /// Whether the colours need sRGB's encoding before they are shown.
        is_linear: bool,
    },
}

impl Frame {
    /// Averages each square of `factor` pixels a side.
    pub fn shrink(self, factor: u32) -> Self {
        if factor == 1 {
            return self;
        }
        let pixels = match self.pixels {
            Pixels::Bgra8(bgra) => Pixels::Bgra8(average(&bgra, self.size, factor, |mean| (mean + 0.5) as u8)),
            Pixels::Float { rgba, is_linear } => {
                Pixels::Float { rgba: average(&rgba, self.size, factor, |mean| mean), is_linear }
            }
        };
        Self { size: self.size.map(|side| side / factor), pixels }
    }

    /// Divides colours by their alpha, which blending over a clear background has multiplied them by.
    pub fn unmultiply(&mut self) {
        match &mut self.pixels {
            Pixels::Bgra8(bgra) => bgra.iter_mut().filter(|it| it[3] > 0).for_each(|[colour @ .., alpha]| {
                *colour = colour.map(|channel| (f32::from(channel) * 255.0 / f32::from(*alpha) + 0.5) as u8);
            }),
            Pixels::Float { rgba, .. } => rgba.iter_mut().filter(|it| it[3] > 0.0).for_each(|[colour @ .., alpha]| {
                *colour = colour.map(|channel| channel / alpha.min(1.0));
            }),
        }
    }

    /// Copies a smaller frame of the same kind in, with its top left at `origin`. What falls outside is left out.
    pub fn paste(&mut self, tile: &Self, origin: [u32; 2]) {
        fn rows<T: Copy>(whole: &mut [T], width: u32, tile: &[T], tile_width: u32, [x, y]: [u32; 2]) {
            let columns = tile_width.min(width - x) as usize;
            for (to, from) in whole.chunks_mut(width as usize).skip(y as usize).zip(tile.chunks(tile_width as usize)) {
                to[x as usize..][..columns].copy_from_slice(&from[..columns]);
            }
        }
        match (&mut self.pixels, &tile.pixels) {
            (Pixels::Bgra8(whole), Pixels::Bgra8(part)) => rows(whole, self.size[0], part, tile.size[0], origin),
            (Pixels::Float { rgba: whole, .. }, Pixels::Float { rgba: part, .. }) => {
                rows(whole, self.size[0], part, tile.size[0], origin);
            }
            _ => panic!("a tile has the pixels of its frame"),
        }
    }

    /// A clear frame with the same kind of pixels.
    pub fn blank_like(&self, size: [u32; 2]) -> Self {
        let count = size[0] as usize * size[1] as usize;
        let pixels = match self.pixels {
            Pixels::Bgra8(_) => Pixels::Bgra8(vec![[0; 4]; count]),
            Pixels::Float { is_linear, .. } => Pixels::Float { rgba: vec![[0.0; 4]; count], is_linear },
        };
        Self { size, pixels }
    }

    /// The colours that a screen would show, as RGB or RGBA of eight bits a channel.
    pub fn bytes(&self, alpha: bool) -> Vec<u8> {
        match &self.pixels {
            Pixels::Bgra8(bgra) => pack(bgra.iter().map(|&[blue, green, red, alpha]| [red, green, blue, alpha]), alpha),
            Pixels::Float { rgba, is_linear } => {
                pack(rgba.iter().map(|pixel| shown(*pixel, *is_linear).map(|it| (it * 255.0 + 0.5) as u8)), alpha)
            }
        }
    }

    /// As [`Frame::bytes`], with 16 bits a channel and the high byte first.
    pub(super) fn deep_bytes(&self, alpha: bool) -> Vec<u8> {
        let Pixels::Float { rgba, is_linear } = &self.pixels else {
            return self.bytes(alpha).into_iter().flat_map(|byte| [byte; 2]).collect();
        };
        let deep = |channel: f32| ((channel * 65535.0 + 0.5) as u16).to_be_bytes();
        pack(rgba.iter().map(|pixel| shown(*pixel, *is_linear).map(deep)), alpha).into_flattened()
    }

    /// A pixel's red, green, blue and alpha, neither clamped nor encoded.
    pub(super) fn floats_at(&self, x: usize, y: usize) -> [f32; 4] {
        let index = y * self.size[0] as usize + x;
        match &self.pixels {
            Pixels::Bgra8(bgra) => [2, 1, 0, 3].map(|channel| f32::from(bgra[index][channel]) / 255.0),
            Pixels::Float { rgba, .. } => rgba[index],
        }
    }
}

fn pack<T>(pixels: impl Iterator<Item = [T; 4]>, alpha: bool) -> Vec<T> {
    match alpha {
        true => Vec::from_iter(pixels).into_flattened(),
        false => Vec::from_iter(pixels.map(|[red, green, blue, _]| [red, green, blue])).into_flattened(),
    }
}

fn shown([red, green, blue, alpha]: [f32; 4], is_linear: bool) -> [f32; 4] {
    let encode = |linear: f32| match linear {
        _ if !is_linear => linear,
        ..=0.003_130_8 => linear * 12.92,
        _ => 1.055 * linear.powf(1.0 / 2.4) - 0.055,
    };
    [encode(red), encode(green), encode(blue), alpha]
}

fn average<T: Copy + Into<f32>>(pixels: &[[T; 4]], size: [u32; 2], factor: u32, round: fn(f32) -> T) -> Vec<[T; 4]> {
    let (width, factor) = (size[0] as usize, factor as usize);
    let mut means = Vec::with_capacity(pixels.len() / (factor * factor));
    for rows in pixels.chunks_exact(width * factor) {
        means.extend((0..width / factor).map(|column| {
            let square = rows.chunks(width).flat_map(|row| &row[column * factor..][..factor]);
            let sum = square.fold([0.0; 4], |sum, pixel| from_fn(|channel| sum[channel] + pixel[channel].into()));
            sum.map(|sum: f32| round(sum / (factor * factor) as f32))
        }));
    }
    means
}
