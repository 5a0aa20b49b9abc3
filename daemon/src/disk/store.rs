//! The last accepted answer to each query, and which paths bear on which queries.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use reglow_graph::{Answer, Query};
use reglow_protocol::Digest;
use rustc_hash::{FxHashMap, FxHashSet};

use super::reading::Fingerprint;
use super::route::{Route, comparable};

/// Content past either limit is kept only until the jobs that it set off are done.
const LARGEST_KEPT_FILE: usize = 1 << 20;
const KEPT_BYTES: usize = 64 << 20;

/// One look at the disk.
pub struct Reading {
    pub answer: Answer,
    pub stamp: Stamp,
    /// The file changed while it was read.
    pub is_torn: bool,
    /// The answer is an editor's text, and the disk holds another.
    pub is_unsaved: bool,
}

#[derive(Clone, Copy)]
pub struct Stamp {
    pub digest: Digest,
    pub fingerprint: Option<Fingerprint>,
    pub was_fresh: bool,
    /// Reading failed in a way that can pass without an event, as when another program has locked the file.
    pub may_recover: bool,
}

#[derive(Default)]
pub struct Store {
    routes: FxHashMap<Query, Route>,
    by_stop: BTreeMap<PathBuf, FxHashSet<Query>>,
    pub stamps: FxHashMap<Query, Stamp>,
    answers: FxHashMap<Query, Answer>,
    answer_bytes: usize,
    over_budget: Vec<Query>,
    /// By the [`comparable`] of a route's end.
    pub overlays: FxHashMap<PathBuf, Bytes>,
    pub unsaved: BTreeSet<Query>,
    may_watch_too_much: bool,
}

fn size(answer: &Answer) -> usize {
    if let Answer::File(file) = answer { file.bytes.len() } else { 0 }
}

impl Store {
    pub fn answer(&self, query: &Query) -> Option<(Answer, Digest)> {
        Some((self.answers.get(query)?.clone(), self.stamps.get(query)?.digest))
    }

    pub fn accept(&mut self, query: &Query, reading: Reading) {
        self.drop_answer(query);
        self.answer_bytes += size(&reading.answer);
        if size(&reading.answer) > LARGEST_KEPT_FILE || self.answer_bytes > KEPT_BYTES {
            self.over_budget.push(query.clone());
        }
        self.answers.insert(query.clone(), reading.answer);
        self.stamps.insert(query.clone(), reading.stamp);
        match reading.is_unsaved {
            true => self.unsaved.insert(query.clone()),
            false => self.unsaved.remove(query),
        };
    }

    pub fn set_route(&mut self, query: &Query, route: &Route) {
        if self.routes.get(query) != Some(route) {
            self.drop_route(query);
            route.stops().for_each(|stop| _ = self.by_stop.entry(stop).or_default().insert(query.clone()));
            self.routes.insert(query.clone(), route.clone());
        }
    }

    /// The queries that lead to or through `path`, each with whether it stops right there.
    pub fn under(&self, path: &Path) -> Vec<(Query, bool)> {
        let path = comparable(path);
        let stops = self.by_stop.range::<Path, _>((Bound::Included(path.as_path()), Bound::Unbounded));
        stops
            .take_while(|(stop, _)| stop.starts_with(&path))
            .flat_map(|(stop, queries)| queries.iter().map(|query| (query.clone(), *stop == path)))
            .collect()
    }

    pub fn at(&self, path: &Path) -> Vec<Query> {
        self.by_stop.get(&comparable(path)).into_iter().flatten().cloned().collect()
    }

    /// Drops unread queries and content over the budget. Returns the folders to go on watching, if they may be fewer.
    pub fn tidy(&mut self, unread: &[Query]) -> Option<FxHashSet<PathBuf>> {
        for query in unread {
            self.drop_answer(query);
            self.drop_route(query);
            self.stamps.remove(query);
            self.unsaved.remove(query);
        }
        std::mem::take(&mut self.over_budget).iter().for_each(|query| self.drop_answer(query));
        let folders = || self.routes.values().flat_map(|route| &route.folders).cloned().collect();
        std::mem::take(&mut self.may_watch_too_much).then(folders)
    }

    fn drop_answer(&mut self, query: &Query) {
        self.answer_bytes -= self.answers.remove(query).as_ref().map_or(0, size);
    }

    fn drop_route(&mut self, query: &Query) {
        let Some(route) = self.routes.remove(query) else { return };
        self.may_watch_too_much = true;
        for stop in route.stops() {
            if self.by_stop.get_mut(&stop).is_some_and(|queries| queries.remove(query) && queries.is_empty()) {
                self.by_stop.remove(&stop);
            }
        }
    }
}
