//! Moving the camera by hand. Drags are in window heights, rightwards and downwards.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Vec2, Vec3};
use reglow_protocol::{Bounds, Camera, Eye, Lens, Snapshot};

use crate::frame::camera;
use crate::frame::pose::Pose;

/// Just short of the poles, where left and right lose their meaning.
const STEEPEST: f32 = FRAC_PI_2 - 0.01;

/// Turns about the target, keeping the world upright.
pub fn turn(eye: &mut Eye, by: Vec2) {
    let offset = eye.position - eye.target;
    let yaw = offset.x.atan2(offset.z) - by.x * PI;
    let pitch = (offset.y.atan2(offset.x.hypot(offset.z)) + by.y * PI).clamp(-STEEPEST, STEEPEST);
    let direction = Vec3::new(yaw.sin() * pitch.cos(), pitch.sin(), yaw.cos() * pitch.cos());
    (eye.position, eye.up) = (eye.target + direction * offset.length(), Vec3::Y);
}

/// Whatever is as far away as the target follows the pointer.
pub fn pan(eye: &mut Eye, by: Vec2) {
    let height = match eye.lens {
        Lens::Perspective { fov } => 2.0 * eye.position.distance(eye.target) * (fov.to_radians() / 2.0).tan(),
        Lens::Orthographic { height } => height,
    };
    let shift = camera::view(eye).inverse().transform_vector3(Vec3::new(-by.x, by.y, 0.0) * height);
    eye.position += shift;
    eye.target += shift;
}

/// Scales the distance to the target. The clipping planes follow, unless the project's camera sets them.
pub fn zoom(eye: &mut Eye, camera: &Camera, factor: f32) {
    let (target, offset) = (eye.target, eye.position - eye.target);
    // Beyond these ends floats would lose the direction, and there would be no way back.
    let allows = |length: f32| (target.length().max(1e-6) * 1e-4..1e12).contains(&(length * factor));
    match &mut eye.lens {
        Lens::Orthographic { height } if allows(*height) => *height *= factor,
        Lens::Perspective { .. } if allows(offset.length()) => {
            eye.position = target + offset * factor;
            eye.near = camera.near.unwrap_or(eye.near * factor);
            eye.far = camera.far.unwrap_or(eye.far.max(offset.length() * factor * 10.0).max(eye.near * 2.0));
        }
        _ => {}
    }
}

/// Keeps the direction, and fits the sphere around `bounds` into a picture of `size`.
pub fn frame(eye: &mut Eye, bounds: Bounds, [width, height]: [u32; 2]) {
    let radius = Some(bounds.min.distance(bounds.max) / 2.0).filter(|radius| radius.is_normal()).unwrap_or(1.0);
    let narrowing = (width as f32 / height as f32).min(1.0);
    let distance = match &mut eye.lens {
        Lens::Perspective { fov } => radius / ((fov.to_radians() / 2.0).tan() * narrowing).atan().sin(),
        Lens::Orthographic { height } => {
            *height = 2.0 * radius / narrowing;
            2.0 * radius
        }
    };
    eye.position = bounds.center() + (eye.position - eye.target).normalize_or(Vec3::Z) * distance;
    eye.target = bounds.center();
    (eye.near, eye.far) = (eye.near.min((distance - radius) / 2.0), eye.far.max((distance + radius) * 2.0));
}

/// The cameras in the scene's models, with their names, where they are at `time`.
pub fn model_cameras(snapshot: &Snapshot, time: f64, bounds: Option<Bounds>) -> Vec<(String, Eye)> {
    let (pose, bounds) = (Pose::new(snapshot, time), bounds.unwrap_or_default());
    let eyes = pose.cameras().zip(1..).map(|((node, camera, world), number)| {
        let position = world.w_axis.truncate();
        let forward = (-world.z_axis.truncate()).normalize_or(Vec3::NEG_Z);
        let reach = position.distance(bounds.center()) + bounds.min.distance(bounds.max);
        // It turns about the point of its line of sight that is nearest the scene's centre.
        let distance = (bounds.center() - position).dot(forward).max(reach / 20.0).max(camera.near);
        let eye = Eye {
            position,
            target: position + forward * distance,
            up: world.y_axis.truncate().normalize_or(Vec3::Y),
            lens: camera.lens,
            near: camera.near,
            far: camera.far.unwrap_or((reach * 100.0).max(camera.near * 1000.0)),
        };
        (if node.name.is_empty() { format!("Camera {number}") } else { node.name.clone() }, eye)
    });
    eyes.collect()
}
