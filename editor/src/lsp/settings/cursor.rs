//! Definitions, hover and completion at a place in a project or effect file.

use std::collections::BTreeMap;

use lsp_types::{self as lsp, CompletionItemKind as Kind};
use reglow_project::{BuiltEffect, effects};
use reglow_protocol::{Builtin, Place, Program, short_name};
use reglow_shaders::is_builtin;
use reglow_syntax::{Language, Lexer};
use strum::{EnumMessage, IntoEnumIterator};

use super::items::{self, Item};
use super::uniforms::{effects_at, settings_files};
use crate::lsp::context::Context;
use crate::lsp::diagnostics;
use crate::lsp::documents::Document;
use crate::lsp::files::entries;
use crate::lsp::text::{self, LineIndex, completion};
use crate::lsp::workspace::Checker;

/// Keys whose strings are names and never paths.
const NAME_KEYS: [&str; 7] = ["name", "parent", "nodes", "target", "depth", "buffer", "animation"];

/// A uniform's name in a key.
pub struct UniformKey {
    pub range: lsp::Range,
    /// The file that declares it, which need not be open, and the offset of the name there.
    pub shader: Document,
    pub declared_at: usize,
}

pub struct SettingsCursor<'a> {
    context: &'a Context,
    document: &'a Document,
    offset: usize,
    item: Option<Item>,
}

impl<'a> SettingsCursor<'a> {
    pub fn new(context: &'a Context, document: &'a Document, offset: usize) -> Self {
        Self { context, document, offset, item: items::at_cursor(&document.text, offset) }
    }

    /// If the cursor is in a string value: its key, and its text.
    fn string(&self) -> Option<(&str, &str)> {
        let item = self.item.as_ref().filter(|item| !item.is_key)?;
        Some((item.keys.last()?, &self.document.text[item.range.clone()]))
    }

    /// If the cursor is in a key of a `uniforms` table: the keys from that table down to it.
    fn uniform_keys(&self) -> Option<&[String]> {
        self.item.as_ref().filter(|item| item.is_key)?.uniform_keys()
    }

    /// The effects that the cursor's table is about, in every build that uses this file.
    fn effects(&self) -> Vec<(&Checker, BuiltEffect)> {
        let mut found = Vec::new();
        for (checker, item) in self.context.workspace.checkers().zip(self.item.iter().cycle()) {
            let all = effects(checker.engine.graph());
            for file in settings_files(&all).iter().filter(|file| checker.names(file, self.document)) {
                found.extend(effects_at(&all, file, item).into_iter().map(|effect| (checker, effect.clone())));
            }
        }
        found
    }

    /// What those effects let a file set, and where each is declared.
    fn uniforms(&self) -> BTreeMap<String, (&Checker, Place)> {
        let mut uniforms = BTreeMap::new();
        for (checker, effect) in self.effects() {
            let inputs = inputs(&effect);
            let settable = effect.compiled.declarations.iter().filter(|(name, _)| {
                let last_part = name.rsplit('.').next().unwrap_or(name);
                !inputs.contains(name) && !name.ends_with("_sampler") && !Builtin::is_reserved(last_part)
            });
            uniforms.extend(settable.map(|(name, place)| (name.clone(), (checker, place.clone()))));
        }
        uniforms
    }

    fn declaration(&self) -> Option<(&Checker, Place)> {
        let (written, mut uniforms) = (self.uniform_keys()?.join("."), self.uniforms());
        let is_taken = |short: &str| uniforms.contains_key(short);
        let full =
            uniforms.keys().find(|full| **full == written || short_name(full, is_taken) == Some(&written))?.clone();
        uniforms.remove(&full)
    }

    pub fn definitions(&self) -> Vec<lsp::Location> {
        let file = self.string().map(|(_, name)| self.document.folder().join(name.replace('\\', "/")));
        let found = file.filter(|file| file.is_file()).map(|file| (file, lsp::Range::default())).or_else(|| {
            let (checker, place) = self.declaration().filter(|(_, place)| !is_builtin(&place.file))?;
            Some((checker.path(&place.file), diagnostics::range(&place)))
        });
        Vec::from_iter(
            found.and_then(|(path, range)| Some(lsp::Location::new(self.context.documents.uri(&path)?, range))),
        )
    }

    pub fn uniform(&self) -> Option<UniformKey> {
        let (item, (checker, place)) = (self.item.as_ref()?, self.declaration()?);
        let mut words = Lexer::within(&self.document.text, item.range.clone(), Language::Glsl);
        let word = words.find(|word| word.is_name() && (word.start..=word.end()).contains(&self.offset))?;
        let path = checker.path(&place.file);
        let text = self.context.documents.text(&path)?.into_owned();
        let line = text::line(&text, text::offset(&text, diagnostics::range(&place).start));
        let declared_at = Lexer::within(&text, line, Language::Glsl).find(|other| other.text == word.text)?.start;
        let shader = Document { text, ..Document::new(self.context.documents.uri(&path)?)? };
        Some(UniformKey { range: LineIndex::new(&self.document.text).range(word.range()), shader, declared_at })
    }

    /// In Markdown.
    pub fn hover(&self) -> Option<String> {
        match self.string() {
            Some(("builtin", name)) => name.parse::<Builtin>().ok()?.get_documentation().map(String::from),
            _ => self.declaration().map(|(_, place)| format!("```\n{}\n```", place.text.trim())),
        }
    }

    pub fn completions(&self) -> Vec<lsp::CompletionItem> {
        let Some(item) = self.item.as_ref().filter(|_| !self.document.is_foreign()) else { return Vec::new() };
        let (text, typed) = (&self.document.text, &self.document.text[item.range.start..self.offset]);
        let named = |name| completion(name, Kind::VARIABLE, None);
        let (kept, items): (_, Vec<_>) = match (self.uniform_keys(), self.string()) {
            (Some(keys), _) => (0, self.uniform_names(keys, text[..item.range.start].ends_with(['"', '\'']))),
            (_, Some(("builtin", _))) => {
                let meaning = |builtin: Builtin| builtin.get_documentation().map(String::from);
                (0, Builtin::iter().map(|it| completion(<&str>::from(it), Kind::CONSTANT, meaning(it))).collect())
            }
            (_, Some(("link", _))) => {
                let params = self.context.workspace.checkers().flat_map(|it| it.engine.snapshot().scene.params.keys());
                (0, params.cloned().map(named).collect())
            }
            (_, Some(_)) if item.keys[0] == "attributes" => {
                (0, self.effects().iter().flat_map(|(_, effect)| inputs(effect)).map(named).collect())
            }
            (_, Some((key, _))) if !NAME_KEYS.contains(&key) => {
                let folder = typed.rfind('/').map_or(0, |slash| slash + 1);
                (folder, entries(&self.document.folder().join(&typed[..folder])).collect())
            }
            _ => return Vec::new(),
        };
        items.into_iter().map(text::replacing(text, item.range.start + kept..self.offset)).collect()
    }

    /// The rest of each uniform's name, after the keys before the last.
    fn uniform_names(&self, keys: &[String], is_quoted: bool) -> Vec<lsp::CompletionItem> {
        let prefix: String = keys[..keys.len() - 1].iter().flat_map(|key| [key, "."]).collect();
        let item = |(name, (_, place)): (String, (_, Place))| {
            let rest = name.strip_prefix(&prefix)?;
            let key = if rest.contains('[') && !is_quoted { format!("\"{rest}\"") } else { rest.into() };
            Some(completion(key, Kind::FIELD, Some(place.text.trim().into())))
        };
        self.uniforms().into_iter().filter_map(item).collect()
    }
}

fn inputs(effect: &BuiltEffect) -> Vec<String> {
    match &effect.compiled.program {
        Program::Render { inputs, .. } => inputs.iter().map(|input| input.name.clone()).collect(),
        Program::Compute { .. } => Vec::new(),
    }
}
