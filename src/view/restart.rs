//! Keeps a `reglow view` going through a lost device or a crash of the driver.
//!
//! The window runs in a child process with the same arguments. It prints its bookmarks among its events, and the next
//! child gets the last of them.

use std::io::{BufRead, BufReader};
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use anyhow::Context;
use reglow_daemon::CANNOT_START;
use reglow_daemon::server::Fate;
use reglow_protocol::Bookmark;
use reglow_protocol::net::{Address, Interest, connect};

use crate::print;

/// Marks a child, and holds its bookmark as JSON. It is empty for the first child.
const RESUME: &str = "REGLOW_VIEW_RESUME";
const BOOKMARK_LINE: &str = "bookmark ";

/// A driver that has been reset needs a moment before it opens a device again.
const PAUSE: Duration = Duration::from_millis(500);

/// After so many children in a row that ended this soon, the shader is the likely cause, and the next waits for an edit.
const ATTEMPTS: u32 = 3;
const SHORT_LIFE: Duration = Duration::from_secs(30);

pub fn is_child() -> bool {
    std::env::var_os(RESUME).is_some()
}

/// In a child: where the one before it had got to.
pub fn bookmark() -> Option<Bookmark> {
    serde_json::from_str(&std::env::var(RESUME).ok()?).ok()
}

pub fn note_bookmark(bookmark: &Bookmark) {
    if is_child() {
        print::line(format_args!("{BOOKMARK_LINE}{}", serde_json::json!(bookmark)));
    }
}

/// Runs one child after another, until one ends on purpose.
pub fn supervise(daemon: &Address) -> anyhow::Result<ExitCode> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg("--continue-trace").args(std::env::args_os().skip(1));
    command.env(RESUME, "").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut failures = 0;
    loop {
        let (started, mut child) = (Instant::now(), command.spawn().context("cannot start the viewer")?);
        // The child ends when its standard input does, which `wait` would close.
        let _input = child.stdin.take();
        for line in child.stdout.take().into_iter().flat_map(|it| BufReader::new(it).lines().map_while(Result::ok)) {
            match line.strip_prefix(BOOKMARK_LINE) {
                Some(bookmark) => _ = command.env(RESUME, bookmark),
                None => print::line(line),
            }
        }
        let fate = match child.wait()? {
            status if status.success() => return Ok(ExitCode::SUCCESS),
            status if status.code() == Some(CANNOT_START.into()) => return Ok(ExitCode::FAILURE),
            status => Fate::of(status),
        };
        failures = if started.elapsed() < SHORT_LIFE { failures + 1 } else { 0 };
        let when = if failures < ATTEMPTS { "" } else { " after the next save" };
        print::note(format_args!("the viewer {fate}; starting another{when}"));
        if failures >= ATTEMPTS {
            wait_for_edit(daemon);
        }
        std::thread::sleep(PAUSE);
    }
}

/// Returns once a file has changed, or at once if there is no daemon and so no shader.
fn wait_for_edit(daemon: &Address) -> Option<()> {
    let (_requests, mut snapshots) = connect(daemon, Interest::Reports).ok()?;
    let first = snapshots.next_snapshot().ok()?.revision;
    loop {
        let snapshot = snapshots.next_snapshot().ok()?;
        if snapshot.revision != first && !snapshot.report.changed.is_empty() {
            return Some(());
        }
    }
}
