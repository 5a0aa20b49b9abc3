//! Programs whose loops did not end. Their last good versions run in their stead, until something changes.

use std::collections::BTreeMap;
use std::sync::Arc;

use reglow_ir::Overrun;
use reglow_protocol::{Diagnostic, Place, Program, ProgramId, Refusal, Scene, Snapshot};

use super::fallback::Version;
use super::tuning::{loop_budget, loop_tag};
use super::variant::Variant;

/// A loop that ran out of budget, and what it ran in.
#[derive(Clone)]
pub struct Runaway {
    id: ProgramId,
    program: Arc<Program>,
    scene: Arc<Scene>,
    pub error: Diagnostic,
}

impl Runaway {
    /// The loop that a report from a frame of `snapshot` names.
    pub fn find(snapshot: &Snapshot, overrun: Overrun) -> Option<Self> {
        let stages =
            snapshot.programs.iter().flat_map(|(id, it)| it.stages().enumerate().map(move |stage| (id, it, stage)));
        let mut stages = stages.filter(|(id, _, (index, _))| loop_tag(id, *index) == overrun.tag);
        let (id, program, (_, stage)) = stages.next()?;
        let place = stage.source.loop_place(overrun.loop_index).unwrap_or_else(|| Place::file(&stage.file));
        let budget = loop_budget(&snapshot.scene);
        let error = Diagnostic::error(place, "this loop does not end within its budget")
            .with_hint(format!("if it is meant to run that long, raise `loop_budget` in reglow.toml from {budget}"));
        Some(Self { id: id.clone(), program: Arc::clone(program), scene: Arc::clone(&snapshot.scene), error })
    }
}

struct Ban {
    runaway: Runaway,
    /// The variant that ran out, from the first plan on that does without it.
    variant: Option<Arc<Variant>>,
    /// Whether another variant is being tried. The error stays meanwhile.
    is_suspended: bool,
}

pub struct Bans {
    /// The programs as of the last frame that was drawn to its end, with the variants that ran.
    good: BTreeMap<ProgramId, (Arc<Program>, Arc<Variant>)>,
    banned: Vec<Ban>,
    /// Whether the budget counts the turns of loops. A draft takes more of those, so it may run out where the exact
    /// variant does not.
    counts_turns: bool,
}

impl Bans {
    pub fn new(counts_turns: bool) -> Self {
        Self { good: BTreeMap::new(), banned: Vec::new(), counts_turns }
    }

    /// Takes note that a frame of this version was drawn to its end. True if that lifts a ban.
    pub fn trust(&mut self, Version { snapshot, variants }: &Version) -> bool {
        let both = snapshot.programs.iter().filter_map(|(id, program)| Some((id, program, variants.get(id)?)));
        self.good =
            both.map(|(id, program, variant)| (id.clone(), (Arc::clone(program), Arc::clone(variant)))).collect();
        self.banned.extract_if(.., |ban| ban.is_suspended).count() > 0
    }

    /// Adds a ban, or with `None` lifts all. True if that changes anything. Where a value has made a good program's loop
    /// endless, no other version would do better, so there is no ban.
    pub fn set(&mut self, runaway: Option<Runaway>) -> bool {
        let Some(runaway) = runaway else { return !std::mem::take(&mut self.banned).is_empty() };
        let is_same = |ban: &Ban| Arc::ptr_eq(&ban.runaway.program, &runaway.program);
        self.banned.retain(|ban| !(ban.is_suspended && is_same(ban)));
        let is_new = self.good.get(&runaway.id).is_some_and(|(good, _)| !good.has_same_code(&runaway.program))
            && !self.banned.iter().any(is_same);
        self.banned.extend(is_new.then_some(Ban { runaway, variant: None, is_suspended: false }));
        is_new
    }

    /// Puts the good programs in place of the banned ones, and gives the errors. An edit of either a program or the scene
    /// lifts a ban.
    pub fn apply(&mut self, Version { snapshot, variants }: &mut Version) -> Vec<Refusal> {
        self.banned.retain(|Ban { runaway: Runaway { id, program, scene, .. }, .. }| {
            Arc::ptr_eq(scene, &snapshot.scene) && snapshot.programs.get(id).is_some_and(|it| Arc::ptr_eq(it, program))
        });
        for Ban { runaway: Runaway { id, .. }, variant, is_suspended } in &mut self.banned {
            let Some((now, (program, good))) = variants.get_mut(id).zip(self.good.get(id)) else { continue };
            *is_suspended = self.counts_turns && !variant.get_or_insert_with(|| Arc::clone(now)).runs_like(now);
            if !*is_suspended {
                snapshot.programs.insert(id.clone(), Arc::clone(program));
                *now = Arc::clone(good);
            }
        }
        self.banned.iter().map(|ban| ban.runaway.error.clone().into()).collect()
    }
}
