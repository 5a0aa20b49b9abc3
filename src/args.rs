//! Arguments that several commands share.

use std::fmt;
use std::path::{Path, PathBuf};

use reglow_daemon::Engine;
use reglow_project::{Importer, Input, Scope};
use reglow_protocol::net::Address;

use crate::print::{Format, Printer, Progress};

/// An error in the call itself, for which the exit code is 2.
#[derive(Debug)]
pub struct WrongCall(pub anyhow::Error);

impl fmt::Display for WrongCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#}", self.0)
    }
}

impl std::error::Error for WrongCall {}

#[derive(clap::Args)]
pub struct Paths {
    /// A project's folder or file, or loose shaders, models and images
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<PathBuf>,
}

impl Paths {
    pub fn input(&self) -> anyhow::Result<Input> {
        Ok(Input::new(&self.paths).map_err(WrongCall)?)
    }

    /// The path that names the project to viewers.
    pub fn first(&self) -> &Path {
        &self.paths[0]
    }
}

/// Builds what a viewer would show, once.
pub fn build(input: Input) -> Engine<Importer> {
    build_for(input, Vec::new())
}

/// The same for a command that writes `outputs`, which a folder must not show as its newest files.
pub fn build_for(input: Input, outputs: Vec<PathBuf>) -> Engine<Importer> {
    build_with_progress(Importer::new(input, Scope::Shown), outputs)
}

/// Builds every file, not just the one saved last, in a folder without a project file.
pub fn build_all(input: Input) -> Engine<Importer> {
    build_with_progress(Importer::new(input, Scope::Everything), Vec::new())
}

fn build_with_progress(importer: Importer, outputs: Vec<PathBuf>) -> Engine<Importer> {
    let mut progress = Progress::default();
    reglow_daemon::build_ignoring(importer, outputs, |done, total| progress.show(done, total))
}

#[derive(clap::Args)]
pub struct Messages {
    /// Prints one JSON event a line on standard output
    #[arg(long)]
    pub json: bool,
    /// How errors and warnings look
    #[arg(long, value_enum, default_value_t, value_name = "FORMAT")]
    pub message_format: Format,
}

impl Messages {
    pub fn printer(&self) -> Printer {
        Printer::new(self.json, self.message_format)
    }
}

#[derive(clap::Args)]
pub struct Socket {
    /// The daemon's socket [default: derived from the project's path]
    #[arg(long, value_name = "PATH")]
    pub socket: Option<PathBuf>,
}

impl Socket {
    pub fn address(&self, project: &Path) -> Address {
        self.socket.as_deref().map_or_else(|| Address::of(project), Address::at)
    }
}
