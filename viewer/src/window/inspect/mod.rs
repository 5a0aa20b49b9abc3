//! Looking inside the scene: its targets and textures, their exact values, its earlier shaders and its passes' times.

pub mod compositor;
pub mod earlier;
pub mod look;
pub mod timer;
