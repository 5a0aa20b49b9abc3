//! What the graph needs to know about the things that it builds.

use std::fmt::Display;
use std::hash::Hash;
use std::path::Path;

use reglow_protocol::net::Part;
use reglow_protocol::{FileName, Outcome};

use crate::context::{Context, Pending};

/// The keys of a project, and how to build each.
pub trait Rules: Send + Sync + Sized + 'static {
    /// Its text names it in `reglow graph`.
    type Key: Clone + Eq + Hash + Display + Send + Sync + 'static;
    /// A value that equals the previous one ends a rebuild.
    type Value: PartialEq + Send + Sync + 'static;

    /// The absolute folder that file names are relative to.
    fn folder(&self) -> &Path;

    /// The key that keeps all others alive.
    fn root(&self) -> Self::Key;

    /// Builds a key from nothing but what `context` gives. An outcome without a value keeps the last good one.
    fn run(&self, key: &Self::Key, context: &Context<Self::Key, Self::Value>) -> Result<Outcome<Self::Value>, Pending>;

    /// What viewers get of a value. No two keys may give a part of the same id.
    fn parts(&self, key: &Self::Key, value: &Self::Value) -> Vec<Part>;

    /// The effect, model or texture that a key processes, as the project names it.
    fn asset(&self, key: &Self::Key) -> Option<FileName>;

    /// Whether the job may take long, as decoding does. Such jobs queue apart from the others.
    fn is_heavy(&self, key: &Self::Key) -> bool;

    /// How many files of this one's kind a folder's listing holds: the newest ones. Where only the latest save
    /// matters, a low number makes a huge folder cost no more than a small one.
    fn most_listed(&self, _file: &FileName) -> usize {
        usize::MAX
    }
}
