//! New content for a file that may exist already.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use file_id::{FileId, get_file_id};
use tempfile::NamedTempFile;

use crate::cannot_write;

/// How long to wait for another program, such as a virus scanner, to let go of a file.
const PATIENCE: Duration = Duration::from_secs(2);

/// Writes through links, and keeps a file's kind, mode, owner and hard links. The default one protects no file.
#[derive(Default)]
pub struct Writer {
    sources: HashSet<FileId>,
}

impl Writer {
    /// A writer that refuses these files, under whatever name they are reached.
    pub fn protecting(sources: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        Self { sources: sources.into_iter().filter_map(|path| get_file_id(path).ok()).collect() }
    }

    pub fn is_source(&self, path: &Path) -> bool {
        !self.sources.is_empty() && get_file_id(path).is_ok_and(|id| self.sources.contains(&id))
    }

    /// Gives the error that a write would, if that is known beforehand.
    pub fn check(&self, path: &Path) -> anyhow::Result<()> {
        let check = || {
            ensure!(!self.is_source(path), "it is one of the project's sources");
            let Ok(metadata) = path.metadata() else { return Ok(()) };
            ensure!(!metadata.is_dir(), "it is a folder");
            ensure!(!metadata.permissions().readonly(), "it is read-only");
            Ok(())
        };
        check().with_context(|| cannot_write(path))
    }

    pub fn write(&self, path: &Path, fill: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>) -> anyhow::Result<()> {
        self.stage(path, fill)?.commit()
    }

    /// Makes the content without touching the file. A full disk shows here.
    pub fn stage(
        &self,
        path: &Path,
        fill: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>,
    ) -> anyhow::Result<Staged> {
        self.check(path)?;
        let stage = || {
            let staged = Staged::open(path)?;
            let mut buffer = BufWriter::new(staged.content.as_file());
            fill(&mut buffer)?;
            buffer.flush()?;
            drop(buffer);
            anyhow::Ok(staged)
        };
        stage().with_context(|| cannot_write(path))
    }
}

/// A file's next content, in a temporary file that goes when this is dropped.
pub struct Staged {
    path: PathBuf,
    content: NamedTempFile,
    method: Method,
}

enum Method {
    /// The temporary file takes this name, so that no reader sees part of it.
    Rename(PathBuf),
    /// This file is overwritten, because a new one would lack its hard links or its owner, or cannot be made there.
    Overwrite(File),
    /// The path is opened and written: it is a pipe, a device, or a link to a file that is still to be made.
    Stream,
}

impl Staged {
    fn open(path: &Path) -> io::Result<Self> {
        let (content, method) = match path.metadata() {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            Err(_) if !path.is_symlink() => (beside(path)?, Method::Rename(path.into())),
            Ok(metadata) if metadata.is_file() => {
                let (real, old) = (fs::canonicalize(path)?, patiently(|| open_to_write(path))?);
                match beside(&real) {
                    Ok(new) if link_count(&old)? == 1 && copy_owner_and_mode(&old, new.as_file()).is_ok() => {
                        (new, Method::Rename(real))
                    }
                    _ => (NamedTempFile::new()?, Method::Overwrite(old)),
                }
            }
            _ => (NamedTempFile::new()?, Method::Stream),
        };
        Ok(Self { path: path.into(), content, method })
    }

    pub fn commit(self) -> anyhow::Result<()> {
        let Self { path, mut content, method } = self;
        let commit = || match method {
            Method::Rename(name) => patiently(|| rename(&mut content, &name)),
            Method::Overwrite(file) => overwrite(&file, content.as_file()),
            Method::Stream => {
                content.rewind()?;
                io::copy(&mut content, &mut File::create(&path)?).map(drop)
            }
        };
        commit().with_context(|| cannot_write(&path))
    }
}

fn open_to_write(path: &Path) -> io::Result<File> {
    File::options().write(true).open(path)
}

/// Windows cannot replace a file that a picture viewer keeps open, though it often lets that be overwritten.
fn rename(content: &mut NamedTempFile, name: &Path) -> io::Result<()> {
    // Unlike `NamedTempFile::persist`, this replaces an open file wherever Windows can.
    match fs::rename(content.path(), name) {
        Err(error) if is_in_use(&error) => overwrite(&open_to_write(name).map_err(|_| error)?, content.as_file()),
        renamed => renamed.map(|()| content.disable_cleanup(true)),
    }
}

/// Whether Windows has refused, as it does while another program has the file open.
fn is_in_use(error: &io::Error) -> bool {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    const LOCK_VIOLATION: i32 = 33;
    const USER_MAPPED_FILE: i32 = 1224;
    cfg!(windows)
        && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION | LOCK_VIOLATION | USER_MAPPED_FILE))
}

/// Tries again for a while if the file is in use.
fn patiently<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match attempt() {
            Err(error) if is_in_use(&error) && Instant::now() < deadline => std::thread::sleep(PATIENCE / 200),
            result => return result,
        }
    }
}

/// A hidden file in the folder of `path`. It is opened as any other file is, so it gets the user's usual permissions.
fn beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    tempfile::Builder::new().make_in(folder, |path| File::create_new(path))
}

/// The part past the old end is written first, so a full disk shows while the old content is still whole.
fn overwrite(mut file: &File, mut content: &File) -> io::Result<()> {
    let (old, new) = (file.metadata()?.len(), content.metadata()?.len());
    let mut copy = |start: u64, length: u64| {
        content.seek(SeekFrom::Start(start))?;
        file.seek(SeekFrom::Start(start))?;
        io::copy(&mut content.take(length), &mut file)
    };
    if let Err(error) = copy(old, new.saturating_sub(old)) {
        file.set_len(old)?;
        return Err(error);
    }
    copy(0, old.min(new))?;
    file.set_len(new)
}

fn link_count(file: &File) -> io::Result<u64> {
    #[cfg(unix)]
    return Ok(std::os::unix::fs::MetadataExt::nlink(&file.metadata()?));
    #[cfg(windows)]
    return Ok(winapi_util::file::information(file)?.number_of_links());
}

fn copy_owner_and_mode(from: &File, to: &File) -> io::Result<()> {
    let metadata = from.metadata()?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        fchown(to, Some(metadata.uid()), Some(metadata.gid()))?;
    }
    to.set_permissions(metadata.permissions())
}
