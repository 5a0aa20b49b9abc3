//! What the graph hands on: results that are fit to show, and the keys that have gone.

use reglow_protocol::{Diagnostic, FileName};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Graph, Id, MaybeValue, State};
use crate::rules::Rules;
use crate::world::Query;

pub struct Changes<R: Rules> {
    /// The keys that ran, each with its value if that is new.
    pub ran: Vec<(R::Key, MaybeValue<R>)>,
    pub removed: Vec<R::Key>,
    pub has_other_diagnostics: bool,
}

/// A key and its edges, for people to look at. Other keys are given by their index.
#[derive(Clone, Debug, PartialEq)]
pub struct Vertex {
    pub label: String,
    pub asset: Option<FileName>,
    /// Source code and videos count as [`Query::File`] here.
    pub reads: Vec<Query>,
    pub needs: Vec<usize>,
    pub wants: Vec<usize>,
}

impl<R: Rules> Graph<R> {
    /// Whether [`Self::take`] has anything to consider.
    pub fn has_news(&self) -> bool {
        !self.unpublished.is_empty() || !self.removed.is_empty()
    }

    pub fn has_new_errors(&mut self) -> bool {
        self.collect_garbage();
        self.unpublished.keys().any(|&id| self.has_new_error(id))
    }

    /// Publishes the results that are ready. A new value is not ready until the keys that need it have caught up, so
    /// that a shader and its bindings show as one.
    pub fn take(&mut self, hold_errors: bool) -> Changes<R> {
        self.collect_garbage();
        let all = self.is_idle() && !hold_errors;
        let mut verdicts = self.outdated().into_iter().map(|id| (id, false)).collect();
        let unpublished = self.unpublished.keys().copied();
        let ready: Vec<Id> = unpublished.filter(|&id| all || self.is_ready(id, hold_errors, &mut verdicts)).collect();
        let mut changes = Changes { ran: Vec::new(), removed: Vec::new(), has_other_diagnostics: false };
        for id in ready {
            let (node, is_changed) = (&self.nodes[&id], self.unpublished.remove(&id) == Some(true));
            changes.ran.push((node.key.clone(), node.value.clone().filter(|_| is_changed)));
            changes.has_other_diagnostics |=
                self.published_diagnostics.remove(&id).unwrap_or_default() != node.diagnostics;
            if !node.diagnostics.is_empty() {
                self.published_diagnostics.insert(id, node.diagnostics.clone());
            }
        }
        // A value that is held back may be the one that stopped referring to them.
        if self.unpublished.is_empty() {
            changes.removed.extend(self.removed.drain());
            changes.has_other_diagnostics |= !changes.removed.is_empty();
        }
        changes
    }

    /// The published diagnostics, errors first.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut all: Vec<_> = self.published_diagnostics.values().flatten().collect();
        all.sort_unstable();
        all.dedup_by(|a, b| (a.severity, &a.place, &a.message) == (b.severity, &b.place, &b.message));
        all.into_iter().cloned().collect()
    }

    /// Whether some reader of a query has published what it made of the latest answer, or there is no reader. Where
    /// an asset is among the readers, the others do not count, since they only take a glance on the way to it.
    pub fn has_published(&self, query: &Query) -> bool {
        let is_done = |id: &Id| self.nodes[id].state == State::Idle && !self.unpublished.contains_key(id);
        let is_asset = |id: &&Id| self.rules.asset(&self.nodes[id].key).is_some();
        self.readers.get(query).is_none_or(|readers| {
            let mut assets = readers.keys().filter(is_asset).peekable();
            if assets.peek().is_some() { assets.any(is_done) } else { readers.keys().any(is_done) }
        })
    }

    /// Every query that some key depends on, in no order.
    pub fn queries(&self) -> impl Iterator<Item = &Query> {
        self.readers.keys()
    }

    /// Every key, depth first from the root.
    pub fn vertices(&self) -> Vec<Vertex> {
        let order = self.reachable();
        let indices: FxHashMap<Id, usize> = order.iter().copied().zip(0..).collect();
        let vertex = |id| {
            let node = &self.nodes[id];
            let plain = |query: &Query| match query {
                Query::Source(name) | Query::Version(name) => Query::File(name.clone()),
                other => other.clone(),
            };
            let mut reads = Vec::from_iter(node.reads.iter().map(plain));
            reads.sort_unstable();
            reads.dedup();
            let wants = node.holds.iter().filter(|other| !self.nodes[other].dependents.contains(id));
            Vertex {
                label: node.key.to_string(),
                asset: self.rules.asset(&node.key),
                reads,
                needs: node.needs.iter().map(|other| indices[other]).collect(),
                wants: wants.map(|other| indices[other]).collect(),
            }
        };
        order.iter().map(vertex).collect()
    }

    fn has_new_error(&self, id: Id) -> bool {
        let published = self.published_diagnostics.get(&id).map_or(&[][..], Vec::as_slice);
        let errors = self.nodes[&id].diagnostics.iter().filter(|it| it.is_error());
        let known: FxHashSet<_> = published.iter().collect();
        errors.into_iter().any(|error| !known.contains(error))
    }

    /// The unpublished nodes that will run again as soon as a light job of this burst ends.
    fn outdated(&self) -> Vec<Id> {
        let (mut stack, mut seen) = (self.light_jobs_of_burst(), FxHashSet::default());
        while let Some(id) = stack.pop() {
            stack.extend(self.nodes[&id].dependents.iter().filter(|&&dependent| seen.insert(dependent)));
        }
        seen.into_iter().filter(|id| self.unpublished.contains_key(id)).collect()
    }

    fn is_ready(&self, id: Id, hold_errors: bool, verdicts: &mut FxHashMap<Id, bool>) -> bool {
        if let Some(&verdict) = verdicts.get(&id) {
            return verdict;
        }
        verdicts.insert(id, true);
        let node = &self.nodes[&id];
        let verdict = node.state == State::Idle
            && self.unpublished.get(&id).is_none_or(|&is_changed| {
                !(hold_errors && self.has_new_error(id))
                    && (!is_changed || node.dependents.iter().all(|&it| self.is_ready(it, hold_errors, verdicts)))
            });
        verdicts.insert(id, verdict);
        verdict
    }

    fn reachable(&self) -> Vec<Id> {
        let (mut stack, mut seen, mut order) = (vec![self.ids[&self.rules.root()]], FxHashSet::default(), Vec::new());
        while let Some(id) = stack.pop() {
            if seen.insert(id) {
                order.push(id);
                let node = &self.nodes[&id];
                stack.extend(node.holds.iter().chain(&node.value_holds).rev());
            }
        }
        order
    }

    fn collect_garbage(&mut self) {
        if !std::mem::take(&mut self.may_hold_garbage) {
            return;
        }
        let live = FxHashSet::from_iter(self.reachable());
        for id in Vec::from_iter(self.nodes.keys().copied().filter(|id| !live.contains(id))) {
            self.cancel(id);
            self.set_reads(id, Vec::new());
            self.unpublished.remove(&id);
            self.published_diagnostics.remove(&id);
            let node = self.nodes.remove(&id).expect("it was just listed");
            for other in &node.needs {
                self.nodes.get_mut(other).map(|other| other.dependents.remove(&id));
            }
            self.ids.remove(&node.key);
            self.values.write().remove(&node.key);
            self.removed.insert(node.key);
        }
    }
}
