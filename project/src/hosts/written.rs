//! Finds where a file asks its host to declare a name, so that an editor can go there and rename it.

use std::ops::Range;

use reglow_syntax::{Language, Lexer, Token, TokenKind};

use super::isf;

/// The directives that declare a name, with the index of that name among the line's tokens.
const DECLARING_DIRECTIVES: [(&str, usize); 2] = [("iUniform", 3), ("storage", 2)];

/// The keys of an ISF header whose values name nothing in the code.
const KEYS_OF_WORDS: [&str; 3] = ["\"TYPE\"", "\"LABEL\"", "\"DESCRIPTION\""];

fn directive_lines(text: &str) -> Vec<Vec<Token<'_>>> {
    let tokens = Vec::from_iter(Lexer::new(text, Language::Glsl).filter(|token| token.directive.is_some()));
    tokens.chunk_by(|one, next| one.line == next.line).map(<[Token]>::to_vec).collect()
}

/// The variables that the lines of a [declaring directive](reglow_shaders::Wrapper::declaring) stand for.
pub(super) fn declarations(text: &str, (directive, start): (&str, &str)) -> String {
    let declaration = |line: Vec<Token>| match &line[..] {
        [_, _, name, .., last] if name.directive == Some(directive) => {
            Some(format!("\n{start} {}:{};", name.text, &text[name.end()..last.end()]))
        }
        _ => None,
    };
    directive_lines(text).into_iter().filter_map(declaration).collect()
}

/// The bytes at which a directive or an ISF header has `name`. There are none for a name that is the host's own.
pub fn written_places(text: &str, name: &str) -> Vec<Range<usize>> {
    let declared = directive_lines(text).into_iter().filter_map(|line| {
        let (_, index) = DECLARING_DIRECTIVES.iter().find(|(directive, _)| line[0].directive == Some(*directive))?;
        line.get(*index).filter(|token| token.text == name).map(Token::range)
    });
    declared.chain(isf::header(text).into_iter().flat_map(|header| in_header(text, header, name))).collect()
}

/// The name is a whole string, or follows a `$` in the formula for a pass's size.
fn in_header(text: &str, header: Range<usize>, name: &str) -> Vec<Range<usize>> {
    let tokens = Vec::from_iter(Lexer::within(text, header, Language::Glsl));
    let (mut whole, mut in_formulas) = (Vec::new(), Vec::new());
    for window in tokens.windows(3).filter(|it| it[2].kind == TokenKind::String) {
        let inside = window[2].start + 1..window[2].end() - 1;
        if text[inside.clone()] != *name {
            let words = Lexer::within(text, inside, Language::Glsl);
            let is_variable = |word: &Token| word.text == name && text[..word.start].ends_with('$');
            in_formulas.extend(words.filter(is_variable).map(|word| word.range()));
        } else if !KEYS_OF_WORDS.contains(&window[0].text) {
            whole.push(inside);
        }
    }
    if whole.is_empty() { whole } else { [whole, in_formulas].concat() }
}
