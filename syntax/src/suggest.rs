//! Guesses what a misspelt name was meant to be.

/// The known name that `name` is most likely a mistake for: one with a few other letters, or with more or less at one
/// end, as `u_soft` has than `soft`. Among equally near names the first wins.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = name.to_lowercase();
    let most_edits = (name.len() + 1) / 3;
    let extends = |long: &str, short: &str| {
        short.len() > 2 && long.len() <= 4 * short.len() && (long.starts_with(short) || long.ends_with(short))
    };
    let scored = known.into_iter().filter(|&other| other != name).filter_map(|other| {
        let (lower, gap) = (other.to_lowercase(), other.len().abs_diff(name.len()));
        if extends(&lower, &wanted) || extends(&wanted, &lower) {
            return Some((gap, other));
        }
        let edits = (gap <= most_edits).then(|| strsim::osa_distance(&wanted, &lower))?;
        (edits <= most_edits).then_some((edits, other))
    });
    scored.min_by_key(|&(edits, _)| edits).map(|(_, other)| other)
}

/// The hint that offers the [`nearest`] name.
pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(name, known).map(offer)
}

pub(crate) fn offer(name: &str) -> String {
    format!("did you mean `{name}`?")
}

/// The name that a message offers, for a quick fix.
pub fn offered_name(message: &str) -> Option<&str> {
    Some(message.split_once("did you mean `")?.1.split_once('`')?.0)
}
