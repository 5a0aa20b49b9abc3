//! What a name is: its declaration, its type, what Reglow puts in it, and its value at the pinned pixel.

use reglow_syntax::{Language, Target, builtin};

use super::cursor::ShaderCursor;
use super::{describe, supplied};

/// In Markdown.
pub fn hover(cursor: &ShaderCursor) -> Option<String> {
    let name = cursor.name.as_ref().filter(|_| cursor.include().is_none())?;
    let (resolver, word, language) = (cursor.resolver(), cursor.word(), cursor.outline().language);
    if let Some(words) = cursor.attribute_words() {
        return words.iter().find(|(known, _)| *known == word).map(|(_, meaning)| (*meaning).into());
    }
    let fence = if language == Language::Wgsl { "wgsl" } else { "glsl" };
    let code = |code: &str, text: &str| format!("```{fence}\n{code}\n```\n{text}").trim_end().to_owned();

    let symbols = cursor.symbols();
    let mut parts = Vec::from_iter(symbols.iter().map(|&symbol| {
        let comment = describe::comment(resolver.outline(symbol.file), resolver.declaration(symbol));
        code(&describe::in_full(resolver, symbol), &comment)
    }));
    parts.dedup();
    if cursor.outline().use_at(name.start).is_some_and(|it| it.target == Target::Member) {
        let swizzle = resolver.operand_type(0, name.start).and_then(|ty| ty.swizzled(word, language));
        parts.extend(swizzle.map(|ty| code(&ty.name(language), "")));
    } else if let Some(builtin) = builtin(word, language).filter(|_| symbols.is_empty()) {
        let variable = builtin.variable_type().map(|ty| format!("{} {word}", ty.name(language)));
        let forms = Vec::from_iter(builtin.signatures(language).map(|it| it.text).chain(variable));
        parts.push(code(&forms.join("\n"), &builtin.explanation()));
    }
    // A local is the user's own, whatever it is called, unless it is an entry point's input.
    let is_own = |&symbol: &reglow_syntax::Symbol| {
        let declaration = resolver.declaration(symbol);
        declaration.scope.is_some() && !resolver.outline(symbol.file).has_qualifier(declaration, "location")
    };
    parts.extend(supplied::meaning(word).filter(|_| !symbols.iter().any(is_own)));
    parts.extend(cursor.context.pins.value_of(cursor.document, word, &cursor.lines_that_write()));
    (!parts.is_empty()).then(|| parts.join("\n\n"))
}
