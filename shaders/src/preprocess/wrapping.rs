//! Puts a host's prelude and epilogue around a shader.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use reglow_syntax::{DeclarationKind, Language, Lexer, Outline};

use super::expanded::{Expanded, Origin};
use super::loader::SourceFile;
use super::scan::Scanned;
use super::splice::Edit;
use crate::library::builtin_file;

/// A prelude or an epilogue as a file of the built-in library.
pub(super) fn as_file(text: &str, origin: Origin, language: Language) -> SourceFile {
    let stem = if origin == Origin::Prelude { "prelude" } else { "epilogue" };
    let name = builtin_file(&format!("{stem}.{}", if language == Language::Glsl { "glsl" } else { "wgsl" }));
    SourceFile {
        identity: Path::new(name.as_str()).into(),
        name,
        scanned: Arc::new(Scanned::new(text.into(), language)),
    }
}

/// Removes each line of the prelude that declares a global variable which the user's code declares too.
pub(super) fn yield_to_user(expanded: &mut Expanded, prelude: Range<usize>, language: Language) {
    let outline = Outline::new(&expanded.text[..expanded.epilogue_start], language);
    let is_redeclared = |name: &str| {
        outline.globals_named(name).any(|other| other.name.start >= prelude.end && other.kind != DeclarationKind::Macro)
    };
    let variables = outline.globals().filter(|it| it.kind == DeclarationKind::Variable);
    let clashing = variables.filter(|it| prelude.contains(&it.name.start) && is_redeclared(outline.text(&it.name)));
    let line = |at: usize| {
        let (before, after) = expanded.text.split_at(at);
        before.rfind('\n').map_or(0, |end| end + 1)..at + after.find('\n').unwrap_or(after.len())
    };
    let edits = Vec::from_iter(clashing.map(|variable| Edit::remove(line(variable.name.start))));
    expanded.edit(edits);
}

/// Moves WGSL's `enable`, `requires` and `diagnostic` directives above the prelude, since they have to come first.
pub(super) fn hoist_directives(expanded: &mut Expanded) {
    let (mut tokens, mut previous) = (Lexer::new(&expanded.text, Language::Wgsl), "");
    let (mut hoisted, mut edits) = (String::new(), Vec::new());
    while let Some(token) = tokens.next() {
        // All three are keywords. After an `@`, `diagnostic` is an attribute.
        if matches!(token.text, "enable" | "requires" | "diagnostic")
            && matches!(previous, ";" | "}")
            && let Some(end) = tokens.clone().find(|token| token.text == ";")
        {
            hoisted += &expanded.text[token.start..end.end()];
            edits.push(Edit::remove(token.start..end.end()));
        }
        previous = token.text;
    }
    if !edits.is_empty() {
        edits.push(Edit { range: 0..0, text: hoisted + "\n" });
        expanded.edit(edits);
    }
}

/// Puts today's words in the place of those that WGSL had in 2022.
pub(super) fn update_early_wgsl(expanded: &mut Expanded) {
    let tokens = Vec::from_iter(Lexer::new(&expanded.text, Language::Wgsl));
    let (mut depth, mut edits) = (0, Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        depth += i32::from(token.text == "{") - i32::from(token.text == "}");
        let (range, text) = match (token.text, &tokens[index + 1..]) {
            ("let", _) if depth == 0 => (token.range(), "const"),
            ("type", _) if depth == 0 => (token.range(), "alias"),
            ("smoothStep", _) => (token.range(), "smoothstep"),
            ("@", [attribute, _, stage, close, ..]) if attribute.text == "stage" => {
                (attribute.start..close.end(), stage.text)
            }
            _ => continue,
        };
        edits.push(Edit { range, text: text.to_owned() });
    }
    expanded.edit(edits);
}
