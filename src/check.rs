//! `reglow check`.

use std::process::ExitCode;

use crate::args::{Messages, Paths, Warnings, build_all};
use crate::print::{count, tally};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    paths: Paths,
    #[command(flatten)]
    warnings: Warnings,
    #[command(flatten)]
    messages: Messages,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let engine = build_all(args.paths.input()?);
    let (printer, report) =
        (args.messages.printer().denying_warnings(args.warnings.deny_warnings), &engine.snapshot().report);
    let code = printer.outcome(engine.snapshot());
    printer.status(format_args!("checked {}{}", count(report.rebuilt.len(), "asset"), tally(&report.diagnostics)));
    Ok(code)
}
