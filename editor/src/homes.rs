//! Which projects an open file may belong to.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use reglow_config::PROJECT_FILE;

use super::buffer::{Buffer, Buffers};

/// The search of a workspace goes outwards from its top and ends here.
const MOST_FOLDERS: usize = 512;
/// Each project takes one of the system's file watchers, of which a user has few.
const MOST_PROJECTS: usize = 16;

/// The nearest folder above `file` that has a project file.
pub fn project_above(file: &Path) -> Option<&Path> {
    file.ancestors().skip(1).find(|folder| folder.join(PROJECT_FILE).is_file())
}

/// The same, where a project file that is not saved yet counts too.
pub fn project_of<'a>(buffer: &'a Buffer, buffers: &Buffers) -> Option<&'a Path> {
    let is_open = |folder: &&Path| buffers.own().any(|it| it.is_project() && it.folder() == *folder);
    let found = [project_above(&buffer.path), buffer.path.ancestors().find(is_open)];
    found.into_iter().flatten().max_by_key(|folder| folder.as_os_str().len())
}

/// The projects in a workspace, any of which may use a file that is in none.
pub fn projects_in(workspace: &[PathBuf]) -> Vec<PathBuf> {
    let (mut waiting, mut projects) = (VecDeque::from_iter(workspace.iter().cloned()), Vec::new());
    for _ in 0..MOST_FOLDERS {
        let Some(folder) = waiting.pop_front().filter(|_| projects.len() < MOST_PROJECTS) else { break };
        let is_searched = |entry: &fs::DirEntry| {
            let name = entry.file_name();
            let is_skipped = name.as_encoded_bytes().starts_with(b".") || name == "target" || name == "node_modules";
            !is_skipped && entry.file_type().is_ok_and(|kind| kind.is_dir())
        };
        waiting.extend(fs::read_dir(&folder).into_iter().flatten().flatten().filter(is_searched).map(|it| it.path()));
        projects.extend(folder.join(PROJECT_FILE).is_file().then_some(folder));
    }
    projects
}
