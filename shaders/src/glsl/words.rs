//! GLSL text without comments, cut into words. It is not parsed: that is glslang's job.

use std::ops::Range;

/// A name, a number, or any other character alone.
#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub text: &'a str,
    pub start: usize,
    /// The same for the words of one line.
    pub line: usize,
    /// What follows the `#`, if the word is in a directive's line.
    pub directive: Option<&'a str>,
}

impl Word<'_> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub fn is_name(&self) -> bool {
        self.text.starts_with(|first: char| is_in_name(first) && !first.is_ascii_digit())
    }
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn first_word(text: &str) -> &str {
    let length = text.bytes().position(|byte| !is_in_name(byte.into())).unwrap_or(text.len());
    &text[..length.max(text.ceil_char_boundary(1))]
}

pub fn words(text: &str) -> impl Iterator<Item = Word<'_>> {
    let (mut end, mut line, mut directive) = (0, 0, None);
    std::iter::from_fn(move || {
        let start = text.len() - text[end..].trim_ascii_start().len();
        let word = first_word(&text[start..]);
        if end == 0 || text[end..start].contains('\n') {
            line += 1;
            directive = (word == "#").then(|| first_word(text[start + 1..].trim_ascii_start()));
        }
        end = start + word.len();
        (!word.is_empty()).then_some(Word { text: word, start, line, directive })
    })
}

/// Whether a name is anywhere in the text.
pub fn mentions(text: &str, name: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), name)
        .any(|at| !text[..at].ends_with(is_in_name) && !text[at + name.len()..].starts_with(is_in_name))
}

/// The names of the variables and functions that are declared outside any function or block.
pub fn globals<'a>(words: &[Word<'a>]) -> impl Iterator<Item = &'a str> {
    let (mut depth, mut before) = (0, Word { text: ";", start: 0, line: 0, directive: None });
    words.iter().filter(|word| word.directive.is_none()).filter_map(move |&word| {
        match word.text {
            "(" | "{" | "[" => depth += 1,
            ")" | "}" | "]" => depth -= 1,
            _ => {}
        }
        let before = std::mem::replace(&mut before, word);
        (depth == 0 && word.is_name() && (before.is_name() || before.text == ",")).then_some(word.text)
    })
}
