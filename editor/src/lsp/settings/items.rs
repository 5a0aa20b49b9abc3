//! The keys and strings of a TOML text, each with its place and the tables around it.

use std::ops::Range;
use std::rc::Rc;

use toml::de::{DeTable, DeValue};

/// A key, or a string value.
pub struct Item {
    /// The keys that lead to it. A key's own is the last.
    pub keys: Vec<String>,
    pub is_key: bool,
    /// Without quotes.
    pub range: Range<usize>,
    /// The string values of each table around it, outermost first. One of them may name its effect.
    pub surroundings: Vec<Rc<[String]>>,
}

impl Item {
    /// For an item in a `uniforms` table: the keys within that table.
    pub fn uniform_keys(&self) -> Option<&[String]> {
        let table = self.keys.iter().position(|key| key == "uniforms")?;
        Some(&self.keys[table + 1..]).filter(|keys| !keys.is_empty())
    }
}

/// Every item that can be read, and the number of errors.
pub fn parse(text: &str) -> (Vec<Item>, usize) {
    let (table, errors) = DeTable::parse_recoverable(text);
    let mut walk = Walk { text, keys: Vec::new(), surroundings: Vec::new(), items: Vec::new() };
    walk.table(table.get_ref());
    (walk.items, errors.len())
}

/// The item that is being typed at an offset, which may be empty so far.
///
/// A half-typed line is no TOML. So a letter goes in at the cursor, and each likely way to finish the word and the line
/// is tried, until the parser is content.
pub fn at_cursor(text: &str, offset: usize) -> Option<Item> {
    let end_of = |ends: &[char]| text[offset..].find(ends).map_or(text.len(), |length| offset + length);
    let (word_end, line_end) = (end_of(&[' ', '\t', ',', '}', '=', '\r', '\n']), end_of(&['\r', '\n']));
    let mut best: Option<(usize, Item)> = None;
    for line_ending in ["", "}", "}}", "]", "]}", "}]"] {
        for word_ending in ["", " = 0", "\"", "'", "\" = 0"] {
            let (before, word, line) = (&text[..offset], &text[offset..word_end], &text[word_end..line_end]);
            let (items, errors) =
                parse(&[before, "x", word, word_ending, line, line_ending, &text[line_end..]].concat());
            let found = items.into_iter().find(|item| item.range.contains(&offset));
            if let Some(mut item) = found.filter(|_| best.as_ref().is_none_or(|(fewest, _)| errors < *fewest)) {
                let added = if item.range.end > word_end + 1 { 1 + word_ending.len() } else { 1 };
                item.range.end = item.range.end.saturating_sub(added).clamp(offset, line_end);
                item.range.end = text.floor_char_boundary(item.range.end);
                if let Some(key) = item.keys.last_mut().filter(|_| item.is_key) {
                    *key = text[item.range.clone()].into();
                }
                best = Some((errors, item));
            }
            if errors == 0 {
                return best.map(|(_, item)| item);
            }
        }
    }
    best.map(|(_, item)| item)
}

struct Walk<'a> {
    text: &'a str,
    keys: Vec<String>,
    surroundings: Vec<Rc<[String]>>,
    items: Vec<Item>,
}

impl Walk<'_> {
    fn table(&mut self, table: &DeTable) {
        self.surroundings.push(table.values().filter_map(|value| value.get_ref().as_str().map(String::from)).collect());
        for (key, value) in table {
            self.keys.push(key.get_ref().to_string());
            self.add(key.span(), true);
            self.value(value.get_ref(), value.span());
            self.keys.pop();
        }
        self.surroundings.pop();
    }

    fn value(&mut self, value: &DeValue, span: Range<usize>) {
        match value {
            DeValue::String(_) => self.add(span, false),
            DeValue::Array(items) => items.iter().for_each(|item| self.value(item.get_ref(), item.span())),
            DeValue::Table(table) => self.table(table),
            _ => {}
        }
    }

    fn add(&mut self, span: Range<usize>, is_key: bool) {
        let Some(written) = self.text.get(span.clone()) else { return };
        let start = span.end - written.trim_start_matches(['"', '\'']).len();
        let range = start..start + written.trim_matches(['"', '\'']).len();
        self.items.push(Item { keys: self.keys.clone(), is_key, range, surroundings: self.surroundings.clone() });
    }
}
