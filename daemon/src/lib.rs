//! Watcher, engine and server.

mod disk;
mod engine;
mod exec;
mod pool;
pub mod server;

pub use disk::{name_of, real_path};
pub use engine::{Engine, Options, Step, Watch, build_ignoring, build_once};
pub use exec::Exec;
