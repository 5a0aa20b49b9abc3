//! The graph's nodes and edges, and how news about files comes in.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use reglow_protocol::{Diagnostic, Digest};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::context::{Tick, Values};
use crate::rules::Rules;
use crate::schedule::{Run, Ticket, Urgency};
use crate::world::Query;

pub(crate) type MaybeValue<R> = Option<Arc<<R as Rules>::Value>>;

/// Names a node by the moment at which it was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Id(Tick);

/// Counts bursts of edits. The jobs of a later one go first.
pub(crate) type Epoch = u64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum State {
    Idle,
    Queued(Ticket),
    Running(Tick),
    /// The node waits for so many keys to finish their first run.
    Waiting(usize),
}

pub(crate) struct Node<R: Rules> {
    pub(crate) key: R::Key,
    pub(crate) state: State,
    /// When the value last changed; `None` until the first run ends.
    pub(crate) version: Option<Tick>,
    pub(crate) value: Option<Arc<R::Value>>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) reads: Vec<Query>,
    pub(crate) needs: Vec<Id>,
    pub(crate) dependents: FxHashSet<Id>,
    /// The keys that the last run needed or wanted.
    pub(crate) holds: Vec<Id>,
    /// The same for the run that made `value`, which may still refer to them.
    pub(crate) value_holds: Vec<Id>,
}

pub struct Graph<R: Rules> {
    pub(crate) rules: Arc<R>,
    pub(crate) clock: Tick,
    pub(crate) epoch: Epoch,
    pub(crate) nodes: FxHashMap<Id, Node<R>>,
    pub(crate) ids: FxHashMap<R::Key, Id>,
    pub(crate) values: Arc<Values<R::Key, R::Value>>,
    /// What each reader of a query saw, or will see in the run that it is due.
    pub(crate) readers: FxHashMap<Query, FxHashMap<Id, Digest>>,
    /// Answers that came in while jobs ran, which the jobs may have missed.
    pub(crate) recent: FxHashMap<Query, (Tick, Digest)>,
    /// Queries that may have lost their last reader.
    pub(crate) orphans: FxHashSet<Query>,
    /// Light jobs, then heavy ones.
    pub(crate) queues: [BTreeSet<Ticket>; 2],
    pub(crate) runs: FxHashMap<Tick, Run>,
    /// Nodes that ran since they were last published, and whether their value changed.
    pub(crate) unpublished: BTreeMap<Id, bool>,
    pub(crate) published_diagnostics: FxHashMap<Id, Vec<Diagnostic>>,
    pub(crate) may_hold_garbage: bool,
    pub(crate) removed: FxHashSet<R::Key>,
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

    pub(crate) fn tick(&mut self) -> Tick {
        self.clock += 1;
        self.clock
    }

    pub(crate) fn node(&mut self, id: Id) -> &mut Node<R> {
        self.nodes.get_mut(&id).expect("edges lead to live nodes")
    }

    pub(crate) fn node_for(&mut self, key: R::Key, epoch: Epoch) -> Id {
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
