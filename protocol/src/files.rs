//! How importers name and read files.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

/// A file or folder as the user sees it: relative to the project, or absolute, with `/`. The project's folder is "".
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FileName(Arc<str>);

impl FileName {
    pub const BUILTIN_FOLDER: &str = "<builtin>/";

    /// Takes either kind of slash, and folds `.` and `..` away without looking at the disk.
    pub fn new(path: &str) -> Self {
        let path = path.replace('\\', "/");
        let (root, rest) = path.split_at(root_length(&path));
        let mut parts = Vec::new();
        for part in rest.split('/') {
            match part {
                "" | "." => {}
                ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
                _ => parts.push(part),
            }
        }
        Self(format!("{root}{}", parts.join("/")).into())
    }

    /// `path` as seen from this folder.
    pub fn join(&self, path: &str) -> Self {
        if self.0.is_empty() || root_length(&path.replace('\\', "/")) > 0 {
            Self::new(path)
        } else {
            Self::new(&format!("{}/{path}", self.0.trim_end_matches('/')))
        }
    }

    pub fn folder(&self) -> Self {
        self.join("..")
    }

    /// Whether the file is part of Reglow's own shader library, which nobody edits.
    pub fn is_builtin(&self) -> bool {
        self.as_str().starts_with(Self::BUILTIN_FOLDER)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether the name ends in `suffix`, such as ".effect.toml", in any case.
    pub fn ends_with(&self, suffix: &str) -> bool {
        let start = self.0.len().checked_sub(suffix.len());
        start.is_some_and(|start| self.0.as_bytes()[start..].eq_ignore_ascii_case(suffix.as_bytes()))
    }
}

/// The length of a leading `/`, `//` or `C:/`.
fn root_length(path: &str) -> usize {
    match path.as_bytes() {
        [b'/', b'/', ..] => 2,
        [b'/', ..] => 1,
        [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => 3,
        _ => 0,
    }
}

impl fmt::Display for FileName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Debug)]
pub struct File {
    pub name: FileName,
    /// The same for every name that leads to this file.
    pub identity: Arc<Path>,
    pub bytes: Bytes,
}

impl File {
    /// The content as UTF-8, without a byte-order mark. Other bytes, as in a Latin-1 comment, become U+FFFD.
    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.bytes))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("there is no such file")]
    Missing,
    #[error("it is larger than the limit of 2 GiB")]
    TooLarge,
    #[error("it is larger than the limit of 16 MiB for source code")]
    SourceTooLarge,
    #[error("{0}")]
    Other(String),
}

/// The most bytes in one file of shader code.
pub const MAX_SOURCE_FILE_BYTES: u64 = 16 << 20;

/// The only way for an importer to reach the disk. The daemon records each read, failed ones too, as a dependency.
pub trait Files: Sync {
    fn read(&self, name: &FileName) -> Result<File, ReadError>;

    /// Reads a file of code. The disk refuses one that is too large for that by its size, without reading it.
    fn read_source(&self, name: &FileName) -> Result<File, ReadError> {
        let file = self.read(name)?;
        if file.bytes.len() as u64 > MAX_SOURCE_FILE_BYTES { Err(ReadError::SourceTooLarge) } else { Ok(file) }
    }

    /// `path`, as a user wrote it, seen from `folder`. On a disk, `..` leaves the target of a linked folder.
    fn resolve(&self, folder: &FileName, path: &str) -> FileName {
        folder.join(path)
    }
}

/// Files held in memory.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(pub std::collections::BTreeMap<FileName, Bytes>);

impl<N: AsRef<str>, C: AsRef<[u8]>> FromIterator<(N, C)> for MemoryFiles {
    fn from_iter<I: IntoIterator<Item = (N, C)>>(files: I) -> Self {
        let entry = |(name, content): (N, C)| (FileName::new(name.as_ref()), Bytes::copy_from_slice(content.as_ref()));
        Self(files.into_iter().map(entry).collect())
    }
}

impl Files for MemoryFiles {
    fn read(&self, name: &FileName) -> Result<File, ReadError> {
        let bytes = self.0.get(name).ok_or(ReadError::Missing)?.clone();
        Ok(File { name: name.clone(), identity: Path::new(name.as_str()).into(), bytes })
    }
}

#[cfg(test)]
mod tests {
    use super::FileName;

    #[test]
    fn names_are_folded() {
        for (folder, path, expected) in [
            ("", "./lib/../lib\\a.glsl", "lib/a.glsl"),
            ("lib", "../../common/a", "../common/a"),
            ("..", "../a", "../../a"),
            ("lib", "/abs/a", "/abs/a"),
            ("/", "a", "/a"),
            ("lib", "C:\\shaders\\a", "C:/shaders/a"),
            ("lib", "\\\\server\\share\\a", "//server/share/a"),
        ] {
            assert_eq!(FileName::new(folder).join(path).as_str(), expected);
        }
        assert_eq!(FileName::new("a.frag").folder(), FileName::default());
    }
}
