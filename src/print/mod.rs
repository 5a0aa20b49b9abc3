//! Everything that commands print. A closed pipe is no error, and no control character from a file gets through.

mod json;
mod snippet;

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::OnceLock;

use indicatif::{ProgressBar, ProgressStyle};
use reglow_protocol::{Diagnostic, FileName, Presented, Report, Snapshot};

use json::Event;

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// With source snippets
    #[default]
    Human,
    /// path:line:column: error: text
    Short,
}

pub struct Printer {
    json: bool,
    format: Format,
    denies_warnings: bool,
    /// The diagnostics of the last reload.
    shown: Vec<Diagnostic>,
    /// If it is there, diagnostics go here, and not to standard error.
    kept: Option<RefCell<String>>,
}

impl Printer {
    pub fn new(json: bool, format: Format) -> Self {
        Self { json, format, denies_warnings: false, shown: Vec::new(), kept: None }
    }

    /// A printer that keeps its diagnostics for [`Self::into_kept`].
    pub fn keeping() -> Self {
        Self { kept: Some(RefCell::default()), ..Self::new(false, Format::Short) }
    }

    pub fn into_kept(self) -> String {
        self.kept.unwrap_or_default().into_inner()
    }

    pub fn denying_warnings(self, denies_warnings: bool) -> Self {
        Self { denies_warnings, ..self }
    }

    /// Whether these diagnostics make the command fail.
    pub fn is_failure(&self, diagnostics: &[Diagnostic]) -> bool {
        diagnostics.iter().any(|diagnostic| self.denies_warnings || diagnostic.is_error())
    }

    /// The result of a single build: its diagnostics and its `built` event. Returns the exit code that they call for.
    pub fn outcome(&self, snapshot: &Snapshot) -> ExitCode {
        self.diagnostics(&snapshot.report.diagnostics);
        self.event(&Event::built(snapshot.revision, &snapshot.report));
        u8::from(self.is_failure(&snapshot.report.diagnostics)).into()
    }

    /// A revision of a running project: one line, after any diagnostics that call for a look.
    pub fn reload(&mut self, revision: u64, report: &Report) {
        self.event(&Event::built(revision, report));
        // Tools that read the short form replace their whole list each time.
        if self.format == Format::Short || self.shown != report.diagnostics {
            self.diagnostics(&report.diagnostics);
            self.shown.clone_from(&report.diagnostics);
        }
        self.status(summary(revision, report));
    }

    pub fn presented(&self, presented: &Presented) {
        self.event(&Event::Presented(presented));
    }

    pub fn diagnostics<'a>(&self, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
        let text: String = diagnostics.into_iter().map(|diagnostic| snippet::render(diagnostic, self.format)).collect();
        match &self.kept {
            Some(kept) => *kept.borrow_mut() += &text,
            None => _ = io::stderr().write_all(text.as_bytes()),
        }
    }

    /// A line on standard output, unless that is kept for events.
    pub fn status(&self, text: impl Display) {
        if !self.json {
            line(text);
        }
    }

    fn event(&self, event: &Event) {
        if self.json {
            write_line(&serde_json::to_string(event).expect("events have only string keys"));
        }
    }
}

/// A line on standard output.
pub fn line(text: impl Display) {
    write_line(&plain(&text.to_string()));
}

/// The first failure to write to standard output. The command carries on, and [`check_output`] reports it at the end.
static FAILURE: OnceLock<io::Error> = OnceLock::new();

fn write_line(text: &str) {
    written(writeln!(io::stdout(), "{text}"));
}

/// Notes the result of a write to standard output.
pub fn written(result: io::Result<()>) {
    if let Err(error) = result
        && error.kind() != io::ErrorKind::BrokenPipe
    {
        FAILURE.get_or_init(|| error);
    }
}

pub fn check_output() -> anyhow::Result<()> {
    FAILURE.get().map_or(Ok(()), |error| Err(anyhow::anyhow!("cannot write to standard output: {error}")))
}

/// A line on standard error about Reglow itself.
pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "reglow: {}", plain(&text.to_string()));
}

/// Replaces what a terminal would act on, character for character, so that columns stay right.
fn plain(text: &str) -> Cow<'_, str> {
    let is_active = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
    if text.contains(is_active) { text.replace(is_active, "\u{fffd}").into() } else { text.into() }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// ", 1 error, 2 warnings", or as much of it as applies.
pub fn tally(diagnostics: &[Diagnostic]) -> String {
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let counts = [(errors, "error"), (diagnostics.len() - errors, "warning")];
    counts
        .into_iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, noun)| format!(", {}", count(number, noun)))
        .collect()
}

fn summary(revision: u64, report: &Report) -> String {
    let took = report.noticed.and_then(|noticed| noticed.elapsed().ok());
    let took = took.map_or(String::new(), |took| format!(" in {:.1} ms", took.as_secs_f64() * 1e3));
    let what = match (revision, &report.changed[..], &report.rebuilt[..]) {
        (1, _, rebuilt) => format!("built {}", count(rebuilt.len(), "asset")),
        (_, [], []) => "updated".into(),
        (_, [], rebuilt) => format!("rebuilt {}", names(rebuilt)),
        (_, changed, []) => format!("{} changed: applied", names(changed)),
        (_, changed, rebuilt) => format!("{} changed: rebuilt {}", names(changed), names(rebuilt)),
    };
    format!("[{revision}] {what}{took}{}", tally(&report.diagnostics))
}

fn names(files: &[FileName]) -> String {
    let first = Vec::from_iter(files.iter().take(3).map(|file| file.as_str().replace('\n', " "))).join(", ");
    if files.len() > 3 { format!("{first} and {} more", files.len() - 3) } else { first }
}

/// A bar on standard error, if that is a terminal, until it is dropped.
#[derive(Default)]
pub struct Progress(Option<ProgressBar>);

impl Progress {
    pub fn show(&mut self, done: usize, total: usize) {
        let style = || ProgressStyle::with_template("building {bar:40} {pos}/{len}").expect("the template is valid");
        let bar = self.0.get_or_insert_with(|| ProgressBar::new(0).with_style(style()));
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.iter().for_each(ProgressBar::finish_and_clear);
    }
}
