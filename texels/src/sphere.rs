//! The two ways to picture all directions: an equirectangular panorama, and the six faces of a cube.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2};
use reglow_protocol::{Blob, Channels, Image, Sample};

use crate::{Rows, decompress};

/// For each face of a cube: the direction of its middle, and those in which its columns and its rows count up.
const FACES: [[Vec3; 3]; 6] = [
    [Vec3::X, Vec3::NEG_Z, Vec3::NEG_Y],
    [Vec3::NEG_X, Vec3::Z, Vec3::NEG_Y],
    [Vec3::Y, Vec3::X, Vec3::Z],
    [Vec3::NEG_Y, Vec3::X, Vec3::NEG_Z],
    [Vec3::Z, Vec3::X, Vec3::NEG_Y],
    [Vec3::NEG_Z, Vec3::NEG_X, Vec3::NEG_Y],
];

/// The column and the row, counted through all six faces, that a direction points to in a cube of this side.
pub fn cube_texel(direction: Vec3, side: usize) -> (usize, usize) {
    let axis = direction.abs().max_position();
    let face = 2 * axis + usize::from(direction[axis] < 0.0);
    let [middle, right, down] = FACES[face].map(|axis| axis.dot(direction));
    let texel = |along: f32| (((along / middle + 1.0) / 2.0 * side as f32) as usize).min(side - 1);
    (texel(right), face * side + texel(down))
}

/// A cube that shows in each direction what a panorama does, whose middle lies towards −Z.
pub fn cube_from_panorama(panorama: &Image) -> Image {
    let panorama = decompress(panorama);
    let (rows, side) = (Rows::new(&panorama), panorama.size[0].div_ceil(4));
    let face = |[middle, right, down]: [Vec3; 3]| {
        let mut bytes = Vec::new();
        for (x, y) in (0..side).flat_map(|y| (0..side).map(move |x| (x, y))) {
            let across = (vec2(x as f32, y as f32) + 0.5) / side as f32 * 2.0 - 1.0;
            let direction = (middle + right * across.x + down * across.y).normalize();
            let uv = Vec2::new(direction.x.atan2(-direction.z) / TAU + 0.5, direction.y.acos() / PI);
            for value in rows.sample_panorama(uv).to_array() {
                match panorama.sample {
                    Sample::U8 => bytes.push((value * 255.0 + 0.5) as u8),
                    Sample::U16 => bytes.extend(((value * 65535.0 + 0.5) as u16).to_le_bytes()),
                    Sample::F16 => bytes.extend(half::f16::from_f32(value).to_le_bytes()),
                    Sample::F32 => bytes.extend(value.to_le_bytes()),
                }
            }
        }
        Blob::new(bytes)
    };
    let bands = std::thread::scope(|scope| {
        let faces = FACES.map(|axes| scope.spawn(move || face(axes)));
        faces.map(|face| face.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    Image { layers: 6, ..Image::new([side, side, 1], Channels::Rgba, panorama.sample, bands.into()) }
}
