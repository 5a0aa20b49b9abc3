//! Finds the macros and includes that a text's directives name.

use std::ops::Range;

use super::items::{Declaration, DeclarationKind};
use crate::Token;

/// Adds the macros and their parameters to `declarations`, and gives the includes' paths.
pub fn read(source: &str, tokens: &[Token], declarations: &mut Vec<Declaration>) -> Vec<Range<usize>> {
    let mut includes = Vec::new();
    for line in tokens.chunk_by(|one, next| one.line == next.line) {
        match (line[0].directive, line) {
            (Some("define"), [hash, _, name, rest @ ..]) if name.is_name() => define(hash, name, rest, declarations),
            (Some("include"), [_, _, open, ..]) if open.text.starts_with(['"', '<']) => {
                let path = source[open.start + 1..].split(['"', '>', '\r', '\n']).next().unwrap_or_default();
                includes.push(open.start..open.start + 1 + path.len());
            }
            _ => {}
        }
    }
    includes
}

fn define(hash: &Token, name: &Token, rest: &[Token], declarations: &mut Vec<Declaration>) {
    let (parent, end) = (Some(declarations.len()), rest.last().unwrap_or(name).end());
    // A blank before the `(` makes it part of the replacement.
    let has_parameters = rest.first().is_some_and(|open| open.text == "(" && open.start == name.end());
    let close = rest.iter().position(|token| token.text == ")").filter(|_| has_parameters);
    let (parameters, body) = rest.split_at(close.map_or(0, |close| close + 1));
    declarations.push(Declaration {
        kind: DeclarationKind::Macro,
        name: name.range(),
        value: body.first().map(|first| first.start..end),
        whole: hash.start..end,
        ..Declaration::default()
    });
    declarations.extend(parameters.iter().filter(|token| token.is_name()).map(|parameter| Declaration {
        kind: DeclarationKind::Parameter,
        name: parameter.range(),
        whole: parameter.range(),
        parent,
        scope: Some(parameter.end()..end),
        ..Declaration::default()
    }));
}
