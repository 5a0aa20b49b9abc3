//! A job's view of files and other keys. Whatever it looks at becomes a dependency.

use std::hash::Hash;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::{Mutex, RwLock};
use reglow_protocol::{Blob, Digest, File, FileName, Files, ReadError};
use rustc_hash::FxHashMap;

use crate::world::{Answer, Entry, Query, World};

/// A moment in the graph's own order of events.
pub(super) type Tick = u64;

/// For each key that has finished a run: when its value last changed, and the last good one.
pub(super) type Values<K, V> = RwLock<FxHashMap<K, (Tick, Option<Arc<V>>)>>;

/// A key that a job needs has not been built yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pending;

pub(super) enum Edge {
    /// With the version that the job saw, if there was one.
    Need(Option<Tick>),
    Want,
}

pub(super) struct Record<K> {
    pub reads: FxHashMap<Query, (Answer, Digest)>,
    pub edges: Vec<(K, Edge)>,
}

/// `K` and `V` are the project's keys and values.
pub struct Context<'a, K, V> {
    pub(super) values: &'a Values<K, V>,
    pub(super) previous: Option<&'a V>,
    pub(super) superseded: &'a Arc<AtomicBool>,
    pub(super) world: &'a dyn World,
    pub(super) record: Mutex<Record<K>>,
}

impl<K: Eq + Hash, V> Context<'_, K, V> {
    /// The last good value of `key`, or `None` if it has only ever failed. The job runs again when that changes.
    ///
    /// A job that returns the [`Pending`] runs again once all the keys that it asked for are built, so ask for all of
    /// them before returning. A job may also carry on without the value.
    pub fn need(&self, key: K) -> Result<Option<Arc<V>>, Pending> {
        let found = self.values.read().get(&key).cloned();
        self.record.lock().edges.push((key, Edge::Need(found.as_ref().map(|(version, _)| *version))));
        found.map(|(_, value)| value).ok_or(Pending)
    }

    /// Has `key` built and kept up to date, without depending on it. Keys that are first named earlier go first.
    pub fn want(&self, key: K) {
        self.record.lock().edges.push((key, Edge::Want));
    }

    /// This key's last good value.
    pub fn previous(&self) -> Option<&V> {
        self.previous
    }

    /// A file's path and version, for a job that has another program read it. The job runs again after each save.
    pub fn version(&self, name: &FileName) -> Result<(PathBuf, Digest), ReadError> {
        match self.ask(Query::Version(name.clone())) {
            Answer::Version(path, version) => Ok((path, version)),
            Answer::Failure(error) => Err(error),
            _ => Err(ReadError::Missing),
        }
    }

    /// Whether reading a file would find something, without depending on its content.
    pub fn exists(&self, name: &FileName) -> bool {
        matches!(self.ask(Query::Presence(name.clone())), Answer::Present)
    }

    /// A folder's files and folders by name, without hidden ones and Reglow's own output, and within
    /// [`Rules::most_listed`]. It is empty if the folder cannot be read.
    pub fn list(&self, folder: &FileName) -> Arc<[Entry]> {
        match self.ask(Query::Listing(folder.clone())) {
            Answer::Listing(entries) => entries,
            _ => Arc::default(),
        }
    }

    /// Starts a finished blob on its way to the viewers, while the job makes the rest.
    pub fn offer(&self, blob: &Blob) {
        if !self.is_superseded() {
            self.world.offer(blob);
        }
    }

    /// Whether the result will be dropped, so that a long job may as well stop.
    pub fn is_superseded(&self) -> bool {
        self.superseded.load(Ordering::Relaxed)
    }

    /// The flag behind [`Self::is_superseded`], for code that has no context.
    pub fn superseded_flag(&self) -> Arc<AtomicBool> {
        self.superseded.clone()
    }

    fn content(&self, query: Query) -> Result<File, ReadError> {
        match self.ask(query) {
            Answer::File(file) => Ok(file),
            Answer::Failure(error) => Err(error),
            Answer::Version(..) | Answer::Present | Answer::Listing(_) | Answer::Target(_) => Err(ReadError::Missing),
        }
    }

    /// One job always gets the same answer to one query.
    fn ask(&self, query: Query) -> Answer {
        if let Some((answer, _)) = self.record.lock().reads.get(&query) {
            return answer.clone();
        }
        let fresh = self.world.ask(&query);
        self.record.lock().reads.entry(query).or_insert(fresh).0.clone()
    }
}

impl<K: Eq + Hash + Send + Sync, V: Send + Sync> Files for Context<'_, K, V> {
    fn read(&self, name: &FileName) -> Result<File, ReadError> {
        self.content(Query::File(name.clone()))
    }

    fn read_source(&self, name: &FileName) -> Result<File, ReadError> {
        self.content(Query::Source(name.clone()))
    }

    fn resolve(&self, folder: &FileName, path: &str) -> FileName {
        let path = path.replace('\\', "/");
        let (mut folder, mut start, mut end) = (folder.clone(), 0, 0);
        for part in path.split_inclusive('/') {
            if matches!(part, ".." | "../") {
                let left = folder.join(&path[start..end]);
                folder = match self.ask(Query::Target(left.clone())) {
                    Answer::Target(target) => target.folder(),
                    _ => left.folder(),
                };
                start = end + part.len();
            }
            end += part.len();
        }
        folder.join(if start == 0 { &path } else { path[start..].trim_start_matches('/') })
    }
}
