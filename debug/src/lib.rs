//! What one shader invocation did, in the user's own names and lines.
//!
//! The GPU leaves a [`Recording`] of raw words. [`Trace::new`] turns that into steps, calls and loop turns, which the
//! command line, the window and the editor services all read. A recording can cross a socket; a trace is its index.
//!
//! This crate runs nothing. `reglow_ir::trace` rewrites the shader that records, and the viewer draws with it.

mod annotations;
mod buffer;
mod decode;
mod pinned;
mod query;
mod recording;
mod trace;
mod value;

pub use annotations::{Annotation, LoopTurns, Turns};
pub use buffer::BufferType;
pub use query::{Paint, Pin, Query};
pub use recording::Recording;
pub use reglow_ir::trace::Role;
pub use reglow_protocol::{SourceFile, SourceLine};
pub use trace::{Fault, Frame, Step, Trace};
pub use value::Value;

/// A trace is cut after this many steps.
pub const MAX_STEPS: usize = 1 << 20;
