//! Cutting comment-free shader text into words and signs.

use std::collections::BTreeSet;

pub(crate) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

pub(crate) fn is_name(token: &str) -> bool {
    token.bytes().next().is_some_and(|first| is_word_byte(first) && !first.is_ascii_digit())
}

/// A hint about the word among `others` that `name` is most likely a slip for.
pub(crate) fn suggestion<'a>(name: &str, others: impl Iterator<Item = &'a str>) -> Option<String> {
    let others: BTreeSet<_> = others.filter(|&other| other != name && is_name(other)).collect();
    let near = others.into_iter().filter(|other| other.len().abs_diff(name.len()) * 3 <= name.len());
    let (distance, similar) = near.map(|other| (strsim::osa_distance(other, name), other)).min()?;
    (distance * 3 <= name.len()).then(|| format!("did you mean `{similar}`?"))
}

/// Names, numbers and single signs, each with its offset.
#[derive(Clone)]
pub(crate) struct Tokens<'a> {
    pub text: &'a str,
    /// The end of the last token.
    pub at: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// The next token, or nothing at the end.
    pub fn word(&mut self) -> &'a str {
        self.next().map_or("", |(_, token)| token)
    }

    /// Moves past `signs` if they come next.
    pub fn eat(&mut self, signs: &str) -> bool {
        let rest = self.rest().trim_ascii_start().strip_prefix(signs);
        rest.inspect(|rest| self.at = self.text.len() - rest.len()).is_some()
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = (usize, &'a str);

    fn next(&mut self) -> Option<Self::Item> {
        let rest = self.rest().trim_ascii_start();
        let first = *rest.as_bytes().first()?;
        let goes_on = |byte: &u8| is_word_byte(*byte) || (first.is_ascii_digit() && *byte == b'.');
        let length = rest.bytes().take_while(goes_on).count().max(1);
        let start = self.text.len() - rest.len();
        self.at = start + length;
        Some((start, &rest[..length]))
    }
}
