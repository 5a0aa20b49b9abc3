//! A diagnostic as text.

use std::io::IsTerminal;
use std::ops::Range;

use codespan_reporting::diagnostic::{self as span, Label, LabelStyle};
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::termcolor::Buffer;
use codespan_reporting::term::{self, Config};
use reglow_protocol::{Diagnostic, Place, Severity};

use super::{Format, plain};

/// Of a longer line, such as a minified file's, only so many characters around the place are shown.
const WIDTH: usize = 160;

pub fn render(diagnostic: &Diagnostic, format: Format) -> String {
    match format {
        Format::Human => with_snippets(diagnostic),
        Format::Short => {
            let Diagnostic { severity, place, message, .. } = diagnostic;
            let line = format!("{}: {severity}: {message}", position(place));
            format!("{}\n", plain(&line).replace('\n', " "))
        }
    }
}

fn position(place: &Place) -> String {
    format!("{}:{}:{}", place.file, place.line, place.column)
}

/// For a place without a snippet, which is mostly a file as a whole.
fn whereabouts(place: &Place) -> String {
    if place.line > 1 { position(place) } else { place.file.to_string() }
}

fn with_snippets(diagnostic: &Diagnostic) -> String {
    let severity = if diagnostic.severity == Severity::Error { span::Severity::Error } else { span::Severity::Warning };
    let Diagnostic { place, message, .. } = diagnostic;
    let title = if place.text.is_empty() { &format!("{}: {message}", whereabouts(place)) } else { message };
    let mut shown = span::Diagnostic::new(severity).with_message(plain(title));
    let mut snippets = Snippets(Vec::new());
    let trace = diagnostic.trace.iter().map(|(label, place)| (LabelStyle::Secondary, label.as_str(), place));
    for (style, label, place) in std::iter::once((LabelStyle::Primary, "", &diagnostic.place)).chain(trace) {
        if !place.text.is_empty() {
            let snippet = Snippet::new(place);
            shown.labels.push(Label::new(style, snippets.0.len(), snippet.range.clone()).with_message(plain(label)));
            snippets.0.push(snippet);
        } else if style == LabelStyle::Secondary {
            shown.notes.push(plain(&format!("{label}: {}", whereabouts(place))).into());
        }
    }
    shown.notes.extend(diagnostic.hint.iter().map(|hint| format!("hint: {}", plain(hint))));
    let has_colour = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty());
    let mut text = if has_colour { Buffer::ansi() } else { Buffer::no_color() };
    match term::emit_to_write_style(&mut text, &Config::default(), &snippets, &shown) {
        Ok(()) => String::from_utf8_lossy(text.as_slice()).into(),
        Err(_) => render(diagnostic, Format::Short),
    }
}

struct Snippet<'a> {
    place: &'a Place,
    text: String,
    range: Range<usize>,
}

impl<'a> Snippet<'a> {
    fn new(place: &'a Place) -> Self {
        let before = place.column.saturating_sub(1) as usize;
        let skipped = if before < WIDTH * 3 / 4 { 0 } else { before - WIDTH / 2 };
        let text: String = plain(&place.text).chars().skip(skipped).take(WIDTH).collect();
        let offset = |characters: usize| text.char_indices().nth(characters - skipped).map_or(text.len(), |(at, _)| at);
        Self { place, range: offset(before)..offset(before + place.length as usize), text }
    }
}

/// Each is a file of one line, which knows its real line and column.
struct Snippets<'a>(Vec<Snippet<'a>>);

impl<'a> Files<'a> for Snippets<'_> {
    type FileId = usize;
    type Name = String;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<String, Error> {
        Ok(plain(self.0[id].place.file.as_str()).into())
    }

    fn source(&'a self, id: usize) -> Result<&'a str, Error> {
        Ok(&self.0[id].text)
    }

    fn line_index(&'a self, _: usize, _: usize) -> Result<usize, Error> {
        Ok(0)
    }

    fn line_number(&'a self, id: usize, _: usize) -> Result<usize, Error> {
        Ok(self.0[id].place.line as usize)
    }

    fn column_number(&'a self, id: usize, _: usize, _: usize) -> Result<usize, Error> {
        Ok(self.0[id].place.column as usize)
    }

    fn line_range(&'a self, id: usize, _: usize) -> Result<Range<usize>, Error> {
        Ok(0..self.0[id].text.len())
    }
}
