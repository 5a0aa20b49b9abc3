//! Looking inside the scene: its targets, textures and buffers, the values at a pinned pixel, its earlier shaders and
//! its passes' times.

pub mod buffer_table;
pub mod compositor;
pub mod earlier;
pub mod look;
pub mod pin;
pub mod relay;
pub mod timer;
