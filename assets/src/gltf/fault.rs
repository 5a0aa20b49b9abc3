//! Errors that know which part of the JSON they are about.

use std::borrow::Cow;
use std::collections::HashMap;

use reglow_protocol::{Diagnostic, FileName, Place};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::budget::Overspent;

pub type Checked<T> = Result<T, Fault>;

#[derive(Clone, Debug)]
pub struct Fault {
    message: String,
    /// Lists and indices, from the root.
    path: Vec<(&'static str, usize)>,
}

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), path: Vec::new() }
    }
}

impl From<Overspent> for Fault {
    fn from(overspent: Overspent) -> Self {
        Self::new(overspent.to_string())
    }
}

pub trait Within {
    /// Puts a fault on an item of one of the document's lists, unless it is on one already.
    fn within(self, list: &'static str, index: usize) -> Self;

    /// The same, for an item of a list inside an item.
    fn within_all(self, path: &[(&'static str, usize)]) -> Self;
}

impl<T> Within for Checked<T> {
    fn within(self, list: &'static str, index: usize) -> Self {
        self.within_all(&[(list, index)])
    }

    fn within_all(self, path: &[(&'static str, usize)]) -> Self {
        self.map_err(|fault| if fault.path.is_empty() { Fault { path: path.to_vec(), ..fault } } else { fault })
    }
}

/// The item at an index that the file gives. `kind` says what the list holds.
pub fn item<'a, T>(list: &'a [T], index: usize, kind: &str) -> Checked<&'a T> {
    list.get(index).ok_or_else(|| Fault::new(format!("{kind} {index} is out of range: there are {}", list.len())))
}

/// Converts each item of the document's list called `name`.
pub fn each<'a, T, U>(
    name: &'static str,
    list: &'a [T],
    mut convert: impl FnMut(&'a T) -> Checked<U>,
) -> Checked<Vec<U>> {
    list.iter().enumerate().map(|(index, item)| convert(item).within(name, index)).collect()
}

pub struct Json<'a> {
    pub file: &'a FileName,
    pub text: Cow<'a, str>,
    /// False inside a GLB, which nobody opens in a text editor.
    pub has_lines: bool,
}

impl Json<'_> {
    #[tracing::instrument(name = "parse_json", skip_all)]
    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T, Diagnostic> {
        serde_json::from_str(&self.text).map_err(|error| {
            let lines_before = self.text.split_inclusive('\n').take(error.line().saturating_sub(1));
            let offset = lines_before.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
            Diagnostic::error(self.place(offset), format!("this is not valid glTF: {cause}"))
        })
    }

    /// The same text with whole numbers such as `3.0`, which glTF allows for an index, written as `3`. Nothing moves.
    pub fn with_plain_integers(&self) -> Self {
        let (mut text, mut rest) = (String::with_capacity(self.text.len()), &*self.text);
        while let Some(start) = rest.find(|letter: char| letter == '"' || letter.is_ascii_digit()) {
            text += &rest[..start];
            rest = &rest[start..];
            let Some(Ok(token)) = serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>().next() else {
                break;
            };
            let token = token.get();
            let whole =
                token.parse::<f64>().ok().filter(|number| number.fract() == 0.0).map(|number| number.to_string());
            let plain = whole.as_deref().filter(|whole| whole.len() < token.len()).unwrap_or(token);
            text += plain;
            text.extend(std::iter::repeat_n(' ', token.len() - plain.len()));
            rest = &rest[token.len()..];
        }
        Self { text: (text + rest).into(), ..*self }
    }

    pub fn explain(&self, Fault { message, path }: Fault) -> Diagnostic {
        let start = self.find(&path).map_or(0, |part| part.as_ptr().addr() - self.text.as_ptr().addr());
        let steps: Vec<_> = path.iter().map(|(list, index)| format!("{list}[{index}]")).collect();
        let message = if steps.is_empty() { message } else { format!("{}: {message}", steps.join(".")) };
        Diagnostic::error(self.place(start), message)
    }

    fn find(&self, path: &[(&str, usize)]) -> Option<&str> {
        path.iter().try_fold(&*self.text, |object, &(list, index)| {
            let members: HashMap<String, &RawValue> = serde_json::from_str(object).ok()?;
            let items: Vec<&RawValue> = serde_json::from_str(members.get(list)?.get()).ok()?;
            Some(items.get(index)?.get())
        })
    }

    fn place(&self, offset: usize) -> Place {
        /// Many exporters write one line, which may hold megabytes of data.
        const LONGEST_SNIPPET: usize = 400;
        if !self.has_lines {
            return Place::file(self.file);
        }
        let place = Place::new(self.file, &self.text, offset..offset + 1);
        if place.text.len() > LONGEST_SNIPPET { Place { text: String::new(), length: 0, ..place } } else { place }
    }
}
