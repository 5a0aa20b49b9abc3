//! What a shader file declares and includes, read from its text as written: in every branch, and past any error.

use std::ops::Range;

use reglow_protocol::Language;

use super::text::{self, is_name_part};

/// GLSL words that stand before a name without being its type.
const NOT_TYPES: [&str; 20] = [
    "return",
    "else",
    "do",
    "case",
    "const",
    "uniform",
    "buffer",
    "shared",
    "in",
    "out",
    "inout",
    "attribute",
    "varying",
    "highp",
    "mediump",
    "lowp",
    "flat",
    "smooth",
    "centroid",
    "invariant",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    Function,
    Type,
    Macro,
    Global,
    /// With the bytes in which it can be named.
    Local(Range<usize>),
    /// With the name of its struct or block.
    Member(Range<usize>),
}

#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: Range<usize>,
    pub role: Role,
    /// Words among which is its type, or the function that gives its value.
    pub typing: Range<usize>,
}

#[derive(Default)]
pub struct Outline {
    pub symbols: Vec<Symbol>,
    /// The path of each `#include` from its opening quote or bracket, which may not be closed yet.
    pub includes: Vec<Range<usize>>,
}

/// An open `{`.
struct Block {
    /// The name of a struct or an interface block.
    name: Option<Range<usize>>,
    locals: Vec<usize>,
}

struct Reader<'a> {
    text: &'a str,
    outline: Outline,
    blocks: Vec<Block>,
    /// Locals declared in brackets, which belong to the block that follows.
    parameters: Vec<usize>,
    brackets: u32,
    /// The type in the GLSL declaration being read, which goes for the names after its commas too.
    declared_type: Option<Range<usize>>,
}

impl Outline {
    pub fn new(text: &str, language: Language) -> Self {
        let (blocks, parameters) = (Vec::new(), Vec::new());
        let mut reader =
            Reader { text, outline: Self::default(), blocks, parameters, brackets: 0, declared_type: None };
        let (directives, code): (Vec<_>, Vec<_>) = tokens(text).partition(|token| text[token.clone()].starts_with('#'));
        directives.into_iter().for_each(|line| reader.directive(line));
        let padded = Vec::from_iter([0..0, 0..0].into_iter().chain(code).chain(Some(0..0)));
        padded.windows(4).for_each(|around| reader.token(around, language));
        reader.outline
    }
}

impl Reader<'_> {
    fn directive(&mut self, line: Range<usize>) {
        let mut words =
            tokens(&self.text[line.start + 1..line.end]).map(|it| it.start + line.start + 1..it.end + line.start + 1);
        let (Some(name), Some(first)) = (words.next(), words.next()) else { return };
        match (&self.text[name], &self.text[first.clone()]) {
            ("define", _) => self.outline.symbols.push(Symbol { name: first, role: Role::Macro, typing: 0..0 }),
            ("include", "\"" | "<") => {
                let path = self.text[first.end..line.end].split(['"', '>', '\r']).next().unwrap_or_default();
                self.outline.includes.push(first.start..first.end + path.len());
            }
            _ => {}
        }
    }

    /// Takes the third of four tokens.
    fn token(&mut self, around: &[Range<usize>], language: Language) {
        let [second_last, last, this, next] = std::array::from_fn(|index| &self.text[around[index].clone()]);
        let (before, name) = (around[1].clone(), around[2].clone());
        match this {
            "(" | "[" => self.brackets += 1,
            ")" | "]" => self.brackets = self.brackets.saturating_sub(1),
            "{" => {
                let is_type = is_name(last) && matches!(second_last, "struct" | "uniform" | "buffer" | "in" | "out");
                self.blocks
                    .push(Block { name: is_type.then_some(before), locals: std::mem::take(&mut self.parameters) });
                (self.brackets, self.declared_type) = (0, None);
            }
            "}" => {
                let Some(Block { name: block, locals }) = self.blocks.pop() else { return };
                self.end(locals, name.end);
                (self.brackets, self.declared_type) = (0, block);
            }
            ";" if self.brackets == 0 => {
                let parameters = std::mem::take(&mut self.parameters);
                self.end(parameters, name.end);
                self.declared_type = None;
            }
            _ if !is_name(this) => {}
            _ if last == "struct" => self.declare(name, Some(Role::Type), 0..0),
            _ if language == Language::Wgsl => self.wgsl_name(name, last, next),
            _ if !matches!(next, "(" | ")" | "[" | ";" | "," | "=") => {}
            _ => {
                let typing = match last {
                    "," | "}" if self.brackets == 0 => self.declared_type.clone(),
                    "]" => Some(before),
                    _ => (is_name(last) && !NOT_TYPES.contains(&last)).then_some(before),
                };
                if let Some(typing) = typing {
                    self.declared_type = (next != "(").then_some(typing.clone());
                    self.declare(name, (next == "(").then_some(Role::Function), typing);
                }
            }
        }
    }

    fn wgsl_name(&mut self, name: Range<usize>, last: &str, next: &str) {
        let rest = &self.text[name.end..];
        let until = |ends: &[char]| name.end + rest.find(ends).unwrap_or(rest.len());
        match (last, next) {
            ("fn", _) => {
                let end = until(&['{']);
                let result = self.text[name.end..end].find("->").map_or(end, |arrow| name.end + arrow);
                self.declare(name, Some(Role::Function), result..end);
            }
            ("alias", _) => self.declare(name, Some(Role::Type), 0..0),
            ("let" | "var" | "const" | "override", _) | (">", ":" | "=") | ("(" | ")" | "{" | ",", ":") => {
                self.declare(name.clone(), None, name.end..until(&[',', ';', '(', ')', '}']));
            }
            _ => {}
        }
    }

    /// Without a role, it is a variable.
    fn declare(&mut self, name: Range<usize>, role: Option<Role>, typing: Range<usize>) {
        let (index, onwards) = (self.outline.symbols.len(), Role::Local(name.start..usize::MAX));
        let role = role.unwrap_or_else(|| match self.blocks.last_mut() {
            _ if self.brackets > 0 => {
                self.parameters.push(index);
                onwards
            }
            Some(Block { name: Some(owner), .. }) => Role::Member(owner.clone()),
            Some(Block { locals, .. }) => {
                locals.push(index);
                onwards
            }
            None => Role::Global,
        });
        self.outline.symbols.push(Symbol { name, role, typing });
    }

    fn end(&mut self, locals: Vec<usize>, end: usize) {
        for index in locals {
            let symbol = &mut self.outline.symbols[index];
            symbol.role = Role::Local(symbol.name.start..end);
        }
    }
}

fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| is_name_part(first) && !first.is_numeric())
}

/// Words, single signs and whole directives, without comments.
fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = text[at..].trim_start_matches(|it: char| it.is_whitespace() || it == '\u{feff}');
            let (start, first) = (text.len() - rest.len(), rest.chars().next()?);
            at = match rest.as_bytes() {
                [b'/', b'*', ..] => rest[2..].find("*/").map_or(text.len(), |end| start + end + 4),
                [b'/', b'/', ..] | [b'#', ..] => start + text::line(rest, 0).end,
                _ => start + text::run(rest, 0, is_name_part).end.max(first.len_utf8()),
            };
            if !rest.starts_with("//") && !rest.starts_with("/*") {
                return Some(start..at);
            }
        }
    })
}
