//! Chooses the variant of each program to run, so that an edit waits for as little compiling as can be.
//!
//! | Variant | Runs | Compiled |
//! |---|---|---|
//! | Exact | At a cold start, in `render`, and once the user pauses | Then in the background |
//! | Draft | After an edit of code | At once, and sooner than the exact one would be |
//! | Tuned | After an edit of numbers, which it reads from a buffer | Ahead of that edit if there is time, or else at once |
//!
//! All of them have their tables in a buffer and their loops on a budget. `stage` makes the modules, `program` chooses
//! among them, and [`background`](super::background) decides when the work that can wait is done.

mod budget;
mod program;
mod stage;

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use reglow_protocol::{ProgramId, Snapshot};

pub use self::budget::{loop_budget, loop_tag, stage_budget};
pub use self::program::Goal;
use self::program::Tuner;
use self::stage::Conditions;
use super::resources::Settings;
use super::variant::Variants;
use crate::gpu::device::Gpu;
use crate::gpu::store::{Lease, Pipelines};

/// Tuned variants are prepared for no more programs at a time.
const MOST_PREPARED: usize = 8;

/// `REGLOW_DRAFTS=always` has even `render` use drafts, and `never` has nothing use one. Both are for comparing.
static FORCED: LazyLock<Option<bool>> = LazyLock::new(|| match std::env::var("REGLOW_DRAFTS").as_deref() {
    Ok("always") => Some(true),
    Ok("never") => Some(false),
    _ => None,
});

pub fn may_draft() -> bool {
    *FORCED != Some(false)
}

#[derive(Default)]
pub struct Tuning {
    programs: BTreeMap<ProgramId, Tuner>,
    conditions: Conditions,
    /// Whether somebody is watching. Until a first frame has been shown, every program runs exact.
    pub is_live: bool,
}

impl Tuning {
    /// What to run in place of each program.
    pub fn apply(&mut self, gpu: &Gpu, snapshot: &Snapshot, settings: Settings, pipelines: &Pipelines) -> Variants {
        let conditions = Conditions::new(gpu, &snapshot.scene, settings.size);
        let has_same_budget = std::mem::replace(&mut self.conditions, conditions).budget == conditions.budget;
        self.programs.retain(|id, _| has_same_budget && snapshot.programs.contains_key(id));
        let compiled = LazyCell::new(|| pipelines.modules().collect());
        let variants = snapshot.programs.iter().map(|(id, program)| {
            if !self.programs.get(id).is_some_and(|tuner| Arc::ptr_eq(&tuner.written, program)) {
                let compiled = FORCED.unwrap_or(self.is_live).then(|| &*compiled);
                let tuner = Tuner::new(id, program, self.programs.remove(id), &conditions, compiled);
                self.programs.insert(id.clone(), tuner);
            }
            (id.clone(), Arc::clone(&self.programs[id].variant))
        });
        variants.collect()
    }

    /// Gives up a variant that the device refuses for a plainer one. False if there is none.
    pub fn step_back(&mut self, id: &ProgramId) -> bool {
        let has_stepped = self.programs.get_mut(id).is_some_and(Tuner::step_back);
        if has_stepped {
            tracing::info!("fallback: running a plainer variant of {id}");
        }
        has_stepped
    }

    pub fn wants(&self, goal: Goal) -> bool {
        may_draft() && self.programs.values().any(|tuner| tuner.wants(goal))
    }

    pub fn runs_a_draft(&self) -> bool {
        self.programs.values().any(Tuner::is_draft)
    }

    /// The variants to compile for `goal`, of those programs that lack them.
    pub fn variants_for(&mut self, goal: Goal) -> Variants {
        let lacking = self.programs.iter_mut().filter(|(_, tuner)| tuner.wants(goal));
        let mut variants = Variants::new();
        for (id, tuner) in lacking {
            match goal {
                Goal::Exact => variants.extend([(id.clone(), Arc::new(tuner.exact()))]),
                Goal::Tunable if variants.len() == MOST_PREPARED => tuner.forgo_tunable(),
                Goal::Tunable => variants.extend(tuner.tunable(&self.conditions).map(|it| (id.clone(), Arc::new(it)))),
            }
        }
        variants
    }

    /// Takes note that the variants for `goal` are compiled, and keeps their `leases`; or without any, that they were refused.
    pub fn reach(&mut self, goal: Goal, leases: Option<Vec<Lease>>) {
        for tuner in self.programs.values_mut().filter(|tuner| tuner.wants(goal)) {
            match goal {
                Goal::Exact => tuner.settle(),
                Goal::Tunable => tuner.keep_tunable(leases.clone()),
            }
        }
    }
}
