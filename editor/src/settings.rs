//! Definitions, hover and completion in project and effect files, of what their JSON Schemas cannot know: paths, and
//! the names in shaders.

use std::collections::BTreeMap;
use std::ops::Range;

use lsp_types::{self as lsp, CompletionItemKind as Kind};
use reglow_project::{BuiltEffect, effects};
use reglow_protocol::{Builtin, FileName, Place, Program};
use reglow_shaders::is_builtin;
use strum::IntoEnumIterator;

use super::buffer::{Buffer, Buffers};
use super::sources::entries;
use super::text::{self, completion, is_name_part};
use super::workspace::{Checker, Workspace};
use super::{Cursor, diagnostics, supplied};

/// Keys whose strings are names and never paths.
const NAME_KEYS: [&str; 7] = ["name", "parent", "nodes", "target", "depth", "buffer", "animation"];

pub struct Settings<'a> {
    buffer: &'a Buffer,
    buffers: &'a Buffers,
    workspace: &'a Workspace,
    offset: usize,
    /// The cursor's line up to it, and the header of its table.
    before: &'a str,
    header: &'a str,
}

impl<'a> Settings<'a> {
    pub fn new(buffer: &'a Buffer, offset: usize, buffers: &'a Buffers, workspace: &'a Workspace) -> Self {
        let (above, before) = buffer.text[..offset].split_at(text::line(&buffer.text, offset).start);
        let header = above.lines().rev().find_map(|line| line.trim().strip_prefix('[')?.split(']').next());
        Self { buffer, buffers, workspace, offset, before, header: header.unwrap_or_default() }
    }

    /// If the cursor is in a string value: its key, and its content.
    fn string(&self) -> Option<(&str, Range<usize>)> {
        let content = text::run(&self.buffer.text, self.offset, |it| !matches!(it, '"' | '\'' | '\r' | '\n'));
        let (keys, rest) =
            self.before.rsplit_once('=').filter(|_| self.before.matches(['"', '\'']).count() % 2 == 1)?;
        let key = &keys.trim_end()[text::run(keys.trim_end(), keys.trim_end().len(), is_name_part)];
        // After a comma in an inline table comes the next key.
        let is_key = rest.contains(',') && rest.matches('[').count() == rest.matches(']').count();
        (!is_key).then_some((key, content))
    }

    /// If the cursor is where a uniform's name goes: that name, so far.
    fn uniform(&self) -> Option<Range<usize>> {
        let name = text::run(&self.buffer.text, self.offset, |it| is_name_part(it) || matches!(it, '.' | '[' | ']'));
        let lead =
            self.before[..self.before.len() - (self.offset - name.start)].trim_end_matches([' ', '\t', '"', '\'']);
        let is_inline = lead.trim_start().starts_with("uniforms")
            && lead.ends_with(['{', ','])
            && lead.matches(['{', '[']).count() == lead.matches(['}', ']']).count() + 1;
        (is_inline || lead.is_empty() && self.header.trim().ends_with("uniforms")).then_some(name)
    }

    /// The programs that the cursor's table is about: the file's own, or those that its node, pass or tab names.
    fn programs(&self) -> Vec<(&Checker, BuiltEffect)> {
        let text = &self.buffer.text;
        let is_start =
            |line: &&str| line.starts_with("[[") || line.starts_with("[shadertoy") && !line.contains("uniforms");
        let line = text::line(text, self.offset);
        let above = text[..line.end].lines().rev().take_while(|line| !is_start(line));
        let table = Vec::from_iter(above.chain(text[line.end..].lines().take_while(|line| !is_start(line))));
        let strings = Vec::from_iter(table.iter().flat_map(|line| line.split(['"', '\''])).map(FileName::new));
        let mut programs = Vec::new();
        for checker in self.workspace.checkers() {
            let is_own_project = checker.names(&FileName::new(reglow_config::PROJECT_FILE), self.buffer);
            let is_meant =
                |it: &BuiltEffect| checker.names(&it.file, self.buffer) || is_own_project && strings.contains(&it.file);
            programs.extend(effects(checker.engine.graph()).into_iter().filter(is_meant).map(|it| (checker, it)));
        }
        programs
    }

    /// What those programs let a file set, and where each is declared.
    fn uniforms(&self) -> BTreeMap<String, (&Checker, Place)> {
        let mut uniforms = BTreeMap::new();
        for (checker, effect) in self.programs() {
            let inputs = inputs(&effect);
            let settable = effect.compiled.declarations.iter().filter(|(name, _)| {
                !inputs.contains(name) && !name.ends_with("_sampler") && !Builtin::is_reserved(last_part(name))
            });
            uniforms.extend(settable.map(|(name, place)| (name.clone(), (checker, place.clone()))));
        }
        uniforms
    }

    fn declaration(&self) -> Option<(&Checker, Place)> {
        let name = &self.buffer.text[self.uniform()?];
        let is_named = |full: &str| [full, full.split_once('.').map_or(full, |(_, short)| short)].contains(&name);
        self.uniforms().into_iter().find_map(|(full, found)| is_named(&full).then_some(found))
    }

    fn values(&self, key: &str, content: Range<usize>) -> Vec<lsp::CompletionItem> {
        let (text, typed) = (&self.buffer.text, &self.buffer.text[content.start..self.offset]);
        let named = |name| completion(name, Kind::VARIABLE, None);
        let (start, items): (_, Vec<_>) = match key {
            "builtin" => (
                0,
                Builtin::iter()
                    .map(|it| completion(<&str>::from(it), Kind::CONSTANT, supplied::of_builtin(it)))
                    .collect(),
            ),
            "link" => {
                let params =
                    self.workspace.checkers().flat_map(|checker| checker.engine.snapshot().scene.params.keys());
                (0, params.cloned().map(named).collect())
            }
            _ if self.header == "attributes" => {
                (0, self.programs().iter().flat_map(|(_, it)| inputs(it)).map(named).collect())
            }
            _ if NAME_KEYS.contains(&key) => return Vec::new(),
            _ => {
                let start = typed.rfind('/').map_or(0, |slash| slash + 1);
                (start, entries(&self.buffer.folder().join(&typed[..start])).collect())
            }
        };
        items.into_iter().map(text::replacing(text, content.start + start..self.offset)).collect()
    }
}

impl Cursor for Settings<'_> {
    fn definitions(&self) -> Vec<lsp::Location> {
        let file = self.string().map(|(_, name)| self.buffer.folder().join(self.buffer.text[name].replace('\\', "/")));
        let found = file.filter(|file| file.is_file()).map(|file| (file, lsp::Range::default())).or_else(|| {
            let (checker, place) = self.declaration().filter(|(_, place)| !is_builtin(&place.file))?;
            Some((checker.path(&place.file), diagnostics::range(&place)))
        });
        Vec::from_iter(found.and_then(|(path, range)| Some(lsp::Location::new(self.buffers.uri(&path)?, range))))
    }

    fn hover(&self) -> Option<String> {
        match self.string() {
            Some(("builtin", name)) => supplied::of_builtin(self.buffer.text[name].parse().ok()?),
            _ => self.declaration().map(|(_, place)| format!("```\n{}\n```", place.text.trim())),
        }
    }

    fn completions(&self) -> Vec<lsp::CompletionItem> {
        match (self.uniform(), self.string()) {
            _ if self.buffer.is_foreign() => Vec::new(),
            (Some(name), _) => {
                let is_quoted = self.buffer.text[..name.start].ends_with(['"', '\'']);
                let item = |(name, (_, place)): (String, (_, Place))| {
                    let key = if name.contains('[') && !is_quoted { format!("\"{name}\"") } else { name };
                    completion(key, Kind::FIELD, Some(place.text.trim().into()))
                };
                self.uniforms()
                    .into_iter()
                    .map(item)
                    .map(text::replacing(&self.buffer.text, name.start..self.offset))
                    .collect()
            }
            (None, Some((key, content))) => self.values(key, content),
            (None, None) => Vec::new(),
        }
    }
}

fn inputs(effect: &BuiltEffect) -> Vec<String> {
    match &effect.compiled.program {
        Program::Render { inputs, .. } => inputs.iter().map(|input| input.name.clone()).collect(),
        Program::Compute { .. } => Vec::new(),
    }
}

fn last_part(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}
