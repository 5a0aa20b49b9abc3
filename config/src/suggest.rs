//! Messages for names that are not known.

pub use reglow_syntax::nearest;

/// The most names that a message lists.
const LISTED: usize = 16;

/// "unknown `what` `name`", with the nearest known name, or else all of them.
pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().filter(|name| !name.is_empty()).collect();
    let advice = match nearest(name, known.iter().copied()) {
        Some(nearest) => format!("; did you mean `{nearest}`?"),
        None if known.is_empty() || known.len() > LISTED => String::new(),
        None => format!("; expected `{}`", known.join("`, `")),
    };
    format!("unknown {what} `{name}`{advice}")
}
