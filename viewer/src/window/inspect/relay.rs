//! Sends the pinned pixel's values to editors, through the daemon.

use std::sync::Arc;
use std::time::{Duration, Instant};

use reglow_protocol::Request;
use reglow_protocol::net::Pinned;

use super::pin::Reading;
use crate::live::{Connection, Live};

/// A moving scene has a new trace in each frame, and editors get one only this often.
const INTERVAL: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Relay {
    /// The last reading that was dealt with, what the daemon got of it, and when.
    read: Option<Arc<Reading>>,
    sent: Option<Arc<Pinned>>,
    at: Option<Instant>,
}

impl Relay {
    /// Sends `reading` unless the editors have it. If it is too early for that, returns when to call again.
    pub fn update(&mut self, live: &Live, reading: Option<Arc<Reading>>) -> Option<Instant> {
        if live.connection != Connection::Connected {
            *self = Self::default();
            return None;
        }
        if reading.as_ref().map(Arc::as_ptr) == self.read.as_ref().map(Arc::as_ptr) {
            return None;
        }
        if let Some(due) = self.at.map(|at| at + INTERVAL).filter(|due| *due > Instant::now()) {
            return Some(due);
        }
        let pinned = reading.as_deref().map(|reading| Arc::new(reading.trace.for_editors(&reading.turns)));
        if pinned != self.sent {
            live.send(&Request::Pinned(pinned.clone()));
        }
        *self = Self { read: reading, sent: pinned, at: Some(Instant::now()) };
        None
    }
}
