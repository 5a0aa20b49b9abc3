//! Where a daemon listens.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fmt, fs, io};

use interprocess::local_socket::{GenericFilePath, Name, ToFsName};

use crate::Digest;

/// The path of a local socket. On Windows it stands for a named pipe.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address(PathBuf);

impl Address {
    pub fn at(socket: &Path) -> Self {
        Self(std::path::absolute(socket).unwrap_or_else(|_| socket.into()))
    }

    /// The usual address for a project's folder, its project file, or the first of some loose files.
    pub fn of(project: &Path) -> Self {
        let mut project = real_path(project);
        if project.ends_with("reglow.toml") {
            project.pop();
        }
        Self(Self::folder().join(short_digest(&project)).with_extension("sock"))
    }

    /// The user's own folder for sockets.
    pub fn folder() -> PathBuf {
        dirs::runtime_dir().or_else(dirs::cache_dir).unwrap_or_else(std::env::temp_dir).join("reglow")
    }

    /// The addresses of this user's daemons whose project's folder passes `wanted`. Some may have died since.
    pub fn announced(wanted: impl Fn(&Path) -> bool) -> Vec<Self> {
        let notes = fs::read_dir(Self::folder()).into_iter().flatten().flatten().map(|entry| entry.path());
        notes
            .filter(|note| note.extension().is_some_and(|extension| extension == "project"))
            .filter(|note| fs::read_to_string(note).is_ok_and(|folder| wanted(folder.as_ref())))
            .map(|note| Self(note.with_extension("sock")))
            .collect()
    }

    /// The file in which a daemon at one of the usual addresses names its project's folder.
    pub fn note(&self) -> Option<PathBuf> {
        self.0.starts_with(Self::folder()).then(|| self.0.with_extension("project"))
    }

    /// When a daemon last announced itself at this address, which it does once it listens.
    pub fn announced_at(&self) -> Option<SystemTime> {
        self.note()?.metadata().ok()?.modified().ok()
    }

    /// The address for a further daemon on the same project.
    pub fn numbered(&self, number: u32) -> Self {
        Self(self.0.with_extension(format!("{number}.sock")))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn name(&self) -> io::Result<Name<'static>> {
        let is_pipe = self.0.as_os_str().as_encoded_bytes().starts_with(br"\\.\pipe\");
        let path = match cfg!(windows) && !is_pipe {
            true => format!(r"\\.\pipe\reglow-{}", short_digest(&self.0)).into(),
            false => self.0.clone(),
        };
        path.to_fs_name::<GenericFilePath>()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.display().fmt(f)
    }
}

/// Resolves the links in as much of the path as exists, since a viewer may start before its project does.
fn real_path(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let resolve = |start: &Path| {
        let mut real = dunce::canonicalize(start).ok()?;
        real.extend(path.strip_prefix(start).ok()?);
        Some(real)
    };
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.clone())
}

/// Short, because a socket's whole path may have only about 100 bytes.
fn short_digest(path: &Path) -> String {
    format!("{:?}", Digest::of_bytes(path.as_os_str().as_encoded_bytes()))[..16].into()
}
