//! `reglow daemon`, and the part of it that `watch` shares.

mod osc;

use std::ffi::OsString;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::Context;
use reglow_daemon::server::{Listener, Notice, Server};
use reglow_daemon::{Exec, Options, Watch};
use reglow_project::Input;
use reglow_protocol::net::Address;

use crate::args::{Messages, Paths, Socket};
use crate::print::{self, Printer, Progress};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub paths: Paths,
    /// Runs this shell command after each good build, with the changed paths in $REGLOW_CHANGED, one a line
    #[arg(long, value_name = "COMMAND")]
    exec: Option<OsString>,
    /// Looks at the files ten times a second in place of waiting for the system's events
    #[arg(long)]
    poll: bool,
    /// Takes OSC messages, /NAME VALUE…, on this UDP port of the loopback address, or at ADDRESS:PORT
    #[arg(long, value_name = "PORT", value_parser = osc::parse_address)]
    osc: Option<SocketAddr>,
    #[command(flatten)]
    pub socket: Socket,
    #[command(flatten)]
    messages: Messages,
}

impl Args {
    /// `outputs` are the files that this process writes.
    pub fn server(&self, mut input: Input, listener: Listener, outputs: Vec<PathBuf>) -> anyhow::Result<Server> {
        self.osc.map(|address| osc::listen(address, listener.address().clone())).transpose()?;
        input.options.is_watched = true;
        let watch = if self.poll { Watch::Polling } else { Watch::Events };
        let exec = self.exec.clone().map(|command| Exec::new(command, self.messages.json));
        Ok(Server::new(input, Options { watch, ignored: outputs }, listener, exec))
    }

    pub fn notices(&self) -> Notices {
        let ((notices, queue), (done, printed)) = (mpsc::sync_channel(4096), mpsc::channel());
        let printer = self.messages.printer();
        std::thread::spawn(move || {
            print_all(queue, printer);
            drop(done);
        });
        Notices { notices: Some(notices), printed }
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let input = args.paths.input()?;
    until_stopped(async {
        let listener = listen(&args.socket.address(args.paths.first()), &input)?;
        let (mut server, notices) = (args.server(input, listener, Vec::new())?, args.notices());
        loop {
            notices.print(server.next().await);
        }
    })
}

pub fn listen(address: &Address, input: &Input) -> anyhow::Result<Listener> {
    Listener::bind(address, input.folder()).with_context(|| format!("cannot listen at {address}"))
}

/// Runs the event loop until `work` ends or the user stops it. Either way, everything that `work` holds is dropped.
pub fn until_stopped(work: impl Future<Output = anyhow::Result<ExitCode>>) -> anyhow::Result<ExitCode> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        tokio::select! {
            biased;
            stopped = stop_signal() => Ok(stopped.map(|()| ExitCode::SUCCESS)?),
            result = work => result,
        }
    })
}

#[cfg(unix)]
async fn stop_signal() -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    tokio::select! {
        _ = interrupt.recv() => Ok(()),
        _ = terminate.recv() => Ok(()),
    }
}

#[cfg(not(unix))]
use tokio::signal::ctrl_c as stop_signal;

/// Prints on a thread of its own, so that a slow or paused terminal delays no reload.
pub struct Notices {
    notices: Option<mpsc::SyncSender<Notice>>,
    printed: mpsc::Receiver<()>,
}

impl Notices {
    pub fn print(&self, notice: Notice) {
        // If nobody has read thousands of lines, reloading matters more than another.
        if let Some(notices) = &self.notices {
            let _ = notices.try_send(notice);
        }
    }
}

impl Drop for Notices {
    fn drop(&mut self) {
        self.notices = None;
        let _ = self.printed.recv_timeout(Duration::from_millis(200));
    }
}

fn print_all(notices: mpsc::Receiver<Notice>, mut printer: Printer) {
    let mut progress = Progress::default();
    for notice in notices {
        match notice {
            Notice::Progress { done, total } => progress.show(done, total),
            Notice::Built(revision, report) => {
                progress = Progress::default();
                printer.reload(revision, &report);
            }
            Notice::Presented(presented) => printer.presented(&presented),
            Notice::Polling(reason) => print::note(format_args!("polling for changes, because {reason}")),
            Notice::Hung => {}
            Notice::ViewerEnded { fate, is_replaced_at_once: true } => {
                print::note(format_args!("the viewer {fate}; starting another"));
            }
            Notice::ViewerEnded { fate, .. } => {
                print::note(format_args!("the viewer {fate}; another starts with the next save"));
            }
            Notice::ExecFailed(Ok(status)) => print::note(format_args!("the --exec command failed ({status})")),
            Notice::ExecFailed(Err(error)) => print::note(format_args!("cannot run the --exec command: {error}")),
        }
    }
}
