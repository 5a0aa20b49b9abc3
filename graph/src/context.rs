//! A job, and its view of files and other keys. Whatever it looks at becomes a dependency.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::{Mutex, RwLock};
use reglow_protocol::{Blob, Diagnostic, Digest, File, FileName, Files, Outcome, Place, ReadError, panic_text};
use rustc_hash::FxHashMap;

use super::{Answer, Entry, MaybeValue, Pending, Query, Rules, Tick, World};

/// For each key that has finished a run: when its value last changed, and the last good one.
pub(super) type Values<R> = RwLock<FxHashMap<<R as Rules>::Key, (Tick, MaybeValue<R>)>>;

pub(super) enum Edge {
    /// With the version that the job saw, if there was one.
    Need(Option<Tick>),
    Want,
}

pub(super) struct Record<K> {
    pub reads: FxHashMap<Query, (Answer, Digest)>,
    pub edges: Vec<(K, Edge)>,
}

pub struct Context<'a, R: Rules> {
    job: &'a Job<R>,
    world: &'a dyn World,
    record: Mutex<Record<R::Key>>,
}

impl<R: Rules> Context<'_, R> {
    /// The last good value of `key`, or `None` if it has only ever failed. The job runs again when that changes.
    ///
    /// A job that returns the [`Pending`] runs again once all the keys that it asked for are built, so ask for all of
    /// them before returning. A job may also carry on without the value.
    pub fn need(&self, key: R::Key) -> Result<Option<Arc<R::Value>>, Pending> {
        let found = self.job.values.read().get(&key).cloned();
        self.record.lock().edges.push((key, Edge::Need(found.as_ref().map(|(version, _)| *version))));
        found.map(|(_, value)| value).ok_or(Pending)
    }

    /// Has `key` built and kept up to date, without depending on it. Keys that are first named earlier go first.
    pub fn want(&self, key: R::Key) {
        self.record.lock().edges.push((key, Edge::Want));
    }

    /// This key's last good value.
    pub fn previous(&self) -> Option<&R::Value> {
        self.job.previous.as_deref()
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
        self.job.superseded.load(Ordering::Relaxed)
    }

    /// The flag behind [`Self::is_superseded`], for code that has no context.
    pub fn superseded_flag(&self) -> Arc<AtomicBool> {
        self.job.superseded.clone()
    }

    fn content(&self, query: Query) -> Result<File, ReadError> {
        match self.ask(query) {
            Answer::File(file) => Ok(file),
            Answer::Failure(error) => Err(error),
            Answer::Present | Answer::Listing(_) | Answer::Target(_) => Err(ReadError::Missing),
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

impl<R: Rules> Files for Context<'_, R> {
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

/// One run of one key, for any thread.
pub struct Job<R: Rules> {
    pub(super) started: Tick,
    pub(super) key: R::Key,
    pub(super) rules: Arc<R>,
    pub(super) values: Arc<Values<R>>,
    pub(super) previous: Option<Arc<R::Value>>,
    pub(super) superseded: Arc<AtomicBool>,
}

/// The result of a [`Job`]. A value that equals the previous one is absent.
pub struct Done<R: Rules> {
    pub(super) started: Tick,
    pub(super) result: Result<Outcome<R::Value>, Pending>,
    pub(super) is_good: bool,
    pub(super) reads: Vec<(Query, Digest)>,
    pub(super) edges: Vec<(R::Key, Edge)>,
}

impl<R: Rules> Job<R> {
    pub fn run(self, world: &dyn World) -> Done<R> {
        let _span = tracing::info_span!("job", key = %self.key).entered();
        let record = Mutex::new(Record { reads: FxHashMap::default(), edges: Vec::new() });
        let context = Context { job: &self, world, record };
        let result = catch_unwind(AssertUnwindSafe(|| self.rules.run(&self.key, &context)));
        let Record { reads, edges } = context.record.into_inner();
        let reads: Vec<_> = reads.into_iter().map(|(query, (_, digest))| (query, digest)).collect();
        let mut result = result.unwrap_or_else(|panic| {
            let file = self.rules.asset(&self.key).or_else(|| reads.first().map(|(query, _)| query.name().clone()));
            let message = format!("Reglow failed on {}: {}", self.key, panic_text(&*panic));
            let error = Diagnostic::error(Place::file(&file.unwrap_or_default()), message);
            Ok(Err(error.with_hint("this is a bug in Reglow")).into())
        });
        let is_good = result.as_ref().is_ok_and(|outcome| outcome.value.is_some());
        if let Ok(outcome) = &mut result {
            outcome.value.take_if(|value| Some(&*value) == self.previous.as_deref());
        }
        Done { started: self.started, result, is_good, reads, edges }
    }
}
