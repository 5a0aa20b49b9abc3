//! Looking inside the scene: its targets and textures, their exact values, its earlier shaders and its passes' times.

mod compositor;
mod earlier;
mod look;
mod timer;

pub use compositor::{Compositor, Texel, begin, canvas};
pub use earlier::Earlier;
pub use look::{Channel, Look, Subject};
pub use timer::Timer;
