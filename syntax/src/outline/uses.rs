//! Decides for each name whether it refers to a local, a global or a member.

use rustc_hash::{FxHashMap, FxHashSet};

use super::items::{Declaration, DeclarationKind, Target, Use};
use crate::{Language, Token};

/// The WGSL attributes whose arguments are fixed words or WESL's features, and never the user's names.
const ATTRIBUTES_WITH_WORDS: [&str; 5] = ["builtin", "interpolate", "diagnostic", "if", "elif"];

/// `has_code` tells whether the names in a directive count.
pub fn resolve(
    source: &str,
    tokens: &[Token],
    language: Language,
    declarations: &[Declaration],
    has_code: fn(&str) -> bool,
) -> Vec<Use> {
    let declared: FxHashSet<_> = declarations.iter().map(|declaration| declaration.name.start).collect();
    let locals = declarations.iter().enumerate().filter_map(|(index, it)| Some((it.scope.clone()?, index)));
    let mut locals = Vec::from_iter(locals);
    locals.sort_by_key(|(scope, _)| scope.start);
    let mut locals = locals.into_iter().peekable();
    // For each name, the locals whose scope has begun, innermost last, with the ends of their scopes.
    let mut visible = FxHashMap::<&str, Vec<(usize, usize)>>::default();

    let is_macro_parameter =
        |local: usize| declarations[local].parent.is_some_and(|it| declarations[it].kind == DeclarationKind::Macro);

    let (mut uses, mut skipped_until) = (Vec::new(), 0);
    for (index, token) in tokens.iter().enumerate().filter(|(_, token)| token.is_name()) {
        let near = |by: isize| index.checked_add_signed(by).and_then(|at| tokens.get(at)).map_or("", |it| it.text);
        if index < skipped_until {
            continue;
        }
        let has_fixed_words = match (language, near(-1), token.text) {
            (Language::Wgsl, "@", attribute) => ATTRIBUTES_WITH_WORDS.contains(&attribute),
            (Language::Wgsl, _, word) => matches!(word, "enable" | "requires" | "diagnostic"),
            (Language::Glsl, ..) => false,
        };
        if has_fixed_words {
            skipped_until = index + fixed_words_length(&tokens[index..]);
        }
        let is_code = token.directive.is_none_or(has_code);
        let is_keyword = near(-1) == "@" || (near(-1) == "#" && token.directive == Some(token.text));
        if has_fixed_words || is_keyword || !is_code || declared.contains(&token.start) {
            continue;
        }

        while let Some((scope, local)) = locals.next_if(|(scope, _)| scope.start <= token.start) {
            visible.entry(&source[declarations[local].name.clone()]).or_default().push((local, scope.end));
        }
        let is_path = [near(-2), near(-1)] == [":", ":"] || [near(1), near(2)] == [":", ":"];
        // A `.` that ends a line before a declaration belongs to a half-typed statement.
        let starts_declaration = || {
            tokens[index - 1].line != token.line
                && tokens.get(index + 1).is_some_and(|next| next.is_name() && next.line == token.line)
        };
        let is_member = near(-1) == "." && !starts_declaration();
        let local = visible.get_mut(token.text).and_then(|stack| {
            while stack.pop_if(|(_, end)| *end <= token.start).is_some() {}
            stack.last().map(|&(local, _)| local)
        });
        let target = match local {
            _ if is_path => Target::PathSegment,
            // A macro's parameter may also stand for a member.
            Some(local) if !is_member || is_macro_parameter(local) => Target::Local(local),
            _ if is_member => Target::Member,
            _ => Target::Global,
        };
        uses.push(Use { name: token.range(), target });
    }
    uses
}

/// The number of tokens up to the `)` that closes the first `(`, or to the end of the statement.
fn fixed_words_length(tokens: &[Token]) -> usize {
    let mut depth = 0;
    let is_last = |token: &Token| {
        depth += i32::from(token.text == "(") - i32::from(token.text == ")");
        matches!(token.text, ";" | "{" | "}") || (token.text == ")" && depth <= 0)
    };
    tokens.iter().position(is_last).unwrap_or(tokens.len())
}
