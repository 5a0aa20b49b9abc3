//! White, blue and smooth noise, and a dithering matrix.

use glam::{UVec3, Vec3};

use crate::parallel;

/// Four independent bytes for each point.
pub fn white([x, y, z]: [u32; 3]) -> [u8; 4] {
    let mut state = (u64::from(z) << 42 | u64::from(y) << 21 | u64::from(x)).wrapping_add(1);
    for _ in 0..3 {
        state = state.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        state ^= state >> 32;
    }
    (state as u32).to_le_bytes()
}

/// Octaves of smooth noise, between 0 and 1. It repeats at each whole number, and has `cells` bumps in between.
pub fn fractal(point: Vec3, cells: UVec3, octaves: u32) -> f32 {
    let octave = |octave: u32| {
        let cells = cells << octave;
        let scaled = point.rem_euclid(Vec3::ONE) * cells.as_vec3();
        let (cell, within) = (scaled.as_uvec3(), scaled.fract());
        let ease = within * within * (3.0 - 2.0 * within);
        let corner = |bits: u32| {
            let step = UVec3::new(bits, bits >> 1, bits >> 2) & 1;
            let weight = Vec3::select(step.cmpeq(UVec3::ONE), ease, 1.0 - ease).element_product();
            weight * f32::from(white(((cell + step) % cells).into())[octave as usize % 4]) / 255.0
        };
        ((0..8).map(corner).sum::<f32>() - 0.5) * 0.65f32.powi(octave as i32)
    };
    (0.5 + 0.7 * (0..octaves).map(octave).sum::<f32>()).clamp(0.0, 1.0)
}

pub fn bayer(x: u32, y: u32) -> u8 {
    let digit = |bit: u32| ((x ^ y) >> bit & 1) << 1 | y >> bit & 1;
    (digit(0) << 6 | digit(1) << 4 | digit(2) << 2) as u8
}

/// A square of blue noise for each channel, which tiles.
pub struct BlueTile(Vec<Vec<u8>>);

impl BlueTile {
    const SIDE: usize = 64;

    pub fn new() -> Self {
        Self(parallel::map(4, usize::MAX, Self::channel))
    }

    pub fn texel(&self, x: u32, y: u32) -> [u8; 4] {
        std::array::from_fn(|channel| self.0[channel][y as usize % Self::SIDE * Self::SIDE + x as usize % Self::SIDE])
    }

    /// Each brighter value goes to the largest gap that the darker ones have left.
    fn channel(channel: usize) -> Vec<u8> {
        const REACH: isize = 7;
        let (side, count) = (Self::SIDE, Self::SIDE * Self::SIDE);
        let jitter = |index: usize| u32::from_le_bytes(white([index as u32, channel as u32, 0])) >> 20;
        let (mut crowding, mut values) = (Vec::from_iter((0..count).map(jitter)), vec![0; count]);
        for rank in 0..count {
            let least = crowding.iter().copied().min();
            let gap = crowding.iter().position(|&found| Some(found) == least).unwrap_or_default();
            (crowding[gap], values[gap]) = (u32::MAX, (rank * 256 / count) as u8);
            for (dx, dy) in (-REACH..=REACH).flat_map(|dx| (-REACH..=REACH).map(move |dy| (dx, dy))) {
                let (x, y) = (gap.wrapping_add_signed(dx) % side, (gap / side).wrapping_add_signed(dy) % side);
                let weight = (1e6 * (-(dx * dx + dy * dy) as f32 / 6.0).exp()) as u32;
                crowding[y * side + x] = crowding[y * side + x].saturating_add(weight);
            }
        }
        values
    }
}
