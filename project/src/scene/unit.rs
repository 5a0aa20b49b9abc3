//! A node or a pass: the unit that falls back to its last good version when something about it is wrong.

use std::collections::BTreeMap;

use reglow_config::Span;
use reglow_protocol::{Diagnostic, FileName, Place, ReadError, Resize, TargetFormat};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bind::{Literal, TargetUse};
use crate::effect::ProgramKey;
use crate::load::{Load, Slot};
use crate::{Context, Key, unreadable};

/// Where one effect's values are written.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub label: String,
    pub program: ProgramKey,
    /// The project's table that holds, or would hold, its `uniforms`.
    pub owner: Span,
    pub literals: BTreeMap<String, Vec<Literal>>,
}

/// What a node or a pass of the scene refers to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unit {
    /// Whether it is fit to fall back on.
    pub is_good: bool,
    /// Whether it is an earlier version that stands in for a wrong one.
    pub is_stand_in: bool,
    pub effects: Vec<Settings>,
    pub files: Vec<FileName>,
    pub images: Vec<FileName>,
    pub loads: Vec<(Slot, Load)>,
    pub reads_environment: bool,
}

impl Unit {
    pub fn want(&self, context: &Context) {
        self.effects.iter().for_each(|effect| context.want(Key::Program(effect.program.clone())));
        self.images.iter().for_each(|image| context.want(Key::Image(image.clone())));
    }
}

/// A unit that is still being checked.
#[derive(Debug, Default)]
pub struct Draft {
    pub unit: Unit,
    pub is_spoilt: bool,
    /// What a host has for the targets that its shader draws to.
    pub target_format: Option<TargetFormat>,
    pub target_resize: Resize,
    pub reads: Vec<TargetUse>,
    /// The targets that a pass draws to, where the project names them.
    pub draws: Vec<Span>,
}

/// Errors for files that the command line names, and no line of a file does.
pub fn missing_files(context: &Context, files: &[FileName]) -> Vec<Diagnostic> {
    let missing = files.iter().filter(|file| !context.exists(file));
    missing.map(|file| Diagnostic::error(Place::file(file), unreadable(file, &ReadError::Missing))).collect()
}

/// Hands out names that differ from each other: "cube", "cube 2".
#[derive(Default)]
pub struct Labels {
    taken: FxHashSet<String>,
    counts: FxHashMap<String, usize>,
}

impl Labels {
    pub fn reserving<'a>(names: impl Iterator<Item = &'a String>) -> Self {
        Self { taken: names.cloned().collect(), ..Self::default() }
    }

    pub fn fresh(&mut self, stem: &str) -> String {
        let count = self.counts.entry(stem.to_owned()).or_default();
        loop {
            *count += 1;
            let label = if *count == 1 { stem.to_owned() } else { format!("{stem} {count}") };
            if self.taken.insert(label.clone()) {
                return label;
            }
        }
    }

    /// A label for something that has no name but its file's.
    pub fn after_file(&mut self, path: &str) -> String {
        self.fresh(path.rsplit(['/', '\\']).next().unwrap_or(path))
    }
}
