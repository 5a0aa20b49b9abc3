//! Tells whether two paths lead to one file. An editor, an include and the disk may each spell a path differently.

use std::path::{Path, PathBuf};

use reglow_daemon::{comparable, real_path};

/// It is equal for all the paths of one file: through links, and in any case where the system ignores case.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Identity(PathBuf);

impl Identity {
    pub fn of(path: &Path) -> Self {
        Self::of_real(&real_path(path))
    }

    /// For a path that has no links in it. This does not look at the disk.
    pub fn of_real(path: &Path) -> Self {
        Self(comparable(path))
    }

    pub fn as_path(&self) -> &Path {
        &self.0
    }
}

pub fn is_inside(path: &Path, folder: &Path) -> bool {
    comparable(path).starts_with(comparable(folder))
}

pub fn have_same_name(one: &Path, other: &Path) -> bool {
    let name = |path: &Path| path.file_name().map(|name| comparable(name.as_ref()));
    name(one) == name(other)
}
