//! `reglow dap`.

use std::ffi::OsString;
use std::io::{stdin, stdout};
use std::process::ExitCode;

use anyhow::anyhow;
use clap::Parser;
use reglow_editor::dap::{Launch, Traced};

use crate::debug;
use crate::print::Printer;
use crate::view::Size;

/// A launch is a call of `reglow debug`.
#[derive(Parser)]
#[command(name = "reglow debug", no_binary_name = true)]
struct Call {
    #[command(flatten)]
    args: debug::Args,
}

pub fn run() -> anyhow::Result<ExitCode> {
    reglow_editor::dap::serve(stdin().lock(), stdout(), &trace)?;
    Ok(ExitCode::SUCCESS)
}

fn trace(launch: &Launch) -> anyhow::Result<Traced> {
    let subjects = ["--pixel", "--vertex", "--invocation"];
    let has_subject = launch.args.iter().any(|word| subjects.iter().any(|subject| word.starts_with(subject)));
    let centre = (!has_subject).then(|| launch.size.unwrap_or(Size::FILE.0).map(|side| side / 2));
    let pixel = launch.pixel.or(centre).map(|[x, y]| format!("--pixel={x},{y}"));
    let size = launch.size.map(|[width, height]| format!("--size={width}x{height}"));
    let options = pixel.into_iter().chain(size).chain(launch.args.iter().cloned()).map(OsString::from);
    let program = std::path::absolute(&launch.program)?.into_os_string();
    let Call { args } =
        Call::try_parse_from([program].into_iter().chain(options)).map_err(|error| anyhow!("{error}"))?;

    let printer = Printer::keeping();
    let (trace, diagnostics) = (args.trace(&printer), printer.into_kept());
    match trace {
        Ok(Some(trace)) => Ok(Traced { trace, folder: args.playback.paths.input()?.folder().into() }),
        Ok(None) => Err(anyhow!("{}", diagnostics.trim_end())),
        Err(error) => Err(anyhow!("{diagnostics}{error:#}")),
    }
}
