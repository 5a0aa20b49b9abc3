//! The GPU scene and its window. It reads no project file: all that it draws comes in a snapshot.
//!
//! A [`Loader`] turns snapshots into [`Plan`]s on its own thread, out of the objects in a store that outlives them.
//! A [`Player`] swaps plans between frames and draws them, and [`Live`] ties both to a daemon.

mod frame;
mod gpu;
mod headless;
mod live;
mod plan;
pub mod window;

pub use frame::camera::{self, Rig};
pub use frame::clock::{Clock, FRAME_SECONDS};
pub use frame::input::Input;
pub use frame::player::Player;
pub use frame::pose::Pose;
pub use gpu::store::Surface;
pub use gpu::{Gpu, Picture, read_texels, replace_file};
pub use headless::keep_file;
pub use live::{Connection, Live};
pub use plan::{Canvas, Loader, Motion, Plan, Progress, SCREEN_FORMAT, Settings, Update};

/// The stack of every thread that handles a shader: naga and the drivers recurse as deep as its expressions go.
const STACK_BYTES: usize = 256 << 20;
