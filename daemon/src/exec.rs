//! A command of the user's that runs after each good build, one at a time.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};

use reglow_protocol::{Diagnostic, Report};
use tokio::process::{Child, Command};

/// Ends the command, and whatever that started, when it is dropped.
pub struct Exec {
    command: OsString,
    /// The current folder by name, which still leads there after the folder was deleted and made anew.
    folder: PathBuf,
    /// Whether standard output is kept for events.
    prints_to_stderr: bool,
    running: Option<Child>,
    /// The revision to run for next, and every file that has changed since the last run began.
    due: Option<u64>,
    changed: BTreeSet<PathBuf>,
}

impl Exec {
    pub fn new(command: OsString, prints_to_stderr: bool) -> Self {
        let folder = std::env::current_dir().unwrap_or_else(|_| ".".into());
        Self { command, folder, prints_to_stderr, running: None, due: None, changed: BTreeSet::new() }
    }

    pub fn built(&mut self, revision: u64, report: &Report, folder: &Path) {
        let paths = report.changed.iter().map(|name| folder.join(name.as_str()));
        self.changed.extend(paths.map(|path| path.strip_prefix(&self.folder).unwrap_or(&path).into()));
        self.due = (!report.diagnostics.iter().any(Diagnostic::is_error)).then_some(revision);
    }

    /// Starts a run that is due and waits for its end. Nothing is lost if the future is dropped.
    pub async fn next(&mut self) -> io::Result<ExitStatus> {
        if let Some(revision) = self.due.take_if(|_| self.running.is_none()) {
            self.running = Some(self.start(revision)?);
        }
        let Some(child) = &mut self.running else { return std::future::pending().await };
        let status = child.wait().await;
        self.running = None;
        status
    }

    /// The paths go in a variable, never into the command's text.
    fn start(&mut self, revision: u64) -> io::Result<Child> {
        let changed = Vec::from_iter(std::mem::take(&mut self.changed).into_iter().map(PathBuf::into_os_string));
        let mut command = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
        #[cfg(windows)]
        command.arg("/C").raw_arg(&self.command);
        #[cfg(unix)]
        command.arg("-c").arg(&self.command).process_group(0);
        if self.prints_to_stderr {
            command.stdout(io::stderr());
        }
        command.env("REGLOW_CHANGED", changed.join(OsStr::new("\n"))).env("REGLOW_REVISION", revision.to_string());
        command.current_dir(&self.folder).stdin(Stdio::null()).kill_on_drop(true).spawn()
    }
}

#[cfg(unix)]
impl Drop for Exec {
    fn drop(&mut self) {
        use rustix::process::{Pid, Signal, kill_process_group};
        if let Some(group) = self.running.as_ref().and_then(|child| Pid::from_raw(child.id()? as i32)) {
            let _ = kill_process_group(group, Signal::TERM);
        }
    }
}
