//! Stand-ins for photographs. Colours are sRGB, and V runs down.

use glam::{U8Vec3, Vec2, Vec3, uvec3, vec2, vec3};

use super::noise::fractal;

/// Two colours, mottled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Surface {
    pub dark: [u8; 3],
    pub light: [u8; 3],
    /// How many of the largest patches fit across and down. Unequal numbers make a grain, as in wood.
    pub patches: [u8; 2],
}

impl Surface {
    pub(super) fn color(&self, uv: Vec2) -> Vec3 {
        let [across, down] = self.patches.map(|count| u32::from(count.max(1)));
        color(self.dark).lerp(color(self.light), fractal(uv.extend(0.0), uvec3(across, down, 1), 6))
    }
}

fn color(bytes: [u8; 3]) -> Vec3 {
    U8Vec3::from(bytes).as_vec3() / 255.0
}

/// From 0 to 1, while `value` goes from `-width` to `width`.
fn edge(value: f32, width: f32) -> f32 {
    (0.5 + 0.5 * value / width).clamp(0.0, 1.0)
}

/// Hills under a clouded sky with a sun, as seen in a direction of unit length.
fn landscape(direction: Vec3, ground: Vec3, is_blurred: bool) -> Vec3 {
    let (octaves, softness) = if is_blurred { (1, 0.3) } else { (5, 0.004) };
    let noise = |point: Vec3, cells: u32| fractal(point * 0.45, glam::UVec3::splat(cells), octaves);
    let sky = vec3(0.8, 0.87, 0.93).lerp(vec3(0.25, 0.45, 0.85), direction.y.max(0.0).sqrt());
    let sky = sky.lerp(Vec3::splat(0.97), edge(noise(direction * vec3(1.0, 2.0, 1.0), 6) - 0.68, 0.15));
    let from_sun = direction.distance(vec3(0.4, 0.4, -0.825));
    let sky = sky.lerp(vec3(1.0, 0.95, 0.7), edge(0.08 - from_sun, softness));
    let hills = 0.3 * noise(direction.with_y(0.0), 8) - 0.1;
    sky.lerp(ground * (0.4 + 1.2 * noise(direction, 16)), edge(hills - direction.y, softness))
}

pub fn cube_face(face: u8, uv: Vec2, ground: [u8; 3], is_blurred: bool) -> Vec3 {
    let Vec2 { x, y } = uv * 2.0 - 1.0;
    let direction = match face {
        0 => vec3(1.0, -y, -x),
        1 => vec3(-1.0, -y, x),
        2 => vec3(x, 1.0, y),
        3 => vec3(x, -1.0, -y),
        4 => vec3(x, -y, 1.0),
        _ => vec3(-x, -y, -1.0),
    };
    landscape(direction.normalize(), color(ground), is_blurred)
}

pub fn panorama(uv: Vec2) -> Vec3 {
    let (around, down) =
        (Vec2::from_angle(uv.x * std::f32::consts::TAU), Vec2::from_angle(uv.y * std::f32::consts::PI));
    landscape(vec3(around.x * down.y, down.x, around.y * down.y), vec3(0.4, 0.4, 0.3), false)
}

pub fn test_picture(uv: Vec2) -> Vec3 {
    let bar = 7 - (uv.x * 8.0) as u32;
    match uv.y {
        0.92.. => Vec3::splat(uv.x),
        0.8.. => (uvec3(bar >> 1, bar >> 2, bar) & 1).as_vec3(),
        _ => {
            let ahead = (uv - vec2(0.5, 0.5)) * vec2(1.8, -1.3);
            landscape(ahead.extend(-1.0).normalize(), vec3(0.3, 0.45, 0.2), false)
        }
    }
}
