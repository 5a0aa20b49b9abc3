//! `reglow set`.

use std::io::BufRead;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use reglow_daemon::Remote;
use reglow_protocol::Numbers;

use crate::args::{Socket, WrongCall};
use crate::print;

#[derive(clap::Args)]
pub struct Args {
    /// A parameter, a uniform, or EFFECT:UNIFORM for one node's or pass's alone; or - to read NAME VALUE lines from standard input
    name: String,
    /// Numbers (0.5, or 1 0.5 0, or "[1, 0.5, 0]"), true, false, or a colour ("#ff8000")
    #[arg(allow_negative_numbers = true)]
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
    let numbers = args.numbers().map_err(WrongCall)?;
    let remote = Remote::find(&args.project, args.socket.socket.as_deref())?;
    if args.name == "-" {
        return set_lines(&remote);
    }
    remote.set(&args.name, numbers.as_ref())?;
    Ok(ExitCode::SUCCESS)
}

impl Args {
    /// An error means a wrong call.
    fn numbers(&self) -> anyhow::Result<Option<Numbers>> {
        let has_value = !self.value.is_empty();
        match self.name.as_str() {
            "-" => ensure!(!has_value && !self.reset, "`-` takes its values from standard input"),
            name => ensure!(has_value || self.reset, "give `{name}` a value, or --reset"),
        }
        has_value.then(|| parse(&self.value.join(" "))).transpose()
    }
}

/// Sets each line as it comes. A bad one is reported and passed over, and makes the exit code 1.
fn set_lines(remote: &Remote) -> anyhow::Result<ExitCode> {
    let mut code = ExitCode::SUCCESS;
    for (line, number) in std::io::stdin().lock().split(b'\n').zip(1_u64..) {
        let line = line.context("cannot read standard input")?;
        let line = String::from_utf8_lossy(&line);
        let line = line.trim_start_matches('\u{feff}').trim();
        ensure!(remote.is_connected(), "the daemon has ended");
        if !line.is_empty()
            && !line.starts_with('#')
            && let Err(error) = set_line(remote, line)
        {
            print::note(format_args!("error: line {number}: {error:#}"));
            code = ExitCode::FAILURE;
        }
    }
    Ok(code)
}

fn set_line(remote: &Remote, line: &str) -> anyhow::Result<()> {
    // A label may hold spaces, and a value holds no colon.
    let after_label = line.rfind(':').unwrap_or(0);
    let end = line[after_label..].find(char::is_whitespace).context("expected a name and a value")? + after_label;
    let value = line[end..].trim();
    let numbers = (value != "--reset").then(|| parse(value)).transpose()?;
    Ok(remote.set(&line[..end], numbers.as_ref())?)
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
    text.split([' ', '\t', ',', '[', ']']).filter(|word| !word.is_empty()).map(number).collect()
}
