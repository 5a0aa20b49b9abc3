//! Looks up the files and programs that a project names, each once however many nodes name it.

use std::cell::LazyCell;
use std::sync::{Arc, Mutex};

use reglow_config::{self as config, Document, Project, Spanned, Text};
use reglow_protocol::{Diagnostic, File, FileName, Files, ReadError};
use reglow_shaders::{BuiltinEffect, Usage, is_builtin};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bind::{Site, fits};
use crate::files::{is_file, unreadable};
use crate::hosts::Import;
use crate::jobs::plan::Plan;
use crate::keys::assembly::{Assembly, ProgramFacts, Record, Surroundings, is_same};
use crate::keys::interface::{Detail, Interface};
use crate::keys::program::{Hosted, ProgramKey, Surface, Variant, effect_file};
use crate::keys::{Context, FromValue, Key};
use crate::sequence::Sequence;

type ShownFiles<'a> = LazyCell<FxHashSet<&'a FileName>, Box<dyn FnOnce() -> FxHashSet<&'a FileName> + 'a>>;

pub struct Resolver<'a> {
    pub context: &'a Context<'a>,
    pub plan: &'a Plan,
    pub project: &'a Project,
    pub text: &'a Arc<Text>,
    pub surroundings: Surroundings,
    /// The problems that belong to no one node or pass.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether a key that the scene needs is still to come. The run goes on, to ask for all the others.
    pub is_pending: bool,
    /// The files that the previous scene showed, whose keys hold their last good content.
    shown_files: ShownFiles<'a>,
    existing: FxHashMap<FileName, bool>,
    facts: FxHashMap<ProgramKey, ProgramFacts>,
    whole_interfaces: FxHashMap<ProgramKey, Option<Arc<Interface>>>,
}

/// Resolves paths as the context does, and notes those whose meaning a link can change.
pub struct Paths<'a> {
    context: &'a Context<'a>,
    detours: Mutex<Vec<(FileName, String, FileName)>>,
}

impl Paths<'_> {
    pub fn note_in(self, record: &mut Record) {
        record.detours.extend(self.detours.into_inner().into_iter().flatten());
    }
}

impl Files for Paths<'_> {
    fn read(&self, name: &FileName) -> Result<File, ReadError> {
        self.context.read(name)
    }

    fn resolve(&self, folder: &FileName, path: &str) -> FileName {
        let file = self.context.resolve(folder, path);
        if path.contains("..")
            && let Ok(mut detours) = self.detours.lock()
        {
            detours.push((folder.clone(), path.to_owned(), file.clone()));
        }
        file
    }
}

impl<'a> Resolver<'a> {
    pub fn new(context: &'a Context<'a>, plan: &'a Plan, previous: &'a Assembly, surroundings: Surroundings) -> Self {
        let shown_files = move || previous.records().flat_map(|record| &record.shown().files).collect();
        Self {
            context,
            plan,
            project: &plan.document.value,
            text: &plan.document.text,
            surroundings,
            diagnostics: Vec::new(),
            is_pending: false,
            shown_files: LazyCell::new(Box::new(shown_files)),
            existing: FxHashMap::default(),
            facts: FxHashMap::default(),
            whole_interfaces: FxHashMap::default(),
        }
    }

    pub fn paths(&self) -> Paths<'a> {
        Paths { context: self.context, detours: Mutex::default() }
    }

    fn need<T: FromValue>(&mut self, key: Key) -> Option<Arc<T>> {
        let value = key.need(self.context);
        self.is_pending |= value.is_err();
        value.ok().flatten()
    }

    fn exists(&mut self, file: &FileName) -> bool {
        if let Some(&exists) = self.existing.get(file) {
            return exists;
        }
        *self
            .existing
            .entry(file.clone())
            .or_insert(is_builtin(file) || Sequence::of(file).is_some() || self.context.exists(file))
    }

    /// Reports a file that is missing. One that was shown before keeps its last good content, and breaks nothing.
    pub fn require(&mut self, record: &mut Record, file: &FileName, site: &Site) {
        record.is_broken |= !self.exists(file) && !self.shown_files.contains(file);
        self.mention(record, file, site);
    }

    /// As [`Self::require`], for a file that the node or pass can do without.
    pub fn mention(&mut self, record: &mut Record, file: &FileName, site: &Site) {
        if !self.exists(file) && !self.plan.files.contains(file) {
            record.diagnostics.push(site.error(self.text, unreadable(file, &ReadError::Missing)));
        }
        record.files.push(file.clone());
    }

    /// The file that the project means by `name`.
    pub fn locate(&mut self, record: &mut Record, name: &Spanned<String>) -> FileName {
        let paths = self.paths();
        let file = paths.resolve(&self.text.folder, name);
        paths.note_in(record);
        self.require(record, &file, &Site::in_project(name.span));
        file
    }

    /// The program that the project means by `name`.
    pub fn program(
        &mut self,
        record: &mut Record,
        name: &Spanned<String>,
        usage: Usage,
        surface: Surface,
    ) -> ProgramKey {
        if let Some(shown) = &self.plan.shown {
            return shown.clone();
        }
        if let Some(hosted) = self.plan.programs.get(name.as_str()) {
            return ProgramKey { usage, ..hosted.clone() };
        }
        if is_file(name) {
            return ProgramKey::new(self.locate(record, name), usage);
        }
        let builtin = effect_file(self.context, self.text, name).and_then(|file| {
            let message = match file == BuiltinEffect::Material.file() {
                true if usage != Usage::Mesh => "`material` draws a node with a `mesh`".into(),
                false if file == BuiltinEffect::Sky.file() => match usage {
                    Usage::Vertices => return Ok(file),
                    _ => "`sky` draws a node that has no `mesh` or `volume`".into(),
                },
                false if surface != Surface::Volume => format!("`{}` draws a node with a `volume`", name.value),
                _ => return Ok(file),
            };
            Err(name.span.fault(message))
        });
        let file = builtin.unwrap_or_else(|fault| {
            record.fail(self.text.error(fault));
            // No file has this name, so there is no program and nothing more to report.
            FileName::new(&format!("<{}>", name.value))
        });
        ProgramKey::new(file, usage)
    }

    /// Also reports the files that the program names and that are missing.
    pub fn facts(&mut self, key: &ProgramKey) -> ProgramFacts {
        if let Some(facts) = self.facts.get(key) {
            return facts.clone();
        }
        let document =
            key.has_effect_file().then(|| self.need::<Document<config::Effect>>(Key::Effect(key.effect.clone())));
        let (document, interface) = (document.flatten(), self.need(Key::Interface(key.clone(), Detail::Needs)));
        let variant = Variant::of(self.context, key, document.as_deref());
        let hosted = variant.as_ref().and_then(|variant| variant.find_in(&*self.need::<Import>(variant.key())?));
        let mut record = Record::default();
        if let Some((Hosted { text, effect, .. }, variant)) = hosted.as_ref().zip(variant) {
            for name in effect.effect.shaders().chain(&effect.common) {
                let file = FileName::new(name);
                if file != variant.opening.file && !effect.texts.contains_key(&file) {
                    self.mention(&mut record, &file, &Site::in_text(text, name.span));
                }
            }
        }
        if let Some(Document { text, value }) = document.as_deref() {
            for name in value.shaders() {
                if let Ok(file) = effect_file(self.context, text, name) {
                    self.mention(&mut record, &file, &Site::in_text(text, name.span));
                }
            }
        }
        self.diagnostics.append(&mut record.diagnostics);
        self.facts.entry(key.clone()).or_insert(ProgramFacts { document, interface, hosted }).clone()
    }

    pub fn whole_interface(&mut self, key: &ProgramKey) -> Option<Arc<Interface>> {
        if let Some(interface) = self.whole_interfaces.get(key) {
            return interface.clone();
        }
        let interface = self.need(Key::Interface(key.clone(), Detail::Everything));
        self.whole_interfaces.entry(key.clone()).or_insert(interface).clone()
    }

    /// Whether resolving an untouched node again, in the same surroundings, would give this record. This looks up all
    /// that resolving would, so the scene goes on depending on it.
    pub fn is_current(&mut self, record: &Record) -> bool {
        let params = &self.project.params.0;
        let link_fits = |(name, scalar): &(String, _)| {
            params.get(name).is_some_and(|param| param.numbers.iter().all(|number| fits(*scalar, number.value)))
        };
        !record.is_broken
            && record.diagnostics.is_empty()
            && record.links.iter().all(link_fits)
            && record.detours.iter().all(|(folder, path, file)| self.context.resolve(folder, path) == *file)
            && record.files.iter().all(|file| self.exists(file))
            && record.effects.iter().all(|used| {
                let is_known = self.facts.get(&used.program).is_some_and(|facts| facts.is_same(&used.facts));
                let whole = used.whole_interface.as_ref();
                (is_known || self.facts(&used.program).is_same(&used.facts))
                    && (whole.is_none() || is_same(whole, self.whole_interface(&used.program).as_ref()))
            })
    }
}
