//! What jobs can ask about the world outside the graph.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use reglow_protocol::{Blob, Digest, File, FileName, ReadError};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Query {
    File(FileName),
    /// As `File`, within the much lower limit on the size of source code.
    Source(FileName),
    /// Which version of a file is there, for one that is too large to be read whole.
    Version(FileName),
    /// Whether anything is there.
    Presence(FileName),
    Listing(FileName),
    /// Where a folder really is, behind any links.
    Target(FileName),
}

impl Query {
    pub fn name(&self) -> &FileName {
        let (Self::File(name)
        | Self::Source(name)
        | Self::Version(name)
        | Self::Presence(name)
        | Self::Listing(name)
        | Self::Target(name)) = self;
        name
    }

    pub fn is_about_file(&self) -> bool {
        self.is_about_content() || matches!(self, Self::Version(_) | Self::Presence(_))
    }

    pub fn is_about_content(&self) -> bool {
        matches!(self, Self::File(_) | Self::Source(_))
    }
}

/// An item of a folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub name: FileName,
    /// When the file was last saved. `None` for a folder.
    pub modified: Option<SystemTime>,
}

#[derive(Clone, Debug)]
pub enum Answer {
    File(File),
    /// Where the file is, and a digest of its size and times.
    Version(PathBuf, Digest),
    Present,
    Listing(Arc<[Entry]>),
    Target(FileName),
    Failure(ReadError),
}

pub trait World: Sync {
    /// The answer, and a digest that changes whenever it does.
    fn ask(&self, query: &Query) -> (Answer, Digest);

    /// Takes a blob that will probably be part of a result.
    fn offer(&self, blob: &Blob);
}
