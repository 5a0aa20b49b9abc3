//! Messages for names that are not known.

/// The most names that a message lists.
const LISTED: usize = 16;

/// The known name that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let allowed = name.len() / 3 + 1;
    let scored = known.into_iter().filter(|other| other.len() <= 4 * name.len() && name.len() <= 4 * other.len());
    let scored = scored.filter_map(|other| {
        let lower = other.to_lowercase();
        let distance = strsim::osa_distance(&name, &lower);
        let overlaps = name.len().min(lower.len()) > 2 && (lower.contains(&name) || name.contains(&lower));
        (overlaps || distance <= allowed.min(name.len() - 1)).then_some((distance, other))
    });
    scored.min_by_key(|&(distance, _)| distance).map(|(_, other)| other)
}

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
