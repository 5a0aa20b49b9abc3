//! Pure functions from a naga module to another, and the analyses that they need.
//!
//! This crate knows no source language, file or device. Its callers decide when a rewrite applies, and bind any buffer that
//! it adds. Modules come in valid, and go out valid.
//!
//! | Rewrite | Purpose |
//! |---|---|
//! | [`canonical`] | Gives an entry point the one form whose digest names its pipeline. The others expect that form. |
//! | [`flatten`] | Keeps nesting within what drivers handle. |
//! | [`inline_many_calls`] | Spares a driver thousands of calls in one function. |
//! | [`break_long_row`] | Spares a driver a row of loops that it would take minutes over. |
//! | [`move_tables`] | Puts large constant arrays in a buffer. |
//! | [`limit_loops`] | Ends, and reports, a loop that would hang the device. |
//! | [`Tunable`] | Puts literals in a buffer, so that an edit of one needs no compile. |
//! | [`draft`] | Gives code that compiles sooner, and runs slower. |
//! | [`guard_maths`] | Respells the functions that fast maths gets wrong. |
//! | [`hoist_uniforms`], [`hide_uniforms`] | Change how a driver sees the reads of uniforms. |
//!
//! [`Builder`], [`rewrite`] and the visitors are the tools for writing such a function, here or in a front end.

mod analysis;
mod budget;
mod builder;
mod canonical;
mod draft;
mod edit;
mod flow;
mod live;
mod maths;
mod rewrite;
mod size;
mod spans;
mod tables;
mod tile;
pub mod trace;
mod tunable;
mod uniforms;
mod visit;

pub use budget::{Budget, Overrun, limit_loops};
pub use builder::{Builder, smooth_location};
pub use canonical::{Form, canonical, canonical_as};
pub use draft::{Device, break_long_row, draft};
pub use flow::{flatten, inline_many_calls};
pub use live::{ASSERTION, Keep, live_expressions};
pub use maths::guard_maths;
pub use rewrite::{rewrite, rewrite_keeping};
pub use size::{depths, inlined_size, inlined_sizes, value_sizes};
pub use spans::{decode_annotated, encode_annotated, loop_spans, position, span_at, walk_spans, with_spans};
pub use tables::move_tables;
pub use tile::{Tile, draw_tile};
pub use tunable::{Selection, Tunable};
pub use uniforms::{hide_uniforms, hoist_uniforms};
pub use visit::{blocks_mut, functions, operands, root, statement_operands, statements, walk};

/// The most bytes that one uniform buffer binds on common devices.
pub const MAX_BLOCK_BYTES: u32 = 64 << 10;

type Id = naga::Handle<naga::Expression>;
