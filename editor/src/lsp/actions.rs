//! Code actions: quick fixes for "did you mean" hints, and painting a variable in the window.

use std::collections::HashMap;

use lsp_types::{self as lsp, Url};
use reglow_protocol::net::Variable;
use reglow_syntax::offered_name;
use serde_json::json;

use super::context::Context;
use super::documents::Document;
use super::files::absolute_name;
use super::shader::{ShaderCursor, references};
use super::sources::Reach;
use super::text::{self, LineIndex, is_name_part};

/// It takes a document's URI, a line from 1, and a name.
const PAINT: &str = "reglow.paintVariable";
const STOP_PAINTING: &str = "reglow.stopPainting";

pub const COMMANDS: [&str; 2] = [PAINT, STOP_PAINTING];

pub fn at(context: &Context, params: &lsp::CodeActionParams) -> Vec<lsp::CodeActionOrCommand> {
    let Some(document) = context.documents.by_uri(&params.text_document.uri) else { return Vec::new() };
    let own = params.context.diagnostics.iter().filter(|it| it.source.as_deref() == Some("reglow"));
    let mut actions = Vec::from_iter(own.filter_map(|it| quick_fix(context, document, it)).map(Into::into));
    if !document.is_toml() && params.context.only.is_none() && context.daemons.is_connected() {
        let cursor =
            ShaderCursor::new(context, document, text::offset(&document.text, params.range.start), Reach::Visible);
        let paint = cursor.lines_that_write().last().map(|line| {
            let arguments = vec![json!(document.uri), json!(line + 1), json!(cursor.word())];
            lsp::Command::new(format!("Paint `{}` in the window", cursor.word()), PAINT.into(), Some(arguments))
        });
        let stop = || lsp::Command::new("Show the picture again".into(), STOP_PAINTING.into(), None);
        actions.extend(paint.into_iter().chain(context.daemons.is_painting().then(stop)).map(Into::into));
    }
    actions
}

fn quick_fix(context: &Context, document: &Document, diagnostic: &lsp::Diagnostic) -> Option<lsp::CodeAction> {
    let (right, text) = (offered_name(&diagnostic.message)?, &document.text);
    let start = text::offset(text, diagnostic.range.start);
    let marked = text.get(start..text::offset(text, diagnostic.range.end))?;
    // The message quotes the wrong name, which is all of the marked text or a part of it.
    let whole_word = |word: &str| {
        let is_whole =
            |&at: &usize| !marked[..at].ends_with(is_name_part) && !marked[at + word.len()..].starts_with(is_name_part);
        marked.match_indices(word).map(|(at, _)| at).find(is_whole).map(|at| start + at..start + at + word.len())
    };
    let quoted = diagnostic.message.split('`').skip(1).step_by(2);
    // A member may be quoted with its struct, as in `u.tmie`.
    let mut quoted = quoted.flat_map(|word| [word, word.rsplit('.').next().unwrap_or(word)]);
    let wrong = quoted.find_map(|word| whole_word(word).filter(|_| word != right && !word.is_empty()))?;

    // A name that is declared with the mistake has it wherever it is used.
    let cursor = (!document.is_toml()).then(|| ShaderCursor::new(context, document, wrong.start, Reach::Visible));
    let edit = cursor.and_then(|cursor| references::rename(&cursor, right).ok()).unwrap_or_else(|| {
        let edit = lsp::TextEdit::new(LineIndex::new(text).range(wrong), right.into());
        lsp::WorkspaceEdit::new(HashMap::from([(document.uri.clone(), vec![edit])]))
    });
    Some(lsp::CodeAction {
        title: format!("Change to `{right}`"),
        kind: Some(lsp::CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![diagnostic.clone()]),
        edit: Some(edit),
        is_preferred: Some(true),
        ..Default::default()
    })
}

pub fn execute(context: &Context, params: lsp::ExecuteCommandParams) -> Result<(), String> {
    let variable = match params.command.as_str() {
        STOP_PAINTING => None,
        PAINT => {
            let arguments = serde_json::from_value(params.arguments.into());
            let (uri, line, name): (Url, u32, String) = arguments.map_err(|error| format!("`{PAINT}`: {error}"))?;
            let document = context.shader(&uri).ok_or("that shader is not open")?;
            Some(Variable { file: absolute_name(&document.path), line, name })
        }
        other => return Err(format!("there is no command `{other}`")),
    };
    context.daemons.paint(variable);
    Ok(())
}
