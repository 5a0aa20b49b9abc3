//! A folder with no project file.

use std::cmp::Reverse;
use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::SystemTime;

use reglow_config::{Document, Effect, PROJECT_FILE};
use reglow_protocol::{Diagnostic, File, FileName, Files, Outcome, Place};
use reglow_shaders::{Compiler, ProgramSpec};
use rustc_hash::{FxHashMap, FxHashSet};

use super::loose::{Kind, is_pair};
use super::{Context, Key, Scope, Value, effect, quietly, with_file};
use crate::graph::Pending;

/// The search goes outwards from the top and ends here, so that a home folder costs no more than a project.
const MOST_FOLDERS: usize = 512;
const SKIPPED_FOLDERS: [&str; 2] = ["target", "node_modules"];

#[derive(Debug, Default, PartialEq)]
pub struct Outline {
    /// Whether it can be shown, as opposed to being included.
    is_program: bool,
    /// Whether it holds nothing but comments.
    pub is_blank: bool,
    /// The shaders of an effect, or everything that a shader includes.
    parts: BTreeSet<FileName>,
}

pub fn outline(compiler: &Compiler, context: &Context, name: &FileName) -> Outcome<Outline> {
    let Ok(file) = context.read(name) else { return quietly(None) };
    if Kind::of(name) == Some(Kind::Effect) {
        let parts = Document::<Effect>::parse(&file).map(|Document { text, value }| {
            value.shaders().filter_map(|shader| effect::resolve(context, &text, shader).ok()).collect()
        });
        return quietly(Some(Outline { is_program: true, is_blank: false, parts: parts.unwrap_or_default() }));
    }
    let outcome = compiler.expand(context, name, &ProgramSpec::default());
    let is_broken = outcome.has_errors();
    let source = outcome.value.unwrap_or_default();
    let parts = source.includes().map(|(_, file)| file.clone()).collect();
    // Only the extensions that includes also have call for a look inside.
    let is_program = match Kind::of(name) {
        Some(Kind::Shader) if name.ends_with(".glsl") || name.ends_with(".wgsl") => {
            // What follows a broken directive is not expanded, so there the whole text has to do.
            if is_broken { has_entry_point(&file.text()) } else { has_entry_point(&source.text) }
        }
        kind => kind == Some(Kind::Shader),
    };
    quietly(Some(Outline { is_program, is_blank: !is_broken && source.text.trim().is_empty(), parts }))
}

fn has_entry_point(code: &str) -> bool {
    let mut words = code.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '@');
    words.any(|word| ["main", "mainImage"].contains(&word) || word.contains("@fragment") || word.contains("@compute"))
}

pub fn check_library(compiler: &Compiler, context: &Context, name: &FileName) -> Outcome<Value> {
    let check =
        |_: &File| Outcome { value: None, diagnostics: compiler.check_file(context, name, &ProgramSpec::default()) };
    with_file(context, name, check)
}

#[derive(Debug, Default, PartialEq)]
pub struct Latest {
    /// As loose files.
    pub shown: Vec<FileName>,
    /// Every effect, shader, model and image that is no part of another, if every file is to be built.
    pub all: Vec<FileName>,
}

/// The files in the folder and below it, newest first.
fn list(context: &Context) -> Vec<FileName> {
    let (mut folders, mut files) = (VecDeque::from([FileName::default()]), Vec::<(SystemTime, FileName)>::new());
    for _ in 0..MOST_FOLDERS {
        let Some(folder) = folders.pop_front() else { break };
        let entries = context.list(&folder);
        // The files of a project below this folder make sense only with its settings.
        if entries.iter().any(|entry| entry.name == folder.join(PROJECT_FILE)) {
            continue;
        }
        for entry in entries.iter() {
            match entry.modified {
                Some(time) => files.push((time, entry.name.clone())),
                None if SKIPPED_FOLDERS.iter().any(|skipped| entry.name == folder.join(skipped)) => {}
                None => folders.push_back(entry.name.clone()),
            }
        }
    }
    files.sort_unstable_by_key(|(time, name)| (Reverse(*time), name.clone()));
    files.into_iter().map(|(_, name)| name).collect()
}

struct Survey {
    /// Newest first.
    files: Vec<FileName>,
    outlines: FxHashMap<FileName, Arc<Outline>>,
    /// For each file, those that it is a part of, newest first.
    users: FxHashMap<FileName, Vec<FileName>>,
}

impl Survey {
    fn new(context: &Context) -> Result<Self, Pending> {
        let files = list(context);
        let sources =
            files.iter().filter(|file| matches!(Kind::of(file), Some(Kind::Effect | Kind::Shader | Kind::Vertex)));
        let asked: Vec<_> = sources.map(|file| (file, Key::Outline(file.clone()).need::<Outline>(context))).collect();
        let (mut outlines, mut users) = (FxHashMap::default(), FxHashMap::<_, Vec<_>>::default());
        for (file, outline) in asked {
            let outline = outline?.unwrap_or_default();
            outline.parts.iter().for_each(|part| users.entry(part.clone()).or_default().push(file.clone()));
            outlines.insert(file.clone(), outline);
        }
        Ok(Self { files, outlines, users })
    }

    /// Whether it is shown when it is saved. A shader that an effect names is shown through the effect.
    fn stands_alone(&self, file: &FileName) -> bool {
        let is_effect = |user: &FileName| Kind::of(user) == Some(Kind::Effect);
        match self.outlines.get(file) {
            Some(outline) => {
                outline.is_program && !self.users.get(file).is_some_and(|users| users.iter().any(is_effect))
            }
            None => matches!(Kind::of(file), Some(Kind::Model | Kind::Image)),
        }
    }

    /// What shows a save of `file`: the file itself, or the newest program that it is a part of.
    fn showcase<'a>(&'a self, file: &'a FileName) -> Option<&'a FileName> {
        let (mut waiting, mut seen) = (VecDeque::from([file]), FxHashSet::default());
        while let Some(file) = waiting.pop_front() {
            if self.stands_alone(file) {
                return Some(file);
            }
            if seen.insert(file) {
                waiting.extend(self.users.get(file).into_iter().flatten());
                if Kind::of(file) == Some(Kind::Vertex) {
                    waiting.extend(self.files.iter().filter(|fragment| is_pair(file, fragment)));
                }
            }
        }
        None
    }
}

pub fn latest(context: &Context, scope: Scope) -> Result<Outcome<Latest>, Pending> {
    let survey = Survey::new(context)?;
    let mut latest = Latest::default();
    if let Some(file) = survey.files.iter().find_map(|file| survey.showcase(file)) {
        let vertex = survey.files.iter().find(|vertex| is_pair(vertex, file));
        latest.shown = [file].into_iter().chain(vertex).cloned().collect();
    }
    for file in survey.files.iter().filter(|_| scope == Scope::Everything) {
        let is_unused = survey.outlines.contains_key(file) && !survey.users.contains_key(file);
        if survey.stands_alone(file) || is_unused && survey.showcase(file).is_some() {
            latest.all.push(file.clone());
        } else if is_unused {
            context.want(Key::Library(file.clone()));
        }
    }
    latest.all.sort_unstable();
    let has_nothing = latest.shown.is_empty() && (survey.outlines.is_empty() || scope == Scope::Shown);
    if has_nothing {
        let message = format!("this folder has no {PROJECT_FILE}, and no shader, model or image to show");
        let error = Diagnostic::error(Place::file(&FileName::new(PROJECT_FILE)), message);
        return Ok(Err(error.with_hint("save one here, or start a project with `reglow init`")).into());
    }
    Ok(quietly(Some(latest)))
}
