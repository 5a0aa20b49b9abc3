//! The way out on Ctrl-C. Ending as an error does removes the temporary files, which a signal's own ending would leave.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::ensure;

use crate::daemon::until_stopped;
use crate::exit;

/// How long a frame may take to notice Ctrl-C, before the process ends without tidying up.
const GRACE: Duration = Duration::from_secs(3);
const EXIT_CODE: u8 = 130;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// From now on, a signal to stop makes [`check`] fail.
pub fn listen() {
    std::thread::spawn(|| {
        if until_stopped(std::future::pending()).is_ok() {
            IS_INTERRUPTED.store(true, Ordering::Relaxed);
            std::thread::sleep(GRACE);
            exit::at_once(EXIT_CODE);
        }
    });
}

pub fn check() -> anyhow::Result<()> {
    ensure!(!IS_INTERRUPTED.load(Ordering::Relaxed), "interrupted");
    Ok(())
}
