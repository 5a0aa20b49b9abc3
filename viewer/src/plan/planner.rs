//! Makes plan after plan, so that what the device refuses or has yet to compile keeps its last good version.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::task::Poll;

use glam::Mat4;
use reglow_protocol::{Blob, Refusal, Snapshot};

use super::bans::Bans;
use super::build::{Built, Request, build};
use super::cache::Cache;
use super::carry_over::carry_over;
use super::fallback::Version;
use super::listing::Listing;
use super::planned::Plan;
use super::rehearsal::rehearse;
use super::resources::{Resources, Settings};
use super::tuning::Tuning;
use super::variant::{Extra, Variants};
use crate::gpu::device::Gpu;
use crate::gpu::store::{Lease, Store, Uploads};
use crate::gpu::threads::Urgency;

/// The first size of the buffer for uniforms, and what it is given for each draw before their real sizes are known.
const FIRST_UNIFORM_BYTES: u64 = 256 << 10;
const USUAL_DRAW_BYTES: u64 = 256;

/// How often one attempt may fall back. An earlier version can be refused in its turn, and so on in a circle.
const MOST_FALLBACKS: usize = 8;

/// A plan, and what must be done before its first frame. That of every update must be done, in order.
pub struct Update {
    pub plan: Plan,
    pub uploads: Uploads,
    /// The content for buffers that the plan's programs read.
    pub writes: Vec<(wgpu::Buffer, Blob)>,
    pub pipelines_compiled: u32,
    /// As `pipelines_compiled > 0`, but counting those that no edit of the user's called for.
    pub has_new_pipelines: bool,
    pub bytes_uploaded: u64,
}

pub struct Attempt {
    plan: Plan,
    version: Version,
    omitted: usize,
    /// Whether something in it is old, or left out, only until its pipeline is compiled.
    pub pending: bool,
    /// All that the device refuses, or does less well than asked.
    pub diagnostics: Vec<Refusal>,
}

/// What the next plan inherits or falls back on.
struct Committed {
    version: Version,
    settings: Settings,
    resources: Resources,
    omitted: usize,
    draws_to_window: bool,
    writes: Vec<(wgpu::Buffer, Blob)>,
}

pub struct Planner {
    store: Store,
    pub tuning: Tuning,
    pub bans: Bans,
    cache: Cache,
    listing: Option<Listing>,
    uniform_bytes: u64,
    last: Option<Committed>,
    /// The pipelines that earlier updates have accounted for.
    counted: u32,
    /// The pipelines that had been started at the last commit.
    committed: u32,
    /// The number of bind groups as of the last rehearsal that found nothing, unless the draws have changed since.
    rehearsed: Option<u64>,
}

impl Planner {
    /// `compiled` is called, on another thread, after each pipeline.
    pub fn new(gpu: &Gpu, compiled: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            store: Store::new(gpu, compiled),
            tuning: Tuning::default(),
            bans: Bans::new(gpu.quirks.ends_loops_early),
            cache: Cache::default(),
            listing: None,
            uniform_bytes: FIRST_UNIFORM_BYTES,
            last: None,
            counted: 0,
            committed: 0,
            rehearsed: None,
        }
    }

    /// Starts the compiles that `wanted` needs, those that `view_projection` shows first, and plans it. While they last
    /// there is no attempt, unless one `is_overdue`: that has what can be drawn meanwhile.
    pub fn attempt(
        &mut self,
        wanted: &Snapshot,
        settings: Settings,
        view_projection: Option<Mat4>,
        is_overdue: bool,
    ) -> Result<Option<Attempt>, String> {
        let _span = tracing::info_span!("plan").entered();
        let (mut version, mut built, mut diagnostics) = loop {
            let variants = self.tuning.apply(&self.store.gpu, wanted, settings, &self.store.pipelines);
            let mut version = Version { snapshot: wanted.clone(), variants };
            let banned = self.bans.apply(&mut version);
            let built = self.build(&version, settings, view_projection)?;
            let refused = built.omissions.iter().filter(|omission| omission.refusal.is_some());
            let refused = BTreeSet::from_iter(refused.flat_map(|omission| &omission.programs));
            if refused.into_iter().filter(|id| self.tuning.step_back(id)).count() == 0 {
                break (version, built, banned);
            }
        };
        diagnostics.append(&mut built.warnings);
        diagnostics.extend(built.omissions.iter().filter_map(|omission| omission.refusal.clone()));
        diagnostics.sort();
        diagnostics.dedup();
        let mut pending = false;
        for _ in 0..MOST_FALLBACKS {
            pending |= built.omissions.iter().any(|omission| omission.refusal.is_none());
            if built.omissions.is_empty() || pending && !is_overdue || !self.fall_back(&mut version, &built) {
                break;
            }
            built = self.build(&version, settings, view_projection)?;
        }
        pending |= built.omissions.iter().any(|omission| omission.refusal.is_none());
        self.store.pipelines.start(Urgency::Edit);
        let attempt = Attempt { plan: built.plan, version, omitted: built.omissions.len(), pending, diagnostics };
        Ok((!pending || is_overdue).then_some(attempt))
    }

    fn build(&mut self, version: &Version, settings: Settings, view_projection: Option<Mat4>) -> Result<Built, String> {
        let known = self.listing.take().filter(|listing| listing.is_of(&version.snapshot));
        self.rehearsed = self.rehearsed.filter(|_| known.is_some());
        let listing = &*self.listing.insert(known.unwrap_or_else(|| Listing::of(&version.snapshot)));
        let most = self.store.gpu.most_uniform_bytes();
        let mut needed = listing.passes.iter().map(|pass| pass.draws.len() as u64 * USUAL_DRAW_BYTES).sum::<u64>();
        let mut built = loop {
            self.uniform_bytes = self.uniform_bytes.max(needed.next_power_of_two().min(most));
            let request = Request { version, listing, settings, view_projection, uniform_bytes: self.uniform_bytes };
            let built = build(&mut self.store, &mut self.cache, &request)?;
            needed = built.uniform_bytes.min(most);
            if needed <= self.uniform_bytes {
                break built;
            }
        };
        if self.rehearsed != Some(self.store.groups.created) {
            built.omissions.extend(rehearse(&self.store.gpu, &mut built.plan));
            self.rehearsed = built.omissions.is_empty().then_some(self.store.groups.created);
        }
        Ok(built)
    }

    /// Takes the smallest step back that may help. False if there is none.
    fn fall_back(&self, version: &mut Version, Built { omissions, plan, .. }: &Built) -> bool {
        let last = self.last.as_ref();
        let mut step = None;
        if last.is_some_and(|last| version.restore_assets(&last.version, omissions)) {
            step = Some("the last good programs, models or images");
        } else if version.restore_settings(last.map(|last| &last.version), omissions) {
            step = Some("the last good settings of what the device refuses");
        } else if let Some(last) = last {
            // Half of a new scene is no picture worth showing, and neither is an empty window.
            let is_waiting = omissions.iter().any(|omission| omission.refusal.is_none());
            let is_worse =
                is_waiting && omissions.len() > last.omitted || last.draws_to_window && !draws_to_window(plan);
            step = (is_worse && version.restore_scene(&last.version)).then_some("the last good scene");
        }
        step.inspect(|step| tracing::info!("fallback: drawing {step}")).is_some()
    }

    /// Whether the compiles that the last attempt waits for are done.
    pub fn is_ready(&self) -> bool {
        self.store.pipelines.are_ready()
    }

    /// Whether an attempt that is still pending has anything to show. A first plan waits until it is whole, since a
    /// simulation may need every pass in its first frame.
    pub fn is_news(&self, Attempt { plan, omitted, .. }: &Attempt) -> bool {
        self.last.as_ref().is_some_and(|last| {
            let Snapshot { revision, report, .. } = &last.version.snapshot;
            let same = Snapshot { revision: *revision, report: Arc::clone(report), ..plan.snapshot.clone() };
            *omitted <= last.omitted && (plan.settings != last.settings || same != last.version.snapshot)
        })
    }

    /// The last plan's snapshot with only these variants, and that plan's settings.
    pub fn last_with(&self, variants: Variants) -> Option<(Version, Settings)> {
        let Committed { version, settings, .. } = self.last.as_ref()?;
        Some((Version { snapshot: version.snapshot.clone(), variants }, *settings))
    }

    /// Has a version's pipelines compiled in the background, and commits nothing. At last gives a plan that is good only
    /// for priming, and leases that keep its pipelines.
    pub fn plan_aside(&mut self, version: &Version, settings: Settings) -> Poll<Option<(Plan, Vec<Lease>)>> {
        let own = (std::mem::take(&mut self.cache), self.rehearsed.take());
        let built = self.build(version, settings, None);
        (self.cache, self.rehearsed) = own;
        self.store.pipelines.start(Urgency::Background);
        self.forget_compiles();
        let Ok(Built { plan, omissions, .. }) = built else { return Poll::Ready(None) };
        if omissions.iter().any(|omission| omission.refusal.is_none()) {
            return Poll::Pending;
        }
        self.store.leases.take();
        let prepared = plan.passes.iter().flat_map(|pass| pass.prepared.iter().flatten());
        prepared.for_each(|prepared| self.store.pipelines.keep(&prepared.key));
        Poll::Ready(Some((plan, self.store.leases.take())))
    }

    /// Takes note that a frame of this revision has been drawn to its end. True if that lifts a ban.
    pub fn shown(&mut self, revision: u64) -> bool {
        self.tuning.is_live = true;
        let last = self.last.as_ref().filter(|last| last.version.snapshot.revision == revision);
        last.is_some_and(|last| self.bans.trust(&last.version))
    }

    /// Leaves the compiles so far out of the next update's count, and returns how many they were.
    fn forget_compiles(&mut self) -> u32 {
        let total = self.store.pipelines.started + self.store.blitter.compiled();
        total - std::mem::replace(&mut self.counted, total)
    }

    pub fn commit(&mut self, Attempt { plan, version, omitted, .. }: Attempt) -> Update {
        let mut uploads = std::mem::replace(&mut self.store.uploads, Uploads::new(&self.store.gpu));
        if let Some(last) = &self.last {
            carry_over(&mut self.store.blitter, &mut uploads, &plan.snapshot.scene, &last.resources, &plan.resources);
        }
        plan.renewals.iter().for_each(|renewal| renewal.record(uploads.for_pass()));
        let mut all_writes = Vec::new();
        for (id, variant) in &version.variants {
            for (at, extra) in variant.all_extras() {
                if let (Extra::Data(data), Ok(buffer)) = (extra, extra.buffer(&mut self.store, id, at)) {
                    all_writes.push((buffer, data.clone()));
                }
            }
        }
        let is_new = |write: &&_| self.last.as_ref().is_none_or(|last| !last.writes.contains(write));
        let writes = all_writes.iter().filter(is_new).cloned().collect();
        let (settings, resources, draws_to_window) = (plan.settings, plan.resources.clone(), draws_to_window(&plan));
        self.last = Some(Committed { version, settings, resources, omitted, draws_to_window, writes: all_writes });
        self.store.sweep();
        let has_new_pipelines = std::mem::replace(&mut self.committed, self.store.pipelines.started) != self.committed;
        let pipelines_compiled = self.forget_compiles();
        Update { plan, writes, pipelines_compiled, has_new_pipelines, bytes_uploaded: uploads.bytes, uploads }
    }
}

fn draws_to_window(plan: &Plan) -> bool {
    let passes = plan.passes.iter().filter(|pass| !pass.draws.is_empty() && pass.prepared.iter().any(Option::is_some));
    passes.filter_map(|pass| pass.output.as_ref()).any(|output| output.canvases[0].spec.owner.is_none())
}
