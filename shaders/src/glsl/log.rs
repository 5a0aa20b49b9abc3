//! glslang's log, as errors at words of the shader.

use std::ops::Range;

use super::source::{GlslangInput, Shader, own_names};
use reglow_syntax::{Language, Lexer, mentions};

/// A longer list of errors would not be read.
const MAX_ERRORS: usize = 16;

pub const UNDECLARED: &str = "undeclared identifier";
pub const NO_FUNCTION: &str = "no matching overloaded function found";

#[derive(Clone, Debug)]
pub struct Error {
    /// The index of the word to point at. It is one past the last for an error in code that was added.
    pub word: usize,
    /// What glslang quotes, if anything.
    pub token: String,
    pub reason: String,
}

/// The errors in a log that do not follow from one before them. There is at least one.
pub fn errors(log: &str, shader: &Shader, source: &GlslangInput) -> Vec<Error> {
    let mut errors: Vec<Error> = Vec::new();
    let entries = log.split("ERROR: ").skip(1).map(|entry| own_names(entry.split("WARNING: ").next().unwrap_or(entry)));
    for entry in entries.filter(|entry| !entry.contains("compilation terminated")).take(8 * MAX_ERRORS) {
        let Some(error) =
            located(&entry, shader, source).or_else(|| errors.is_empty().then(|| linking(&entry, shader)))
        else {
            continue;
        };
        // glslang carries on as if a faulty expression were a float.
        let statement = shader.statement(error.word);
        let follows = |before: &Error| {
            let uses_it = || shader.words[statement.clone()].iter().any(|word| word.text == before.token);
            let same_statement = statement.contains(&before.word) || before.word == error.word;
            error.reason != UNDECLARED && (same_statement || before.reason == UNDECLARED && uses_it())
        };
        if errors.len() < MAX_ERRORS && !errors.iter().any(follows) {
            errors.push(error);
        }
    }
    if errors.is_empty() {
        errors.push(linking(log, shader));
    }
    errors
}

/// Reads `0:LINE:COLUMN: 'TOKEN' : REASON`.
fn located(entry: &str, shader: &Shader, source: &GlslangInput) -> Option<Error> {
    let (position, rest) = entry.split_once(": '")?;
    let (token, reason) = rest.split_once("' : ")?;
    let mut numbers = position.rsplit(':').map(str::parse);
    let (column, line) = (numbers.next()?.ok()?, numbers.next()?.ok()?);
    let offset = source.original(line, column);
    let near = if offset > shader.text.len() { shader.words.len() } else { shader.word_at(offset) };
    // The column is often where the expression ends, and the token a better place.
    let statement = shader.statement(near);
    let quoted = (statement.start..statement.end.min(near + 1)).rev().chain(near..statement.end);
    let word = quoted.into_iter().find(|&index| shader.words[index].text == token).unwrap_or(near);
    Some(Error { word, token: token.into(), reason: reason.trim().into() })
}

/// An error without a place. Those about functions name them on a second line, with their parameters' types.
fn linking(entry: &str, shader: &Shader) -> Error {
    let (reason, rest) = entry.split_once('\n').unwrap_or((entry, ""));
    let reason = reason.split_once(" stage: ").map_or(reason, |(_, reason)| reason).trim_end_matches([':', ' ']);
    let token = Lexer::new(rest, Language::Glsl)
        .next()
        .map(|word| word.text)
        .filter(|name| mentions(shader.text, Language::Glsl, name))
        .unwrap_or_default();
    let word = shader.words.iter().position(|word| word.text == token).unwrap_or(shader.words.len());
    Error { word, token: token.into(), reason: reason.into() }
}

impl Shader<'_> {
    /// Whether a word stands where the type of a declaration does.
    pub fn is_type(&self, word: usize) -> bool {
        matches!(self.words.get(word..word + 2), Some([ty, name]) if ty.is_name() && name.is_name())
    }

    /// The words between the braces or semicolons around a word.
    pub fn statement(&self, word: usize) -> Range<usize> {
        let is_end = |word: &reglow_syntax::Token| matches!(word.text, ";" | "{" | "}");
        let (before, after) = self.words.split_at(word.min(self.words.len()));
        let start = before.iter().rposition(is_end).map_or(0, |end| end + 1);
        start..after.iter().position(is_end).map_or(self.words.len(), |end| word + end + 1)
    }
}
