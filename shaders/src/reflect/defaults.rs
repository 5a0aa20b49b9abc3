//! What a uniform's name and comment say about it.

use reglow_protocol::Source;

/// What Reglow gives the uniform of this flattened name. A member of a struct goes by its own name too.
pub(crate) fn default_source(name: &str, is_declared: impl Fn(&str) -> bool) -> Option<Source> {
    let last = name.rsplit('.').next().filter(|_| !name.contains('['))?;
    Source::for_name(last).or_else(|| clip_fact(last)).or_else(|| {
        let texture = last.strip_suffix("Resolution")?;
        let is_numbered = texture.strip_prefix("u_tex").is_some_and(|number| number.parse::<u32>().is_ok());
        (is_numbered || is_declared(texture)).then(|| Source::TextureSize(texture.into()))
    })
}

/// Reads a name such as `u_tex0Duration`.
fn clip_fact(name: &str) -> Option<Source> {
    let fact = name.strip_prefix("u_tex")?.trim_start_matches(|it: char| it.is_ascii_digit());
    let texture = name.strip_suffix(fact).filter(|texture| *texture != "u_tex")?;
    Some(Source::Clip(texture.into(), fact.parse().ok()?))
}

/// Finds `0..2`, `0 to 2`, `[0, 2]`, `range(0, 2)` or `min 0 max 2` in the comment on a declaration's line.
pub(crate) fn slider_range(line: &str) -> Option<[f64; 2]> {
    let start = line.find("//").into_iter().chain(line.find("/*")).min()?;
    let comment = line[start + 2..].to_lowercase().replace('−', "-").replace(['…', '–'], "..");
    let comment = comment.replace("...", "..").replace("..=", "..").replace("..", " to ").replace('[', " range ");
    let is_gap = |c: char| c.is_whitespace() || "]():=,;@*/".contains(c);
    let words: Vec<_> = comment.split(is_gap).filter(|word| !word.is_empty()).collect();
    (0..words.len()).find_map(|at| {
        let (["min", low, "max", high, ..]
        | ["range", low, "to", high, ..]
        | ["range", low, high, ..]
        | [low, "to", high, ..]) = words[at..]
        else {
            return None;
        };
        let number = |word: &str| word.trim_end_matches('.').parse().ok().filter(|number: &f64| number.is_finite());
        Some([number(low)?, number(high)?]).filter(|[low, high]| low < high)
    })
}
