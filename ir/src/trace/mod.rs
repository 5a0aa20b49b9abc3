//! Rewrites of an annotated module that make the GPU tell what it computes.
//!
//! Each of these *probes* walks the user's code with `observe`, adds code where something happens, and wraps the entry
//! point. [`record`] writes one invocation's steps to a buffer, [`paint`] draws a value in place of the picture, and
//! [`check_assertions`] notes where assertions fail. All bind the group that `memory` describes, and a fragment stage
//! then has one colour output. What they leave in that memory is decoded by the crate `reglow-debug`.

mod assertions;
mod checks;
mod code;
mod entry;
mod layout;
mod memory;
mod observe;
mod paint;
mod record;
mod writes;

pub use assertions::check_assertions;
pub use layout::{Check, Detail, Layout, Location, Role, Shape, Site, SiteKind};
pub use memory::{
    CANDIDATE_ROWS, COUNTERS, FIRST_RECORD_ROW, PICTURE_BINDING, PIN_BINDING, Pinned, REPORT_BINDING, ROW_BYTES,
    SPARE_ROWS, Summary, probe_group,
};
pub use paint::{Brush, TURN_COLOURS, line_colour, paint, written_names};
pub use record::record;
