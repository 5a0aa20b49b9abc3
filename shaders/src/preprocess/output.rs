//! Writing code out, with a record of where each stretch came from.

use std::ops::Range;

use reglow_protocol::Language;

use super::TOO_LONG;
use super::expanded::Segment;
use super::macros::would_merge;
use super::run::{Run, Step};
use super::scan::{JOINT, Scanned};
use crate::tokens::Tokens;

impl Run<'_> {
    pub(super) fn code(&mut self, scanned: &Scanned, range: Range<usize>) -> Step {
        match self.language {
            _ if self.macros.is_empty() => self.copy(scanned, range.clone()),
            Language::Glsl => self.measure(scanned, range.clone()).map(|()| self.copy(scanned, range.clone()))?,
            Language::Wgsl => self.expand(scanned, range.clone())?,
        }
        self.end_line(range.end);
        Ok(())
    }

    /// glslang expands GLSL's macros and reports their misuse, but would not stop at the limit on size.
    fn measure(&self, scanned: &Scanned, range: Range<usize>) -> Step {
        let mut tokens = Tokens { text: &scanned.clean[..range.end], at: range.start };
        while let Some((start, token)) = tokens.next() {
            if self.macros.call(token, &mut tokens).is_err_and(|message| message == TOO_LONG) {
                return Err(self.error(start..start + token.len(), TOO_LONG));
            }
        }
        Ok(())
    }

    fn expand(&mut self, scanned: &Scanned, range: Range<usize>) -> Step {
        let (mut tokens, mut copied) = (Tokens { text: &scanned.clean[..range.end], at: range.start }, range.start);
        while let Some((start, token)) = tokens.next() {
            if token == "override" {
                copied = self.set_override(scanned, &mut tokens, copied)?;
            } else if !self.overrides.contains(token) {
                let called = self.macros.call(token, &mut tokens);
                if let Some(text) = called.map_err(|message| self.error(start..start + token.len(), message))? {
                    self.copy(scanned, copied..start);
                    let gap = if would_merge(&self.output.text, &text) { " " } else { "" };
                    self.insert(&format!("{gap}{}", text.replace(JOINT, "")), start..tokens.at);
                    copied = tokens.at;
                }
            }
        }
        self.copy(scanned, copied..range.end);
        Ok(())
    }

    /// Writes the effect's value into an `override` declaration, so that flattened source stands alone. Gives the
    /// offset up to which the source is then copied.
    fn set_override(&mut self, scanned: &Scanned, tokens: &mut Tokens, copied: usize) -> Step<usize> {
        let mut ahead = tokens.clone();
        let Some((start, name)) = ahead.next() else { return Ok(copied) };
        let Some(value) = self.job.spec.defines.get(name) else { return Ok(copied) };
        let (is_typed, after_name) = (ahead.eat(":"), start + name.len());
        let Some((end, _)) = ahead.clone().find(|(_, token)| matches!(*token, ";" | "override")) else {
            return Ok(copied);
        };
        self.overrides.insert(name.into());
        let equals = scanned.clean[after_name..end].find('=').map_or(end, |at| after_name + at);
        self.copy(scanned, copied..equals);
        let gap = if equals == end { " " } else { "" };
        if is_typed || equals == end {
            self.insert(&format!("{gap}= {value}"), start..after_name);
        } else {
            // The default still decides the type.
            self.insert("= select(", start..after_name);
            self.expand(scanned, equals + 1..end)?;
            self.insert(&format!(", {value}, true)"), start..after_name);
        }
        tokens.at = end;
        Ok(end)
    }

    pub(super) fn copy(&mut self, scanned: &Scanned, range: Range<usize>) {
        let mut start = range.start;
        for piece in scanned.clean[range].split(JOINT) {
            self.write(piece, start..start + piece.len(), true);
            start += piece.len() + 1;
        }
    }

    /// Writes text that stands for `source`.
    pub(super) fn insert(&mut self, text: &str, source: Range<usize>) {
        self.write(text, source, false);
    }

    pub(super) fn end_line(&mut self, at: usize) {
        if !self.output.text.ends_with('\n') {
            self.insert("\n", at..at);
        }
    }

    fn write(&mut self, text: &str, source: Range<usize>, copied: bool) {
        if !text.is_empty() {
            let segment = Segment { start: self.output.text.len(), inclusion: self.current().1, source, copied };
            self.output.segments.push(segment);
            self.output.text += text;
        }
    }
}
