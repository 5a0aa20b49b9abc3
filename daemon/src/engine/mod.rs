//! The one pipeline behind every command: file events in, revisions out.

mod revision;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use reglow_graph::{Done, Graph, Query, Rules};
use reglow_protocol::net::{PartId, Update};
use reglow_protocol::{Blob, FileName, Report, Snapshot};
use rustc_hash::FxHashMap;
use tokio::sync::mpsc;

use crate::disk::{Disk, Observation, Signal, Tracker};
use crate::pool::Pool;

/// Files that change together show together, unless one of them takes longer than this.
const PATIENCE: Duration = Duration::from_millis(100);
/// When no light job has ended for this long, those that run have turned out slow and the next ones start beside them.
const CONGESTION: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Watch {
    /// Files are read once. Overlays still work.
    Never,
    /// The system's events, and polling where they fail.
    #[default]
    Events,
    Polling,
}

impl Watch {
    /// The name of this system's source of [`Self::Events`].
    pub fn event_source() -> String {
        format!("{:?}", <notify::RecommendedWatcher as notify::Watcher>::kind())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub watch: Watch,
    /// What this process writes, apart from pictures, which carry a mark. No listing has these paths, and their
    /// changes set nothing off.
    pub ignored: Vec<PathBuf>,
}

#[derive(Clone, Debug)]
pub enum Step {
    /// A new revision, which is already part of [`Engine::snapshot`]. The first covers every asset.
    Built(Update),
    /// The work that the last revision left is done, and made no new one.
    Settled,
    /// Only [`Report::unsaved`] has changed.
    Amended(Arc<Report>),
    /// The first build is taking a while.
    Progress { done: usize, total: usize },
    /// Part of a result that is still being made.
    Blob(Blob),
    /// Why the engine has begun to poll.
    Polling(String),
}

enum Message<R: Rules> {
    Signal(Signal),
    Done(Done<R>),
}

/// Results that are gathered into one revision.
#[derive(Clone, Copy)]
struct Batch {
    deadline: Instant,
    has_edit: bool,
}

pub struct Engine<R: Rules> {
    graph: Graph<R>,
    disk: Arc<Disk>,
    tracker: Tracker,
    pool: Pool,
    slots: usize,
    sender: mpsc::UnboundedSender<Message<R>>,
    messages: mpsc::UnboundedReceiver<Message<R>>,
    snapshot: Snapshot,
    parts: FxHashMap<R::Key, Vec<PartId>>,
    batch: Option<Batch>,
    /// Files whose change no revision has told of yet.
    edits: BTreeMap<Query, SystemTime>,
    /// Whether the last revision left some of its edits' work for the next.
    has_remainder: bool,
    started: SystemTime,
    /// When to try again to publish.
    retry: Option<Instant>,
    /// Since when new errors have waited for quiet.
    holding_since: Option<Instant>,
    congested_until: Option<Instant>,
}

impl<R: Rules> Engine<R> {
    /// Starts the first build.
    pub fn new(rules: R, options: &Options) -> Self {
        let (sender, messages) = mpsc::unbounded_channel();
        let sink = sender.clone();
        let signals = Arc::new(move |signal| drop(sink.send(Message::Signal(signal))));
        let (rules, has_events) = (Arc::new(rules), options.watch == Watch::Events);
        let most_listed = Box::new({
            let rules = rules.clone();
            move |file: &FileName| rules.most_listed(file)
        });
        let disk = Arc::new(Disk::new(rules.folder(), &options.ignored, most_listed, has_events, signals));
        let mut engine = Self {
            graph: Graph::new(rules),
            tracker: Tracker::new(disk.clone(), options.watch != Watch::Never, options.watch == Watch::Polling),
            disk,
            pool: Pool::new(),
            // One more than the cores, so that none idles while a result is handed over.
            slots: std::thread::available_parallelism().map_or(1, usize::from) + 1,
            sender,
            messages,
            snapshot: Snapshot::default(),
            parts: FxHashMap::default(),
            batch: None,
            edits: BTreeMap::new(),
            has_remainder: false,
            started: SystemTime::now(),
            holding_since: None,
            congested_until: None,
            retry: Some(Instant::now() + PATIENCE),
        };
        engine.start_jobs(Instant::now());
        engine
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    pub fn graph(&self) -> &Graph<R> {
        &self.graph
    }

    /// Whether the snapshot holds the result of all work so far.
    pub fn is_up_to_date(&self) -> bool {
        self.graph.is_idle() && !self.graph.has_news()
    }

    /// Has `text` stand in for a file, under every name that leads to it, until `None`.
    pub fn set_overlay(&mut self, path: &Path, text: Option<String>) {
        self.tracker.set_overlay(path, text, Instant::now());
    }

    /// The files that the project reads or looks for. No output may replace one.
    pub fn sources(&self) -> impl Iterator<Item = PathBuf> {
        let files = self.graph.queries().filter(|query| query.is_about_file());
        files.map(|query| self.graph.rules().folder().join(query.name().as_str()))
    }

    /// Works until there is something to tell. Nothing is lost if the future is dropped. It needs tokio's timer.
    pub async fn next(&mut self) -> Step {
        let mut first = None;
        loop {
            while let Some(message) = first.take().or_else(|| self.messages.try_recv().ok()) {
                match message {
                    Message::Signal(Signal::Offer(blob)) => return Step::Blob(blob),
                    Message::Signal(signal) => self.tracker.handle(signal, Instant::now()),
                    Message::Done(done) => self.graph.finish(done),
                }
            }
            if let Some(step) = self.advance(Instant::now()) {
                return step;
            }
            first = match self.tracker.deadline().into_iter().chain(self.retry).chain(self.congested_until).min() {
                Some(deadline) => tokio::time::timeout_at(deadline.into(), self.messages.recv()).await.ok().flatten(),
                None => self.messages.recv().await,
            };
        }
    }

    fn advance(&mut self, now: Instant) -> Option<Step> {
        self.tracker.advance(now, &self.pool);
        for Observation { query, digest, noticed } in std::mem::take(&mut self.tracker.observations) {
            if !self.batch.is_some_and(|batch| batch.has_edit && now < batch.deadline)
                && self.graph.is_news(&query, digest)
            {
                self.graph.begin_burst();
                self.batch = Some(Batch { deadline: now + PATIENCE, has_edit: true });
            }
            if self.graph.observe(&query, digest) && query.is_about_file() {
                self.edits.insert(query, noticed);
            }
        }
        self.start_jobs(now);
        if let Some(reason) = self.tracker.polling_reason.take() {
            return Some(Step::Polling(reason));
        }
        let step = if self.snapshot.revision == 0 { self.finish_first_build(now) } else { self.finish_batch(now) };
        if step.is_none() && self.graph.is_at_rest() && !self.tracker.is_reading() {
            self.tracker.tidy(&self.graph.take_unread());
        }
        step.or_else(|| self.settle()).or_else(|| self.amend())
    }

    fn start_jobs(&mut self, now: Instant) {
        if self.congested_until.take_if(|until| *until <= now).is_some() {
            self.graph.set_aside_light_jobs(self.slots * 4);
        }
        while let Some(job) = self.graph.next_job(self.slots) {
            let (disk, sender) = (self.disk.clone(), self.sender.clone());
            self.pool.spawn(move || job.run(&*disk), move |done| drop(sender.send(Message::Done(done))));
            self.congested_until = None;
        }
        // The first build shows nothing until all is done, so there the order makes no difference.
        let is_congested = self.graph.is_congested() && self.snapshot.revision > 0;
        self.congested_until = is_congested.then(|| self.congested_until.unwrap_or(now + CONGESTION));
    }
}

/// Builds everything once. The engine that it returns holds the snapshot and the graph's values.
pub fn build_once<R: Rules>(rules: R, on_progress: impl FnMut(usize, usize)) -> Engine<R> {
    build_ignoring(rules, Vec::new(), on_progress)
}

/// The same, with [`Options::ignored`].
pub fn build_ignoring<R: Rules>(
    rules: R,
    ignored: Vec<PathBuf>,
    mut on_progress: impl FnMut(usize, usize),
) -> Engine<R> {
    let mut engine = Engine::new(rules, &Options { watch: Watch::Never, ignored });
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    runtime.expect("a runtime without I/O needs no resources").block_on(async {
        loop {
            match engine.next().await {
                Step::Built(_) => break,
                Step::Progress { done, total } => on_progress(done, total),
                _ => {}
            }
        }
    });
    engine
}
