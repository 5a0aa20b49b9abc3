//! The scene's punctual lights, as shaders get them.

use std::f32::consts::PI;

use glam::{Mat4, Vec4};
use reglow_protocol::{Bounds, Light, LightKind};

use super::pose::Pose;

/// The illuminance under which a white matte surface is just white, and that from which a picture is washed out.
const FITTING: f32 = PI;
const BLINDING: f32 = 8.0 * FITTING;

/// What brings the lights of models down to a level that can be seen, if they are blinding. glTF has them in physical
/// units, and leaves the exposure to the viewer.
pub fn dimming(pose: &Pose, bounds: Option<Bounds>) -> f32 {
    let Some(bounds) = bounds else { return 1.0 };
    let at_center = |(light, world): (Light, Mat4)| {
        // A lamp inside the scene is judged by what reaches the scene's edge.
        let distance = world.w_axis.truncate().distance(bounds.center()).max(bounds.max.distance(bounds.center()));
        light.color.max_element() / if light.kind == LightKind::Directional { 1.0 } else { distance * distance }
    };
    let illuminance: f32 = pose.model_lights().map(at_center).sum();
    if illuminance > BLINDING && illuminance.is_finite() { FITTING / illuminance } else { 1.0 }
}

/// As [`reglow_protocol::BufferSource::Lights`] has them.
pub fn packed(pose: &Pose, dimming: f32) -> Vec<[Vec4; 4]> {
    let dimmed = pose.model_lights().map(|(light, world)| (Light { color: light.color * dimming, ..light }, world));
    let lights = dimmed.chain(pose.project_lights()).map(|(light, world)| {
        let (kind, inner, outer) = match light.kind {
            LightKind::Directional => (0.0, 0.0, 0.0),
            LightKind::Point => (1.0, 0.0, 0.0),
            LightKind::Spot { inner, outer } => (2.0, inner.cos(), outer.cos()),
        };
        [
            world.w_axis.truncate().extend(light.range.unwrap_or(0.0)),
            (-world.z_axis.truncate()).normalize_or_zero().extend(kind),
            light.color.extend(0.0),
            Vec4::new(inner, outer, 0.0, 0.0),
        ]
    });
    lights.collect()
}
