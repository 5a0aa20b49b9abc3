//! `reglow watch`: a daemon, and a viewer in a child process that is replaced if it dies or hangs.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::Path;
use std::process::{ExitCode, Stdio};
use std::time::{Duration, Instant};

use anyhow::Context;
use reglow_daemon::server::{Listener, Notice};
use reglow_project::Input;
use reglow_protocol::net::Address;
use tempfile::TempDir;
use tokio::process::{Child, ChildStdin, Command};

use crate::daemon::{self, Session, until_stopped};
use crate::print;
use crate::view::{CANNOT_START, WindowArgs};

/// The pause before a new viewer, in which the dead one's last words arrive.
const PAUSE: Duration = Duration::from_millis(50);
/// After so many short lives in a row with no shader to blame, the next viewer waits for an edit.
const ATTEMPTS: u32 = 3;
const SHORT_LIFE: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
#[group(id = "watch")]
pub struct Args {
    #[command(flatten)]
    daemon: daemon::Args,
    #[command(flatten)]
    window: WindowArgs,
    /// Leaves out a shader that takes longer than this to compile and draw its first frame
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    hang_timeout: u32,
}

pub fn run(args: Args, trace: Option<&Path>) -> anyhow::Result<ExitCode> {
    let input = args.daemon.paths.input()?;
    // Asked once: after an upgrade has replaced the file, the answer names nothing.
    let program = std::env::current_exe()?;
    until_stopped(async {
        let (listener, _folder) = listen(&args.daemon, &input)?;
        let mut arguments: Vec<OsString> = vec!["view".into(), "--supervised".into(), "--socket".into()];
        arguments.push(listener.address().path().into());
        arguments.extend(args.window.to_arguments());
        arguments.extend(trace.into_iter().flat_map(|path| ["--continue-trace".into(), "--trace".into(), path.into()]));
        arguments.extend(["--".into(), args.daemon.paths.first().into()]);
        // First, so that the GPU starts up during the first build.
        let mut viewer = Viewer::start(&program, &arguments)?;
        let ignored = args.window.output.as_deref().into_iter().chain(trace).map(Path::to_path_buf).collect();
        let mut session = Session::new(&args.daemon, input, listener, ignored);
        let mut failures = 0;
        loop {
            session
                .server
                .supervise(viewer.process.id().unwrap_or_default(), Duration::from_secs(args.hang_timeout.into()));
            let fate = tokio::select! {
                status = viewer.process.wait() => match status? {
                    status if status.success() => return Ok(ExitCode::SUCCESS),
                    status if status.code() == Some(CANNOT_START.into()) => return Ok(ExitCode::FAILURE),
                    status => format!("died ({status})"),
                },
                () = session.until(|notice| matches!(notice, Notice::Hung)) => "hung".into(),
            };
            let was_short = viewer.started.elapsed() < SHORT_LIFE;
            drop(viewer);
            let _ = tokio::time::timeout(PAUSE, session.until(|_| false)).await;
            failures = if !session.server.blame_viewer(&fate) && was_short { failures + 1 } else { 0 };
            if failures < ATTEMPTS {
                print::note(format_args!("the viewer {fate}; starting another"));
            } else {
                print::note(format_args!("the viewer {fate} again; another starts with the next save"));
                session.until(|notice| matches!(notice, Notice::Built(..))).await;
            }
            viewer = Viewer::start(&program, &arguments)?;
        }
    })
}

/// Unless it is given a socket, `watch` makes do with any: its own viewer is told where it is.
fn listen(args: &daemon::Args, input: &Input) -> anyhow::Result<(Listener, Option<TempDir>)> {
    let usual = args.socket.address(args.paths.first());
    if args.socket.socket.is_some() {
        return Ok((daemon::listen(&usual, input)?, None));
    }
    for address in std::iter::once(usual.clone()).chain((2..100).map(|number| usual.numbered(number))) {
        match Listener::bind(&address, input.folder()) {
            Ok(listener) => {
                if address != usual {
                    print::note("this project is already being watched; this window is independent of that one");
                }
                return Ok((listener, None));
            }
            Err(error) if error.kind() == ErrorKind::AddrInUse => {}
            Err(error) => {
                print::note(format_args!("cannot listen at {address} ({error}), so editors will not find this window"));
                break;
            }
        }
    }
    let folder = tempfile::tempdir()?;
    Ok((daemon::listen(&Address::at(&folder.path().join("reglow.sock")), input)?, Some(folder)))
}

/// Killed when it is dropped. If this process is killed instead, the viewer sees its standard input end.
struct Viewer {
    process: Child,
    _lifeline: Option<ChildStdin>,
    started: Instant,
}

impl Viewer {
    fn start(program: &Path, arguments: &[OsString]) -> anyhow::Result<Self> {
        let mut command = Command::new(program);
        let command = command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::null());
        let mut process = command.spawn().context("cannot start the viewer")?;
        Ok(Self { _lifeline: process.stdin.take(), process, started: Instant::now() })
    }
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
