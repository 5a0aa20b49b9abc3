//! The GPU scene and its window. It reads no project file: all that it draws comes in a snapshot.
//!
//! A [`Loader`] turns snapshots into [`Plan`]s on its own thread, out of the objects in a store that outlives them.
//! A [`Player`] swaps plans between frames and draws them, and [`Live`] ties both to a daemon.

mod animation;
mod bounds;
pub mod camera;
mod clock;
mod gpu;
mod headless;
mod input;
mod live;
mod loader;
mod picture;
mod plan;
mod player;
mod pose;
mod record;
mod store;
mod values;
pub mod window;

pub use camera::Rig;
pub use clock::{Clock, FRAME_SECONDS};
pub use gpu::Gpu;
pub use headless::keep_file;
pub use input::Input;
pub use live::{Connection, Live};
pub use loader::{Loader, Progress};
pub use picture::{Picture, read_texels, replace_file};
pub use plan::{Canvas, Motion, Plan, SCREEN_FORMAT, Settings, Update};
pub use player::Player;
pub use pose::Pose;
pub use store::Surface;

/// The stack of every thread that handles a shader: naga and the drivers recurse as deep as its expressions go.
const STACK_BYTES: usize = 256 << 20;
