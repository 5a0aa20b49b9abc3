//! Measures how long the viewer has owed a frame.
//!
//! It counts ticks and not the clock, so time for which the daemon was suspended or the computer slept does not count.
//! Nor do the ticks at which the viewer is suspended.

use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Watchdog {
    /// `None` while no frame is owed.
    last_tick: Option<Instant>,
    waited: Duration,
}

impl Watchdog {
    /// Starts counting, unless it counts already.
    pub fn start(&mut self) {
        self.last_tick.get_or_insert_with(Instant::now);
    }

    pub fn reset(&mut self) {
        *self = Self::default();
    }

    pub fn next_tick(&self) -> Option<Instant> {
        Some(self.last_tick? + TICK)
    }

    /// Returns how long the viewer with this process id has been waited for.
    pub fn tick(&mut self, viewer: u32) -> Duration {
        if let Some(last) = self.last_tick.replace(Instant::now())
            && !is_suspended(viewer)
        {
            self.waited += last.elapsed().min(TICK * 2);
        }
        self.waited
    }
}

#[cfg(unix)]
fn is_suspended(child: u32) -> bool {
    use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
    let options = WaitIdOptions::STOPPED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    Pid::from_raw(child as i32).is_some_and(|child| matches!(waitid(WaitId::Pid(child), options), Ok(Some(_))))
}

#[cfg(not(unix))]
fn is_suspended(_: u32) -> bool {
    false
}
