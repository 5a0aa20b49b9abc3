//! A place in an open shader, with the files around it.

use std::ops::Range;

use lsp_types as lsp;
use reglow_project::hosts::written_places;
use reglow_syntax::{DeclarationKind, Language, Outline, Resolver, Symbol, WGSL_ATTRIBUTES, WGSL_BUILTIN_VALUES};

use crate::lsp::context::Context;
use crate::lsp::documents::Document;
use crate::lsp::sources::{Reach, Sources};
use crate::lsp::text::{self, LineIndex};

pub struct ShaderCursor<'a> {
    pub context: &'a Context,
    pub document: &'a Document,
    pub sources: Sources<'a>,
    pub offset: usize,
    /// The name that the cursor is in or after.
    pub name: Option<Range<usize>>,
}

impl<'a> ShaderCursor<'a> {
    pub fn new(context: &'a Context, document: &'a Document, offset: usize, reach: Reach) -> Self {
        let sources = Sources::new(context, document, reach);
        Self { context, document, name: sources.resolver.outline(0).name_at(offset), sources, offset }
    }

    pub fn resolver(&self) -> &Resolver {
        &self.sources.resolver
    }

    pub fn outline(&self) -> &Outline {
        self.resolver().outline(0)
    }

    pub fn word(&self) -> &str {
        self.name.as_ref().map_or("", |name| self.outline().text(name))
    }

    /// The declarations of the name at the cursor.
    pub fn symbols(&self) -> Vec<Symbol> {
        self.name.as_ref().map(|name| self.resolver().resolve(0, name)).unwrap_or_default()
    }

    /// After an `@` or in `@builtin(…)`, the only words that WGSL takes there, with their meanings.
    pub fn attribute_words(&self) -> Option<&'static [(&'static str, &'static str)]> {
        let start = self.name.as_ref().map_or(self.offset, |name| name.start);
        let before = self.outline().words(&(0..start)).iter().rev().take(3).map(|word| self.outline().text(word));
        match Vec::from_iter(before)[..] {
            _ if self.outline().language != Language::Wgsl => None,
            ["@", ..] => Some(&WGSL_ATTRIBUTES),
            ["(", "builtin", "@"] => Some(&WGSL_BUILTIN_VALUES),
            _ => None,
        }
    }

    /// Where the user has written a declaration, as a file and bytes. A host may declare a name for a directive or a
    /// header, and those places stand for it. A name that is the host's own has none.
    pub fn declaring_places(&self, symbol: Symbol) -> Vec<(usize, Range<usize>)> {
        let Some(file) = self.sources.file_under(symbol.file) else {
            return vec![(symbol.file, self.resolver().declaration(symbol).name.clone())];
        };
        let places = written_places(self.resolver().outline(file).source(), self.resolver().name(symbol));
        places.into_iter().map(|place| (file, place)).collect()
    }

    /// The path of the include on the cursor's line.
    pub fn include(&self) -> Option<&Range<usize>> {
        let line = text::line(&self.document.text, self.offset);
        self.outline().includes.iter().find(|path| line.contains(&path.start))
    }

    /// Places in one of the files. There are none in a host's prelude, which no editor can open.
    pub fn locations(&self, file: usize, ranges: impl IntoIterator<Item = Range<usize>>) -> Vec<lsp::Location> {
        let Some(uri) = self.sources.paths[file].as_ref().and_then(|path| self.context.documents.uri(path)) else {
            return Vec::new();
        };
        let lines = LineIndex::new(self.resolver().outline(file).source());
        ranges.into_iter().map(|range| lsp::Location::new(uri.clone(), lines.range(range))).collect()
    }

    pub fn definitions(&self) -> Vec<lsp::Location> {
        let start_of = |file: Option<usize>| file.map(|file| self.locations(file, Some(0..0))).unwrap_or_default();
        if let Some(include) = self.include() {
            return start_of(self.sources.included(0, include));
        }
        let places = self.symbols().into_iter().filter_map(|symbol| self.declaring_places(symbol).into_iter().next());
        let found = Vec::from_iter(places.flat_map(|(file, name)| self.locations(file, Some(name))));
        match self.name.as_ref().and_then(|name| self.outline().import_path(name)) {
            Some(path) if found.is_empty() => {
                start_of(self.resolver().files[0].modules.get(&self.outline().path_name(&path)).copied())
            }
            _ => found,
        }
    }

    /// The lines of the cursor's function, from 0 and up to its own, that give a value to the variable at the cursor.
    pub fn lines_that_write(&self) -> Vec<u32> {
        let (outline, symbols) = (self.outline(), self.symbols());
        let is_variable = |&it: &Symbol| {
            matches!(self.resolver().declaration(it).kind, DeclarationKind::Variable | DeclarationKind::Parameter)
        };
        let Some(function) = outline.function_at(self.offset).filter(|_| symbols.iter().any(is_variable)) else {
            return Vec::new();
        };
        let words = outline.words(&(function.whole.start..text::line(&self.document.text, self.offset).end));
        let writes = |&(index, word): &(usize, &Range<usize>)| {
            let declared = symbols.iter().map(|&it| self.resolver().declaration(it)).find(|it| it.name == *word);
            let has_value = declared.is_some_and(|it| it.value.is_some() || it.kind == DeclarationKind::Parameter);
            outline.text(word) == self.word()
                && (has_value || is_assigned(outline, &words[..index], &words[index + 1..]))
                && self.resolver().resolve(0, word) == symbols
        };
        let lines = LineIndex::new(outline.source());
        words.iter().enumerate().filter(writes).map(|(_, word)| lines.position(word.start).line).collect()
    }
}

/// Whether the name between these tokens is the target of an assignment, an increment or a decrement.
fn is_assigned(outline: &Outline, before: &[Range<usize>], after: &[Range<usize>]) -> bool {
    let (mut depth, mut previous) = (0, "");
    let operator = after.iter().find(|word| {
        let word = outline.text(word);
        let is_part = depth > 0 || matches!(word, "." | "[") || previous == ".";
        depth += i32::from(word == "[") - i32::from(word == "]");
        previous = word;
        !is_part
    });
    let rest = operator.map_or("", |operator| &outline.source()[operator.start..]);
    let lead = before.last().map_or("", |last| &outline.source()[..last.end]);
    let operators = ["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--"];
    (operators.iter().any(|it| rest.starts_with(it)) && !rest.starts_with("=="))
        || lead.ends_with("++")
        || lead.ends_with("--")
}
