//! Arguments that several commands share.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use clap::builder::PossibleValuesParser;
use reglow_daemon::Engine;
use reglow_project::{BuildOptions, Importer, Input, Scope, hosts};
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
    /// A project's folder or file, or loose shaders, models, images, sounds and videos
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    options: CompileOptions,
    /// Makes the microphone the scene's sound, and gives it to the texture after the files'
    #[arg(long)]
    microphone: bool,
    /// Gives the webcam to the texture after the files', and lets another tool's file open it
    #[arg(long)]
    webcam: bool,
}

impl Paths {
    pub fn input(&self) -> anyhow::Result<Input> {
        let mut input = self.options.open(&self.paths).map_err(WrongCall)?;
        input.options.devices = hosts::Devices { microphone: self.microphone, webcam: self.webcam };
        Ok(input)
    }

    /// The path that names the project to viewers.
    pub fn first(&self) -> &Path {
        &self.paths[0]
    }
}

/// The options that change how every shader of a project is compiled.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct CompileOptions {
    /// Adds a folder that #include searches, before the project's own
    #[arg(short = 'I', long = "include-dir", value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Defines a macro, as 1 unless a value is given. It overrides an effect file's
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]", value_parser = define)]
    defines: Vec<(String, String)>,
    /// The tool that the shaders were written for [default: their content decides]
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(hosts::names()))]
    host: Option<String>,
}

impl CompileOptions {
    pub fn open(&self, paths: &[PathBuf]) -> anyhow::Result<Input> {
        let mut input = Input::new(paths)?;
        let include_dirs = self.include_dirs.iter().map(std::path::absolute).collect::<Result<_, _>>()?;
        input.options =
            BuildOptions { include_dirs, defines: self.defines.clone(), host: self.host.clone(), ..input.options };
        Ok(input)
    }
}

fn define(text: &str) -> anyhow::Result<(String, String)> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    ensure!(reglow_config::is_identifier(name), "`{name}` cannot name a macro");
    ensure!(!value.contains(['\n', '\r']), "a macro is one line long");
    Ok((name.to_owned(), value.to_owned()))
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
pub struct Warnings {
    /// Exits with 1 if there is a warning, as for an error
    #[arg(long)]
    pub deny_warnings: bool,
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
