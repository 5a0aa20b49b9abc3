//! Local variables that are declared without a value.
//!
//! Every variable starts as zero when its function does. In a loop that is not enough: browsers zero it each time that
//! its declaration is reached, and `for (float i; i++ < 9.;)` inside another loop counts on it. SPIR-V does not say
//! where a declaration stood, so the value is written into the text.

use std::collections::{BTreeMap, BTreeSet};

use reglow_syntax::Token;

fn is_numeric(name: &str) -> bool {
    let sized = |prefix| name.strip_prefix(prefix).is_some_and(|size| matches!(size, "2" | "3" | "4"));
    matches!(name, "float" | "int" | "uint" | "bool") || ["vec", "ivec", "uvec", "bvec", "mat"].into_iter().any(sized)
}

/// The index of each such name, with its type.
pub fn unset<'a>(words: &[Token<'a>]) -> BTreeMap<usize, &'a str> {
    let (mut found, mut aliases) = (BTreeMap::new(), BTreeSet::new());
    // For each open brace, whether it holds statements, and not members.
    let mut braces = Vec::new();
    let mut in_code = ["", ""];
    for (index, word) in words.iter().enumerate() {
        let back = |count| index.checked_sub(count).map_or("", |index| words[index].text);
        let starts_declaration = if word.directive.is_some() {
            // As in `#define V vec3`.
            if back(2) == "define"
                && is_numeric(word.text)
                && words.get(index + 1).is_none_or(|next| next.line != word.line)
            {
                aliases.insert(back(1));
            }
            [back(2), back(1)] == ["for", "("]
        } else {
            match word.text {
                "{" => braces.push(!in_code.contains(&"struct") && (in_code[1] == ")" || braces.last() == Some(&true))),
                "}" => _ = braces.pop(),
                "lowp" | "mediump" | "highp" if in_code[1] != "precision" => continue,
                _ => {}
            }
            let before = in_code;
            in_code = [before[1], word.text];
            braces.last() == Some(&true) && (matches!(before[1], ";" | "{" | "}") || before == ["for", "("])
        };
        if starts_declaration && (is_numeric(word.text) || aliases.contains(word.text)) {
            found.extend(bare_names(words, index).map(|name| (name, word.text)));
        }
    }
    found
}

/// The names that stand alone between the commas that follow a type.
fn bare_names(words: &[Token], ty: usize) -> impl Iterator<Item = usize> {
    let mut depth = 0;
    let in_statement =
        move |word: &&Token| word.text != ";" && (words[ty].directive.is_none() || word.line == words[ty].line);
    let is_declaration = words.get(ty + 1).is_some_and(Token::is_name);
    let rest = words[ty + 1..].iter().take_while(move |word| is_declaration && in_statement(word));
    rest.zip(ty + 1..).filter_map(move |(word, index)| {
        depth += i32::from(matches!(word.text, "(" | "[" | "{")) - i32::from(matches!(word.text, ")" | "]" | "}"));
        let first = index == ty + 1 || words[index - 1].text == ",";
        let last = words.get(index + 1).is_some_and(|next| matches!(next.text, "," | ";"));
        (depth == 0 && word.is_name() && first && last).then_some(index)
    })
}
