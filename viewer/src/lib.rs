//! Draws a project's snapshots, in a window or into pictures.
//!
//! This crate reads no project file and compiles no source text: all that it draws comes in a snapshot. Its folders
//! follow the way of a frame:
//!
//! - `gpu/` has the device, and the store of objects that outlive a reload.
//! - `plan/` turns a snapshot into a [`Plan`], on the thread of a [`Loader`].
//! - `frame/` has the [`Player`], which swaps plans between frames, and draws them with the numbers of the moment.
//! - `debug/` draws probes before a pass, which tell what its shaders compute.
//! - `export/` reads frames and sound back, for files.
//! - `window/` shows the result, with the panel over it.
//!
//! [`Live`] ties a loader and a player to a daemon, and `headless` does without a window.

mod debug;
pub mod export;
mod frame;
mod gpu;
mod headless;
mod live;
mod plan;
pub mod window;

pub use debug::{Debugger, FaultyLine, Painting};
pub use frame::clock::{Clock, FRAME_SECONDS};
pub use frame::player::Player;
pub use gpu::device::Gpu;
pub use gpu::picture::Picture;
pub use headless::{CannotStart, keep_file};
pub use live::Live;
pub use plan::loader::Loader;
pub use plan::planned::Plan;
pub use plan::resources::Settings;
