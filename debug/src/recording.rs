//! One invocation as the GPU wrote it down.

use std::sync::Arc;

use reglow_ir::trace::{Layout, Summary};
use reglow_protocol::{SourceFile, SourceLine};
use serde::{Deserialize, Serialize};

use crate::Pin;

/// All that a [`Trace`](crate::Trace) is made from. Its files hold blobs, so it is sent as a
/// [`Packed`](reglow_protocol::Packed) value.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recording {
    pub pin: Pin,
    /// The labels of the pass, and of the effect that drew.
    pub pass: String,
    pub effect: String,
    /// As in the stage's [`SourceMap`](reglow_protocol::SourceMap): the text that ran, which may be unsaved.
    pub files: Vec<SourceFile>,
    pub lines: Vec<Option<SourceLine>>,
    pub layout: Arc<Layout>,
    pub summary: Summary,
    /// The rows from [`FIRST_RECORD_ROW`](reglow_ir::trace::FIRST_RECORD_ROW) on. Only the runs that start in the first
    /// `started_rows` of them were written.
    pub rows: Vec<[u32; 4]>,
    pub started_rows: u32,
}
