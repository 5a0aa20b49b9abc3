//! The long-running side of Reglow: it watches files, runs the graph's jobs, serves the results and keeps a viewer alive.
//!
//! An [`Engine`] turns file events into revisions, and is all that a one-off command needs. A [`server::Server`] is an
//! engine with clients on a socket. A [`Supervisor`] runs a server together with a viewer in a child process.
//!
//! This crate is not for file formats (`reglow-project`), for deciding what to run (`reglow-graph`), or for printing.

mod disk;
mod engine;
mod exec;
mod pool;
mod remote;
pub mod server;
mod supervisor;

pub use disk::{comparable, name_of, real_path};
pub use engine::{Engine, Options, Step, Watch, build_ignoring, build_once};
pub use exec::Exec;
pub use remote::Remote;
pub use supervisor::{CANNOT_START, Ending, Supervisor};
