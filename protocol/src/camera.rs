//! How a scene is seen.

use glam::Vec3;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Lens {
    /// The vertical field of view in degrees.
    Perspective {
        fov: f32,
    },
    Orthographic {
        height: f32,
    },
}

impl Default for Lens {
    fn default() -> Self {
        Self::Perspective { fov: 35.0 }
    }
}

/// The viewer chooses whatever is absent so that the scene's bounds fit, looking from +Z.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Camera {
    pub position: Option<Vec3>,
    pub target: Option<Vec3>,
    /// `None` is +Y.
    pub up: Option<Vec3>,
    pub lens: Lens,
    pub near: Option<f32>,
    pub far: Option<f32>,
}
