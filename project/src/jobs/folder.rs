//! The files of a folder, and which of them use which, where no project file says.

use std::cmp::Reverse;
use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::SystemTime;

use reglow_config::{MANIFEST_FILE, MESH_SUFFIX, PROJECT_FILE};
use reglow_graph::Pending;
use reglow_protocol::{Diagnostic, FileName, Outcome, Place};
use rustc_hash::{FxHashMap, FxHashSet};

use super::outcome::quietly;
use crate::files::{FileKind, pairs};
use crate::input::Scope;
use crate::keys::folder::{Latest, Outline};
use crate::keys::{Context, Key};

/// The search goes outwards from the top and ends here, so that a home folder costs no more than a project.
const MOST_FOLDERS: usize = 512;
const SKIPPED_FOLDERS: [&str; 2] = ["target", "node_modules"];

/// How many of a folder's newest files of one extension can matter.
pub fn most_listed(file: &FileName, scope: &Scope) -> usize {
    let wants_all = matches!(scope, Scope::Everything | Scope::Exported | Scope::Files(_));
    match FileKind::of(file) {
        _ if file.ends_with(MANIFEST_FILE) => usize::MAX,
        Some(FileKind::Project) => usize::MAX,
        Some(_) if wants_all => usize::MAX,
        // An older shader may be the one that includes a newer file.
        Some(FileKind::Effect | FileKind::Shader | FileKind::Vertex) => 1024,
        _ => 16,
    }
}

/// The files in the folder and below it, newest first.
fn list(context: &Context) -> Vec<FileName> {
    let (mut folders, mut files) = (VecDeque::from([FileName::default()]), Vec::<(SystemTime, FileName)>::new());
    for _ in 0..MOST_FOLDERS {
        let Some(folder) = folders.pop_front() else { break };
        let entries = context.list(&folder);
        // The files of another project make sense only with its settings, and the output of `build` is no source.
        let markers = [PROJECT_FILE, MANIFEST_FILE].map(|name| folder.join(name));
        if folder != FileName::default() && entries.iter().any(|entry| markers.contains(&entry.name)) {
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
    pairs: FxHashMap<FileName, FileName>,
    /// For each file, those that it is a part of, newest first.
    users: FxHashMap<FileName, Vec<FileName>>,
}

impl Survey {
    fn new(context: &Context, files: Vec<FileName>) -> Result<Self, Pending> {
        let sources = files.iter().filter(|file| {
            matches!(
                FileKind::of(file),
                Some(FileKind::Effect | FileKind::Shader | FileKind::Vertex | FileKind::Export)
            )
        });
        let asked: Vec<_> = sources.map(|file| (file, Key::Outline(file.clone()).need::<Outline>(context))).collect();
        let (mut outlines, mut users) = (FxHashMap::default(), FxHashMap::<_, Vec<_>>::default());
        for (file, outline) in asked {
            let outline = outline?.unwrap_or_default();
            // Most JSON is no shader at all.
            if FileKind::of(file) == Some(FileKind::Export) && !outline.is_program {
                continue;
            }
            outline.parts.iter().for_each(|part| users.entry(part.clone()).or_default().push(file.clone()));
            outlines.insert(file.clone(), outline);
        }
        let pairs = pairs(&files).into_iter().map(|(one, other)| (one.clone(), other.clone())).collect();
        Ok(Self { files, outlines, pairs, users })
    }

    /// Whether it is shown when it is saved. A shader that an effect names is shown through the effect.
    fn stands_alone(&self, file: &FileName) -> bool {
        let is_effect = |user: &FileName| FileKind::of(user) == Some(FileKind::Effect);
        match self.outlines.get(file) {
            Some(outline) => {
                outline.is_program && !self.users.get(file).is_some_and(|users| users.iter().any(is_effect))
            }
            None => matches!(FileKind::of(file), Some(FileKind::Model | FileKind::Image)),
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
                waiting.extend(self.pairs.get(file));
            }
        }
        None
    }
}

pub fn latest(context: &Context, wants_all: bool) -> Result<Outcome<Latest>, Pending> {
    let survey = Survey::new(context, list(context))?;
    let mut latest = Latest::default();
    if let Some(file) = survey.files.iter().find_map(|file| survey.showcase(file)) {
        latest.shown = [file].into_iter().chain(survey.pairs.get(file)).cloned().collect();
    }
    for file in survey.files.iter().filter(|_| wants_all) {
        let is_unused = survey.outlines.contains_key(file) && !survey.users.contains_key(file);
        if survey.stands_alone(file) || is_unused && survey.showcase(file).is_some() {
            latest.all.push(file.clone());
        } else if is_unused {
            context.want(Key::Library(file.clone()));
        }
    }
    latest.all.sort_unstable();
    let has_nothing = latest.shown.is_empty() && (survey.outlines.is_empty() || !wants_all);
    if has_nothing {
        let message = format!("this folder has no {PROJECT_FILE}, and no shader, model or image to show");
        let error = Diagnostic::error(Place::file(&FileName::new(PROJECT_FILE)), message);
        return Ok(Err(error.with_hint("save one here, or start a project with `reglow init`")).into());
    }
    Ok(quietly(Some(latest)))
}

/// Has the topmost users of some files checked. Returns those that are effects or meshes, as loose files.
pub fn check_users(context: &Context, files: &[FileName]) -> Result<Vec<FileName>, Pending> {
    let all: BTreeSet<_> = list(context).into_iter().chain(files.iter().cloned()).collect();
    let survey = Survey::new(context, all.into_iter().collect())?;
    let (mut waiting, mut seen, mut loose) = (Vec::from_iter(files), FxHashSet::default(), Vec::new());
    while let Some(file) = waiting.pop() {
        if !seen.insert(file) {
            continue;
        }
        // Files that include each other have no topmost one, so the first of them that is met stands for it.
        let is_circular = |user: &&FileName| survey.outlines.get(file).is_some_and(|it| it.parts.contains(user));
        let users: Vec<_> = survey.users.get(file).into_iter().flatten().filter(|user| !is_circular(user)).collect();
        match FileKind::of(file) {
            _ if !users.is_empty() => waiting.extend(users),
            Some(FileKind::Project) => {}
            Some(FileKind::Effect) => loose.push(file.clone()),
            Some(FileKind::Export) => loose.extend(survey.stands_alone(file).then(|| file.clone())),
            _ if file.ends_with(MESH_SUFFIX) => loose.push(file.clone()),
            _ => context.want(Key::Library(file.clone())),
        }
    }
    Ok(loose)
}
