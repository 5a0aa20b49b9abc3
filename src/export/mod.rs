//! `reglow build`.

pub mod describe;
mod folder;
mod manifest;
mod stages;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::anyhow;
use reglow_config::PROJECT_FILE;
use reglow_daemon::{Engine, Options, Step, Watch, real_path};
use reglow_output::Writer;
use reglow_project::{Importer, Scope, effects, packed};
use reglow_protocol::{Diagnostic, Report, Snapshot};

use crate::args::{Messages, Paths, Warnings, WrongCall};
use crate::daemon::until_stopped;
use crate::print::{self, Progress, count};
use folder::Folder;
use manifest::Exporter;
use stages::{Emit, Translator};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    paths: Paths,
    /// The folder to write to
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Also writes each linked stage in these languages
    #[arg(long, value_enum, value_delimiter = ',', value_name = "LANGUAGES")]
    emit: Vec<Emit>,
    /// Does not negate Y in SPIR-V vertex stages, for an engine whose viewport has a negative height
    #[arg(long, requires = "emit")]
    keep_y: bool,
    /// Keeps the folder up to date until it is stopped
    #[arg(long)]
    watch: bool,
    /// Looks at the files ten times a second in place of waiting for the system's events
    #[arg(long, requires = "watch")]
    poll: bool,
    #[command(flatten)]
    warnings: Warnings,
    #[command(flatten)]
    messages: Messages,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (input, first) = (args.paths.input()?, args.paths.first());
    if real_path(first) == real_path(&args.output) && !first.join(PROJECT_FILE).exists() {
        let problem =
            "every shader in a folder without a project file is a source, so the output needs a folder of its own";
        return Err(WrongCall(anyhow!(problem)).into());
    }
    let watch = match (args.watch, args.poll) {
        (false, _) => Watch::Never,
        (true, false) => Watch::Events,
        (true, true) => Watch::Polling,
    };
    let options = Options { watch, ignored: vec![args.output.clone()] };
    let mut engine = Engine::new(Importer::new(input, Scope::Exported), &options);
    let (mut printer, mut exporter) = (
        args.messages.printer().denying_warnings(args.warnings.deny_warnings),
        Exporter(Translator::new(&args.emit, args.keep_y)),
    );
    let summary = |changed| format!("changed {} in {}", count(changed, "file"), args.output.display());
    let work = async {
        loop {
            let is_new = advance(&mut engine).await;
            let (snapshot, changed) = export(&engine, &mut exporter, &args.output);
            if !args.watch {
                let code = printer.outcome(&snapshot);
                printer.status(summary(changed?));
                return Ok(code);
            }
            if is_new {
                printer.reload(snapshot.revision, &snapshot.report);
            }
            match changed {
                Ok(0) => {}
                Ok(changed) => printer.status(summary(changed)),
                Err(error) => print::note(format_args!("error: {error:#}")),
            }
        }
    };
    // To be stopped is success only for a watch.
    if args.watch {
        until_stopped(work)
    } else {
        tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(work)
    }
}

/// Waits for more to export, and returns whether that is a new revision.
async fn advance(engine: &mut Engine<Importer>) -> bool {
    let mut progress = Progress::default();
    loop {
        match engine.next().await {
            Step::Built(_) => return true,
            Step::Settled => return false,
            Step::Progress { done, total } => progress.show(done, total),
            Step::Polling(reason) => print::note(format_args!("polling for changes, because {reason}")),
            Step::Amended(_) | Step::Blob(_) => {}
        }
    }
}

/// Returns the engine's snapshot with what could not be translated added, and how many files changed.
fn export(engine: &Engine<Importer>, exporter: &mut Exporter, output: &Path) -> (Snapshot, anyhow::Result<usize>) {
    let _span = tracing::info_span!("export").entered();
    let (graph, mut report) = (engine.graph(), Report::clone(&engine.snapshot().report));
    let mut export = exporter.run(&effects(graph), &mut report.diagnostics);
    export.files.extend(packed(graph).map(|packed| (packed.name.into(), packed.content.as_bytes().into())));
    let is_whole = engine.is_up_to_date() && !report.diagnostics.iter().any(Diagnostic::is_error);
    let written =
        Folder::open(output, Writer::protecting(engine.sources())).and_then(|folder| folder.update(export, is_whole));
    (Snapshot { report: report.into(), ..engine.snapshot().clone() }, written)
}
