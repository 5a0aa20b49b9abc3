//! From a project's camera to an eye and its matrices.

use std::collections::BTreeSet;

use glam::camera::rh::{proj, view};
use glam::{Mat4, Vec3};
use reglow_protocol::{Bounds, Camera, ClipDepth, Eye, Lens, ModelId};

use crate::plan::planned::Plan;

/// Room around a scene that is fitted to the picture.
const MARGIN: f32 = 1.15;

/// Fills in what `camera` leaves open, so that `bounds` fit a picture of `size`.
pub fn resolve(camera: &Camera, bounds: Option<Bounds>, size: [u32; 2]) -> Eye {
    let bounds =
        bounds.filter(|bounds| bounds.min != bounds.max).unwrap_or(Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE });
    let target = camera.target.unwrap_or(if camera.position.is_some() { Vec3::ZERO } else { bounds.center() });
    let half = (bounds.max - target).max(target - bounds.min);
    let reach = half.y.max(half.x / aspect(size)).max(half.z * 0.1) * MARGIN;
    let distance = match camera.lens {
        Lens::Perspective { fov } => half.z + reach / (fov.to_radians() / 2.0).tan(),
        Lens::Orthographic { .. } => half.length() * 2.0,
    };
    // A level plane would be seen edge on, which shows nothing.
    let rise = if half.y < half.z * 1e-3 { distance / 2.0 } else { 0.0 };
    let position = camera.position.unwrap_or(target + Vec3::new(0.0, rise, distance));
    let distance = position.distance(target).max(1e-6);
    let (near, far) = match camera.position {
        Some(_) => ((distance / 4.0).min(0.1), (2.0 * (distance + half.length())).max(1000.0)),
        None => (distance / 100.0, distance * 100.0),
    };
    Eye {
        position,
        target,
        up: camera.up.unwrap_or(Vec3::Y),
        lens: camera.lens,
        near: camera.near.unwrap_or(near),
        far: camera.far.unwrap_or(far),
    }
}

fn aspect([width, height]: [u32; 2]) -> f32 {
    width as f32 / height as f32
}

pub fn view(eye: &Eye) -> Mat4 {
    let forward = (eye.target - eye.position).normalize_or(Vec3::NEG_Z);
    // Looking straight down or up, the far side of the scene is at the top or bottom.
    let up = if forward.cross(eye.up).length_squared() < 1e-10 { Vec3::new(0.0, forward.z, forward.y) } else { eye.up };
    view::look_to_mat4(eye.position, forward, up)
}

pub fn projection(eye: &Eye, size: [u32; 2], depth: ClipDepth) -> Mat4 {
    let (aspect, near, far) = (aspect(size), eye.near, eye.far);
    match (eye.lens, depth) {
        (Lens::Perspective { fov }, ClipDepth::MinusOneToOne) => {
            proj::opengl::perspective(fov.to_radians(), aspect, near, far)
        }
        (Lens::Perspective { fov }, ClipDepth::ZeroToOne) => {
            proj::directx::perspective(fov.to_radians(), aspect, near, far)
        }
        (Lens::Orthographic { height }, _) => {
            let orthographic = if depth == ClipDepth::MinusOneToOne {
                proj::opengl::orthographic
            } else {
                proj::directx::orthographic
            };
            let (x, y) = (height * aspect / 2.0, height / 2.0);
            orthographic(-x, x, -y, y, near, far)
        }
    }
}

/// The window's camera. It stays where it is through reloads, unless the project's camera is edited or every model is
/// replaced.
#[derive(Clone)]
pub struct WindowCamera {
    pub eye: Eye,
    /// The camera that `eye` was last set from, and the models that were there to fit.
    set_from: Option<(Camera, BTreeSet<ModelId>)>,
}

impl Default for WindowCamera {
    fn default() -> Self {
        Self { eye: resolve(&Camera::default(), None, [1, 1]), set_from: None }
    }
}

impl WindowCamera {
    pub fn follow(&mut self, plan: &Plan) {
        let camera = plan.snapshot.scene.camera;
        let models: BTreeSet<_> = plan.snapshot.models.keys().cloned().collect();
        let before = self.set_from.as_ref().filter(|(before, _)| *before == camera).map(|(_, models)| models);
        if before.is_some() && models.is_empty() {
            return;
        }
        if before.is_none_or(|before| camera.position.is_none() && before.is_disjoint(&models)) {
            self.reset(plan);
        }
        self.set_from = Some((camera, models));
    }

    /// Returns to the project's camera.
    pub fn reset(&mut self, plan: &Plan) {
        self.eye = resolve(&plan.snapshot.scene.camera, plan.bounds, plan.resources.picture_size());
    }
}
