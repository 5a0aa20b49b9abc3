//! The events of `--json`.

use reglow_protocol::{FileName, Presented, Report, Severity};
use serde::Serialize;

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum Event<'a> {
    Built { revision: u64, changed: &'a [FileName], rebuilt: &'a [FileName], diagnostics: Vec<Message<'a>> },
    Presented(&'a Presented),
}

#[derive(Serialize)]
pub struct Message<'a> {
    severity: Severity,
    file: &'a FileName,
    line: u32,
    column: u32,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<&'a str>,
}

impl<'a> Event<'a> {
    pub fn built(revision: u64, report: &'a Report) -> Self {
        let diagnostics = report.diagnostics.iter().map(|diagnostic| Message {
            severity: diagnostic.severity,
            file: &diagnostic.place.file,
            line: diagnostic.place.line,
            column: diagnostic.place.column,
            message: &diagnostic.message,
            hint: diagnostic.hint.as_deref(),
        });
        Self::Built { revision, changed: &report.changed, rebuilt: &report.rebuilt, diagnostics: diagnostics.collect() }
    }
}
