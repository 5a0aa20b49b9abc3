//! The files behind the graph: whatever a job reads or looks for is watched from then on.

mod hints;
mod reading;
mod store;
mod tracker;
mod trail;
mod watches;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use reglow_graph::{Answer, Query, World};
use reglow_protocol::{Blob, Digest, File, FileName, ReadError};
use rustc_hash::FxHashSet;

use reading::Fingerprint;
use store::{Reading, Stamp, Store};
pub use tracker::{Observation, Tracker};
use trail::{Trail, spelling};
use watches::Watches;

/// What other threads tell the [`Tracker`].
pub enum Signal {
    Event(notify::Result<notify::Event>, SystemTime),
    /// Why events cannot be relied on.
    Unwatched(String),
    Read(Query, Reading),
    /// The queries that look different, and how long it took to check all.
    Swept(Vec<Query>, Duration),
    Offer(Blob),
}

pub type Signals = Arc<dyn Fn(Signal) + Send + Sync>;

/// The name of a path, which need not exist, as seen from a project's folder.
pub fn name_of(folder: &Path, path: &Path) -> FileName {
    trail::name_from(&real_path(folder), &real_path(path))
}

/// Where a path leads through any links, whether or not anything is there.
pub fn real_path(path: &Path) -> PathBuf {
    Trail::follow(&std::path::absolute(path).unwrap_or_else(|_| path.into()), path).end
}

pub struct Disk {
    folder: PathBuf,
    real_folder: PathBuf,
    ignored: Mutex<FxHashSet<PathBuf>>,
    store: Mutex<Store>,
    watches: Option<Mutex<Watches>>,
    signals: Signals,
}

impl Disk {
    /// Changes to `ignored` files set nothing off. Without `events`, nothing is watched.
    pub fn new(folder: &Path, ignored: &[PathBuf], events: bool, signals: Signals) -> Self {
        let real_folder = real_path(folder);
        let watches = events.then(|| Watches::new(&real_folder, signals.clone())).transpose().unwrap_or_else(|error| {
            signals(Signal::Unwatched(format!("the system sends no events ({error})")));
            None
        });
        let ignored = Mutex::new(ignored.iter().map(|path| spelling(&real_path(path))).collect());
        let watches = watches.map(Mutex::new);
        Self { folder: folder.into(), real_folder, ignored, store: Mutex::default(), watches, signals }
    }

    pub fn unsaved(&self) -> Vec<FileName> {
        self.store.lock().unsaved.iter().map(|query| query.name().clone()).collect()
    }

    pub fn ignore(&self, path: &Path) {
        self.ignored.lock().insert(spelling(&real_path(path)));
    }

    fn is_ignored(&self, path: &Path) -> bool {
        self.ignored.lock().contains(&spelling(path))
    }

    fn path(&self, query: &Query) -> PathBuf {
        self.folder.join(query.name().as_str())
    }

    /// Watches the way to a query's file. After this, no change to it goes without an event.
    fn watch(&self, query: &Query) -> Trail {
        let (path, mut previous) = (self.path(query), None);
        loop {
            let trail = Trail::follow(&path, &self.real_folder);
            if previous.as_ref() == Some(&trail) {
                return trail;
            }
            self.store.lock().set_trail(query, &trail);
            if self.watches.as_ref().is_none_or(|watches| watches.lock().ensure(&trail.folders))
                && trail.links.is_empty()
            {
                return trail;
            }
            previous = Some(trail);
        }
    }

    fn read(&self, query: &Query) -> Reading {
        let _span = tracing::info_span!("read", file = %query.name()).entered();
        self.read_at(query, &self.watch(query).end)
    }

    fn read_at(&self, query: &Query, path: &Path) -> Reading {
        let (fingerprint, mut is_torn, mut is_unsaved) = (Fingerprint::of(path), false, false);
        let was_fresh = fingerprint.is_some_and(|it| it.is_fresh());
        let answer = match query {
            Query::File(name) => {
                let mut bytes = reading::read_file(path);
                is_torn = Fingerprint::of(path) != fingerprint;
                if let Some(overlay) = self.store.lock().overlays.get(&spelling(path)) {
                    (is_torn, is_unsaved) = (false, bytes.as_ref() != Ok(overlay));
                    bytes = Ok(overlay.clone());
                }
                bytes.map(|bytes| Answer::File(File { name: name.clone(), identity: spelling(path).into(), bytes }))
            }
            Query::Presence(_) => {
                let is_missing = !path.try_exists().unwrap_or_else(|error| error.kind() != ErrorKind::NotADirectory);
                let is_missing = is_missing && !self.store.lock().overlays.contains_key(&spelling(path));
                if is_missing { Err(ReadError::Missing) } else { Ok(Answer::Present) }
            }
            Query::Listing(name) => {
                reading::list(name, path, |path| self.is_ignored(path)).map(|entries| Answer::Listing(entries.into()))
            }
            Query::Target(name) => {
                let real_folder = real_path(&self.folder);
                let is_direct = FileName::new(&real_folder.join(name.as_str()).to_string_lossy())
                    == FileName::new(&path.to_string_lossy());
                Ok(Answer::Target(if is_direct { name.clone() } else { trail::name_from(&real_folder, path) }))
            }
        };
        let answer = answer.unwrap_or_else(Answer::Failure);
        let may_recover = matches!(answer, Answer::Failure(ReadError::Other(_)));
        let stamp = Stamp { digest: reading::digest(&answer), fingerprint, was_fresh, may_recover };
        Reading { answer, stamp, is_torn, is_unsaved }
    }

    /// The queries whose answers may have changed, going by a look at each in place of events.
    fn sweep(&self, distrust_times: bool) -> Vec<Query> {
        let stamps = self.store.lock().stamps.clone();
        let differs = |query: &Query, stamp: &Stamp| match query {
            _ if stamp.may_recover => true,
            Query::File(_) => {
                (Fingerprint::of(&self.path(query)) != stamp.fingerprint || distrust_times && stamp.was_fresh)
                    && !self.is_ignored(&real_path(&self.path(query)))
            }
            _ => self.read_at(query, &real_path(&self.path(query))).stamp.digest != stamp.digest,
        };
        stamps.into_iter().filter(|(query, stamp)| differs(query, stamp)).map(|(query, _)| query).collect()
    }
}

impl World for Disk {
    fn ask(&self, query: &Query) -> (Answer, Digest) {
        if let Some(known) = self.store.lock().answer(query) {
            return known;
        }
        let reading = self.read(query);
        let mut store = self.store.lock();
        // The tracker's own reading, if one came in meanwhile, is the one that the graph is told of.
        store.answer(query).unwrap_or_else(|| {
            let fresh = (reading.answer.clone(), reading.stamp.digest);
            if store.stamps.get(query).is_none_or(|stamp| stamp.digest == reading.stamp.digest) {
                store.accept(query, reading);
            }
            fresh
        })
    }

    fn offer(&self, blob: &Blob) {
        (self.signals)(Signal::Offer(blob.clone()));
    }
}
