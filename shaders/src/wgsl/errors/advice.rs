//! Everyday mistakes that naga's parser finds, in words that say what to write instead.

use std::ops::Range;

use reglow_protocol::Diagnostic;
use reglow_syntax::{
    DeclarationKind, Language, MISSING_BRACE, Mismatch, Outline, Resolver, STILL_OPEN, Type, WGSL_ATTRIBUTES,
    WGSL_BUILTIN_VALUES, did_you_mean, is_name,
};

use crate::Expanded;

/// `message` and `range` are naga's. There is no result where its own words are as good as any.
pub(super) fn reworded(source: &Expanded, message: &str, range: Range<usize>) -> Option<Diagnostic> {
    let names = Resolver::of(Outline::new(source.text.as_str(), Language::Wgsl));
    let (outline, word) = (names.outline(0), source.text.get(range.clone())?);
    let among = |known: &[(&'static str, &str)]| did_you_mean(word, known.iter().map(|(name, _)| *name));
    let (message, hint) = match message {
        _ if message.starts_with("expected") => return syntax_error(source, outline, message, range),
        _ if message.starts_with("no definition in scope") => {
            (format!("cannot find `{word}` in this scope"), outline.advice_for_unknown(word, range.start))
        }
        _ if message.starts_with("invalid field accessor") => names.unknown_member(0, &range)?,
        _ if message.starts_with("unknown attribute") => (message.into(), among(&WGSL_ATTRIBUTES)),
        _ if message.starts_with("unknown builtin") => (message.into(), among(&WGSL_BUILTIN_VALUES)),
        "too many arguments passed to `atan`" => {
            ("`atan` takes one argument".into(), Some("did you mean `atan2`?".into()))
        }
        _ if message.contains("passed as argument") || message.starts_with("too many arguments") => {
            let callee = outline.name_at(range.start)?;
            let Mismatch { given, hint } = names.mismatch(0, &callee);
            (format!("no function `{}` takes {}", outline.text(&callee), given?), Some(hint?))
        }
        _ => return None,
    };
    Some(Diagnostic { hint, ..source.error(range, message) })
}

fn syntax_error(source: &Expanded, outline: &Outline, message: &str, found: Range<usize>) -> Option<Diagnostic> {
    if let Some((brace, next)) = outline.missing_brace(found.start) {
        return Some(source.error(next, MISSING_BRACE).with_trace(STILL_OPEN, source.place(brace)));
    }
    let last = outline.words(&(0..found.start)).last()?.clone();
    let (before, word) = (outline.text(&last), outline.text(&found));
    let is_on_new_line = source.text[last.end..found.start].contains('\n');
    Some(match word {
        "" => {
            let error = source.error(last, "the file ends too early").with_hint("a `}` is missing");
            error.with_trace(STILL_OPEN, source.place(outline.brace_open_at_end()?))
        }
        "?" => source.error(found, "WGSL has no `?:`").with_hint("write `select(if_false, if_true, condition)`"),
        _ if message.starts_with("expected `;`") && is_on_new_line => {
            source.error(last, format!("expected `;` after this, found `{word}`"))
        }
        _ if message.starts_with("expected `{`") && before == ")" && is_name(word) => {
            source.error(found, message).with_hint("WGSL needs braces around a body, even of one statement")
        }
        _ if is_name(word) && !is_on_new_line => {
            let numeric = Type::numeric(before, Language::Glsl).or_else(|| Type::numeric(before, Language::Wgsl));
            let own =
                || outline.global(before).filter(|it| it.kind == DeclarationKind::Struct).map(|_| before.to_owned());
            let ty = numeric.map(|ty| ty.name(Language::Wgsl)).or_else(own)?;
            let error = source.error(last.start..found.end, "in WGSL the type comes after the name");
            error.with_hint(format!("write `var {word}: {ty}`, or for a parameter or member `{word}: {ty}`"))
        }
        _ => return None,
    })
}
