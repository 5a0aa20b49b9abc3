//! Applies the attributes `@if`, `@elif` and `@else`, which keep or remove the piece of code after them.

use std::collections::BTreeMap;

use reglow_syntax::{Language, Lexer, Token};
use rustc_hash::FxHashMap;

use crate::preprocess::condition;
use crate::preprocess::expanded::Expanded;
use crate::preprocess::macros::Macros;
use crate::preprocess::run::Step;
use crate::preprocess::splice::Edit;

/// What starts with one of these ends with a `}`, and not with a `;`.
const BRACED: [&str; 11] =
    ["fn", "struct", "if", "switch", "loop", "for", "while", "continuing", "case", "default", "{"];

/// A feature is on if it is among `defines`, with any value but `false` and `0`.
pub(super) fn apply(source: &mut Expanded, defines: &BTreeMap<String, String>) -> Step {
    let follows_at = |(at, _): (usize, &str)| is_conditional(Lexer::new(&source.text[at + 1..], Language::Wgsl).word());
    if !source.text.match_indices('@').any(follows_at) {
        return Ok(());
    }
    let tokens = Vec::from_iter(Lexer::new(&source.text, Language::Wgsl));
    let feature = |name: &str| defines.get(name).map(|value| i64::from(!matches!(value.trim(), "false" | "0")));
    // By the token after each conditional piece: whether it, or one before it in its chain, was kept.
    let mut chains = FxHashMap::<usize, bool>::default();
    let (mut edits, mut index) = (Vec::new(), 0);
    while index < tokens.len() {
        let (first, mut conditionals) = (index, Vec::new());
        while word(&tokens, index) == "@" {
            let end = attribute_end(&tokens, index);
            conditionals.extend(is_conditional(word(&tokens, index + 1)).then(|| &tokens[index..end]));
            index = end;
        }
        let Some(attribute) = conditionals.pop() else {
            index = index.max(first + 1);
            continue;
        };
        let (keyword, range) = (attribute[1], attribute[0].start..attribute[attribute.len() - 1].end());
        let error = |message: String| Box::new(source.error(range.clone(), message));
        if !conditionals.is_empty() {
            return Err(error("a piece of code can have only one condition; join them with `&&`".into()));
        }
        let was_kept = match keyword.text {
            "if" => false,
            other => *chains.get(&first).ok_or_else(|| error(format!("there is no `@if` for this `@{other}`")))?,
        };
        let written = source.text[keyword.end()..range.end].replace(',', " ");
        let holds =
            keyword.text == "else" || condition::holds(&written, &Macros::default(), &feature).map_err(error)?;
        let end = piece_end(&tokens, index);
        chains.insert(end, was_kept || holds);
        if holds && !was_kept {
            edits.push(Edit::remove(range));
        } else {
            edits.push(Edit::remove(tokens[first].start..tokens[end - 1].end()));
            index = end;
        }
    }
    source.edit(edits);
    Ok(())
}

fn is_conditional(attribute: &str) -> bool {
    matches!(attribute, "if" | "elif" | "else")
}

fn word<'a>(tokens: &[Token<'a>], index: usize) -> &'a str {
    tokens.get(index).map_or("", |token| token.text)
}

/// The index after the attribute whose `@` is at `start`.
fn attribute_end(tokens: &[Token], start: usize) -> usize {
    let (mut index, mut depth) = (start + 2, 0);
    // `@else (x)++` is a statement in brackets.
    while word(tokens, start + 1) != "else" && index < tokens.len() && (depth > 0 || index == start + 2) {
        match word(tokens, index) {
            "(" => depth += 1,
            _ if depth == 0 => break,
            ")" => depth -= 1,
            _ => {}
        }
        index += 1;
    }
    index.min(tokens.len())
}

/// The index after the declaration, statement, member, parameter or `case` that starts at `start`.
fn piece_end(tokens: &[Token], start: usize) -> usize {
    let is_braced = BRACED.contains(&word(tokens, start));
    let is_in_list = !is_braced && word(tokens, start + 1) == ":" && word(tokens, start + 2) != ":";
    let mut depth = 0;
    for index in start..tokens.len() {
        match tokens[index].text {
            "(" | "[" | "{" => depth += 1,
            "<" if is_in_list => depth += 1,
            ">" if is_in_list && depth > 0 => depth -= 1,
            ")" | "]" | "}" if depth == 0 => return index,
            "}" if depth == 1 && is_braced && word(tokens, index + 1) != "else" => return index + 1,
            ")" | "]" | "}" => depth -= 1,
            "," if depth == 0 && is_in_list => return index + 1,
            ";" if depth == 0 => return index + 1,
            _ => {}
        }
    }
    tokens.len()
}
