//! Numbers without a compile. When a stage differs from its last version only in float literals, it is run with those
//! in a uniform block, so that the next edit of them is a buffer write.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use reglow_ir::{Selection, Tunable};
use reglow_protocol::{Blob, Digest, Program, ProgramId, Snapshot, Stage};
use rustc_hash::FxHashSet;

use super::variant::{Extra, Variant, Variants};
use crate::gpu::store::Pipelines;

/// How many promoted modules a program remembers, for an undo past a change of code.
const HISTORY: usize = 8;

struct Promoted {
    base: Arc<Tunable>,
    selection: Selection,
    module: Blob,
}

struct Entry {
    written: Arc<Program>,
    run: Arc<Variant>,
    /// Of each stage of `written`, if it has been needed.
    tunables: [Option<Arc<Tunable>>; 2],
    promoted: VecDeque<Promoted>,
}

#[derive(Default)]
pub struct Tuning(BTreeMap<ProgramId, Entry>);

impl Tuning {
    /// What to run in place of each program.
    pub fn apply(&mut self, Snapshot { programs, .. }: &Snapshot, pipelines: &Pipelines) -> Variants {
        self.0.retain(|id, _| programs.contains_key(id));
        let mut compiled = None;
        let run = programs.iter().map(|(id, program)| {
            let fresh = || Entry {
                written: Arc::clone(program),
                run: Arc::new(Variant::exact(program)),
                tunables: [None, None],
                promoted: VecDeque::new(),
            };
            let entry = self.0.entry(id.clone()).or_insert_with(fresh);
            if !Arc::ptr_eq(&entry.written, program) {
                entry.update(program, compiled.get_or_insert_with(|| pipelines.modules().collect()));
            }
            (id.clone(), Arc::clone(&entry.run))
        });
        run.collect()
    }

    pub fn is_active(&self) -> bool {
        self.0.values().any(|entry| {
            entry.run.program.stages().zip(entry.written.stages()).any(|(run, written)| run.module != written.module)
        })
    }

    pub fn stop(&mut self) {
        self.0.values_mut().for_each(|entry| entry.run = Arc::new(Variant::exact(&entry.written)));
    }
}

impl Entry {
    fn update(&mut self, program: &Arc<Program>, compiled: &FxHashSet<Digest>) {
        let _span = tracing::info_span!("compare numbers").entered();
        let before = std::mem::replace(&mut self.written, Arc::clone(program));
        let (mut run, mut extras) = (Program::clone(program), [Vec::new(), Vec::new()]);
        for (group, (stage, old)) in run.stages_mut().zip(before.stages()).enumerate() {
            let known = self.tunables[group].take();
            if compiled.contains(&stage.module.digest()) {
                continue;
            }
            let read = |stage: &Stage| stage.decode_module().ok().map(|module| Arc::new(Tunable::of(&module)));
            if let (Some(old), Some(new)) = (known.or_else(|| read(old)), read(stage)) {
                extras[group].extend(self.promote(stage, group as u32, &old, &new));
                self.tunables[group] = Some(new);
            }
        }
        self.run = Arc::new(Variant { program: Arc::new(run), extras });
    }

    fn promote(&mut self, stage: &mut Stage, group: u32, old: &Tunable, new: &Arc<Tunable>) -> Option<Extra> {
        let alike = |promoted: &&Promoted| promoted.base.shape == new.shape;
        if !self.promoted.iter().filter(alike).any(|promoted| promoted.serves(new)) {
            let edited = (old.shape == new.shape).then(|| old.differing(new)).filter(|edited| !edited.is_empty())?;
            let wanted =
                self.promoted.iter().filter(alike).fold(edited, |wanted, promoted| wanted.union(&promoted.selection));
            let selection = new.around(&wanted)?;
            let module = Stage::encode_module(&new.promote(&selection, group, stage.resources.len() as u32));
            self.promoted.push_front(Promoted { base: Arc::clone(new), selection, module });
            self.promoted.truncate(HISTORY);
        }
        let promoted = self.promoted.iter().filter(alike).find(|promoted| promoted.serves(new))?;
        stage.module = promoted.module.clone();
        Some(Extra::Data(Blob::new(bytemuck::cast_slice::<_, u8>(&new.values(&promoted.selection)).to_vec())))
    }
}

impl Promoted {
    fn serves(&self, other: &Tunable) -> bool {
        self.selection.contains(&self.base.differing(other))
    }
}
