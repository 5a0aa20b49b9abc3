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

#[derive(Default)]
pub struct Bans {
    /// The programs as of the last frame that was drawn to its end, with the variants that ran.
    good: BTreeMap<ProgramId, (Arc<Program>, Arc<Variant>)>,
    /// Each with the variant that ran out, from the first plan on that does without it.
    banned: Vec<(Runaway, Option<Arc<Variant>>)>,
}

impl Bans {
    pub fn trust(&mut self, Version { snapshot, variants }: &Version) {
        let both = snapshot.programs.iter().filter_map(|(id, program)| Some((id, program, variants.get(id)?)));
        self.good =
            both.map(|(id, program, variant)| (id.clone(), (Arc::clone(program), Arc::clone(variant)))).collect();
    }

    /// Adds a ban, or with `None` lifts all. True if that changes anything. Where a value has made a good program's loop
    /// endless, no other version would do better, so there is no ban.
    pub fn set(&mut self, runaway: Option<Runaway>) -> bool {
        let Some(runaway) = runaway else { return !std::mem::take(&mut self.banned).is_empty() };
        let is_new = self.good.get(&runaway.id).is_some_and(|(good, _)| !good.has_same_code(&runaway.program))
            && !self.banned.iter().any(|(banned, _)| Arc::ptr_eq(&banned.program, &runaway.program));
        self.banned.extend(is_new.then_some((runaway, None)));
        is_new
    }

    /// Puts the good programs in place of the banned ones, and gives the errors. An edit of either a program or the scene
    /// lifts a ban. So does the arrival of the exact variant, since a draft takes more turns than that.
    pub fn apply(&mut self, Version { snapshot, variants }: &mut Version) -> Vec<Refusal> {
        self.banned.retain_mut(|(Runaway { id, program, scene, .. }, ran)| {
            Arc::ptr_eq(scene, &snapshot.scene)
                && snapshot.programs.get(id).is_some_and(|it| Arc::ptr_eq(it, program))
                && variants.get(id).is_some_and(|now| ran.get_or_insert_with(|| Arc::clone(now)).runs_like(now))
        });
        for (id, (program, variant)) in self.banned.iter().filter_map(|(banned, _)| self.good.get_key_value(&banned.id))
        {
            snapshot.programs.insert(id.clone(), Arc::clone(program));
            variants.insert(id.clone(), Arc::clone(variant));
        }
        self.banned.iter().map(|(banned, _)| banned.error.clone().into()).collect()
    }
}
