//! The requests that the server answers, and the handler of each.

use lsp_types::{self as lsp, request};
use serde_json::{Value, json};

use super::actions;
use super::context::Context;
use super::dispatch::RequestDispatcher;
use super::settings::{SettingsCursor, UniformKey};
use super::shader::{ShaderCursor, colors, completion, hover, references, signature, symbols};
use super::sources::Reach;

pub fn capabilities() -> Value {
    json!({
        // VS Code holds whole texts back for 200 ms, and sends changes at once.
        "textDocumentSync": { "openClose": true, "change": lsp::TextDocumentSyncKind::INCREMENTAL, "save": true },
        "definitionProvider": true,
        "hoverProvider": true,
        "completionProvider": { "triggerCharacters": ["\"", "<", "/", ".", ":", "@"] },
        "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
        "referencesProvider": true,
        "documentHighlightProvider": true,
        "renameProvider": { "prepareProvider": true },
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "colorProvider": true,
        "inlayHintProvider": true,
        "codeActionProvider": true,
        "executeCommandProvider": { "commands": actions::COMMANDS },
        "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
    })
}

pub fn answer(dispatcher: &mut RequestDispatcher, context: &Context) {
    let in_shader = |place: &lsp::TextDocumentPositionParams, reach| {
        let (document, offset) = context.locate(place).filter(|(document, _)| !document.is_toml())?;
        Some(ShaderCursor::new(context, document, offset, reach))
    };
    let in_settings = |place: &lsp::TextDocumentPositionParams| {
        let (document, offset) = context.locate(place).filter(|(document, _)| document.is_toml())?;
        Some(SettingsCursor::new(context, document, offset))
    };
    // A uniform's key stands for its declaration.
    let uniform_at = |place: &lsp::TextDocumentPositionParams| in_settings(place)?.uniform();
    dispatcher
        .on::<request::GotoDefinition>(|params| {
            let place = &params.text_document_position_params;
            let found = in_shader(place, Reach::Visible).map(|cursor| cursor.definitions());
            Ok(found.or_else(|| Some(in_settings(place)?.definitions())).map(Into::into))
        })
        .on::<request::HoverRequest>(|params| {
            let place = &params.text_document_position_params;
            let text = in_shader(place, Reach::Visible).and_then(|cursor| hover::hover(&cursor));
            Ok(text.or_else(|| in_settings(place)?.hover()).map(|value| lsp::Hover {
                contents: lsp::HoverContents::Markup(lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value }),
                range: None,
            }))
        })
        .on::<request::Completion>(|params| {
            let place = &params.text_document_position;
            let items = in_shader(place, Reach::Visible).map(|cursor| completion::completions(&cursor));
            Ok(items.or_else(|| Some(in_settings(place)?.completions())).map(Into::into))
        })
        .on::<request::SignatureHelpRequest>(|params| {
            Ok(in_shader(&params.text_document_position_params, Reach::Visible).and_then(|it| signature::help(&it)))
        })
        .on::<request::References>(|params| {
            let uniform = uniform_at(&params.text_document_position);
            let cursor = in_shader(&params.text_document_position, Reach::Workspace);
            let cursor = cursor.or_else(|| at_declaration(context, uniform.as_ref()));
            Ok(cursor.map(|it| references::references(&it, params.context.include_declaration)))
        })
        .on::<request::DocumentHighlightRequest>(|params| {
            Ok(in_shader(&params.text_document_position_params, Reach::Visible).map(|it| references::highlights(&it)))
        })
        .on::<request::PrepareRenameRequest>(|place| {
            let range =
                in_shader(&place, Reach::Visible).map(|cursor| references::renamed_range(&cursor)).transpose()?;
            Ok(range.or_else(|| Some(uniform_at(&place)?.range)).map(lsp::PrepareRenameResponse::Range))
        })
        .on::<request::Rename>(|params| {
            let uniform = uniform_at(&params.text_document_position);
            let cursor = in_shader(&params.text_document_position, Reach::Workspace);
            let cursor = cursor.or_else(|| at_declaration(context, uniform.as_ref()));
            cursor.map(|cursor| references::rename(&cursor, &params.new_name)).transpose()
        })
        .on::<request::DocumentSymbolRequest>(|params| {
            let outline = context.shader(&params.text_document.uri).map(|document| context.cache.outline_of(document));
            Ok(outline.map(|outline| symbols::in_document(&outline).into()))
        })
        .on::<request::WorkspaceSymbolRequest>(|params| {
            Ok(Some(lsp::WorkspaceSymbolResponse::Nested(symbols::in_workspace(context, &params.query))))
        })
        .on::<request::DocumentColor>(|params| {
            let outline = context.shader(&params.text_document.uri).map(|document| context.cache.outline_of(document));
            Ok(outline.map(|outline| colors::swatches(&outline)).unwrap_or_default())
        })
        .on::<request::ColorPresentationRequest>(|params| {
            let document = context.shader(&params.text_document.uri);
            Ok(Vec::from_iter(document.and_then(|it| colors::presentation(&it.text, params.range, params.color))))
        })
        .on::<request::InlayHintRequest>(|params| {
            Ok(context.shader(&params.text_document.uri).map(|document| context.pins.hints(document, params.range)))
        })
        .on::<request::CodeActionRequest>(|params| Ok(Some(actions::at(context, &params))))
        .on::<request::ExecuteCommand>(|params| actions::execute(context, params).map(|()| None));
}

fn at_declaration<'a>(context: &'a Context, key: Option<&'a UniformKey>) -> Option<ShaderCursor<'a>> {
    key.map(|key| ShaderCursor::new(context, &key.shader, key.declared_at, Reach::Workspace))
}
