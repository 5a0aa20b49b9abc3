//! The dependency graph: which jobs to run after an edit, in what order, and when their results are fit to show.
//!
//! It knows no file format, disk, thread or clock. [`Rules`] say what a job does (`reglow-project` has the real ones), a
//! [`World`] answers its questions about files, and `reglow-daemon` runs the jobs.
//!
//! A *key* names a result. A job *needs* a key whose value it reads, and *wants* one that must merely exist. A
//! [`Query`] is a question to the world, such as a file's content.

mod context;
mod finish;
mod publish;
mod rules;
mod schedule;
mod world;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use reglow_protocol::{Diagnostic, Digest};
use rustc_hash::{FxHashMap, FxHashSet};

use context::Values;
pub use context::{Context, Done, Job};
pub use publish::{Changes, Vertex};
pub use rules::{Pending, Rules};
use schedule::{Run, Ticket, Urgency};
pub use world::{Answer, Entry, Query, World};

/// A moment in the graph's own order of events.
type Tick = u64;

type MaybeValue<R> = Option<Arc<<R as Rules>::Value>>;

/// Names a node by the moment at which it was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Id(Tick);

/// Counts bursts of edits. The jobs of a later one go first.
type Epoch = u64;

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Idle,
    Queued(Ticket),
    Running(Tick),
    /// The node waits for so many keys to finish their first run.
    Waiting(usize),
}

struct Node<R: Rules> {
    key: R::Key,
    state: State,
    /// When the value last changed; `None` until the first run ends.
    version: Option<Tick>,
    value: Option<Arc<R::Value>>,
    diagnostics: Vec<Diagnostic>,
    reads: Vec<Query>,
    needs: Vec<Id>,
    dependents: FxHashSet<Id>,
    /// The keys that the last run needed or wanted.
    holds: Vec<Id>,
    /// The same for the run that made `value`, which may still refer to them.
    value_holds: Vec<Id>,
}

pub struct Graph<R: Rules> {
    rules: Arc<R>,
    clock: Tick,
    epoch: Epoch,
    nodes: FxHashMap<Id, Node<R>>,
    ids: FxHashMap<R::Key, Id>,
    values: Arc<Values<R>>,
    /// What each reader of a query saw, or will see in the run that it is due.
    readers: FxHashMap<Query, FxHashMap<Id, Digest>>,
    /// Answers that came in while jobs ran, which the jobs may have missed.
    recent: FxHashMap<Query, (Tick, Digest)>,
    /// Queries that may have lost their last reader.
    orphans: FxHashSet<Query>,
    /// Light jobs, then heavy ones.
    queues: [BTreeSet<Ticket>; 2],
    runs: FxHashMap<Tick, Run>,
    /// Nodes that ran since they were last published, and whether their value changed.
    unpublished: BTreeMap<Id, bool>,
    published_diagnostics: FxHashMap<Id, Vec<Diagnostic>>,
    may_hold_garbage: bool,
    removed: FxHashSet<R::Key>,
}

impl<R: Rules> Graph<R> {
    pub fn new(rules: Arc<R>) -> Self {
        let mut graph = Self {
            rules,
            clock: 0,
            epoch: 0,
            nodes: FxHashMap::default(),
            ids: FxHashMap::default(),
            values: Arc::default(),
            readers: FxHashMap::default(),
            recent: FxHashMap::default(),
            orphans: FxHashSet::default(),
            queues: Default::default(),
            runs: FxHashMap::default(),
            unpublished: BTreeMap::new(),
            published_diagnostics: FxHashMap::default(),
            may_hold_garbage: false,
            removed: FxHashSet::default(),
        };
        graph.node_for(graph.rules.root(), 0);
        graph
    }

    pub fn rules(&self) -> &R {
        &self.rules
    }

    /// The last good value of a key.
    pub fn value(&self, key: &R::Key) -> Option<&Arc<R::Value>> {
        self.nodes[self.ids.get(key)?].value.as_ref()
    }

    /// Every key that has a good value, in no order.
    pub fn values(&self) -> impl Iterator<Item = (&R::Key, &Arc<R::Value>)> {
        self.nodes.values().filter_map(|node| Some((&node.key, node.value.as_ref()?)))
    }

    /// Starts a burst of edits, whose jobs overtake those of earlier ones.
    pub fn begin_burst(&mut self) {
        self.epoch += 1;
    }

    pub fn is_news(&self, query: &Query, digest: Digest) -> bool {
        self.readers.get(query).is_some_and(|readers| readers.values().any(|seen| *seen != digest))
    }

    /// Takes the current answer to a query. Returns whether that is news to any key.
    pub fn observe(&mut self, query: &Query, digest: Digest) -> bool {
        if !self.runs.is_empty() {
            let now = self.tick();
            self.recent.insert(query.clone(), (now, digest));
        }
        let readers = self.readers.get_mut(query).into_iter().flatten();
        let stale: Vec<Id> =
            readers.filter_map(|(id, seen)| (std::mem::replace(seen, digest) != digest).then_some(*id)).collect();
        for &id in &stale {
            self.enqueue(id, self.epoch, Urgency::Ordinary);
        }
        !stale.is_empty()
    }

    /// The queries that nothing reads any more. Only true [at rest](Self::is_at_rest).
    pub fn take_unread(&mut self) -> Vec<Query> {
        std::mem::take(&mut self.orphans).into_iter().filter(|query| !self.readers.contains_key(query)).collect()
    }

    fn tick(&mut self) -> Tick {
        self.clock += 1;
        self.clock
    }

    fn node(&mut self, id: Id) -> &mut Node<R> {
        self.nodes.get_mut(&id).expect("edges lead to live nodes")
    }

    fn node_for(&mut self, key: R::Key, epoch: Epoch) -> Id {
        if let Some(&id) = self.ids.get(&key) {
            return id;
        }
        let id = Id(self.tick());
        self.removed.remove(&key);
        self.ids.insert(key.clone(), id);
        let node = Node {
            key,
            state: State::Idle,
            version: None,
            value: None,
            diagnostics: Vec::new(),
            reads: Vec::new(),
            needs: Vec::new(),
            dependents: FxHashSet::default(),
            holds: Vec::new(),
            value_holds: Vec::new(),
        };
        self.nodes.insert(id, node);
        self.enqueue(id, epoch, Urgency::Ordinary);
        id
    }
}
