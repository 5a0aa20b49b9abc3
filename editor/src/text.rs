//! Between bytes and the protocol's positions, which count UTF-16 units.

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

pub fn range(text: &str, bytes: Range<usize>) -> lsp::Range {
    let position = |offset| {
        let start = line(text, offset).start;
        Position::new(text[..start].matches('\n').count() as u32, text[start..offset].encode_utf16().count() as u32)
    };
    lsp::Range::new(position(bytes.start), position(bytes.end))
}

/// The line around a byte, without its `\n`.
pub fn line(text: &str, offset: usize) -> Range<usize> {
    text[..offset].rfind('\n').map_or(0, |end| end + 1)
        ..text[offset..].find('\n').map_or(text.len(), |end| offset + end)
}

pub fn is_name_part(character: char) -> bool {
    character == '_' || character.is_alphanumeric()
}

/// The run of characters around a byte that pass `belongs`.
pub fn run(text: &str, offset: usize, belongs: impl Fn(char) -> bool + Copy) -> Range<usize> {
    text[..offset].trim_end_matches(belongs).len()..text.len() - text[offset..].trim_start_matches(belongs).len()
}

pub fn apply(mut text: String, change: lsp::TextDocumentContentChangeEvent) -> String {
    let Some(range) = change.range else { return change.text };
    let start = offset(&text, range.start);
    text.replace_range(start..offset(&text, range.end).max(start), &change.text);
    text
}

/// A completion that takes the place of these bytes, since editors differ on where a path or a dotted name begins.
pub fn replacing(text: &str, bytes: Range<usize>) -> impl Fn(lsp::CompletionItem) -> lsp::CompletionItem + use<> {
    let range = range(text, bytes);
    move |item| lsp::CompletionItem { text_edit: Some(lsp::TextEdit::new(range, item.label.clone()).into()), ..item }
}

pub fn completion(
    label: impl Into<String>,
    kind: lsp::CompletionItemKind,
    detail: Option<String>,
) -> lsp::CompletionItem {
    lsp::CompletionItem { label: label.into(), kind: Some(kind), detail, ..Default::default() }
}
