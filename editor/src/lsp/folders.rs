//! Searches the folders around an open file for projects and shaders.

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use reglow_config::PROJECT_FILE;

use super::documents::{Document, Documents};
use crate::identity::have_same_name;

/// The search of a workspace goes outwards from its top and ends here.
const MOST_FOLDERS: usize = 512;
/// Each project takes one of the system's file watchers, of which a user has few.
const MOST_PROJECTS: usize = 16;

/// The nearest folder above `file` that has a project file.
pub fn project_above(file: &Path) -> Option<&Path> {
    file.ancestors().skip(1).find(|folder| folder.join(PROJECT_FILE).is_file())
}

/// The same, where a project file that is not saved yet counts too.
pub fn project_of<'a>(document: &'a Document, documents: &Documents) -> Option<&'a Path> {
    let is_open = |folder: &&Path| documents.own().any(|it| it.is_project() && it.folder() == *folder);
    let found = [project_above(&document.path), document.path.ancestors().find(is_open)];
    found.into_iter().flatten().max_by_key(|folder| folder.as_os_str().len())
}

/// The projects in a workspace, any of which may use a file that is in none.
pub fn projects_in(workspace: &[PathBuf]) -> Vec<PathBuf> {
    let is_project = |file: &PathBuf| have_same_name(file, PROJECT_FILE.as_ref()) && file.is_file();
    let files = files_in(workspace).into_iter().filter(is_project);
    files.filter_map(|file| Some(file.parent()?.into())).take(MOST_PROJECTS).collect()
}

/// The files in and below these folders, nearest first. Hidden folders and those of package managers are left out.
pub fn files_in(roots: &[PathBuf]) -> Vec<PathBuf> {
    let (mut waiting, mut seen, mut files) = (VecDeque::from_iter(roots.iter().cloned()), BTreeSet::new(), Vec::new());
    while let Some(folder) = waiting.pop_front().filter(|_| seen.len() < MOST_FOLDERS) {
        if !seen.insert(folder.clone()) {
            continue;
        }
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let is_skipped = name.as_encoded_bytes().starts_with(b".") || name == "target" || name == "node_modules";
            match entry.file_type() {
                _ if is_skipped => {}
                Ok(kind) if kind.is_dir() => waiting.push_back(entry.path()),
                _ => files.push(entry.path()),
            }
        }
    }
    files
}
