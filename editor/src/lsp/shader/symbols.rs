//! Lists what a document or the whole workspace declares.

use std::collections::BTreeSet;

use lsp_types::{self as lsp, SymbolKind};
use reglow_shaders::FileType;
use reglow_syntax::{Declaration, DeclarationKind, Outline};

use super::describe;
use crate::lsp::context::Context;
use crate::lsp::files::{EditorFiles, absolute_name};
use crate::lsp::folders;
use crate::lsp::text::LineIndex;

/// An editor asks again with each further letter of the query.
const MOST_FOUND: usize = 500;

fn kind(outline: &Outline, declaration: &Declaration) -> SymbolKind {
    match declaration.kind {
        DeclarationKind::Function => SymbolKind::FUNCTION,
        DeclarationKind::Struct | DeclarationKind::Alias => SymbolKind::STRUCT,
        DeclarationKind::Block { .. } => SymbolKind::INTERFACE,
        DeclarationKind::Member => SymbolKind::FIELD,
        DeclarationKind::Macro => SymbolKind::CONSTANT,
        _ if outline.has_qualifier(declaration, "const") => SymbolKind::CONSTANT,
        DeclarationKind::Variable | DeclarationKind::Parameter => SymbolKind::VARIABLE,
    }
}

pub fn in_document(outline: &Outline) -> Vec<lsp::DocumentSymbol> {
    let lines = LineIndex::new(outline.source());
    #[expect(deprecated, reason = "the type has no other way to be made")]
    let symbol = |declaration: &Declaration, children| lsp::DocumentSymbol {
        name: outline.text(&declaration.name).into(),
        detail: Some(describe::header(outline, declaration)),
        kind: kind(outline, declaration),
        range: lines.range(declaration.whole.clone()),
        selection_range: lines.range(declaration.name.clone()),
        children,
        tags: None,
        deprecated: None,
    };
    let mut top = Vec::from_iter(outline.globals().filter(|it| it.parent.is_none() && !it.name.is_empty()));
    top.sort_by_key(|declaration| declaration.name.start);
    let members = |owner| outline.children(owner).filter(|it| it.kind == DeclarationKind::Member);
    top.into_iter().map(|owner| symbol(owner, Some(members(owner).map(|it| symbol(it, None)).collect()))).collect()
}

/// The globals whose names have the letters of `query` in that order.
pub fn in_workspace(context: &Context, query: &str) -> Vec<lsp::WorkspaceSymbol> {
    let (files, query) = (EditorFiles::new(&context.documents), query.to_lowercase());
    let fits = |name: &str| {
        let mut letters = name.chars().flat_map(char::to_lowercase);
        !name.is_empty() && query.chars().all(|wanted| letters.any(|letter| letter == wanted))
    };
    let open = context.documents.own().map(|document| document.path.clone());
    let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
    for path in open.chain(folders::files_in(&context.workspace.folders)) {
        let Some(FileType { language, .. }) = FileType::of(&absolute_name(&path)) else { continue };
        let file = files.find(&path).filter(|file| seen.insert(file.identity.clone()));
        let Some(parsed) = file.and_then(|file| context.cache.parse(&file, language)) else { continue };
        let outline = &parsed.outline;
        let fitting = outline.globals().filter(|it| fits(outline.text(&it.name))).take(MOST_FOUND - found.len());
        let fitting = Vec::from_iter(fitting);
        let Some(uri) = fitting.first().and_then(|_| context.documents.uri(&path)) else { continue };
        let lines = LineIndex::new(outline.source());
        found.extend(fitting.into_iter().map(|declaration| lsp::WorkspaceSymbol {
            name: outline.text(&declaration.name).into(),
            kind: kind(outline, declaration),
            location: lsp::OneOf::Left(lsp::Location::new(uri.clone(), lines.range(declaration.name.clone()))),
            tags: None,
            container_name: None,
            data: None,
        }));
    }
    found
}
