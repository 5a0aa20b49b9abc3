//! `reglow set`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use reglow_protocol::Numbers;

use crate::args::{Socket, WrongCall};

#[derive(clap::Args)]
pub struct Args {
    /// A parameter, a uniform, or EFFECT:UNIFORM for one node's or pass's alone
    name: String,
    /// Numbers (0.5, or 1 0.5 0, or "[1, 0.5, 0]"), true, false, or a colour ("#ff8000")
    #[arg(required_unless_present = "reset", allow_negative_numbers = true)]
    value: Vec<String>,
    /// Returns to the value in the file
    #[arg(long, conflicts_with = "value")]
    reset: bool,
    /// The project, as given to `watch` or `daemon`
    #[arg(long, value_name = "PATH", default_value = ".")]
    project: PathBuf,
    #[command(flatten)]
    socket: Socket,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let numbers = (!args.reset).then(|| parse(&args.value.join(" "))).transpose().map_err(WrongCall)?;
    reglow_daemon::set_value(&args.project, args.socket.socket.as_deref(), &args.name, numbers.as_ref())?;
    Ok(ExitCode::SUCCESS)
}

/// Reads a value as the command line gives it.
pub fn parse(text: &str) -> anyhow::Result<Numbers> {
    if let Some(digits) = text.strip_prefix('#') {
        let channel = |at: usize| Some(f64::from(u8::from_str_radix(digits.get(at..at + 2)?, 16).ok()?) / 255.0);
        let channels = (0..digits.len()).step_by(2).map(channel).collect::<Option<Numbers>>();
        return channels
            .filter(|it| matches!(it.len(), 3 | 4))
            .with_context(|| format!("`{text}` is not #rrggbb or #rrggbbaa"));
    }
    let number = |word: &str| match word {
        "true" => Ok(1.0),
        "false" => Ok(0.0),
        _ => word.parse().ok().filter(|it: &f64| it.is_finite()).with_context(|| format!("`{word}` is not a number")),
    };
    text.split([' ', ',', '[', ']']).filter(|word| !word.is_empty()).map(number).collect()
}
