//! Taking in a job's result.

use std::sync::Arc;

use reglow_protocol::{Digest, Outcome};
use rustc_hash::FxHashSet;

use crate::context::{Edge, Pending};
use crate::graph::{Epoch, Graph, Id, State};
use crate::job::Done;
use crate::rules::Rules;
use crate::schedule::Urgency;
use crate::world::Query;

/// How the keys that a job needed have fared since it looked.
#[derive(Default)]
struct Needs {
    changed: bool,
    arrived: bool,
    missing: usize,
}

impl<R: Rules> Graph<R> {
    pub fn finish(&mut self, done: Done<R>) {
        let run = self.runs.remove(&done.started).expect("each job finishes once");
        if run.is_current() {
            self.accept(run.id, run.epoch, done);
        } else {
            self.orphans.extend(done.reads.into_iter().map(|(query, _)| query));
        }
        if self.runs.is_empty() {
            self.recent.clear();
        }
    }

    fn accept(&mut self, id: Id, epoch: Epoch, Done { started, result, is_good, mut reads, edges }: Done<R>) {
        self.node(id).state = State::Idle;
        let mut missed_an_edit = false;
        for (query, seen) in &mut reads {
            if let Some(&(_, digest)) = self.recent.get(query).filter(|(when, _)| *when > started) {
                missed_an_edit |= std::mem::replace(seen, digest) != digest;
            }
        }
        self.set_reads(id, reads);
        let needs = self.set_edges(id, epoch, edges);
        match result {
            _ if missed_an_edit => self.enqueue(id, self.epoch, Urgency::Ordinary),
            _ if needs.changed => self.enqueue_dependent(id, epoch),
            Err(Pending) if needs.missing > 0 => self.node(id).state = State::Waiting(needs.missing),
            Err(Pending) => self.enqueue_dependent(id, epoch),
            Ok(_) if needs.arrived => self.enqueue_dependent(id, epoch),
            Ok(outcome) => self.set_outcome(id, epoch, outcome, is_good),
        }
    }

    pub(super) fn set_reads(&mut self, id: Id, reads: Vec<(Query, Digest)>) {
        let queries = reads.iter().map(|(query, _)| query.clone()).collect();
        for query in std::mem::replace(&mut self.node(id).reads, queries) {
            let readers = self.readers.get_mut(&query).expect("each read is listed");
            readers.remove(&id);
            if readers.is_empty() {
                self.readers.remove(&query);
                self.orphans.insert(query);
            }
        }
        for (query, digest) in reads {
            self.readers.entry(query).or_default().insert(id, digest);
        }
    }

    fn set_edges(&mut self, id: Id, epoch: Epoch, edges: Vec<(R::Key, Edge)>) -> Needs {
        for old in std::mem::take(&mut self.node(id).needs) {
            self.node(old).dependents.remove(&id);
        }
        let (mut fate, mut needs, mut holds, mut held) =
            (Needs::default(), Vec::new(), Vec::new(), FxHashSet::default());
        for (key, edge) in edges {
            let other = self.node_for(key, epoch);
            if held.insert(other) {
                holds.push(other);
            }
            let Edge::Need(seen) = edge else { continue };
            let node = self.node(other);
            fate.changed |= seen.is_some() && seen != node.version;
            fate.arrived |= seen.is_none() && node.version.is_some();
            if node.dependents.insert(id) {
                fate.missing += usize::from(node.version.is_none());
                needs.push(other);
            }
        }
        let node = self.node(id);
        node.needs = needs;
        let old = std::mem::replace(&mut node.holds, holds);
        self.may_hold_garbage |= old.iter().any(|other| !held.contains(other));
        fate
    }

    fn set_outcome(&mut self, id: Id, epoch: Epoch, outcome: Outcome<R::Value>, is_good: bool) {
        let now = self.tick();
        let node = self.nodes.get_mut(&id).expect("a current run has a node");
        node.diagnostics = outcome.diagnostics;
        if is_good && node.value_holds != node.holds {
            self.may_hold_garbage |= !node.value_holds.is_empty();
            node.value_holds.clone_from(&node.holds);
        }
        let (is_first, is_changed) = (node.version.is_none(), outcome.value.is_some());
        *self.unpublished.entry(id).or_default() |= is_changed;
        if !is_first && !is_changed {
            return;
        }
        node.version = Some(now);
        node.value = outcome.value.map(Arc::new);
        let mut values = self.values.write();
        values.insert(node.key.clone(), (now, node.value.clone()));
        drop(values);
        for dependent in Vec::from_iter(node.dependents.iter().copied()) {
            match &mut self.node(dependent).state {
                // Its result is checked against this version when it comes in.
                State::Running(_) => {}
                State::Waiting(missing) if is_first && *missing > 1 => *missing -= 1,
                _ => self.enqueue_dependent(dependent, epoch),
            }
        }
    }
}
