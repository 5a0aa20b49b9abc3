//! Opens the line that the user has clicked on in a window.

use std::path::Path;

use lsp_types as lsp;
use reglow_daemon::real_path;
use reglow_protocol::net::Reveal;

use super::context::Context;
use crate::identity::is_inside;

/// Every editor hears of every click, so one that has nothing of that project open does nothing.
pub fn show(context: &Context, Reveal { folder, path, line, column }: &Reveal) -> Option<lsp::ShowDocumentParams> {
    let is_related = |own: &Path| is_inside(own, folder) || is_inside(path, own);
    let mut folders = context.workspace.folders.iter().map(|it| real_path(it));
    if !folders.any(|it| is_related(&it)) && !context.documents.own().any(|it| is_related(it.identity.as_path())) {
        return None;
    }
    // A file that cannot be read, such as a tab of an export, is none that an editor can open.
    let (text, line) = (context.documents.text(path)?, line.saturating_sub(1));
    let before = text.lines().nth(line as usize).unwrap_or_default().chars().take(column.saturating_sub(1) as usize);
    let position = lsp::Position::new(line, before.map(char::len_utf16).sum::<usize>() as u32);
    Some(lsp::ShowDocumentParams {
        uri: context.documents.uri(path)?,
        external: None,
        take_focus: Some(true),
        selection: Some(lsp::Range::new(position, position)),
    })
}
