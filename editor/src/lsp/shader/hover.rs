//! What a name is: its declaration, its type, what Reglow puts in it, and its value at the pinned pixel.

use reglow_project::effects;
use reglow_protocol::{Source, Stage};
use reglow_syntax::{DeclarationKind, Language, Symbol, Target, builtin};
use strum::EnumMessage;

use super::cursor::ShaderCursor;
use super::{describe, supplied};
use crate::identity::Identity;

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
    // A local is the user's own, whatever it is called, unless it is an entry point's input. A host explains its names.
    let is_not_reglows = |&symbol: &Symbol| {
        let declaration = resolver.declaration(symbol);
        declaration.scope.is_some() && !resolver.outline(symbol.file).has_qualifier(declaration, "location")
            || cursor.sources.paths[symbol.file].is_none()
    };
    if !symbols.iter().any(is_not_reglows) {
        parts.extend(supplied::meaning(word).or_else(|| by_common_name(cursor, &symbols)));
    }
    parts.extend(cursor.context.pins.value_of(cursor.document, word, &cursor.lines_that_write()));
    (!parts.is_empty()).then(|| parts.join("\n\n"))
}

/// What Reglow puts in a uniform with a name such as `time`. That depends on its type and more, so the last build tells.
fn by_common_name(cursor: &ShaderCursor, symbols: &[Symbol]) -> Option<String> {
    let is_data = |it: &&Symbol| {
        matches!(cursor.resolver().declaration(**it).kind, DeclarationKind::Variable | DeclarationKind::Member)
    };
    let file = Identity::of(cursor.sources.paths[symbols.iter().find(is_data)?.file].as_ref()?);
    for checker in cursor.context.workspace.checkers() {
        for effect in effects(checker.engine.graph()) {
            for uniform in effect.compiled.program.stages().flat_map(Stage::uniforms) {
                if let Some(Source::Builtin(value)) = &uniform.default
                    && uniform.is_guessed
                    && uniform.name.rsplit('.').next() == Some(cursor.word())
                    && effect
                        .compiled
                        .declarations
                        .get(&uniform.name)
                        .is_some_and(|it| checker.identity(&it.file) == file)
                {
                    return Some(format!("{} Reglow sets it, unless you do.", value.get_documentation()?));
                }
            }
        }
    }
    None
}
