//! Follows an `#include`.

use std::ops::Range;

use reglow_protocol::{Diagnostic, ReadError};

use super::expanded::Origin;
use super::limits::MAX_INCLUDE_DEPTH;
use super::loader::SourceFile;
use super::run::{Run, Step};
use super::scan::{Directive, Scanned, lex};
use super::search::include_candidates;

/// What an include counts towards the limit on size, even of an empty file.
const INCLUDE_BYTES: usize = 64;

impl Run<'_> {
    pub(super) fn include(&mut self, scanned: &Scanned, directive: &Directive) -> Step {
        let mut tokens = lex(&directive.rest);
        let called = self.macros.call(tokens.word(), &mut tokens);
        let called = called.map_err(|message| self.error(directive.range.clone(), message))?;
        let Some(written) = bracketed(called.as_deref().unwrap_or(&directive.rest)) else {
            return Err(self.error(directive.range.clone(), "expected `#include \"file\"` or `#include <file>`"));
        };
        let start = scanned.clean[directive.range.clone()].find(written).map(|start| directive.range.start + start);
        let range = start.map_or(directive.range.clone(), |start| start..start + written.len());

        self.followed += INCLUDE_BYTES;
        let key = (self.current().0.name.folder(), written.to_owned());
        let source = match self.found.get(&key) {
            Some(source) => source.clone(),
            None => self.find(written, &range)?,
        };
        self.found.insert(key, source.clone());
        self.output.includes.push((self.current().1, range.clone(), source.name.clone()));
        if self.once.contains(&source.identity) {
            return Ok(());
        }
        if self.open.len() > MAX_INCLUDE_DEPTH {
            return Err(self.too_deep(range));
        }
        self.begin(source, Origin::File, Some((self.current().1, range)));
        self.read()
    }

    fn find(&self, written: &str, range: &Range<usize>) -> Step<SourceFile> {
        let (includer, opened) = (&self.current().0.name, &written[..written.len() - 1]);
        let (path, mut tried) = (&opened[1..], Vec::new());
        for name in include_candidates(&self.job, includer, opened, &self.job.spec.include_dirs) {
            match self.loader.load(&self.job, &name) {
                Ok(source) => return Ok(source),
                Err(ReadError::Missing) => tried.push(format!("`{name}`")),
                Err(error) => return Err(self.error(range.clone(), format!("cannot read `{name}`: {error}"))),
            }
        }
        let hint = if tried.is_empty() {
            "`<…>` searches `include_dirs`; write `\"…\"` for a file beside this one".into()
        } else {
            format!("looked for {}", tried.join(", "))
        };
        Err(self.error(range.clone(), format!("cannot find the include `{path}`")).with_hint(hint).into())
    }

    /// A file may include itself a few times under conditions, so only the limit shows that a cycle is endless.
    fn too_deep(&self, range: Range<usize>) -> Box<Diagnostic> {
        let limit = format!("the limit of {MAX_INCLUDE_DEPTH} levels");
        let again = |(first, (source, _)): (usize, &(SourceFile, usize))| {
            let later = self.open[first + 1..].iter().position(|(other, _)| other.identity == source.identity)?;
            Some((first, first + 1 + later))
        };
        let Some((first, second)) = self.open.iter().enumerate().find_map(again) else {
            return self.error(range, format!("includes nest deeper than {limit}"));
        };
        let chain: Vec<_> = self.open[first..=second].iter().map(|(source, _)| source.name.as_str()).collect();
        let message = format!("includes go round in a cycle, past {limit}: {}", chain.join(" → "));
        let (parent, range) = self.output.inclusions[self.open[second].1].parent.clone().unwrap_or((0, 0..0));
        self.output.error_in(parent, range, message).with_hint("add `#pragma once` or a guard to one of them").into()
    }
}

/// `"path"` or `<path>` at the start of `text`.
fn bracketed(text: &str) -> Option<&str> {
    let close = match text.bytes().next()? {
        b'"' => '"',
        b'<' => '>',
        _ => return None,
    };
    text[1..].find(close).filter(|&length| length > 0).map(|length| &text[..length + 2])
}
