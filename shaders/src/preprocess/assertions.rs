//! Finds the comments of the form `// @assert CONDITION`, which the compiler turns into statements.

use std::ops::Range;

use reglow_syntax::{Language, Lexer, Outline, Token, TokenKind, asserted_condition};

pub(super) struct Assertion {
    pub comment: Range<usize>,
    pub condition: Range<usize>,
    /// Whether a statement can stand in the comment's place.
    pub is_between_statements: bool,
}

pub(super) fn find(text: &str, language: Language) -> Vec<Assertion> {
    if !text.contains("@assert") {
        return Vec::new();
    }
    let outline = Outline::new(text, language);
    let tokens = Lexer::new(text, language).with_comments().filter(|token| token.directive.is_none());
    let (comments, code): (Vec<_>, Vec<_>) = tokens.partition(|token| token.kind == TokenKind::Comment);
    let assertion = |comment: &Token| {
        let condition = asserted_condition(comment)?;
        let (before, after) = code.split_at(code.partition_point(|token| token.start < comment.start));
        let is_between_statements = outline.function_at(comment.start).is_some() && allows_statement(before, after);
        Some(Assertion { comment: comment.range(), condition, is_between_statements })
    };
    comments.iter().filter_map(assertion).collect()
}

fn allows_statement(before: &[Token], after: &[Token]) -> bool {
    let mut words = before.iter().rev().map(|token| token.text);
    let (last, next) = (words.clone().next().unwrap_or_default(), after.first().map_or("", |token| token.text));
    let in_block = words.clone().take_while(|word| !matches!(*word, "{" | "}"));
    let open_brackets: i32 = in_block.map(|word| i32::from(word == "(") - i32::from(word == ")")).sum();
    let follows_statement = match last {
        ":" => {
            words.find(|word| matches!(*word, "case" | "default" | "?" | ";")).is_some_and(|it| it.len() > 1)
                && next != "{"
        }
        "{" => !matches!(next, "case" | "default"),
        _ => matches!(last, ";" | "}"),
    };
    // The `while` of a `do` is the one that a `;` follows.
    let mut depth = 0;
    let mut after_condition = after.iter().skip(1).map(|token| token.text).skip_while(|word| {
        depth += i32::from(*word == "(") - i32::from(*word == ")");
        depth > 0
    });
    let ends_do = next == "while" && after_condition.nth(1) == Some(";");
    follows_statement && open_brackets <= 0 && next != "else" && !ends_do
}
