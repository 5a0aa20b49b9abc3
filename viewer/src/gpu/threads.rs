//! How the threads that compile share the processor.

use std::num::NonZero;
use std::sync::LazyLock;

/// Whether an edit waits for a compile.
#[derive(Clone, Copy, PartialEq)]
pub enum Urgency {
    Edit,
    Background,
}

pub static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));

/// Has this thread, and those that it starts, give way to the others. Only Linux has a nice value for each thread.
pub fn lower_priority() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
}
