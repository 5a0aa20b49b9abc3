//! Cuts a text into its top-level pieces.
//!
//! An outline guesses where the code is unclear. Leaving out a function must never change a shader, so this reader gives
//! up instead.

use std::ops::Range;

use reglow_syntax::{Language, Lexer, Token, is_name};
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Kind {
    /// A function can be left out if nothing mentions it.
    Function,
    /// A macro stays, but its mentions count only if it is mentioned itself.
    Macro,
    /// Anything else stays, and so does whatever it mentions.
    #[default]
    Root,
}

#[derive(Default)]
pub(super) struct Item<'a> {
    pub range: Range<usize>,
    pub kind: Kind,
    /// The names that it declares, and perhaps some more.
    pub declares: Vec<&'a str>,
    /// Every name in it.
    pub mentions: Vec<&'a str>,
}

/// `None` where brackets do not pair up, or macros could hide what the pieces are.
pub(super) fn items(text: &str, language: Language) -> Option<Vec<Item<'_>>> {
    let mut reader = Reader { tokens: Lexer::new(text, language), language, macros: FxHashSet::default() };
    let mut items = Vec::new();
    while let Some(Token { start, text: first, .. }) = reader.tokens.clone().next() {
        let mut item = Item::default();
        if reader.tokens.eat("#") {
            item.kind = reader.directive(&mut item)?;
        } else {
            reader.declaration(&mut item, first)?;
        }
        items.push(Item { range: start..reader.tokens.offset(), ..item });
    }
    Some(items)
}

struct Reader<'a> {
    tokens: Lexer<'a>,
    language: Language,
    macros: FxHashSet<&'a str>,
}

impl<'a> Reader<'a> {
    fn directive(&mut self, item: &mut Item<'a>) -> Option<Kind> {
        let line = self.tokens.rest().lines().next()?;
        let (text, end) = (self.tokens.text(), self.tokens.offset() + line.len());
        self.tokens = Lexer::within(text, end..text.len(), self.language);
        let pairs_up = |open, close| line.matches(open).count() == line.matches(close).count();
        if line.contains("##") || !pairs_up('{', '}') || !pairs_up('(', ')') {
            return None;
        }
        let mut words = Lexer::new(line, self.language);
        let kind = if matches!(words.word(), "define" | "undef") { Kind::Macro } else { Kind::Root };
        if kind == Kind::Macro {
            let name = words.word();
            item.declares.push(name);
            self.macros.insert(name);
        }
        item.mentions.extend(words.filter(Token::is_name).map(|word| word.text));
        Some(kind)
    }

    fn declaration(&mut self, item: &mut Item<'a>, first: &str) -> Option<()> {
        let is_wgsl = self.language == Language::Wgsl;
        let (mut braces, mut brackets, mut previous) = (0_u32, 0_u32, "");
        // The names before the outermost `(`s, and whether the piece is as plain as it looks.
        let (mut callees, mut is_plain, mut ends_in_brace) = (Vec::new(), true, false);
        loop {
            let token = self.tokens.next()?.text;
            let (is_bare, is_outside) = (brackets == 0, braces + brackets == 0);
            match token {
                "#" => is_plain = self.directive(item).map(|_| false)?,
                "(" | "[" => brackets += 1,
                ")" | "]" => brackets = brackets.checked_sub(1)?,
                "{" => braces += 1,
                "}" => braces = braces.checked_sub(1)?,
                name if is_name(name) => {
                    item.mentions.push(name);
                    is_plain &= braces > 0 || !self.macros.contains(name);
                }
                _ => {}
            }
            let declares = match self.language {
                Language::Wgsl => is_outside && (matches!(token, ":" | "=") || (token == "{" && first == "struct")),
                // The members of a block are global names.
                Language::Glsl => is_bare && !ends_in_brace && matches!(token, ";" | "," | "=" | "[" | "{"),
            };
            item.declares.extend(Some(previous).filter(|name| declares && is_name(name)));
            callees.extend(Some(previous).filter(|_| is_outside && token == "("));
            ends_in_brace |= is_outside && token == "{" && (is_wgsl || previous == ")");
            if braces + brackets == 0 && (token == ";" || (token == "}" && ends_in_brace)) {
                break;
            }
            previous = token;
        }
        if let [name] = callees[..]
            && ends_in_brace
            && is_plain
            && if is_wgsl { first == "fn" } else { !name.starts_with("main") }
        {
            (item.kind, item.declares) = (Kind::Function, vec![name]);
        } else if ends_in_brace || (!is_wgsl && item.declares.is_empty()) {
            // A function that stays, or a prototype.
            item.declares.extend(callees);
        }
        Some(())
    }
}
