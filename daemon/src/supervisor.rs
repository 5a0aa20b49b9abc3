//! Runs the viewer in a child process, and replaces it when it dies or hangs.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::Context;
use tokio::process::{Child, ChildStdin, Command};

use crate::server::{Fate, Notice, Server};

/// The exit code of a supervised viewer that cannot start at all, and has said why.
pub const CANNOT_START: u8 = 3;

/// The pause before a new viewer, in which the last requests of the dead one arrive.
const PAUSE: Duration = Duration::from_millis(50);
/// After so many failed starts in a row with no shader to blame, the next viewer waits for an edit.
const ATTEMPTS: u32 = 3;
/// A viewer that ends sooner than this, or before it has shown anything, counts as a failed start.
const SHORT_LIFE: Duration = Duration::from_secs(5);

/// Why supervision ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The user closed the window.
    Closed,
    CannotStart,
}

pub struct Supervisor {
    command: ViewerCommand,
    viewer: Viewer,
}

impl Supervisor {
    /// Starts the first viewer, which is this program with `arguments`. It needs no server yet, so the GPU can start up
    /// during the first build.
    pub fn start(arguments: Vec<OsString>) -> anyhow::Result<Self> {
        let command = ViewerCommand { program: std::env::current_exe()?, folder: std::env::current_dir()?, arguments };
        Ok(Self { viewer: command.spawn().context("cannot start the viewer")?, command })
    }

    /// Runs the server, and `tell`s of its notices, until a viewer ends on purpose.
    pub async fn run(self, server: &mut Server, patience: Duration, tell: impl Fn(Notice)) -> anyhow::Result<Ending> {
        let (Self { command, mut viewer }, mut failures) = (self, 0);
        loop {
            server.supervise(viewer.process.id().unwrap_or_default(), patience);
            let mut has_presented = false;
            let has_hung = |notice: &Notice| {
                has_presented |= matches!(notice, Notice::Presented(_));
                matches!(notice, Notice::Hung)
            };
            let fate = tokio::select! {
                status = viewer.process.wait() => match status? {
                    status if status.success() => return Ok(Ending::Closed),
                    status if status.code() == Some(CANNOT_START.into()) => return Ok(Ending::CannotStart),
                    status => Fate::of(status),
                },
                () = serve_until(server, &tell, has_hung) => Fate::Hung,
            };
            let has_failed = viewer.started.elapsed() < SHORT_LIFE || !has_presented;
            drop(viewer);
            let _ = tokio::time::timeout(PAUSE, serve_until(server, &tell, |_| false)).await;
            failures = if !server.blame_viewer(fate) && has_failed { failures + 1 } else { 0 };
            let is_replaced_at_once = failures < ATTEMPTS && command.folder.is_dir();
            tracing::warn!(%fate, failures, "the viewer has ended");
            tell(Notice::ViewerEnded { fate, is_replaced_at_once });
            if !is_replaced_at_once {
                serve_until(server, &tell, |notice| matches!(notice, Notice::Built(..)) && command.folder.is_dir())
                    .await;
            }
            viewer = command.spawn().context("cannot start the viewer")?;
        }
    }
}

/// Nothing is lost if the future is dropped.
async fn serve_until(server: &mut Server, tell: &impl Fn(Notice), mut is_last: impl FnMut(&Notice) -> bool) {
    loop {
        let notice = server.next().await;
        let was_last = is_last(&notice);
        tell(notice);
        if was_last {
            return;
        }
    }
}

/// Both paths are looked up once. Later, an upgrade may have replaced the program's file, and the current folder may
/// have been deleted and made anew, and then the system no longer knows their names.
struct ViewerCommand {
    program: PathBuf,
    folder: PathBuf,
    arguments: Vec<OsString>,
}

impl ViewerCommand {
    fn spawn(&self) -> io::Result<Viewer> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(&self.folder).stdin(Stdio::piped()).stdout(Stdio::null());
        let mut process = command.spawn()?;
        Ok(Viewer { _input: process.stdin.take(), process, started: Instant::now() })
    }
}

/// A viewer is killed when this is dropped. If this process is killed instead, the viewer sees its standard input end.
struct Viewer {
    process: Child,
    _input: Option<ChildStdin>,
    started: Instant,
}

impl Drop for Viewer {
    /// Waits a little, so that the viewer is gone by the time that `watch` is. One stuck in a driver may never end.
    fn drop(&mut self) {
        let _ = self.process.start_kill();
        let deadline = Instant::now() + Duration::from_secs(1);
        while matches!(self.process.try_wait(), Ok(None)) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}
