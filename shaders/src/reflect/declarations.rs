//! Where names are declared. This goes by the text, which both languages have and a cached module does not.

use std::ops::Range;

use reglow_protocol::Language;
use rustc_hash::FxHashMap;

use crate::tokens::{Tokens, is_name};
use crate::{Expanded, language};

struct Mention<'a> {
    at: usize,
    /// The struct or block that it is a member of.
    owner: Option<&'a str>,
    /// The start of the outermost declaration that it is in.
    statement: usize,
}

/// The names that a text has outside its functions' bodies.
pub(crate) struct Declarations<'a> {
    text: &'a str,
    mentions: FxHashMap<&'a str, Vec<Mention<'a>>>,
    /// WGSL's function parameters, which may be vertex inputs or varyings.
    parameters: FxHashMap<&'a str, usize>,
    is_wgsl: bool,
}

impl<'a> Declarations<'a> {
    pub fn of(source: &'a Expanded) -> Self {
        let (text, is_wgsl) = (source.text.as_str(), language(source.file()) == Language::Wgsl);
        let mut found = Self { text, mentions: FxHashMap::default(), parameters: FxHashMap::default(), is_wgsl };
        let (mut tokens, mut previous) = (Tokens::new(text), "");
        let (mut owner, mut statement, mut brackets, mut is_function) = (None, 0, 0_u32, false);
        while let Some((at, token)) = tokens.next() {
            match token {
                "#" => tokens.at += tokens.rest().find('\n').unwrap_or(0),
                "fn" if is_wgsl => is_function = true,
                "(" => brackets += 1,
                ")" => brackets = brackets.saturating_sub(1),
                "{" if is_function || !is_name(previous) => {
                    tokens.at += body_length(tokens.rest());
                    (statement, is_function) = (tokens.at, false);
                }
                "{" => owner = Some(previous),
                "}" => owner = None,
                ";" if owner.is_none() => statement = tokens.at,
                _ if !is_name(token) => {}
                // In WGSL a type follows the name, except that an override may do without.
                _ if is_wgsl && !tokens.clone().eat(":") && previous != "override" => {}
                _ if brackets == 0 => found.mentions.entry(token).or_default().push(Mention { at, owner, statement }),
                // Only the parameters of entry points follow attributes.
                _ if is_wgsl && previous == ")" => _ = found.parameters.entry(token).or_insert(at),
                _ => {}
            }
            previous = token;
        }
        found
    }

    /// The last part of a flattened name such as `lamps[1].power`, or as much of it as can be followed.
    pub fn find(&self, name: &str) -> Option<Range<usize>> {
        let mut found: Option<(&Mention, usize)> = None;
        for part in name.split('.').map(|part| part.split('[').next().unwrap_or_default()) {
            let mentions = self.mentions.get(part).map_or(&[][..], Vec::as_slice);
            let fits = |mention: &&Mention| match (found, mention.owner) {
                (Some((parent, _)), Some(owner)) => self.types_near(parent).any(|word| word == owner),
                (parent, owner) => parent.is_none() && owner.is_none(),
            };
            let parameter = self.parameters.get(part).filter(|_| found.is_none());
            match (mentions.iter().find(fits), parameter, mentions.first()) {
                (Some(mention), ..) | (None, None, Some(mention)) => found = Some((mention, part.len())),
                (None, Some(&at), _) => return Some(at..at + part.len()),
                (None, None, None) => break,
            }
        }
        found.map(|(mention, length)| mention.at..mention.at + length)
    }

    /// Words among which is the type of what `mention` declares.
    fn types_near(&self, mention: &Mention) -> impl Iterator<Item = &'a str> {
        let text = if self.is_wgsl { &self.text[mention.at..] } else { &self.text[mention.statement..mention.at] };
        let is_wgsl = self.is_wgsl;
        Tokens::new(text).map(|(_, word)| word).take_while(move |word| !is_wgsl || !matches!(*word, "," | ";" | "}"))
    }
}

/// Up to and with the `}` that closes a body.
fn body_length(text: &str) -> usize {
    let mut depth = 1;
    let mut braces = memchr::memchr2_iter(b'{', b'}', text.as_bytes());
    let end = braces.find(|&at| {
        depth += if text.as_bytes()[at] == b'{' { 1 } else { -1 };
        depth == 0
    });
    end.map_or(text.len(), |end| end + 1)
}
