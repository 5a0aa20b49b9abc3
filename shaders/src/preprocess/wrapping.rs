//! Puts a host's prelude and epilogue around a shader.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use reglow_syntax::{DeclarationKind, Language, Outline};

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
