//! Changing numbers in a file and leaving every other byte of it alone.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use reglow_protocol::{Diagnostic, Place, Scalar};

use crate::{Span, Spanned, Text, Value};

/// Edits to one file, as it was when it was read.
#[derive(Debug)]
pub struct Rewrite {
    text: Arc<Text>,
    /// By their start, so that of two edits of one number the later wins.
    replacements: BTreeMap<usize, (Range<usize>, String)>,
    /// Keys and values for the `uniforms` of the table that starts here.
    additions: BTreeMap<usize, (Span, BTreeMap<String, String>)>,
}

/// A number as both TOML and GLSL read it.
pub fn spell(number: f64, scalar: Scalar) -> String {
    match scalar {
        Scalar::Bool => (number != 0.0).to_string(),
        Scalar::Int | Scalar::Uint => (number.round() as i64).to_string(),
        // The shortest text that gives the shader the same 32 bits.
        Scalar::Float => format!("{:?}", number as f32),
    }
}

/// `text` with each of these ranges, which do not overlap, replaced.
pub fn splice(text: &str, edits: impl IntoIterator<Item = (Range<usize>, String)>) -> String {
    let mut edits = Vec::from_iter(edits);
    edits.sort_by_key(|(range, _)| range.start);
    let (mut result, mut done) = (String::new(), 0);
    for (range, new) in edits {
        result.extend([&text[done..range.start], &new]);
        done = range.end;
    }
    result + &text[done..]
}

impl Rewrite {
    pub fn new(text: Arc<Text>) -> Self {
        Self { text, replacements: BTreeMap::new(), additions: BTreeMap::new() }
    }

    /// Replaces a number, unless the shader would see no difference.
    pub fn set(&mut self, old: Spanned<f64>, new: f64, scalar: Scalar) {
        let range = self.text.range(old.span);
        let scalar = match &self.text.content[range.clone()] {
            "true" | "false" if new == 0.0 || new == 1.0 => Scalar::Bool,
            _ if scalar == Scalar::Bool => Scalar::Uint,
            _ => scalar,
        };
        if spell(old.value, scalar) != spell(new, scalar) {
            self.replacements.insert(range.start, (range, spell(new, scalar)));
        }
    }

    /// Adds a value to the `uniforms` of a node, a pass or a tab. The empty span means the file itself.
    pub fn add(&mut self, owner: Span, name: &str, numbers: &[f64], scalar: Scalar) {
        let is_bare = name.chars().all(|c| c == '_' || c.is_ascii_alphanumeric());
        let key = if is_bare { name.to_owned() } else { format!("\"{name}\"") };
        let spelt: Vec<_> = numbers.iter().map(|&number| spell(number, scalar)).collect();
        let value = if let [only] = &spelt[..] { only.clone() } else { format!("[{}]", spelt.join(", ")) };
        let owner = Span::from(self.text.range(owner));
        self.additions.entry(owner.start).or_insert((owner, BTreeMap::new())).1.insert(key, value);
    }

    pub fn text(&self) -> &Text {
        &self.text
    }

    /// The text with the edits made.
    pub fn apply(&self) -> Result<String, Diagnostic> {
        // A file that only has numbers replaced need not be TOML.
        if self.additions.is_empty() {
            return Ok(splice(&self.text.content, self.replacements.values().cloned()));
        }
        let root = self.text.parse().map_err(|fault| self.text.error(fault))?;
        let insertions = self.additions.values().filter_map(|(owner, entries)| {
            let (at, text) = self.insertion(&root, *owner, entries)?;
            Some((at..at, text))
        });
        let content = splice(&self.text.content, self.replacements.values().cloned().chain(insertions));
        let result = Text::new(self.text.name.clone(), content);
        result.parse().map_err(|fault| self.refusal(&format!("the file would not be valid ({})", fault.message)))?;
        Ok(result.content)
    }

    fn insertion(
        &self,
        root: &Spanned<Value>,
        owner: Span,
        entries: &BTreeMap<String, String>,
    ) -> Option<(usize, String)> {
        let mut path = path_to(root, owner)?;
        let mut entries: Vec<_> = entries.iter().map(|(key, value)| format!("{key} = {value}")).collect();
        match path[0].1.get("uniforms") {
            Some(uniforms) => path.insert(0, ("uniforms", uniforms)),
            None => entries = vec![format!("uniforms = {{ {} }}", entries.join(", "))],
        }
        // A table that only dotted keys imply has no text of its own, so the entries go in its parent under its name.
        for (key, table) in path {
            let last = self.last_value(table);
            if self.starts_with(table, '{') {
                let entries = entries.join(", ");
                return Some(
                    last.map_or((table.span.start + 1, format!(" {entries} ")), |end| (end, format!(", {entries}"))),
                );
            }
            if self.starts_with(table, '[') || std::ptr::eq(table, root) {
                return Some(self.new_lines(last.unwrap_or(table.span.end), &entries));
            }
            entries.iter_mut().for_each(|entry| entry.insert_str(0, &format!("{key}.")));
        }
        None
    }

    fn starts_with(&self, value: &Spanned<Value>, mark: char) -> bool {
        self.text.content[self.text.range(value.span)].starts_with(mark)
    }

    /// Where the last `key = value` of a table ends, leaving out those under headers of their own.
    fn last_value(&self, table: &Spanned<Value>) -> Option<usize> {
        let Value::Table(entries) = &table.value else { return None };
        let end = |value: &Spanned<Value>| match &value.value {
            Value::Table(_) if self.starts_with(value, '[') => None,
            Value::Table(_) if !self.starts_with(value, '{') => self.last_value(value),
            Value::List(items) if items.first().is_some_and(|item| item.span.start == value.span.start) => None,
            _ => Some(value.span.end),
        };
        entries.iter().filter_map(|(_, value)| end(value)).max()
    }

    /// Lines to go after the one that holds `at`, with its indentation and the file's line ending.
    fn new_lines(&self, at: usize, entries: &[String]) -> (usize, String) {
        let content = &self.text.content;
        let line = &content[content[..at].rfind('\n').map_or(0, |newline| newline + 1)..];
        let indentation = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        let ending = if content.contains("\r\n") { "\r\n" } else { "\n" };
        let end = content[at..].find(['\r', '\n']).map_or(content.len(), |length| at + length);
        (end, entries.iter().flat_map(|entry| [ending, indentation, entry]).collect())
    }

    fn refusal(&self, why: &str) -> Diagnostic {
        Diagnostic::warning(Place::file(&self.text.name), format!("the values were not saved: {why}"))
    }
}

/// The tables from the one at `span` up to `value`, each with its key.
fn path_to(value: &Spanned<Value>, span: Span) -> Option<Vec<(&str, &Spanned<Value>)>> {
    let mut path = match &value.value {
        Value::Table(_) if value.span == span => Vec::new(),
        Value::Table(table) => table.iter().find_map(|(key, child)| {
            let mut path = path_to(child, span)?;
            path.last_mut()?.0 = key;
            Some(path)
        })?,
        Value::List(items) => items.iter().find_map(|item| path_to(item, span))?,
        _ => return None,
    };
    path.push(("", value));
    Some(path)
}
