//! The folders that the system watches for us.
//!
//! With inotify each is watched alone, so that a huge neighbour costs nothing. macOS and Windows watch a whole tree for
//! the price of one folder, and there a project is watched as one: FSEvents takes only a few dozen roots, and
//! Windows cannot rename a folder while one inside it is watched. A folder without a project file is not, since it may
//! be the home folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use notify::{Config, ErrorKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher, WatcherKind};
use reglow_config::PROJECT_FILE;
use rustc_hash::FxHashSet;

use super::route::comparable;
use super::signal::{Signal, Signals};

pub struct Watches {
    watcher: RecommendedWatcher,
    /// With those that the system refused, so that it is asked once.
    folders: BTreeSet<PathBuf>,
    /// The folder to watch with everything in it.
    tree: Option<PathBuf>,
    signals: Signals,
}

impl Watches {
    pub fn new(project: &Path, signals: Signals) -> notify::Result<Self> {
        // The default kinds include opening, so our own reads would come back as events.
        let config = Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let sink = signals.clone();
        let watcher = RecommendedWatcher::new(move |event| sink(Signal::Event(event, SystemTime::now())), config)?;
        Ok(Self { watcher, folders: BTreeSet::new(), tree: tree(RecommendedWatcher::kind(), project), signals })
    }

    /// Returns whether all were watched already. If not, what they held a moment ago proves nothing.
    pub fn ensure(&mut self, folders: &[PathBuf]) -> bool {
        let mut were_watched = true;
        for folder in folders {
            let tree = self.tree.as_ref().filter(|tree| folder.starts_with(tree));
            let (folder, mode) =
                tree.map_or((folder, RecursiveMode::NonRecursive), |it| (it, RecursiveMode::Recursive));
            if self.folders.contains(folder) {
                continue;
            }
            were_watched = false;
            match self.watcher.watch(folder, mode).map_err(|error| error.kind) {
                Ok(()) => {}
                Err(_) if !folder.is_dir() => continue,
                Err(ErrorKind::PathNotFound) => continue,
                Err(ErrorKind::Io(error)) if error.kind() == std::io::ErrorKind::NotFound => continue,
                Err(kind) => {
                    let reason = format!("{} cannot be watched ({})", folder.display(), notify::Error::new(kind));
                    (self.signals)(Signal::Unwatched(reason));
                }
            }
            self.folders.insert(folder.clone());
        }
        were_watched
    }

    /// A watch follows a folder that is moved and ends with one that is deleted, so one of the same name needs a new one.
    pub fn drop_under(&mut self, path: &Path) {
        let path = comparable(path);
        self.drop_if(|folder| comparable(folder).starts_with(&path));
    }

    pub fn keep_only(&mut self, wanted: &FxHashSet<PathBuf>) {
        self.drop_if(|folder| !wanted.contains(folder));
    }

    fn drop_if(&mut self, is_unwanted: impl Fn(&PathBuf) -> bool) {
        for folder in self.folders.extract_if(.., is_unwanted) {
            let _ = self.watcher.unwatch(&folder);
        }
    }
}

fn tree(watcher: WatcherKind, project: &Path) -> Option<PathBuf> {
    let has_trees = matches!(watcher, WatcherKind::Fsevent | WatcherKind::ReadDirectoryChangesWatcher);
    (has_trees && project.join(PROJECT_FILE).exists()).then(|| project.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_folder_with_a_project_file_is_watched_as_a_tree() {
        let folder = tempfile::tempdir().unwrap();
        let watchers = [WatcherKind::Inotify, WatcherKind::Fsevent, WatcherKind::ReadDirectoryChangesWatcher];
        assert_eq!(watchers.map(|watcher| tree(watcher, folder.path()).is_some()), [false; 3]);
        std::fs::write(folder.path().join(PROJECT_FILE), "").unwrap();
        assert_eq!(watchers.map(|watcher| tree(watcher, folder.path()).is_some()), [false, true, true]);
    }
}
