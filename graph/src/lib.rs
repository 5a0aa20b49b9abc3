//! The dependency graph: which jobs to run after an edit, in what order, and when their results are fit to show.
//!
//! It knows no file format, disk, thread or clock. [`Rules`] say what a job does (`reglow-project` has the real ones), a
//! [`World`] answers its questions about files, and `reglow-daemon` runs the jobs.
//!
//! A *key* names a result. A job *needs* a key whose value it reads, and *wants* one that must merely exist. A
//! [`Query`] is a question to the world, such as a file's content.

mod context;
mod finish;
mod graph;
mod job;
mod publish;
mod rules;
mod schedule;
mod world;

pub use context::{Context, Pending};
pub use graph::Graph;
pub use job::{Done, Job};
pub use publish::{Changes, Vertex};
pub use rules::Rules;
pub use world::{Answer, Entry, Query, World};
