//! Reading files. Nothing is mapped or held open, so that editors can always save.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use reglow_graph::Answer;
use reglow_protocol::{Digest, ReadError};

/// What the system says about a file. A change of it is a hint; only the content decides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fingerprint {
    pub bytes: u64,
    modified: Option<SystemTime>,
    /// The inode and the time of its last change, which no tool can set back.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl Fingerprint {
    pub fn of(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().as_ref().map(Self::new)
    }

    fn new(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        Self {
            bytes: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            inode: (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
        }
    }

    /// Whether another save could still fall into the same tick of the file system's clock.
    pub fn is_fresh(&self) -> bool {
        self.modified.is_some_and(|modified| {
            let is_coarse = modified.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|time| time.subsec_nanos() == 0);
            modified.elapsed().is_ok_and(|age| age < Duration::from_millis(if is_coarse { 2000 } else { 20 }))
        })
    }
}

/// A file of more than `limit` bytes is refused with `too_large`, unread.
pub fn read_file(path: &Path, limit: u64, too_large: ReadError) -> Result<Bytes, ReadError> {
    let metadata = regular_file(path)?;
    if metadata.len() > limit {
        return Err(too_large);
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(metadata.len() as usize).map_err(|error| ReadError::Other(error.to_string()))?;
    fs::File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes)).map_err(read_error)?;
    Ok(bytes.into())
}

pub fn version(path: &Path) -> Result<Answer, ReadError> {
    let fingerprint = Fingerprint::new(&regular_file(path)?);
    Ok(Answer::Version(path.into(), Digest::of(&format!("{fingerprint:?} {path:?}"))))
}

fn regular_file(path: &Path) -> Result<Metadata, ReadError> {
    let metadata = fs::metadata(path).map_err(read_error)?;
    if !metadata.is_file() {
        let what = if metadata.is_dir() { "it is a folder" } else { "it is not a regular file" };
        return Err(ReadError::Other(what.into()));
    }
    Ok(metadata)
}

pub fn read_error(error: io::Error) -> ReadError {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => ReadError::Missing,
        _ => ReadError::Other(error.to_string()),
    }
}

pub fn digest(answer: &Answer) -> Digest {
    match answer {
        Answer::File(file) => Digest::of(&(Digest::of_bytes(&file.bytes), file.identity.to_string_lossy())),
        Answer::Listing(entries) => Digest::of(&Vec::from_iter(entries.iter().map(|entry| {
            // Serde refuses a time before 1970.
            (&entry.name, entry.modified.map(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok()))
        }))),
        Answer::Version(_, version) => *version,
        Answer::Present => Digest::default(),
        Answer::Target(name) => Digest::of(name),
        Answer::Failure(error) => Digest::of(&error.to_string()),
    }
}
