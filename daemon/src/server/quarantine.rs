//! Keeps a program that killed or hung the viewer away from its successor.
//!
//! If the viewer was trying several, all are withdrawn and then brought back in halves until one stands alone.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use reglow_protocol::net::{Change, Part, PartId};
use reglow_protocol::{Diagnostic, Place, Program, ProgramId, Snapshot};

use super::watchdog::Watchdog;

/// How many fatal versions are remembered, so that an undo does not bring one back.
const MEMORY: usize = 64;

/// A program that has changed since the viewer last survived a frame.
struct Untried {
    revision: u64,
    /// The version from before.
    fallback: Option<Arc<Program>>,
}

/// Whether two versions differ in nothing that a device sees, such as comments.
fn is_same_code(one: &Program, other: &Program) -> bool {
    one.stages().map(|it| (&it.module, &it.resources)).eq(other.stages().map(|it| (&it.module, &it.resources)))
}

#[derive(Default)]
pub struct Quarantine {
    untried: BTreeMap<ProgramId, Untried>,
    /// What the viewer is trying, each as of a revision.
    suspects: BTreeSet<(u64, ProgramId)>,
    /// The newest revision that the viewer owes a frame for, and the newest that it has finished one for.
    owed: u64,
    drawn: u64,
    /// Whether the first frame that it owes differs from the last only by live values.
    is_trying_values: bool,
    watchdog: Watchdog,
    withdrawn: BTreeMap<ProgramId, Arc<Program>>,
    /// How many of those go back at a time, and the revision that the viewer must survive before the next ones do.
    batch: usize,
    batch_revision: u64,
    fatal: VecDeque<(Arc<Program>, Diagnostic)>,
    banned: BTreeMap<ProgramId, Diagnostic>,
    /// Banned programs that no edit of their code turned fatal. A value may be the cause, so a new scene is a new chance.
    awaiting_scene: Vec<Part>,
}

impl Quarantine {
    /// Whether a change may follow `snapshot`.
    pub fn admits(&mut self, change: &Change, snapshot: &Snapshot) -> bool {
        let PartId::Program(id) = change.id() else { return true };
        self.banned.remove(&id);
        self.withdrawn.remove(&id);
        self.awaiting_scene.retain(|part| part.id() != change.id());
        let Change::Put(Part::Program(_, program)) = change else {
            self.untried.remove(&id);
            return true;
        };
        if let Some((_, diagnostic)) = self.fatal.iter().find(|(fatal, _)| is_same_code(fatal, program)) {
            self.banned.insert(id, diagnostic.clone());
            return false;
        }
        let fallback = snapshot.programs.get(&id).cloned();
        if fallback.as_ref().is_some_and(|shown| is_same_code(shown, program)) {
            return true;
        }
        self.untried.entry(id).or_insert(Untried { revision: 0, fallback }).revision = snapshot.revision + 1;
        true
    }

    /// The programs to try again along with a new scene.
    pub fn release(&mut self, snapshot: &Snapshot) -> Vec<Change> {
        let changes = std::mem::take(&mut self.awaiting_scene).into_iter().map(Change::Put);
        changes.filter(|change| self.admits(change, snapshot)).collect()
    }

    pub fn trying(&mut self, revision: u64, programs: Vec<ProgramId>) {
        self.is_trying_values |= programs.is_empty() && self.suspects.is_empty() && revision <= self.drawn;
        self.suspects.extend(programs.into_iter().map(|id| (revision, id)));
        self.expect(revision);
    }

    /// A new value can hang a shader as well as new code can, so the viewer owes a frame for every revision.
    pub fn expect(&mut self, revision: u64) {
        self.owed = self.owed.max(revision);
        self.watchdog.start();
    }

    /// Returns the withdrawn programs whose turn it is.
    pub fn survived(&mut self, revision: u64, snapshot: &Snapshot) -> Vec<Change> {
        self.untried.retain(|_, untried| untried.revision > revision);
        self.suspects.retain(|(tried, _)| *tried > revision);
        (self.drawn, self.is_trying_values) = (revision, false);
        self.watchdog.reset();
        if self.owed > revision {
            self.watchdog.start();
        }
        if revision < self.batch_revision {
            return Vec::new();
        }
        let turn = std::iter::from_fn(|| self.withdrawn.pop_first()).take(self.batch);
        self.batch_revision = snapshot.revision + 1;
        let turn = Vec::from_iter(turn.map(|(id, program)| Change::Put(Part::Program(id, program))));
        turn.into_iter().filter(|change| self.admits(change, snapshot)).collect()
    }

    /// When [`Self::is_overdue`] is next to be asked.
    pub fn next_check(&self) -> Option<Instant> {
        self.watchdog.next_tick()
    }

    /// Whether the viewer counts as hung, which is told once. Each program after the first earns it more time.
    pub fn is_overdue(&mut self, viewer: u32, patience: Duration) -> bool {
        let programs = BTreeSet::from_iter(self.suspects.iter().map(|(_, id)| id)).len() as u32;
        let is_overdue = self.watchdog.tick(viewer) >= patience + patience / 10 * programs.saturating_sub(1);
        if is_overdue {
            self.watchdog.reset();
        }
        is_overdue
    }

    pub fn was_trying_values(&self) -> bool {
        self.is_trying_values
    }

    /// Ends the dead viewer's trial without a verdict, and returns what it was trying.
    pub fn acquit(&mut self) -> BTreeSet<(u64, ProgramId)> {
        self.watchdog.reset();
        (self.drawn, self.is_trying_values) = (0, false);
        std::mem::take(&mut self.suspects)
    }

    /// Withdraws what the dead viewer was trying. `fate` completes "the viewer…".
    pub fn blame(&mut self, fate: &str, has_hung: bool, snapshot: &Snapshot) -> Vec<Change> {
        let suspects = self.acquit();
        // If a later save has replaced one of them, that may have been the cause. The next viewer will tell.
        if suspects.iter().any(|(tried, id)| self.untried.get(id).is_some_and(|untried| untried.revision > *tried)) {
            return Vec::new();
        }
        let suspects = BTreeSet::from_iter(suspects.into_iter().map(|(_, id)| id)).into_iter();
        let suspects = Vec::from_iter(suspects.filter_map(|id| Some((snapshot.programs.get(&id)?.clone(), id))));
        // A new viewer tries everything, but what an earlier one survived is the less likely cause.
        let has_untried = suspects.iter().any(|(_, id)| self.untried.contains_key(id));
        let suspects =
            Vec::from_iter(suspects.into_iter().filter(|(_, id)| !has_untried || self.untried.contains_key(id)));
        if let [(program, id)] = &suspects[..] {
            let file = program.stages().last().map(|stage| stage.file.clone()).unwrap_or_default();
            let cause = if has_hung { "look for a loop that never ends" } else { "the driver may have failed on it" };
            let error =
                Diagnostic::error(Place::file(&file), format!("the viewer {fate} on `{id}`, so it is left out"))
                    .with_hint(format!("{cause}; the shader is tried again after an edit"));
            tracing::warn!(fate, program = %id, "leaving a program out");
            self.banned.insert(id.clone(), error.clone());
            if self.untried.get(id).is_some_and(|untried| untried.fallback.is_some()) {
                self.fatal.push_front((program.clone(), error));
                self.fatal.truncate(MEMORY);
            } else {
                self.awaiting_scene.push(Part::Program(id.clone(), program.clone()));
            }
            (self.batch, self.batch_revision) = (self.withdrawn.len(), snapshot.revision + 1);
        } else if !suspects.is_empty() {
            self.withdrawn.extend(suspects.iter().map(|(program, id)| (id.clone(), program.clone())));
            (self.batch, self.batch_revision) = (suspects.len() / 2, snapshot.revision + 1);
        }
        let withdraw = |(_, id): (_, ProgramId)| match self.untried.remove(&id).and_then(|untried| untried.fallback) {
            Some(fallback) => Change::Put(Part::Program(id, fallback)),
            None => Change::Remove(PartId::Program(id)),
        };
        suspects.into_iter().map(withdraw).collect()
    }

    pub fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.banned.values()
    }
}
