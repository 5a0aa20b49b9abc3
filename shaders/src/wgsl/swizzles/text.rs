//! Rewrites `v.xy = e` as `_ = array(v.xy, e)`, and `v.xy += e` as `_ = array(v.xy + (e))`.
//!
//! The array gives a number without a type that of the target, as an assignment would.

use std::ops::Range;

use naga::Span;
use reglow_syntax::{Language, Lexer, Token, TokenKind, Type};
use rustc_hash::FxHashSet;

pub struct Rewritten {
    pub text: String,
    /// The rewritten statements, as bytes of the original.
    pub statements: Vec<Range<usize>>,
    /// Each replacement, as bytes of `text`, with the bytes of the original that it stands for.
    replacements: Vec<(Range<usize>, Range<usize>)>,
}

impl Rewritten {
    /// `None` if the source has no such statement.
    pub fn new(source: &str) -> Option<Self> {
        let tokens = Vec::from_iter(Lexer::new(source, Language::Wgsl));
        let mut rewritten = Self { text: String::new(), statements: Vec::new(), replacements: Vec::new() };
        let mut copied = 0;
        // An array of numbers without a type would not get one, so a member such as `xy: array<…>` is left to naga.
        let arrays = tokens.array_windows().filter(|[_, colon, ty]| colon.text == ":" && ty.text == "array");
        let arrays = FxHashSet::from_iter(arrays.map(|[name, ..]| name.text));
        let candidates =
            (0..tokens.len()).filter(|&index| is_swizzle(tokens[index].text) && !arrays.contains(tokens[index].text));
        for (statement, operator) in candidates.filter_map(|index| assignment(source, &tokens, index)) {
            if statement.start < copied {
                continue;
            }
            let (middle, end) = match &source[operator.start..operator.end - 1] {
                "" => (",".into(), ")"),
                sign => (format!("{sign} ("), "))"),
            };
            let (before, after) = (statement.start..statement.start, statement.end..statement.end);
            for (range, text) in [(before, "_ = array("), (operator, &middle), (after, end)] {
                rewritten.text += &source[copied..range.start];
                copied = range.end;
                rewritten.replacements.push((rewritten.text.len()..rewritten.text.len() + text.len(), range));
                rewritten.text += text;
            }
            rewritten.statements.push(statement);
        }
        (!rewritten.statements.is_empty()).then(|| Self { text: rewritten.text + &source[copied..], ..rewritten })
    }

    /// The span in the original for one in `text`.
    pub fn original(&self, span: Span) -> Span {
        let offset = |offset: usize| {
            let next = self.replacements.partition_point(|(new, _)| new.start <= offset);
            self.replacements[..next].last().map_or(offset, |(new, old)| match offset.checked_sub(new.end) {
                Some(past) => old.end + past,
                None => old.start,
            })
        };
        span.to_range().map_or(span, |range| (offset(range.start)..offset(range.end)).into())
    }
}

fn is_swizzle(name: &str) -> bool {
    let is_of = |letters: &&str| name.chars().all(|letter| letters.contains(letter));
    (2..=4).contains(&name.len()) && Type::swizzle_letters(Language::Wgsl).iter().any(is_of)
}

/// If the swizzle at `index` is assigned to: the bytes of its statement, and those of the operator.
fn assignment(source: &str, tokens: &[Token], index: usize) -> Option<(Range<usize>, Range<usize>)> {
    if tokens[..index].last()?.text != "." {
        return None;
    }
    let mut rest = &tokens[index + 1..];
    loop {
        rest = match rest {
            [Token { text: ")", .. }, rest @ ..] | [Token { text: ".", .. }, _, rest @ ..] => rest,
            [Token { text: "[", .. }, Token { kind: TokenKind::Number, .. }, Token { text: "]", .. }, rest @ ..] => {
                rest
            }
            _ => break,
        };
    }
    let start = rest.first()?.start;
    let operators = ["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="];
    let operator =
        operators.into_iter().find(|it| source[start..].starts_with(it) && !source[start..].starts_with("=="))?;

    let target = within_statement(tokens[..tokens.len() - rest.len()].iter().rev(), ")", "(").last()?;
    let value = within_statement(rest.get(operator.len()..)?.iter(), "(", ")").last()?;
    Some((target.start..value.end(), start..start + operator.len()))
}

/// The tokens up to the end of a statement, which in the header of a `for` may be a bracket.
fn within_statement<'a>(
    tokens: impl Iterator<Item = &'a Token<'a>>,
    open: &'a str,
    close: &'a str,
) -> impl Iterator<Item = &'a Token<'a>> {
    let mut depth = 0;
    tokens.take_while(move |token| {
        depth += i32::from(token.text == open) - i32::from(token.text == close);
        depth >= 0 && !matches!(token.text, ";" | "{" | "}")
    })
}
