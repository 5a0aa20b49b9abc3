//! Changing numbers in a file and leaving every other byte of it alone.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use reglow_protocol::{Diagnostic, Place, Scalar};
use tempfile::NamedTempFile;

use crate::{Span, Spanned, Text, Value};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Edits to one file, as it was when it was read.
#[derive(Debug)]
pub struct Rewrite {
    text: Arc<Text>,
    /// By their start, so that of two edits of one number the later wins.
    replacements: BTreeMap<usize, (Span, String)>,
    /// Keys and values for the `uniforms` of the table that starts here.
    additions: BTreeMap<usize, (Span, BTreeMap<String, String>)>,
}

fn spell(number: f64, scalar: Scalar) -> String {
    match scalar {
        Scalar::Bool => (number != 0.0).to_string(),
        Scalar::Int | Scalar::Uint => (number.round() as i64).to_string(),
        // The shortest text that gives the shader the same 32 bits.
        Scalar::Float => format!("{:?}", number as f32),
    }
}

impl Rewrite {
    pub fn new(text: Arc<Text>) -> Self {
        Self { text, replacements: BTreeMap::new(), additions: BTreeMap::new() }
    }

    /// Replaces a number, unless the shader would see no difference.
    pub fn set(&mut self, old: Spanned<f64>, new: f64, scalar: Scalar) {
        let scalar = match &self.text.content[old.span.range()] {
            "true" | "false" if new == 0.0 || new == 1.0 => Scalar::Bool,
            _ if scalar == Scalar::Bool => Scalar::Uint,
            _ => scalar,
        };
        if spell(old.value, scalar) != spell(new, scalar) {
            self.replacements.insert(old.span.start, (old.span, spell(new, scalar)));
        }
    }

    /// Adds a value to the `uniforms` of a node, a pass or a tab. The empty span means the file itself.
    pub fn add(&mut self, owner: Span, name: &str, numbers: &[f64], scalar: Scalar) {
        let is_bare = name.chars().all(|c| c == '_' || c.is_ascii_alphanumeric());
        let key = if is_bare { name.to_owned() } else { format!("\"{name}\"") };
        let spelt: Vec<_> = numbers.iter().map(|&number| spell(number, scalar)).collect();
        let value = if let [only] = &spelt[..] { only.clone() } else { format!("[{}]", spelt.join(", ")) };
        self.additions.entry(owner.start).or_insert((owner, BTreeMap::new())).1.insert(key, value);
    }

    /// The text with the edits made.
    pub fn apply(&self) -> Result<String, Diagnostic> {
        let root = self.text.parse().map_err(|fault| self.text.error(fault))?;
        let insertions = self.additions.values().filter_map(|(owner, entries)| {
            let (at, text) = self.insertion(&root, *owner, entries)?;
            Some((Span::from(at..at), text))
        });
        let mut edits: Vec<_> = self.replacements.values().cloned().chain(insertions).collect();
        edits.sort_by_key(|(span, _)| span.start);
        let (mut content, mut done) = (String::new(), 0);
        for (span, text) in edits {
            content.extend([&self.text.content[done..span.start], &text]);
            done = span.end;
        }
        content.push_str(&self.text.content[done..]);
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
        self.text.content[value.span.range()].starts_with(mark)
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
        Diagnostic::error(Place::file(&self.text.name), format!("the values were not saved: {why}"))
    }

    /// Writes the new text beside the file at `path`. `None` if there is nothing to change.
    pub fn stage(&self, path: &Path) -> Result<Option<Staged<'_>>, Diagnostic> {
        let content = self.apply()?;
        if content == self.text.content {
            return Ok(None);
        }
        let write = || {
            // A link stays a link.
            let path = fs::canonicalize(path)?;
            let (mark, permissions) = (self.check_unchanged(&path)?, fs::metadata(&path)?.permissions());
            if permissions.readonly() {
                return Err(io::Error::other("the file is read-only"));
            }
            let mut file = NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
            file.write_all([mark, &content].concat().as_bytes())?;
            file.as_file().set_permissions(permissions)?;
            file.as_file().sync_all()?;
            Ok(Some(Staged { rewrite: self, file, path }))
        };
        write().map_err(|error: io::Error| self.refusal(&error.to_string()))
    }

    /// Returns the file's byte-order mark, or "".
    fn check_unchanged(&self, path: &Path) -> io::Result<&'static str> {
        let current = fs::read_to_string(path)?;
        (["", BYTE_ORDER_MARK].into_iter())
            .find(|mark| current.strip_prefix(mark) == Some(&self.text.content))
            .ok_or_else(|| io::Error::other("the file has changed since it was last read without errors"))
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

/// New text that is ready to take a file's place.
pub struct Staged<'a> {
    rewrite: &'a Rewrite,
    file: NamedTempFile,
    path: PathBuf,
}

impl Staged<'_> {
    /// Replaces the file in one step, unless it has changed.
    pub fn commit(self) -> Result<(), Diagnostic> {
        let replaced = self.rewrite.check_unchanged(&self.path).and_then(|_| Ok(self.file.persist(&self.path)?));
        replaced.map(drop).map_err(|error| self.rewrite.refusal(&error.to_string()))
    }
}
