//! Errors and warnings. Each carries its own snippet, so that it can be shown without the file.

use std::any::Any;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::FileName;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

/// A stretch of one line of a user's file.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    pub file: FileName,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    /// In characters.
    pub length: u32,
    /// The whole line without its ending; empty for a file that is not text.
    pub text: String,
}

impl Place {
    /// A file as a whole.
    pub fn file(file: &FileName) -> Self {
        Self { file: file.clone(), line: 1, column: 1, ..Self::default() }
    }

    /// A range of bytes in `source`, cut off at the end of its first line.
    pub fn new(file: &FileName, source: &str, range: Range<usize>) -> Self {
        Lines::new(source).place_within(usize::MAX, file, source, range)
    }
}

/// The starts of a text's lines, for finding many places in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn new(source: &str) -> Self {
        Self(std::iter::once(0).chain(source.match_indices('\n').map(|(at, _)| at + 1)).collect())
    }

    /// The number, from 1, of the line that holds this byte.
    pub fn number_at(&self, offset: usize) -> u32 {
        self.0.partition_point(|&start| start <= offset) as u32
    }

    /// As [`Place::new`], but without the text of a line that a program wrote, which may hold thousands of places.
    pub fn place(&self, file: &FileName, source: &str, range: Range<usize>) -> Place {
        const LONGEST_SNIPPET: usize = 4096;
        self.place_within(LONGEST_SNIPPET, file, source, range)
    }

    fn place_within(&self, longest: usize, file: &FileName, source: &str, range: Range<usize>) -> Place {
        let line = self.number_at(range.start) as usize;
        let start = self.0[line - 1];
        let text = self.0.get(line).map_or(&source[start..], |next| source[start..next - 1].trim_end_matches('\r'));
        let characters =
            |end: usize| text[..text.floor_char_boundary(end.saturating_sub(start))].chars().count() as u32;
        let before = characters(range.start);
        let length = characters(range.end).saturating_sub(before);
        let text = if text.len() <= longest { text.into() } else { String::new() };
        Place { file: file.clone(), line: line as u32, column: before + 1, length, text }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Diagnostic {
    pub severity: Severity,
    pub place: Place,
    pub message: String,
    /// Other places that explain it, innermost first: "included from here", "first defined here".
    pub trace: Vec<(String, Place)>,
    pub hint: Option<String>,
}

impl Diagnostic {
    pub fn error(place: Place, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, place, message: message.into(), trace: Vec::new(), hint: None }
    }

    pub fn warning(place: Place, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(place, message) }
    }

    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub fn with_trace(mut self, label: impl Into<String>, place: Place) -> Self {
        self.trace.push((label.into(), place));
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// What a caught panic said, for a diagnostic.
pub fn panic_text(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    text.unwrap_or("no cause given")
}

/// A result with what there is to say about it. With errors the value is absent, or the best that could be made.
#[derive(Clone, Debug)]
pub struct Outcome<T> {
    pub value: Option<T>,
    pub diagnostics: Vec<Diagnostic>,
}

impl<T> Outcome<T> {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Outcome<U> {
        Outcome { value: self.value.map(change), diagnostics: self.diagnostics }
    }
}

impl<T> From<Result<T, Diagnostic>> for Outcome<T> {
    fn from(result: Result<T, Diagnostic>) -> Self {
        match result {
            Ok(value) => Self { value: Some(value), diagnostics: Vec::new() },
            Err(error) => Self { value: None, diagnostics: vec![error] },
        }
    }
}
