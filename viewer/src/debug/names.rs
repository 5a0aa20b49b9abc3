//! Whether a line has the variable that the user wants painted.

use std::collections::BTreeSet;

use reglow_ir::trace::written_names;
use reglow_protocol::SourceMap;

use super::visit::quoted;

/// Says what a line has, unless it has the name. A line has the names that it writes, and those of variables that it reads.
pub(super) fn check_name(
    module: naga::Module,
    source: &SourceMap,
    code_lines: &BTreeSet<u32>,
    name: &str,
) -> Result<(), String> {
    let place = code_lines.first().and_then(|&line| source.place(source.line(line)?)).unwrap_or_default();
    let (mut names, near) = written_names(module, code_lines);
    let words = Vec::from_iter(place.text.split(|it: char| !it.is_alphanumeric() && it != '_'));
    let variable = |name: &str| name.split(['[', '.']).next().unwrap_or_default().to_owned();
    names.extend(near.into_iter().filter(|name| name != "return" && words.contains(&&*variable(name))));
    if names.iter().any(|known| known == name || variable(known) == name) {
        return Ok(());
    }
    let others = if names.is_empty() { "no variable at all".into() } else { quoted(names) };
    Err(format!("line {} of `{}` has no variable `{name}`; it has {others}", place.line, place.file))
}
