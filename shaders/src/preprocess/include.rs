//! Finding and entering included files.

use std::ops::Range;

use reglow_protocol::{FileName, ReadError};

use super::run::{Run, Step};
use super::scan::{Directive, Scanned};
use super::{MAX_INCLUDE_DEPTH, Source};
use crate::is_builtin;
use crate::library::builtin_file;
use crate::tokens::Tokens;

/// What an include counts towards the limit on size, even of an empty file.
const INCLUDE_BYTES: usize = 64;

impl Run<'_> {
    pub(super) fn include(&mut self, scanned: &Scanned, directive: &Directive) -> Step {
        let mut tokens = Tokens::new(&directive.rest);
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
            None => self.find(&key.0, written, &range)?,
        };
        self.found.insert(key, source.clone());
        self.output.includes.push((self.current().1, range.clone(), source.name.clone()));
        if self.once.contains(&source.identity) {
            return Ok(());
        }
        if self.open.len() > MAX_INCLUDE_DEPTH {
            return Err(self.too_deep(range));
        }
        self.begin(source, Some((self.current().1, range)));
        self.read()
    }

    fn find(&self, folder: &FileName, written: &str, range: &Range<usize>) -> Step<Source> {
        let (files, path) = (self.job.files, &written[1..written.len() - 1]);
        // The library's files find each other without the disk.
        let inside = is_builtin(&self.current().0.name);
        let beside =
            written.starts_with('"').then(|| if inside { folder.join(path) } else { files.resolve(folder, path) });
        let folders = self.job.spec.include_dirs.iter().filter(|_| !inside);
        let library = path.starts_with("reglow").then(|| builtin_file(path));

        let mut tried = Vec::new();
        for name in beside.into_iter().chain(folders.map(|folder| files.resolve(folder, path))).chain(library) {
            match self.preprocessor.load(files, &name, self.language) {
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
    fn too_deep(&self, range: Range<usize>) -> Box<reglow_protocol::Diagnostic> {
        let limit = format!("the limit of {MAX_INCLUDE_DEPTH} levels");
        let again = |(first, (source, _)): (usize, &(Source, usize))| {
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
