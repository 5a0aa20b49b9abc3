//! When results become a revision, and what it holds.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use reglow_graph::{Changes, Rules};
use reglow_protocol::Report;
use reglow_protocol::net::{Change, Part, Update};

use super::{Batch, Engine, PATIENCE, Step};

/// Errors wait no longer for quiet, since a generated file may change all the time.
const LONGEST_HOLD: Duration = Duration::from_secs(5);

impl<R: Rules> Engine<R> {
    pub(super) fn finish_first_build(&mut self, now: Instant) -> Option<Step> {
        if self.graph.is_idle() {
            (self.batch, self.retry) = (None, None);
            self.edits.clear();
            let changes = self.graph.take(false);
            return self.publish(changes).map(Step::Built);
        }
        self.retry.take_if(|due| *due <= now)?;
        self.retry = Some(now + PATIENCE);
        let (done, total) = self.graph.progress();
        Some(Step::Progress { done, total })
    }

    pub(super) fn finish_batch(&mut self, now: Instant) -> Option<Step> {
        self.retry = None;
        if !self.graph.has_news() && self.edits.is_empty() {
            self.batch.take_if(|_| self.graph.is_idle());
            return None;
        }
        let deadline = self.batch.get_or_insert(Batch { deadline: now + PATIENCE, has_edit: false }).deadline;
        let busy_until = self.graph.is_busy_with_burst().then_some(deadline);
        let waits_until = busy_until.or_else(|| Some(self.tracker.unsettled_since()? + PATIENCE));
        self.retry = waits_until.map(|until| until.min(deadline)).filter(|until| now < *until);
        if self.retry.is_some() {
            return None;
        }
        let limit = self.holding_since.unwrap_or(now) + LONGEST_HOLD;
        let quiet = self.tracker.quiet_from(now).map_or(limit, |quiet| quiet.min(limit));
        let hold_errors = now < quiet && self.graph.has_new_errors();
        self.holding_since = hold_errors.then(|| self.holding_since.unwrap_or(now));
        if hold_errors && now < deadline {
            self.retry = Some(quiet.min(deadline));
            return None;
        }
        let changes = self.graph.take(hold_errors);
        self.retry = hold_errors.then_some(quiet);
        self.batch = None;
        self.publish(changes).map(Step::Built)
    }

    fn publish(&mut self, changes: Changes<R>) -> Option<Update> {
        let _span = tracing::info_span!("publish").entered();
        let graph = &self.graph;
        let told = self.edits.extract_if(.., |query, _| graph.has_published(query));
        let told = BTreeMap::from_iter(told.map(|(query, noticed)| (query.name().clone(), noticed)));
        let (mut changed, times): (Vec<_>, Vec<_>) = told.into_iter().unzip();
        let rebuilt = BTreeSet::from_iter(changes.ran.iter().filter_map(|(key, _)| graph.rules().asset(key)));
        let mut gone: BTreeSet<_> = changes.removed.iter().filter_map(|key| self.parts.remove(key)).flatten().collect();
        let mut put = Vec::new();
        for (key, value) in changes.ran {
            let Some(value) = value else { continue };
            let parts = graph.rules().parts(&key, &value);
            gone.extend(self.parts.insert(key, parts.iter().map(Part::id).collect()).into_iter().flatten());
            put.extend(parts);
        }
        put.iter().for_each(|part| _ = gone.remove(&part.id()));
        put.retain(|part| !self.snapshot.holds(part));
        let last = &self.snapshot.report;
        let diagnostics = if changes.has_other_diagnostics { graph.diagnostics() } else { last.diagnostics.clone() };
        let is_same = put.is_empty() && gone.is_empty() && diagnostics == last.diagnostics;
        if is_same && changed.is_empty() && self.snapshot.revision > 0 {
            return None;
        }
        let mut noticed = times.into_iter().max();
        if self.snapshot.revision == 0 {
            noticed = Some(self.started);
        } else if changed.is_empty() && self.has_remainder {
            (changed, noticed) = (last.changed.clone(), last.noticed);
        }
        self.has_remainder = !self.is_up_to_date();
        let (rebuilt, unsaved) = (rebuilt.into_iter().collect(), self.disk.unsaved());
        let update = Update {
            revision: self.snapshot.revision + 1,
            report: Some(Arc::new(Report { changed, rebuilt, diagnostics, unsaved, noticed, outputs: Vec::new() })),
            knobs: None,
            changes: gone.into_iter().map(Change::Remove).chain(put.into_iter().map(Change::Put)).collect(),
        };
        self.snapshot.apply(update.clone());
        Some(update)
    }

    pub(super) fn settle(&mut self) -> Option<Step> {
        (self.is_up_to_date() && std::mem::take(&mut self.has_remainder)).then_some(Step::Settled)
    }

    pub(super) fn amend(&mut self) -> Option<Step> {
        let is_settled = self.snapshot.revision > 0 && self.edits.is_empty();
        let unsaved = is_settled.then(|| self.disk.unsaved()).filter(|it| *it != self.snapshot.report.unsaved)?;
        Arc::make_mut(&mut self.snapshot.report).unsaved = unsaved;
        Some(Step::Amended(self.snapshot.report.clone()))
    }
}
