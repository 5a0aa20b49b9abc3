//! Turns the engines' reports into the editor's lists of diagnostics.

use std::collections::{BTreeMap, BTreeSet};

use lsp_types::{self as lsp, Position, Url};
use reglow_protocol::{Diagnostic, FileName, Place};
use reglow_shaders::is_builtin;

use super::documents::Documents;
use super::workspace::Workspace;

/// What the editor has been told of each file, and for which version of it.
#[derive(Default)]
pub struct Published(BTreeMap<Url, (Option<i32>, Vec<lsp::Diagnostic>)>);

impl Published {
    /// The lists that have changed, and those that are now known to hold for a file's latest version.
    pub fn update(&mut self, workspace: &Workspace, documents: &Documents) -> Vec<lsp::PublishDiagnosticsParams> {
        let mut current = collect(workspace, documents);
        let is_up_to_date = workspace.is_up_to_date();
        let open = documents.own().filter(|_| is_up_to_date).map(|document| &document.uri);
        let uris = BTreeSet::from_iter(current.keys().chain(self.0.keys()).chain(open).cloned());
        let mut news = Vec::new();
        for uri in uris {
            let (document, diagnostics) = (documents.by_uri(&uri), current.remove(&uri).unwrap_or_default());
            let version = document.filter(|_| is_up_to_date).map(|document| document.version);
            let (told_version, told) = self.0.remove(&uri).unwrap_or_default();
            if told != diagnostics || version.is_some_and(|version| Some(version) != told_version) {
                news.push(lsp::PublishDiagnosticsParams::new(uri.clone(), diagnostics.clone(), version));
            }
            if document.is_some() || !diagnostics.is_empty() {
                self.0.insert(uri, (version.or(told_version), diagnostics));
            }
        }
        news
    }
}

fn collect(workspace: &Workspace, documents: &Documents) -> BTreeMap<Url, Vec<lsp::Diagnostic>> {
    let (mut lists, mut seen) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
    for checker in workspace.checkers() {
        let mut uris = BTreeMap::<FileName, Option<Url>>::new();
        let mut locate = |place: &Place| {
            let find = |name: &FileName| documents.uri(&checker.path(name)).filter(|_| !is_builtin(name));
            Some(lsp::Location::new(uris.entry(place.file.clone()).or_insert_with_key(find).clone()?, range(place)))
        };
        for (uri, diagnostic) in checker.report.diagnostics.iter().filter_map(|it| convert(it, &mut locate)) {
            // Two projects may share a file.
            if seen.insert((uri.clone(), diagnostic.range.start, diagnostic.message.clone())) {
                lists.entry(uri).or_default().push(diagnostic);
            }
        }
    }
    lists
}

/// An error inside the built-in library goes to the user's own line that led there.
fn convert(
    diagnostic: &Diagnostic,
    locate: &mut impl FnMut(&Place) -> Option<lsp::Location>,
) -> Option<(Url, lsp::Diagnostic)> {
    let related = Vec::from_iter(diagnostic.trace.iter().filter_map(|(label, place)| {
        Some(lsp::DiagnosticRelatedInformation { location: locate(place)?, message: label.clone() })
    }));
    let lsp::Location { uri, range } = locate(&diagnostic.place).or_else(|| Some(related.first()?.location.clone()))?;
    let severity =
        if diagnostic.is_error() { lsp::DiagnosticSeverity::ERROR } else { lsp::DiagnosticSeverity::WARNING };
    let hint = diagnostic.hint.as_ref().map(|hint| format!("\nhint: {hint}")).unwrap_or_default();
    let converted = lsp::Diagnostic {
        range,
        severity: Some(severity),
        source: Some("reglow".into()),
        message: format!("{}{hint}", diagnostic.message),
        related_information: (!related.is_empty()).then_some(related),
        ..Default::default()
    };
    Some((uri, converted))
}

pub fn range(place: &Place) -> lsp::Range {
    let position = |characters: u32| {
        let extra = place.text.chars().take(characters as usize).filter(|it| it.len_utf16() > 1).count() as u32;
        Position::new(place.line.saturating_sub(1), characters + extra)
    };
    let start = place.column.saturating_sub(1);
    lsp::Range::new(position(start), position(start + place.length))
}
