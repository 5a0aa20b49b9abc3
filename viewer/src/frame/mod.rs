//! One frame of a plan: the scene is posed, the uniforms get their values, and the passes are recorded.

mod animation;
pub(crate) mod bounds;
pub mod camera;
pub(crate) mod clock;
pub(crate) mod input;
pub(crate) mod player;
pub(crate) mod pose;
mod record;
mod values;
