//! Which job runs next.

use std::cmp::Reverse;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::graph::{Epoch, Graph, Id, State};
use crate::job::Job;
use crate::rules::Rules;

/// A key that is saved again and again keeps no more threads busy than this, apart from runs that are set aside.
const MOST_RUNS_OF_A_KEY: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Urgency {
    /// The job carries a finished result on towards the screen.
    FollowUp,
    Ordinary,
    /// The job gathers many results, and would run again for each one that came after it.
    Gathering,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ticket {
    epoch: Reverse<Epoch>,
    urgency: Urgency,
    id: Id,
}

pub(super) struct Run {
    pub id: Id,
    pub epoch: Epoch,
    queue: usize,
    /// The job has turned out slow, and no longer fills a slot.
    is_set_aside: bool,
    superseded: Arc<AtomicBool>,
}

impl Run {
    pub fn is_current(&self) -> bool {
        !self.superseded.load(Ordering::Relaxed)
    }
}

impl<R: Rules> Graph<R> {
    /// The next job to start. Light and heavy jobs of each burst get `slots` threads each, so that an edit never
    /// queues behind slower or older work.
    pub fn next_job(&mut self, slots: usize) -> Option<Job<R>> {
        let (queue, ticket) = self.queues.iter().enumerate().find_map(|(queue, tickets)| {
            let runs = || self.runs.values();
            let runs_of = |id| runs().filter(|run| run.id == id && !run.is_set_aside).count();
            let ticket = tickets.iter().find(|it| runs_of(it.id) < MOST_RUNS_OF_A_KEY)?;
            let rivals = runs().filter(|run| run.queue == queue && run.epoch >= ticket.epoch.0 && run.is_current());
            (rivals.filter(|run| !run.is_set_aside).count() < slots).then_some((queue, *ticket))
        })?;
        self.queues[queue].remove(&ticket);
        let (started, superseded) = (self.tick(), Arc::<AtomicBool>::default());
        self.runs.insert(
            started,
            Run { id: ticket.id, epoch: ticket.epoch.0, queue, is_set_aside: false, superseded: superseded.clone() },
        );
        let (rules, values) = (self.rules.clone(), self.values.clone());
        let node = self.node(ticket.id);
        node.state = State::Running(started);
        Some(Job { started, key: node.key.clone(), rules, values, previous: node.value.clone(), superseded })
    }

    /// Whether a light job waits for a slot, which should never take long.
    pub fn is_congested(&self) -> bool {
        !self.queues[0].is_empty()
    }

    /// Frees the slots of the light jobs that run now, as long as no more than `most` are set aside.
    pub fn set_aside_light_jobs(&mut self, most: usize) {
        let room = most.saturating_sub(self.runs.values().filter(|run| run.is_set_aside).count());
        let runs = self.runs.values_mut().filter(|run| run.queue == 0 && !run.is_set_aside);
        runs.take(room).for_each(|run| run.is_set_aside = true);
    }

    /// Whether no result is still to come.
    pub fn is_idle(&self) -> bool {
        !self.is_busy_since(0)
    }

    /// Whether not even a superseded job runs.
    pub fn is_at_rest(&self) -> bool {
        self.runs.is_empty() && self.is_idle()
    }

    /// Whether results of the latest burst of edits are still to come.
    pub fn is_busy_with_burst(&self) -> bool {
        self.is_busy_since(self.epoch)
    }

    /// How many keys are up to date, and how many are known.
    pub fn progress(&self) -> (usize, usize) {
        let left = self.queues.iter().map(|queue| queue.len()).sum::<usize>() + self.runs.len();
        (self.nodes.len().saturating_sub(left), self.nodes.len())
    }

    pub(super) fn light_jobs_of_burst(&self) -> Vec<Id> {
        let queued = self.queues[0].iter().take_while(|ticket| ticket.epoch.0 == self.epoch).map(|ticket| ticket.id);
        let running = self.runs.values().filter(|run| run.queue == 0 && run.epoch == self.epoch && run.is_current());
        queued.chain(running.map(|run| run.id)).collect()
    }

    fn is_busy_since(&self, epoch: Epoch) -> bool {
        self.queues.iter().filter_map(|queue| queue.first()).any(|ticket| ticket.epoch.0 >= epoch)
            || self.runs.values().any(|run| run.epoch >= epoch && run.is_current())
    }

    fn queue_of(&self, id: Id) -> usize {
        usize::from(self.rules.is_heavy(&self.nodes[&id].key))
    }

    pub(super) fn enqueue(&mut self, id: Id, epoch: Epoch, urgency: Urgency) {
        let mut ticket = Ticket { epoch: Reverse(epoch), urgency, id };
        if let State::Queued(queued) = self.nodes[&id].state {
            ticket = ticket.min(queued);
        }
        self.cancel(id);
        self.queues[self.queue_of(id)].insert(ticket);
        self.node(id).state = State::Queued(ticket);
    }

    /// Has a node run again because of a key that it needs.
    pub(super) fn enqueue_dependent(&mut self, id: Id, epoch: Epoch) {
        let urgency = if self.nodes[&id].needs.len() > 8 { Urgency::Gathering } else { Urgency::FollowUp };
        self.enqueue(id, epoch, urgency);
    }

    pub(super) fn cancel(&mut self, id: Id) {
        match std::mem::replace(&mut self.node(id).state, State::Idle) {
            State::Queued(ticket) => drop(self.queues[self.queue_of(id)].remove(&ticket)),
            State::Running(started) => self.runs[&started].superseded.store(true, Ordering::Relaxed),
            State::Idle | State::Waiting(_) => {}
        }
    }
}
