//! One frame of a plan.
//!
//! The `player` holds what runs on from frame to frame: the `clock`, the `camera` and the `input`. For each frame,
//! `pose` places the nodes, `compose` orders the draws and has `values` fill their uniforms, and `record` turns them
//! into commands. If frames are slow, `pacing` cuts them into bands. The `watchdog` undoes one whose loops did
//! not end.

mod animation;
pub(crate) mod bounds;
pub mod camera;
pub(crate) mod clock;
pub(crate) mod compose;
pub(crate) mod input;
pub(crate) mod lights;
pub(crate) mod live_input;
pub(crate) mod pacing;
pub(crate) mod player;
pub(crate) mod pose;
pub(crate) mod record;
mod step;
mod values;
mod watchdog;
