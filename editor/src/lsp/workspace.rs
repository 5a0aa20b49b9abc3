//! The engines behind the open files: one for each project, and one for each folder's loose files, which are the open
//! files that no project uses.

use std::collections::{BTreeMap, BTreeSet};
use std::future::poll_fn;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::task::Poll;

use reglow_config::PROJECT_FILE;
use reglow_daemon::{Engine, Options, Step, name_of};
use reglow_graph::{Query, Rules};
use reglow_project::{Importer, Input, Key, Scope, Value};
use reglow_protocol::{Diagnostic, FileName, Report};

use super::documents::{Document, Documents};
use super::folders::{project_of, projects_in};
use crate::identity::{Identity, have_same_name, is_inside};

/// An engine that builds for its diagnostics alone.
pub struct Checker {
    pub engine: Engine<Importer>,
    /// The engine's last report, or until it has one, that of the engine before it.
    pub report: Arc<Report>,
    /// Of a project, the open files that it uses; otherwise the loose files.
    files: BTreeSet<PathBuf>,
}

impl Checker {
    fn new(folder: &Path, scope: Scope, documents: &Documents) -> Option<Self> {
        let mut engine = Engine::new(
            Importer::new(Input::new(&[folder.into()]).ok()?, scope).for_diagnostics(),
            &Options::default(),
        );
        documents.own().for_each(|document| engine.set_overlay(&document.path, Some(document.text.clone())));
        Some(Self { engine, report: Arc::default(), files: BTreeSet::new() })
    }

    pub fn path(&self, name: &FileName) -> PathBuf {
        self.engine.graph().rules().folder().join(name.as_str())
    }

    /// Whether this is the name of an open file. Most names are ruled out without a look at the disk.
    pub fn names(&self, name: &FileName, document: &Document) -> bool {
        [document.path.as_path(), document.identity.as_path()]
            .iter()
            .any(|path| have_same_name(path, name.as_str().as_ref()))
            && self.identity(name) == document.identity
    }

    pub fn identity(&self, name: &FileName) -> Identity {
        Identity::of(&self.path(name))
    }

    /// The files that each step of the build read.
    fn readings(&self) -> impl Iterator<Item = Vec<FileName>> {
        let file = |query: Query| if let Query::File(name) = query { Some(name) } else { None };
        self.engine.graph().vertices().into_iter().map(move |step| step.reads.into_iter().filter_map(file).collect())
    }

    fn note_used_files(&mut self, documents: &Documents) {
        // An error cuts a shader's includes short, and that does not make them loose.
        if !self.report.diagnostics.iter().any(Diagnostic::is_error) {
            self.files.clear();
        }
        let read = BTreeSet::from_iter(self.readings().flatten());
        let used = documents.own().filter(|document| read.iter().any(|name| self.names(name, document)));
        let used = Vec::from_iter(used.map(|document| document.path.clone()));
        self.files.extend(used);
    }

    fn has_built(&self) -> bool {
        self.engine.snapshot().revision > 0
    }
}

#[derive(Default)]
pub struct Workspace {
    /// The folders that the editor has open.
    pub folders: Vec<PathBuf>,
    projects: BTreeMap<PathBuf, Checker>,
    loose: BTreeMap<PathBuf, Checker>,
    /// Whether a file has a text that the engines have not looked at yet.
    has_unseen_text: bool,
}

impl Workspace {
    pub fn checkers(&self) -> impl Iterator<Item = &Checker> {
        self.projects.values().chain(self.loose.values())
    }

    fn checkers_mut(&mut self) -> impl Iterator<Item = &mut Checker> {
        self.projects.values_mut().chain(self.loose.values_mut())
    }

    pub fn set_overlay(&mut self, path: &Path, text: Option<&String>) {
        self.has_unseen_text = true;
        self.checkers_mut().for_each(|checker| checker.engine.set_overlay(path, text.cloned()));
    }

    /// Works until some engine has a new report, or has caught up, or until all have looked at a new text: it may be the
    /// one that they last saw, of which they have nothing to report. Nothing is lost if the future is dropped.
    pub async fn next(&mut self) {
        let had_unseen_text = std::mem::take(&mut self.has_unseen_text);
        let build = async |checker: &mut Checker| {
            while !matches!(checker.engine.next().await, Step::Built(_) | Step::Settled) {}
            checker.report = checker.engine.snapshot().report.clone();
        };
        let mut builds = Vec::from_iter(self.checkers_mut().map(|checker| Box::pin(build(checker))));
        poll_fn(|context| {
            // Each is polled, so that none claims to be up to date with an overlay that it has not looked at.
            let done = builds.iter_mut().map(|build| build.as_mut().poll(context)).filter(Poll::is_ready).count();
            if done > 0 || had_unseen_text { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
    }

    pub fn is_up_to_date(&self) -> bool {
        !self.has_unseen_text && self.checkers().all(|checker| checker.has_built() && checker.engine.is_up_to_date())
    }

    /// Starts the projects that the open files may belong to, and ends the others.
    pub fn find_projects(&mut self, documents: &Documents) {
        let owners = Vec::from_iter(documents.own().map(|document| project_of(document, documents)));
        let mut wanted = BTreeSet::from_iter(owners.iter().flatten().map(PathBuf::from));
        if owners.contains(&None) {
            wanted.extend(projects_in(&self.folders));
        }
        let is_needed = |checker: &Checker| documents.own().any(|document| checker.files.contains(&document.path));
        self.projects.retain(|folder, checker| {
            wanted.remove(folder) || folder.join(PROJECT_FILE).is_file() && is_needed(checker)
        });
        let started =
            wanted.into_iter().filter_map(|it| Some((it.clone(), Checker::new(&it, Scope::Text, documents)?)));
        self.projects.extend(started);
    }

    pub fn find_loose_files(&mut self, documents: &Documents) {
        if !self.projects.values().all(|checker| checker.has_built() && checker.engine.is_up_to_date()) {
            return;
        }
        self.projects.values_mut().for_each(|checker| checker.note_used_files(documents));
        let mut wanted = BTreeMap::<PathBuf, BTreeSet<PathBuf>>::new();
        let is_used =
            |document: &Document| self.projects.values().any(|checker| checker.files.contains(&document.path));
        for document in documents.own().filter(|document| !document.is_project() && !is_used(document)) {
            let in_workspace = self.folders.iter().map(PathBuf::as_path).find(|it| is_inside(&document.path, it));
            let folder = project_of(document, documents).or(in_workspace).unwrap_or(document.folder());
            wanted.entry(folder.into()).or_default().insert(document.path.clone());
        }
        let mut before = std::mem::take(&mut self.loose);
        let checker = |(folder, files): (PathBuf, BTreeSet<PathBuf>)| {
            let checker = match before.remove(&folder) {
                Some(same) if same.files == files => same,
                other => {
                    let scope = Scope::Files(files.iter().map(|file| name_of(&folder, file)).collect());
                    let report = other.map(|other| other.report).unwrap_or_default();
                    Checker { report, files, ..Checker::new(&folder, scope, documents)? }
                }
            };
            Some((folder, checker))
        };
        self.loose = wanted.into_iter().filter_map(checker).collect();
    }

    /// Whether a file is in one of the editor's folders.
    pub fn holds(&self, path: &Path) -> bool {
        self.folders.iter().any(|folder| is_inside(path, folder))
    }

    /// The folders whose shaders may use an open file: its project's and the editor's, or else its own.
    pub fn roots(&self, documents: &Documents, document: &Document) -> Vec<PathBuf> {
        let is_in_workspace = self.holds(&document.path);
        let own = project_of(document, documents).or(Some(document.folder()).filter(|_| !is_in_workspace));
        own.map(PathBuf::from).into_iter().chain(self.folders.iter().cloned()).collect()
    }

    /// The files that are compiled together with an open one.
    pub fn companions(&self, document: &Document) -> BTreeSet<PathBuf> {
        let mut companions = BTreeSet::new();
        for checker in self.checkers() {
            let shared = checker.readings().filter(|names| names.iter().any(|name| checker.names(name, document)));
            companions.extend(shared.flatten().map(|name| checker.path(&name)));
        }
        companions
    }

    /// The include folders of the projects that use an open file or hold it.
    pub fn include_dirs(&self, document: &Document) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for (folder, checker) in &self.projects {
            let project = checker.engine.graph().value(&Key::Project(FileName::new(PROJECT_FILE)));
            if let Some(Value::Project(project)) = project.map(Arc::as_ref)
                && (checker.files.contains(&document.path) || is_inside(&document.path, folder))
            {
                folders.extend(project.value.include_dirs.iter().map(|name| folder.join(name.replace('\\', "/"))));
            }
        }
        folders
    }
}
