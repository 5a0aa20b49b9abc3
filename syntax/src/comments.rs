//! The comments that mean something to Reglow, and name the shader's variables.

use std::ops::Range;

use crate::{Language, Lexer, Token, TokenKind};

/// What starts a line such as `// @default u.tint = 1.0 0.5 0.0`. It gives a uniform its first value where the
/// language has no initialiser for that, and Save writes it.
pub const DEFAULT_MARK: &str = "// @default ";

/// The bytes of the condition, if the comment is `// @assert CONDITION`.
pub fn asserted_condition(comment: &Token) -> Option<Range<usize>> {
    let rest = comment.text.strip_prefix("//")?.trim_start().strip_prefix("@assert")?;
    let condition = rest.lines().next()?.split("//").next()?.split("/*").next()?.trim_end().trim_end_matches(';');
    let start = comment.end() - rest.len();
    rest.starts_with([' ', '\t', '(']).then(|| start..start + condition.len())
}

fn defaulted_name(comment: &Token) -> Option<Range<usize>> {
    let (name, _) = comment.text.strip_prefix(DEFAULT_MARK)?.split_once('=')?;
    let start = comment.start + DEFAULT_MARK.len();
    Some(start..start + name.len())
}

/// The tokens of a text, with those of the code in its comments. The latter have a directive, so they declare nothing.
pub(crate) fn tokens_with_commented_code(source: &str, language: Language) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    for token in Lexer::new(source, language).with_comments() {
        if token.kind != TokenKind::Comment {
            tokens.push(token);
        } else if let Some(code) = asserted_condition(&token).or_else(|| defaulted_name(&token))
            && token.directive.is_none()
        {
            let inner = Lexer::within(source, code, language);
            tokens.extend(inner.map(|inner| Token { line: token.line, directive: Some("//"), ..inner }));
        }
    }
    tokens
}
