//! Watcher, dependency graph, importers and server.

mod disk;
mod engine;
pub mod graph;
pub mod import;
pub mod lsp;
mod pool;

pub use disk::name_of;
pub use engine::{Engine, Options, Step, Watch, build_once};
pub use import::Input;
