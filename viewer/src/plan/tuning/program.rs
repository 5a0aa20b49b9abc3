//! The variants of one program, from edit to edit.

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use reglow_ir::Selection;
use reglow_protocol::{Blob, Digest, Program, ProgramId, Stage};
use rustc_hash::FxHashSet;

use super::stage::{Conditions, ExactStage};
use crate::gpu::store::Lease;
use crate::plan::variant::{Extra, Variant};

/// How many tuned variants a program remembers, for an undo past an edit of code.
const HISTORY: usize = 6;

/// What the background works towards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// Tuned variants that are ready for the first edit of a number.
    Tunable,
    Exact,
}

#[derive(Clone, Copy, PartialEq)]
enum Running {
    Draft,
    Tuned,
    Exact,
    /// The device refuses the exact variant, perhaps for its added bindings, so the modules run as they came.
    AsWritten,
    /// The device refuses those too, so the fault lies elsewhere. The exact variant waits for that to be mended.
    Refused,
}

/// A stage that reads some of its numbers from a buffer, or none.
struct TunedStage {
    /// It gives the numbers that are not selected.
    base: Rc<ExactStage>,
    selection: Selection,
    module: Blob,
}

struct Tuned {
    stages: Vec<TunedStage>,
    /// Whether it was prepared ahead of any edit, with all the numbers that are likely to be edited.
    is_prepared: bool,
}

impl Tuned {
    fn serves(&self, stages: &[Rc<ExactStage>]) -> bool {
        let covers = |(tuned, stage): (&TunedStage, _)| {
            edited(&tuned.base, stage).is_some_and(|it| tuned.selection.contains(&it))
        };
        self.stages.len() == stages.len() && self.stages.iter().zip(stages).all(covers)
    }
}

/// The numbers in which two stages differ, unless they differ in more.
fn edited(old: &ExactStage, new: &Rc<ExactStage>) -> Option<Selection> {
    if old.module == new.module {
        return Some(Selection::default());
    }
    (old.tunable().shape == new.tunable().shape).then(|| old.tunable().differing(new.tunable()))
}

pub struct Tuner {
    pub written: Arc<Program>,
    pub variant: Arc<Variant>,
    running: Running,
    stages: Vec<Rc<ExactStage>>,
    /// The tuned variants that have been compiled, the latest first.
    tuned: VecDeque<Tuned>,
    /// Whether one is yet to be prepared for the present code, and that one once its modules are made.
    wants_tunable: bool,
    upcoming: Option<Tuned>,
    /// These keep the prepared variant's pipelines, though nothing draws with them.
    leases: Vec<Lease>,
}

impl Tuner {
    /// `compiled` has the modules of the pipelines that are at hand. Without it, the program runs exact.
    pub fn new(
        id: &ProgramId,
        program: &Arc<Program>,
        old: Option<Self>,
        conditions: &Conditions,
        compiled: Option<&FxHashSet<Digest>>,
    ) -> Self {
        let _span = tracing::info_span!("choose variant").entered();
        let stages = program.stages().enumerate().map(|(index, stage)| {
            let known =
                old.as_ref().and_then(|old| old.stages.get(index)).filter(|it| it.written == stage.module.digest());
            known.cloned().unwrap_or_else(|| Rc::new(ExactStage::new(id, index, stage, conditions)))
        });
        let mut tuner = Self {
            written: Arc::clone(program),
            variant: Arc::new(Variant::as_written(program)),
            running: Running::Exact,
            stages: stages.collect(),
            tuned: VecDeque::new(),
            wants_tunable: true,
            upcoming: None,
            leases: Vec::new(),
        };
        let mut before = None;
        if let Some(old) = old {
            (tuner.tuned, tuner.leases, before) = (old.tuned, old.leases, Some((old.stages, old.running)));
            tuner.upcoming = old.upcoming.filter(|upcoming| upcoming.serves(&tuner.stages));
        }
        let (running, variant) = match compiled {
            Some(compiled) => tuner.choose(before, conditions, compiled),
            None => (Running::Exact, tuner.exact()),
        };
        (tuner.running, tuner.variant) = (running, Arc::new(variant));
        let is_ready = |tuned: &Tuned| tuned.is_prepared && tuned.serves(&tuner.stages);
        tuner.wants_tunable =
            program.stages().any(|stage| !stage.file.is_builtin()) && !tuner.tuned.iter().any(is_ready);
        tuner
    }

    fn choose(
        &mut self,
        before: Option<(Vec<Rc<ExactStage>>, Running)>,
        conditions: &Conditions,
        compiled: &FxHashSet<Digest>,
    ) -> (Running, Variant) {
        let is_compiled = |module: &Blob| compiled.contains(&module.digest());
        if self.stages.iter().all(|stage| is_compiled(&stage.module)) {
            return (Running::Exact, self.exact());
        }
        // A prepared variant that has been dropped since would take longer to compile than a new one.
        self.tuned.retain(|tuned| !tuned.is_prepared || tuned.stages.iter().all(|stage| is_compiled(&stage.module)));
        if let Some(tuned) = self.tuned.iter().find(|tuned| tuned.serves(&self.stages)) {
            return (Running::Tuned, self.tuned_variant(tuned));
        }
        let old = before.filter(|(old, running)| old.len() == self.stages.len() && *running != Running::AsWritten);
        if let Some(tuned) = old.and_then(|(old, _)| self.tune(&old, conditions)) {
            let variant = self.tuned_variant(&tuned);
            self.remember(tuned);
            return (Running::Tuned, variant);
        }
        let drafts = self.stages.iter().map(|stage| (!is_compiled(&stage.module)).then(|| stage.draft(conditions))?);
        let drafts: Vec<_> = drafts.collect();
        let running = if drafts.iter().any(Option::is_some) { Running::Draft } else { Running::Exact };
        let stages = drafts.into_iter().zip(&self.stages);
        (
            running,
            self.variant_of(stages.map(|(draft, it)| (draft.unwrap_or_else(|| it.module.clone()), it.extras.clone()))),
        )
    }

    /// A variant for an edit that has changed numbers and nothing else. It also takes the numbers of the edits before.
    fn tune(&self, old: &[Rc<ExactStage>], conditions: &Conditions) -> Option<Tuned> {
        let mut selections = Vec::new();
        for (index, (old, stage)) in old.iter().zip(&self.stages).enumerate() {
            let edited = edited(old, stage)?;
            let near = if edited.is_empty() { edited } else { stage.tunable().around(&edited) };
            selections.push(Some(near.union(&self.touched(index))).filter(Selection::fits)?);
        }
        selections.iter().any(|selection| !selection.is_empty()).then(|| self.build(selections, conditions, false))
    }

    /// The numbers of a stage that edits of its present code have had promoted.
    fn touched(&self, index: usize) -> Selection {
        let earlier = self.tuned.iter().filter(|tuned| !tuned.is_prepared).filter_map(|tuned| tuned.stages.get(index));
        let mut earlier = earlier.filter(|tuned| edited(&tuned.base, &self.stages[index]).is_some());
        earlier.next().map(|tuned| tuned.selection.clone()).unwrap_or_default()
    }

    fn build(&self, selections: Vec<Selection>, conditions: &Conditions, is_prepared: bool) -> Tuned {
        let stages = self.stages.iter().zip(selections).map(|(stage, selection)| {
            let module = match selection.is_empty() {
                true => stage.module.clone(),
                false => stage.tuned(&selection, conditions, !is_prepared),
            };
            TunedStage { base: Rc::clone(stage), selection, module }
        });
        Tuned { stages: stages.collect(), is_prepared }
    }

    fn remember(&mut self, tuned: Tuned) {
        self.tuned.push_front(tuned);
        self.tuned.truncate(HISTORY);
    }

    fn variant_of(&self, stages: impl Iterator<Item = (Blob, Vec<Extra>)>) -> Variant {
        let (mut program, mut all_extras) = (Program::clone(&self.written), [Vec::new(), Vec::new()]);
        for ((stage, place), (module, extras)) in program.stages_mut().zip(&mut all_extras).zip(stages) {
            (stage.module, *place) = (module, extras);
        }
        Variant { program: Arc::new(program), extras: all_extras }
    }

    fn tuned_variant(&self, tuned: &Tuned) -> Variant {
        let stages = tuned.stages.iter().zip(&self.stages);
        self.variant_of(stages.map(|(tuned, stage)| (tuned.module.clone(), stage.tuned_extras(&tuned.selection))))
    }

    pub fn exact(&self) -> Variant {
        self.variant_of(self.stages.iter().map(|stage| (stage.module.clone(), stage.extras.clone())))
    }

    pub fn is_draft(&self) -> bool {
        self.running == Running::Draft
    }

    pub fn wants(&self, goal: Goal) -> bool {
        match goal {
            Goal::Tunable => self.wants_tunable,
            Goal::Exact => matches!(self.running, Running::Draft | Running::Tuned),
        }
    }

    /// The variant to prepare for the first edit of a number, unless there is no need for one.
    pub fn tunable(&mut self, conditions: &Conditions) -> Option<Variant> {
        if self.upcoming.is_none() {
            let likely = |(index, stage): (usize, &Stage)| match stage.file.is_builtin() {
                true => Selection::default(),
                false => self.stages[index].tunable().likely(conditions.most_numbers).union(&self.touched(index)),
            };
            let selections: Vec<_> = self.written.stages().enumerate().map(likely).collect();
            let has_all = |tuned: &Tuned| {
                tuned.serves(&self.stages)
                    && tuned.stages.iter().zip(&selections).all(|(it, all)| it.selection.contains(all))
            };
            let is_needed = selections.iter().any(|it| !it.is_empty()) && selections.iter().all(Selection::fits);
            self.wants_tunable = is_needed && !self.tuned.iter().any(has_all);
            self.upcoming = self.wants_tunable.then(|| self.build(selections, conditions, true));
        }
        self.upcoming.as_ref().map(|upcoming| self.tuned_variant(upcoming))
    }

    pub fn forgo_tunable(&mut self) {
        (self.wants_tunable, self.upcoming) = (false, None);
    }

    /// Takes the upcoming variant into use, if there are `leases` on its pipelines.
    pub fn keep_tunable(&mut self, leases: Option<Vec<Lease>>) {
        if let Some((tuned, leases)) = self.upcoming.take().zip(leases) {
            self.remember(tuned);
            self.leases = leases;
        }
        self.forgo_tunable();
    }

    pub fn settle(&mut self) {
        (self.running, self.variant) = (Running::Exact, Arc::new(self.exact()));
    }

    /// False if there is no plainer variant to try.
    pub fn step_back(&mut self) -> bool {
        let has_extras = self.stages.iter().any(|stage| !stage.extras.is_empty());
        let (running, variant) = match self.running {
            Running::Draft | Running::Tuned => (Running::Exact, self.exact()),
            Running::Exact if has_extras => (Running::AsWritten, Variant::as_written(&self.written)),
            Running::AsWritten => (Running::Refused, self.exact()),
            Running::Exact | Running::Refused => return false,
        };
        (self.running, self.variant) = (running, Arc::new(variant));
        self.tuned.clear();
        self.forgo_tunable();
        true
    }
}
