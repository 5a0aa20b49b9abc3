//! The light around a scene, blurred ahead of time for rough and diffuse surfaces.
//!
//! The result is one square image of six panoramas, each half as tall as the one above (the last two are equal): the
//! reflection at five roughnesses, then the diffuse light. `reglow/environment.wgsl` reads it.

mod panorama;

use glam::{Vec3A, vec3a};
use half::f16;
use half::slice::HalfFloatSliceExt;
use reglow_protocol::{Channels, Diagnostic, File, Image, Sample};

use crate::image::Layout;
use crate::{data, decode_image};
use panorama::Panorama;

/// A photographer's studio in neutral grey, so that materials keep their own colours.
pub fn builtin_environment() -> Image {
    // Direction, the cosine of the angular radius, radiance.
    let lamps = [
        (vec3a(-0.55, 0.62, 0.56), 0.955, 9.0),
        (vec3a(0.85, 0.22, 0.48), 0.965, 4.0),
        (vec3a(0.3, 0.55, -0.78), 0.96, 6.0),
    ];
    let lamps = lamps.map(|(direction, edge, radiance)| (direction.normalize(), edge, radiance));
    let ramp = |from: f32, to: f32, value: f32| ((value - from) / (to - from)).clamp(0.0, 1.0);
    atlas(Panorama::from_fn(128, |direction| {
        let room = 0.22 + 0.1 * direction.y + 0.25 * ramp(-0.08, 0.04, direction.y) + 0.2 * direction.z.max(0.0);
        let lit = lamps.map(|(lamp, edge, radiance)| radiance * ramp(edge - 0.012, edge + 0.012, direction.dot(lamp)));
        Vec3A::splat(room + lit.iter().sum::<f32>())
    }))
}

/// From a cube, or an equirectangular panorama whose middle lies towards −Z. Files without floats are taken as sRGB.
pub fn environment(file: &File) -> Result<Image, Diagnostic> {
    let image = decode_image(&file.name, &file.bytes, &|_| {})?;
    let height = image.size[1] * if image.has_cube_faces() { 2 } else { 1 };
    Ok(atlas(Panorama::from_image(&image, height.next_power_of_two().clamp(128, 512) as usize)))
}

#[tracing::instrument(name = "prefilter_environment", skip_all)]
fn atlas(sharp: Panorama) -> Image {
    let side = sharp.width;
    let mut strips = vec![sharp];
    let mut source = strips[0].halved();
    for level in 1..=5 {
        let rows = side >> (level + 1).min(5);
        // A wide lobe needs few texels, and each one costs.
        while source.height() > rows.min(256 >> level).max(16) {
            source = source.halved();
        }
        let strip = if level == 5 {
            source.convolved(rows, |cosine| cosine)
        } else {
            source.convolved(rows, ggx(1.0 - (1.0 - level as f32 / 4.0).sqrt()))
        };
        strips.push(strip.widened(side));
    }

    let texels = strips.iter().flat_map(|strip| &strip.texels);
    let floats: Vec<_> = texels.map(|texel| texel.min(Vec3A::splat(f16::MAX.into())).extend(1.0)).collect();
    let mut halves = vec![f16::ZERO; floats.len() * 4];
    halves.convert_from_f32_slice(bytemuck::cast_slice(&floats));
    let layout = Layout::new([side as u32, side as u32, 1], Channels::Rgba, Sample::F16).expect("the atlas is small");
    layout.cut(&data::bytes(halves), &|_| {})
}

/// The weight of light by the cosine of its angle from the mirror direction, for a surface seen head on.
fn ggx(roughness: f32) -> impl Fn(f32) -> f32 + Sync {
    // Cutting off the lobe's faint tail makes narrow lobes cheap.
    const TAIL: f32 = 1e-3;
    let alpha_squared = roughness.powi(4);
    move |cosine| {
        let half_cosine_squared = 0.5 + 0.5 * cosine;
        (alpha_squared / (half_cosine_squared * (alpha_squared - 1.0) + 1.0)).powi(2) * cosine - TAIL
    }
}
