//! Messages from the watcher's thread and from the pool.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use reglow_graph::Query;
use reglow_protocol::Blob;

use super::store::Reading;

/// What other threads tell the tracker.
pub enum Signal {
    Event(notify::Result<notify::Event>, SystemTime),
    /// Why events cannot be relied on.
    Unwatched(String),
    Read(Query, Reading),
    /// The queries that look different, and how long it took to check all.
    Swept(Vec<Query>, Duration),
    Offer(Blob),
}

pub type Signals = Arc<dyn Fn(Signal) + Send + Sync>;
