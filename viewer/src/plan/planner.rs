//! Makes plan after plan, so that what the device refuses or has yet to compile keeps its last good version.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Mat4;
use reglow_protocol::{Bounds, Item, Refusal, Snapshot};

use super::draft::{Drafted, Setback, draft};
use super::tuning::Tuning;
use super::{Canvas, Plan, Settings};
use crate::Gpu;
use crate::frame::bounds;
use crate::gpu::store::{BlitSample, Store, Uploads};

/// A plan, and the commands to submit before its first frame. Those of every update must be submitted, in order.
pub struct Update {
    pub plan: Plan,
    pub commands: wgpu::CommandBuffer,
    pub pipelines_compiled: u32,
    pub bytes_uploaded: u64,
}

pub struct Attempt {
    plan: Plan,
    left_out: usize,
    /// Whether something in it is old, or left out, only until its pipeline is compiled.
    pub pending: bool,
    /// All that the device refuses, or does less well than asked.
    pub diagnostics: Vec<Refusal>,
}

/// What the next plan inherits or falls back on.
struct Last {
    snapshot: Snapshot,
    settings: Settings,
    left_out: usize,
    bounds: Option<Bounds>,
    targets: BTreeMap<String, Canvas>,
    buffers: BTreeMap<String, wgpu::Buffer>,
}

pub struct Planner {
    store: Store,
    tuning: Tuning,
    last: Option<Last>,
    /// The pipelines that earlier updates have accounted for.
    counted: u32,
    /// The number of bind groups as of the last rehearsal that found nothing.
    rehearsed: Option<u64>,
}

impl Planner {
    /// `compiled` is called, on another thread, after each pipeline.
    pub fn new(gpu: &Gpu, compiled: impl Fn() + Send + Sync + 'static) -> Self {
        Self { store: Store::new(gpu, compiled), tuning: Tuning::default(), last: None, counted: 0, rehearsed: None }
    }

    /// Starts the compiles that `wanted` needs, those within `sight` first, and plans it. While they last there is
    /// no attempt, unless one `is_overdue`: that has what can be drawn meanwhile.
    pub fn attempt(
        &mut self,
        wanted: &Snapshot,
        settings: Settings,
        sight: Option<Mat4>,
        is_overdue: bool,
    ) -> Result<Option<Attempt>, String> {
        let _span = tracing::info_span!("plan").entered();
        let programs = self.tuning.apply(&wanted.programs, &self.store.pipelines);
        let mut snapshot = Snapshot { programs, ..wanted.clone() };
        let mut drafted = self.draft(&snapshot, settings, sight)?;
        let mut diagnostics = std::mem::take(&mut drafted.notices);
        diagnostics.extend(drafted.setbacks.iter().filter_map(|setback| setback.refusal.clone()));
        diagnostics.sort();
        diagnostics.dedup();
        let mut pending = false;
        loop {
            pending |= drafted.setbacks.iter().any(|setback| setback.refusal.is_none());
            let can_wait = pending && !is_overdue;
            if can_wait || !self.last.as_ref().is_some_and(|last| last.fall_back(&mut snapshot, &drafted.setbacks)) {
                break;
            }
            drafted = self.draft(&snapshot, settings, sight)?;
        }
        self.store.pipelines.start();
        let attempt = Attempt { plan: drafted.plan, left_out: drafted.setbacks.len(), pending, diagnostics };
        Ok((!pending || is_overdue).then_some(attempt))
    }

    fn draft(&mut self, snapshot: &Snapshot, settings: Settings, sight: Option<Mat4>) -> Result<Drafted, String> {
        let mut drafted = draft(&mut self.store, snapshot, settings, sight)?;
        let same_scene = self.last.as_ref().is_some_and(|last| Arc::ptr_eq(&last.snapshot.scene, &snapshot.scene));
        if !same_scene || self.rehearsed != Some(self.store.groups.created) {
            self.rehearse(&mut drafted);
        }
        Ok(drafted)
    }

    /// Records each pass without submitting it: one command that wgpu refuses would void a whole frame.
    fn rehearse(&mut self, Drafted { plan, setbacks, .. }: &mut Drafted) {
        let gpu = &self.store.gpu;
        for (planned, pass) in plan.passes.iter_mut().zip(&plan.snapshot.scene.passes) {
            let refusal = gpu.checked(|| {
                let mut encoder = gpu.encoder();
                planned.record(&mut encoder, planned.draws.iter().map(|draw| (draw, false)), None);
                encoder.finish()
            });
            if let Err(reason) = refusal {
                (planned.output, planned.draws) = (None, Vec::new());
                let refusal =
                    Some(Refusal::error(Item::Pass(pass.id), format!("`{}` cannot run here: {reason}", pass.label)));
                let programs = plan.snapshot.scene.effects_of(pass).map(|effect| Some(effect.program.clone()));
                setbacks.extend(programs.chain([None]).map(|program| Setback {
                    program,
                    refusal: refusal.clone(),
                    ..Setback::default()
                }));
            }
        }
        self.rehearsed = setbacks.is_empty().then_some(self.store.groups.created);
    }

    /// Whether the compiles that the last attempt waits for are done.
    pub fn is_ready(&self) -> bool {
        self.store.pipelines.are_ready()
    }

    /// Whether an attempt that is still pending has anything to show. A first plan waits until it is whole, since a
    /// simulation may need every pass in its first frame.
    pub fn is_news(&self, Attempt { plan, left_out, .. }: &Attempt) -> bool {
        self.last.as_ref().is_some_and(|last| {
            let same = Snapshot {
                revision: last.snapshot.revision,
                report: Arc::clone(&last.snapshot.report),
                ..plan.snapshot.clone()
            };
            *left_out <= last.left_out && (plan.settings != last.settings || same != last.snapshot)
        })
    }

    /// Whether some program reads its numbers from a buffer.
    pub fn is_tuning(&self) -> bool {
        self.tuning.is_active()
    }

    /// Makes later attempts use each program exactly as written, until its numbers are edited again.
    pub fn stop_tuning(&mut self) {
        self.tuning.stop();
    }

    /// Leaves the compiles so far out of the next update's count.
    pub fn forget_compiles(&mut self) -> u32 {
        let total = self.store.pipelines.started + self.store.blitter.compiled();
        total - std::mem::replace(&mut self.counted, total)
    }

    pub fn commit(&mut self, Attempt { mut plan, left_out, .. }: Attempt) -> Update {
        let same_shapes = |last: &&Last| {
            let [old, new] = [&last.snapshot, &plan.snapshot].map(|snapshot| snapshot.models.values().map(Arc::as_ptr));
            Arc::ptr_eq(&last.snapshot.scene, &plan.snapshot.scene) && old.eq(new)
        };
        plan.bounds =
            self.last.as_ref().filter(same_shapes).map_or_else(|| bounds::of_scene(&plan.snapshot), |last| last.bounds);
        let Uploads { mut encoder, bytes } = std::mem::replace(&mut self.store.uploads, Uploads::new(&self.store.gpu));
        if let Some(last) = &self.last {
            for (new, old) in plan.targets.iter().filter_map(|(name, new)| Some((new, last.targets.get(name)?))) {
                let surfaces = [Some(&new.color), new.multisampled.as_ref()];
                for surface in surfaces
                    .into_iter()
                    .flatten()
                    .filter(|&surface| *surface != old.color && Some(surface) != old.multisampled.as_ref())
                {
                    self.store
                        .blitter
                        .blit(&old.color.sampled, &surface.attachment, BlitSample::Nearest, false)
                        .record(&mut encoder);
                }
            }
            for (new, old) in plan
                .buffers
                .iter()
                .filter_map(|(name, new)| Some((new, last.buffers.get(name).filter(|&old| old != new)?)))
            {
                encoder.copy_buffer_to_buffer(old, 0, new, 0, old.size().min(new.size()));
            }
        }
        plan.refresh.iter().for_each(|blit| blit.record(&mut encoder));
        let (snapshot, targets, buffers) = (plan.snapshot.clone(), plan.targets.clone(), plan.buffers.clone());
        self.last = Some(Last { snapshot, settings: plan.settings, left_out, bounds: plan.bounds, targets, buffers });
        self.store.sweep();
        Update { plan, commands: encoder.finish(), pipelines_compiled: self.forget_compiles(), bytes_uploaded: bytes }
    }
}

impl Last {
    /// Puts back the last good versions of what is to blame, or failing that the last scene. False if nothing changes.
    fn fall_back(&self, snapshot: &mut Snapshot, setbacks: &[Setback]) -> bool {
        let last = &self.snapshot;
        let mut changed = false;
        for setback in setbacks {
            changed |= restore(&mut snapshot.programs, &last.programs, &setback.program);
            changed |= restore(&mut snapshot.models, &last.models, &setback.model);
            changed |= restore(&mut snapshot.images, &last.images, &setback.images);
        }
        if changed || setbacks.len() <= self.left_out || Arc::ptr_eq(&snapshot.scene, &last.scene) {
            return changed;
        }
        snapshot.scene = Arc::clone(&last.scene);
        fill(&mut snapshot.programs, &last.programs);
        fill(&mut snapshot.models, &last.models);
        fill(&mut snapshot.images, &last.images);
        true
    }
}

fn restore<'a, K: Ord + Clone + 'a, V>(
    now: &mut BTreeMap<K, Arc<V>>,
    last: &BTreeMap<K, Arc<V>>,
    ids: impl IntoIterator<Item = &'a K>,
) -> bool {
    let known = ids.into_iter().filter_map(|id| last.get_key_value(id));
    known
        .filter(|(id, good)| now.insert((*id).clone(), Arc::clone(good)).is_none_or(|bad| !Arc::ptr_eq(&bad, good)))
        .count()
        > 0
}

fn fill<K: Ord + Clone, V>(now: &mut BTreeMap<K, Arc<V>>, last: &BTreeMap<K, Arc<V>>) {
    for (id, value) in last {
        now.entry(id.clone()).or_insert_with(|| Arc::clone(value));
    }
}
