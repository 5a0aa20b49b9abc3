//! Definitions, hover and completion in a shader.

use std::collections::BTreeSet;
use std::ops::Range;

use lsp_types::{self as lsp, CompletionItemKind as Kind};
use reglow_project::FileKind;
use reglow_protocol::{FileName, Language};

use super::buffer::{Buffer, Buffers};
use super::outline::{Role, Symbol};
use super::sources::{Library, Source, Sources, entries};
use super::text::{self, completion, is_name_part};
use super::workspace::Workspace;
use super::{Cursor, supplied};

pub struct Shader<'a> {
    buffer: &'a Buffer,
    buffers: &'a Buffers,
    sources: Sources<'a>,
    offset: usize,
    word: Range<usize>,
}

type Found<'a> = (&'a Source<'a>, &'a Symbol);

impl<'a> Shader<'a> {
    pub fn new(
        buffer: &'a Buffer,
        offset: usize,
        buffers: &'a Buffers,
        workspace: &Workspace,
        library: &Library,
    ) -> Self {
        let (sources, word) =
            (Sources::new(buffer, buffers, workspace, library), text::run(&buffer.text, offset, is_name_part));
        Self { buffer, buffers, sources, offset, word }
    }

    fn own(&self) -> &Source<'a> {
        &self.sources.files[0]
    }

    /// The include on the cursor's line.
    fn include(&self) -> Option<&Range<usize>> {
        let line = text::line(&self.buffer.text, self.offset);
        self.own().outline.includes.iter().find(|path| line.contains(&path.start))
    }

    fn symbols(&self) -> impl Iterator<Item = Found<'_>> {
        self.sources.files.iter().flat_map(|source| source.outline.symbols.iter().map(move |symbol| (source, symbol)))
    }

    /// What a word that starts at `start` can name, nearest first.
    fn visible(&self, start: usize) -> Vec<Found<'_>> {
        let members = self.symbols().filter(|(_, symbol)| matches!(symbol.role, Role::Member(_)));
        if let Some(before) = self.buffer.text[..start].strip_suffix('.') {
            let types = self.types_of(before);
            let is_of_type =
                |(source, it): &Found| matches!(&it.role, Role::Member(of) if types.contains(source.at(of)));
            return members.filter(is_of_type).collect();
        }
        let own = self.own();
        let is_in_scope = |symbol: &&Symbol| matches!(&symbol.role, Role::Local(scope) if scope.contains(&start));
        let locals = own.outline.symbols.iter().rev().filter(is_in_scope).map(|symbol| (own, symbol));
        let globals = self.symbols().filter(|(_, symbol)| !matches!(symbol.role, Role::Local(_) | Role::Member(_)));
        // A block without an instance name puts its members at the top level.
        let is_block = |(source, symbol): &Found| match &symbol.role {
            Role::Member(owner) => {
                symbol.name.start == start || !source.text[..owner.start].trim_end().ends_with("struct")
            }
            _ => false,
        };
        locals.chain(globals).chain(members.filter(is_block)).collect()
    }

    /// Words among which is the type of the variable or member that `before` ends with.
    fn types_of(&self, before: &str) -> BTreeSet<&str> {
        let before =
            if before.ends_with(']') { before.rsplit_once('[').map_or(before, |(array, _)| array) } else { before };
        let name = text::run(before, before.len(), is_name_part);

        let mut types = BTreeSet::from_iter(self.named(name).into_iter().flat_map(typing));
        let is_called = |(source, it): &Found| it.role == Role::Function && types.contains(source.at(&it.name));
        let results = Vec::from_iter(self.symbols().filter(is_called).flat_map(typing));
        types.extend(results);
        types
    }

    /// The declarations of the word at these bytes: one, or a function's overloads.
    fn named(&self, word: Range<usize>) -> Vec<Found<'_>> {
        if word.is_empty() {
            return Vec::new();
        }
        let mut found = self.visible(word.start);
        found.retain(|(source, symbol)| source.at(&symbol.name) == self.own().at(&word));
        if let Some(&(file, first)) = found.first() {
            let is_overload = |source: &Source| first.role == Role::Function && source.path == file.path;
            found.retain(|(source, symbol)| std::ptr::eq(*symbol, first) || is_overload(source));
        }
        found
    }

    fn paths(&self, include: &Range<usize>) -> Vec<lsp::CompletionItem> {
        if self.offset <= include.start || self.offset > include.end {
            return Vec::new();
        }
        let typed = &self.buffer.text[include.start..self.offset];
        let start = include.start + typed.rfind(['/', '\\']).unwrap_or(0) + 1;
        let can_be_included = |item: &lsp::CompletionItem| {
            matches!(FileKind::of(&FileName::new(&item.label)), None | Some(FileKind::Shader | FileKind::Vertex))
        };
        let found = self
            .sources
            .candidates(self.own(), &(include.start..start))
            .into_iter()
            .flat_map(|folder| entries(&folder));
        found.filter(can_be_included).map(text::replacing(&self.buffer.text, start..self.offset)).collect()
    }

    fn names(&self) -> Vec<lsp::CompletionItem> {
        let before = &self.buffer.text[..self.word.start];
        // These call for completion only in an include.
        if self.word.is_empty() && before.ends_with(['"', '<', '/']) {
            return Vec::new();
        }
        let is_being_typed = |(source, symbol): &Found| source.path == self.buffer.path && symbol.name == self.word;
        let declared = self.visible(self.word.start).into_iter().filter(|found| !is_being_typed(found));
        let declared = declared.map(|(source, symbol)| {
            let kind = match symbol.role {
                Role::Function => Kind::FUNCTION,
                Role::Type => Kind::STRUCT,
                Role::Macro => Kind::CONSTANT,
                Role::Member(_) => Kind::FIELD,
                Role::Global | Role::Local(_) => Kind::VARIABLE,
            };
            completion(source.at(&symbol.name), kind, Some(declaration(source, symbol).into()))
        });
        let supplied = supplied::names().filter(|_| !before.ends_with('.'));
        declared.chain(supplied.map(|name| completion(&name, Kind::VARIABLE, supplied::meaning(&name)))).collect()
    }
}

impl Cursor for Shader<'_> {
    fn definitions(&self) -> Vec<lsp::Location> {
        if let Some(include) = self.include() {
            let uri = self.sources.included(self.own(), include).and_then(|path| self.buffers.uri(&path));
            return Vec::from_iter(uri.map(|uri| lsp::Location::new(uri, lsp::Range::default())));
        }
        let locate = |(source, symbol): Found| {
            Some(lsp::Location::new(self.buffers.uri(&source.path)?, text::range(&source.text, symbol.name.clone())))
        };
        self.named(self.word.clone()).into_iter().filter_map(locate).collect()
    }

    fn hover(&self) -> Option<String> {
        let language = if self.buffer.language() == Language::Wgsl { "wgsl" } else { "glsl" };
        let declared = self.named(self.word.clone()).into_iter().map(|(source, symbol)| {
            format!("```{language}\n{}\n```\n{}", declaration(source, symbol), comment(source, symbol))
        });
        let parts = Vec::from_iter(declared.chain(supplied::meaning(self.own().at(&self.word))));
        (!parts.is_empty() && self.include().is_none()).then(|| parts.join("\n\n"))
    }

    fn completions(&self) -> Vec<lsp::CompletionItem> {
        let (mut items, mut seen) = (self.include().map_or_else(|| self.names(), |it| self.paths(it)), BTreeSet::new());
        items.retain(|item| seen.insert(item.label.clone()));
        items
    }
}

fn typing<'a>((source, symbol): Found<'a>) -> impl Iterator<Item = &'a str> {
    source.at(&symbol.typing).split(|it| !is_name_part(it))
}

/// The line that declares a symbol, without a function's body.
fn declaration<'a>(source: &'a Source, symbol: &Symbol) -> &'a str {
    let line = text::line(&source.text, symbol.name.start);
    let body = source.text[symbol.name.end..line.end].find('{').filter(|_| symbol.role != Role::Macro);
    source.text[line.start..body.map_or(line.end, |body| symbol.name.end + body)].trim()
}

/// The `//` lines right above a symbol, and above its attributes.
fn comment(source: &Source, symbol: &Symbol) -> String {
    if matches!(symbol.role, Role::Local(_)) {
        return String::new();
    }
    let above = source.text[..text::line(&source.text, symbol.name.start).start].lines().rev().map(str::trim);
    let above = above.skip_while(|line| line.starts_with('@') && !line.ends_with([';', ',', '}', '{']));
    let mut lines =
        Vec::from_iter(above.map_while(|line| Some(line.strip_prefix("//")?.trim_start_matches('/').trim())));
    lines.reverse();
    lines.join("\n")
}
