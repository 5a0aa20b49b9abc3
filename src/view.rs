//! `reglow view`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::args::{Messages, Socket};

/// The exit code of a viewer that cannot start at all, and has said why.
pub const CANNOT_START: u8 = 3;

#[derive(clap::Args)]
pub struct Args {
    /// The project, as given to the daemon
    #[arg(default_value = ".")]
    path: PathBuf,
    #[command(flatten)]
    window: WindowArgs,
    #[command(flatten)]
    socket: Socket,
    #[command(flatten)]
    messages: Messages,
    /// Runs under `watch`, and ends when standard input does
    #[arg(long, hide = true)]
    supervised: bool,
}

/// The options that `watch` passes on to its viewer.
#[derive(clap::Args)]
pub struct WindowArgs {
    /// Opens no window, and replaces this PNG after each change
    #[arg(long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl WindowArgs {
    pub fn to_arguments(&self) -> Vec<OsString> {
        self.output.iter().flat_map(|path| ["--output".into(), path.into()]).collect()
    }
}

pub fn run(_: Args) -> anyhow::Result<ExitCode> {
    Ok(CANNOT_START.into())
}
