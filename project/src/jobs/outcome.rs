//! The ways in which jobs end.

use reglow_protocol::{Diagnostic, File, FileName, Files, Outcome, Place, ReadError};

use crate::files::unreadable;
use crate::keys::Context;
use crate::sequence::Sequence;

/// A result with nothing to report. Without a value, the key keeps its last good one.
pub fn quietly<T>(value: Option<T>) -> Outcome<T> {
    Outcome { value, diagnostics: Vec::new() }
}

/// Works on a file's content. That it is missing is left for whoever names it to report, since they know the line.
pub fn with_file<T>(context: &Context, name: &FileName, work: impl FnOnce(&File) -> Outcome<T>) -> Outcome<T> {
    match context.read(name) {
        Ok(file) => work(&file),
        Err(ReadError::Missing) => quietly(None),
        Err(error) => Err(Diagnostic::error(Place::file(name), unreadable(name, &error))).into(),
    }
}

/// Errors for files that the command line names, and no line of a file does.
pub fn missing_files(context: &Context, files: &[FileName]) -> Vec<Diagnostic> {
    let missing = files.iter().filter(|file| !context.exists(file) && Sequence::of(file).is_none());
    missing.map(|file| Diagnostic::error(Place::file(file), unreadable(file, &ReadError::Missing))).collect()
}
