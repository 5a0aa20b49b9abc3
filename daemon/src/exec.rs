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
    running: Option<Shell>,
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
        let Some(shell) = &mut self.running else { return std::future::pending().await };
        let status = shell.child.wait().await;
        self.running = None;
        status
    }

    /// The paths go in a variable, never into the command's text.
    fn start(&mut self, revision: u64) -> io::Result<Shell> {
        let changed = Vec::from_iter(std::mem::take(&mut self.changed).into_iter().map(PathBuf::into_os_string));
        let mut command = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
        if self.prints_to_stderr {
            command.stdout(io::stderr());
        }
        command.env("REGLOW_CHANGED", changed.join(OsStr::new("\n"))).env("REGLOW_REVISION", revision.to_string());
        Shell::start(command.current_dir(&self.folder).stdin(Stdio::null()).kill_on_drop(true), &self.command)
    }
}

/// A shell with all the processes that it starts. Dropping it ends them, unless the shell has been seen to finish.
struct Shell {
    child: Child,
    #[cfg(windows)]
    job: win32job::Job,
}

#[cfg(unix)]
impl Shell {
    fn start(command: &mut Command, line: &OsStr) -> io::Result<Self> {
        Ok(Self { child: command.arg("-c").arg(line).process_group(0).spawn()? })
    }
}

#[cfg(unix)]
impl Drop for Shell {
    fn drop(&mut self) {
        use rustix::process::{Pid, Signal, kill_process_group};
        if let Some(group) = self.child.id().and_then(|id| Pid::from_raw(id as i32)) {
            let _ = kill_process_group(group, Signal::TERM);
        }
    }
}

#[cfg(windows)]
impl Shell {
    fn start(command: &mut Command, line: &OsStr) -> io::Result<Self> {
        // With /S, `cmd` takes off the first and the last quote, and leaves those of the line alone.
        let quoted = [OsStr::new("\""), line, OsStr::new("\"")].join(OsStr::new(""));
        let job = win32job::Job::create_with_limit_info(win32job::ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        let child = command.args(["/S", "/C"]).raw_arg(quoted).spawn()?;
        // This fails only if the shell has ended already.
        let _ = child.raw_handle().map(|handle| job.assign_process(handle as isize));
        Ok(Self { child, job })
    }
}

#[cfg(windows)]
impl Drop for Shell {
    fn drop(&mut self) {
        if self.child.id().is_none() {
            let _ = self.job.set_extended_limit_info(&win32job::ExtendedLimitInfo::new());
        }
    }
}
