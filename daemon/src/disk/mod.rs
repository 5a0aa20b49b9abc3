//! The files behind the graph: whatever a job reads or looks for is watched from then on.

mod hints;
mod listing;
mod own;
mod reading;
mod route;
mod signal;
mod store;
mod tracker;
mod watches;

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use reglow_graph::{Answer, Query, World};
use reglow_protocol::{Blob, Digest, File, FileName, MAX_ASSET_BYTES, MAX_SOURCE_FILE_BYTES, ReadError};
use rustc_hash::{FxHashMap, FxHashSet};

use listing::{Folder, Listing, MostListed};
use own::OwnFiles;
use reading::Fingerprint;
use route::Route;
pub use route::{comparable, name_of, real_path};
pub use signal::Signal;
use signal::Signals;
use store::{Reading, Stamp, Store};
pub use tracker::{Observation, Tracker};
use watches::Watches;

pub struct Disk {
    folder: PathBuf,
    real_folder: PathBuf,
    own: OwnFiles,
    most_listed: MostListed,
    /// The listings that events keep current, each with the names that events have told of since it was last read.
    listings: Mutex<FxHashMap<Query, (Listing, FxHashSet<String>)>>,
    store: Mutex<Store>,
    watches: Option<Mutex<Watches>>,
    signals: Signals,
}

impl Disk {
    /// Changes to `outputs` set nothing off. Without `events`, nothing is watched.
    pub fn new(folder: &Path, outputs: &[PathBuf], most_listed: MostListed, events: bool, signals: Signals) -> Self {
        let real_folder = real_path(folder);
        let watches = events.then(|| Watches::new(&real_folder, signals.clone())).transpose().unwrap_or_else(|error| {
            signals(Signal::Unwatched(format!("the system sends no events ({error})")));
            None
        });
        let (own, watches) = (OwnFiles::new(outputs), watches.map(Mutex::new));
        let (listings, store) = Default::default();
        Self { folder: folder.into(), real_folder, own, most_listed, listings, store, watches, signals }
    }

    pub fn unsaved(&self) -> Vec<FileName> {
        let names = BTreeSet::from_iter(self.store.lock().unsaved.iter().map(|query| query.name().clone()));
        names.into_iter().collect()
    }

    fn path(&self, query: &Query) -> PathBuf {
        self.folder.join(query.name().as_str())
    }

    /// Watches the way to a query's file. After this, no change to it goes without an event.
    fn watch(&self, query: &Query) -> Route {
        let (path, mut previous) = (self.path(query), None);
        loop {
            let route = Route::follow(&path, &self.real_folder);
            if previous.as_ref() == Some(&route) {
                return route;
            }
            self.store.lock().set_route(query, &route);
            if self.watches.as_ref().is_none_or(|watches| watches.lock().ensure(&route.folders))
                && route.links.is_empty()
            {
                return route;
            }
            previous = Some(route);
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
            Query::File(name) | Query::Source(name) => {
                let mut bytes = match query {
                    Query::Source(_) => reading::read_file(path, MAX_SOURCE_FILE_BYTES, ReadError::SourceTooLarge),
                    _ => reading::read_file(path, MAX_ASSET_BYTES, ReadError::TooLarge),
                };
                is_torn = Fingerprint::of(path) != fingerprint;
                if let Some(overlay) = self.store.lock().overlays.get(&comparable(path)) {
                    (is_torn, is_unsaved) = (false, bytes.as_ref() != Ok(overlay));
                    bytes = Ok(overlay.clone());
                }
                bytes.map(|bytes| Answer::File(File { name: name.clone(), identity: comparable(path).into(), bytes }))
            }
            Query::Version(_) => reading::version(path),
            Query::Presence(_) => {
                let is_missing = !path.try_exists().unwrap_or_else(|error| error.kind() != ErrorKind::NotADirectory);
                let is_missing = is_missing && !self.store.lock().overlays.contains_key(&comparable(path));
                if is_missing { Err(ReadError::Missing) } else { Ok(Answer::Present) }
            }
            Query::Listing(name) => self.list(query, self.folder_at(name, path)).map_err(reading::read_error),
            Query::Target(name) => {
                let real_folder = real_path(&self.folder);
                let is_direct = FileName::new(&real_folder.join(name.as_str()).to_string_lossy())
                    == FileName::new(&path.to_string_lossy());
                Ok(Answer::Target(if is_direct { name.clone() } else { route::name_from(&real_folder, path) }))
            }
        };
        let answer = answer.unwrap_or_else(Answer::Failure);
        let may_recover = matches!(answer, Answer::Failure(ReadError::Other(_)));
        let stamp = Stamp { digest: reading::digest(&answer), fingerprint, was_fresh, may_recover };
        Reading { answer, stamp, is_torn, is_unsaved }
    }

    fn folder_at<'a>(&'a self, name: &'a FileName, path: &'a Path) -> Folder<'a> {
        Folder { name, path, own: &self.own, most_listed: &self.most_listed }
    }

    /// Scans a folder once, and after that looks only at the names that events have told of.
    fn list(&self, query: &Query, folder: Folder) -> std::io::Result<Answer> {
        // The lock is held through a scan, so that an event from that time is noted afterwards and not lost.
        let mut listings = self.listings.lock();
        let (listing, touched) = match listings.entry(query.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert((Listing::scan(folder)?, FxHashSet::default())),
        };
        touched.drain().for_each(|name| listing.refresh(folder, name));
        Ok(Answer::Listing(listing.entries(folder).into()))
    }

    /// Has the next read of a listing scan its folder anew.
    fn forget_listing(&self, query: &Query) {
        if matches!(query, Query::Listing(_)) {
            self.listings.lock().remove(query);
        }
    }

    /// The queries whose answers may have changed, going by a look at each in place of events.
    fn sweep(&self, distrust_times: bool) -> Vec<Query> {
        let stamps = self.store.lock().stamps.clone();
        let differs = |query: &Query, stamp: &Stamp| match query {
            _ if stamp.may_recover => true,
            Query::Listing(name) => {
                let path = real_path(&self.path(query));
                let folder = self.folder_at(name, &path);
                let answer = Listing::scan(folder).map(|mut listing| Answer::Listing(listing.entries(folder).into()));
                let answer = answer.unwrap_or_else(|error| Answer::Failure(reading::read_error(error)));
                reading::digest(&answer) != stamp.digest
            }
            Query::File(_) | Query::Source(_) => {
                (Fingerprint::of(&self.path(query)) != stamp.fingerprint || distrust_times && stamp.was_fresh)
                    && !self.own.has_path(&real_path(&self.path(query)))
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
