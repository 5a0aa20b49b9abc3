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
