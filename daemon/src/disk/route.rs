//! The way from a name to a file, through any links.

use std::fs;
use std::path::{Component, Path, PathBuf};

use reglow_protocol::FileName;

const MOST_LINKS: usize = 40;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    /// Where the name leads, whether or not anything is there.
    pub end: PathBuf,
    pub links: Vec<PathBuf>,
    /// The folders in which a change could make the name lead elsewhere, or to other content.
    pub folders: Vec<PathBuf>,
}

impl Route {
    /// Follows an absolute path. The folders above `project` are busy places such as the home folder, and are left
    /// out unless they hold a link, the end, or the first thing that is missing.
    pub fn follow(path: &Path, project: &Path) -> Self {
        let (mut route, mut rest, mut exists) = (Self::default(), path.to_path_buf(), true);
        'path: loop {
            let mut components = rest.components();
            while let Some(component) = components.next() {
                match component {
                    Component::CurDir => {}
                    Component::ParentDir => drop(route.end.pop()),
                    Component::Prefix(_) | Component::RootDir => route.end.push(component),
                    Component::Normal(name) if !exists => route.end.push(name),
                    Component::Normal(name) => {
                        let next = route.end.join(name);
                        let kind = fs::symlink_metadata(&next).ok().map(|metadata| metadata.file_type());
                        exists = kind.is_some_and(|kind| kind.is_dir() || kind.is_symlink());
                        let is_above = project.starts_with(&route.end) && project != route.end;
                        if !is_above || !kind.is_some_and(|kind| kind.is_dir()) {
                            route.folders.push(route.end.clone());
                        }
                        if kind.is_some_and(|kind| kind.is_symlink())
                            && route.links.len() < MOST_LINKS
                            && let Ok(target) = fs::read_link(&next)
                        {
                            route.links.push(next);
                            rest = dunce::simplified(&target).join(components.as_path());
                            continue 'path;
                        }
                        route.end = next;
                    }
                }
            }
            break;
        }
        if exists {
            route.folders.push(route.end.clone());
        }
        route.folders.sort_unstable();
        route.folders.dedup();
        route
    }

    /// The paths whose events concern this route, as [`comparable`] gives them.
    pub fn stops(&self) -> impl Iterator<Item = PathBuf> {
        self.links.iter().chain([&self.end]).map(|path| comparable(path))
    }
}

/// One form for the paths that the system takes as the same. Events spell a name as the disk does, and users may not.
pub fn comparable(path: &Path) -> PathBuf {
    if cfg!(any(windows, target_os = "macos")) { path.to_string_lossy().to_lowercase().into() } else { path.into() }
}

/// The name of an absolute path as seen from a folder.
pub fn name_from(folder: &Path, path: &Path) -> FileName {
    let up =
        |(steps, above): (usize, &Path)| Some(Path::new(&"../".repeat(steps)).join(path.strip_prefix(above).ok()?));
    FileName::new(&folder.ancestors().enumerate().find_map(up).unwrap_or_else(|| path.into()).to_string_lossy())
}

/// The name of a path, which need not exist, as seen from a project's folder.
pub fn name_of(folder: &Path, path: &Path) -> FileName {
    name_from(&real_path(folder), &real_path(path))
}

/// Where a path leads through any links, whether or not anything is there.
pub fn real_path(path: &Path) -> PathBuf {
    Route::follow(&std::path::absolute(path).unwrap_or_else(|_| path.into()), path).end
}
