//! Converts between bytes and the protocol's positions, which count UTF-16 units.

use std::ops::Range;

use lsp_types::{self as lsp, Position};

/// A position past the end of its line, or of the text, stands for that end.
pub fn offset(text: &str, position: Position) -> usize {
    let start: usize = text.split_inclusive('\n').take(position.line as usize).map(str::len).sum();
    let mut units = 0;
    let before = text[start..].lines().next().unwrap_or_default().chars().take_while(|character| {
        units += character.len_utf16();
        units <= position.character as usize
    });
    start + before.map(char::len_utf8).sum::<usize>()
}

/// Finds the positions of many bytes of one text.
pub struct LineIndex<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> LineIndex<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, starts: std::iter::once(0).chain(text.match_indices('\n').map(|(end, _)| end + 1)).collect() }
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        Position::new(line as u32, self.text[self.starts[line]..offset].encode_utf16().count() as u32)
    }

    pub fn range(&self, bytes: Range<usize>) -> lsp::Range {
        lsp::Range::new(self.position(bytes.start), self.position(bytes.end))
    }
}

/// The line around a byte, without its `\n`.
pub fn line(text: &str, offset: usize) -> Range<usize> {
    text[..offset].rfind('\n').map_or(0, |end| end + 1)
        ..text[offset..].find('\n').map_or(text.len(), |end| offset + end)
}

pub fn is_name_part(character: char) -> bool {
    character == '_' || character.is_alphanumeric()
}

pub fn apply(mut text: String, change: lsp::TextDocumentContentChangeEvent) -> String {
    let Some(range) = change.range else { return change.text };
    let start = offset(&text, range.start);
    text.replace_range(start..offset(&text, range.end).max(start), &change.text);
    text
}

/// A completion that takes the place of these bytes, since editors differ on where a path or a dotted name begins.
pub fn replacing(text: &str, bytes: Range<usize>) -> impl Fn(lsp::CompletionItem) -> lsp::CompletionItem + use<> {
    let range = LineIndex::new(text).range(bytes);
    move |item| lsp::CompletionItem { text_edit: Some(lsp::TextEdit::new(range, item.label.clone()).into()), ..item }
}

pub fn completion(
    label: impl Into<String>,
    kind: lsp::CompletionItemKind,
    detail: Option<String>,
) -> lsp::CompletionItem {
    lsp::CompletionItem { label: label.into(), kind: Some(kind), detail, ..Default::default() }
}
