//! Puts a declaration into words, for hover, completion and signature help.

use reglow_syntax::{Declaration, DeclarationKind, Language, Outline, Resolver, Symbol};

use crate::lsp::text;

/// A longer value is left out.
const LONGEST_VALUE: usize = 80;

pub fn one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// A declaration without its body, and without the others that share its statement.
pub fn header(outline: &Outline, declaration: &Declaration) -> String {
    let Declaration { kind, name, qualifiers, ty, array, value, whole, .. } = declaration;
    let before_value = whole.start..value.as_ref().map_or(whole.end, |value| value.start);
    let shown = match kind {
        DeclarationKind::Function | DeclarationKind::Struct | DeclarationKind::Block { .. } => {
            outline.text(&before_value).into()
        }
        DeclarationKind::Macro | DeclarationKind::Alias if whole.len() <= 2 * LONGEST_VALUE => {
            outline.text(whole).into()
        }
        DeclarationKind::Macro | DeclarationKind::Alias => format!("{} …", outline.text(&before_value)),
        _ => {
            let [qualifiers, name, ty, array] = [qualifiers, name, ty, array].map(|range| outline.text(range));
            match outline.language {
                Language::Glsl => format!("{qualifiers} {ty} {name}{array}"),
                Language::Wgsl if ty.is_empty() => format!("{qualifiers} {name}"),
                Language::Wgsl => format!("{qualifiers} {name}: {ty}"),
            }
        }
    };
    one_line(&shown)
}

/// The header with a type that was inferred, a global's short value, and a struct's members.
pub fn in_full(resolver: &Resolver, symbol: Symbol) -> String {
    let (outline, declaration) = (resolver.outline(symbol.file), resolver.declaration(symbol));
    let mut shown = header(outline, declaration);
    match declaration.kind {
        DeclarationKind::Struct | DeclarationKind::Block { .. } => {
            let end = if outline.language == Language::Glsl { ";" } else { "," };
            let members: String =
                outline.children(declaration).map(|it| format!("    {}{end}\n", header(outline, it))).collect();
            shown += &format!(" {{\n{members}}}");
        }
        DeclarationKind::Variable => {
            if let Some(ty) = resolver.type_of(symbol).filter(|_| declaration.ty.is_empty()) {
                shown += &format!(": {}", ty.name(outline.language));
            }
            if let Some(value) =
                declaration.value.as_ref().filter(|it| it.len() <= LONGEST_VALUE && declaration.scope.is_none())
            {
                shown += &format!(" = {}", one_line(outline.text(value)));
            }
        }
        _ => {}
    }
    shown
}

/// The `//` lines right above a global or a member, or else the comment at the end of its line.
pub fn comment(outline: &Outline, declaration: &Declaration) -> String {
    if declaration.scope.is_some() {
        return String::new();
    }
    let (source, start) = (outline.source(), declaration.whole.start);
    let (line_start, line_end) = (text::line(source, start).start, text::line(source, declaration.name.end).end);
    let is_first_on_line = source[line_start..start].trim().is_empty();
    let above = source[..line_start].lines().rev().filter(|_| is_first_on_line);
    let mut lines = Vec::from_iter(above.map_while(|line| line.trim().strip_prefix("//")));
    lines.reverse();
    if lines.is_empty() {
        lines.extend(source[declaration.name.end..line_end].split_once("//").map(|(_, comment)| comment));
    }
    Vec::from_iter(lines.into_iter().map(|line| line.trim_start_matches('/').trim())).join("\n")
}
