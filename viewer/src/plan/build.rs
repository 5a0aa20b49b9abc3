//! Puts a plan together, pass by pass. Whatever cannot be drawn is left out, and noted for the planner.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Mat4;
use reglow_protocol::{EffectId, Item, Pass, Refusal, Scene, Work};

use super::cache::Cache;
use super::canvas::ReadCopy;
use super::fallback::{Omission, Version};
use super::listing::{ListedPass, Listing, MAX_DRAWS};
use super::planned::{PassOutput, PassPlan, Plan, effect_of};
use super::prepare::subject::{PassContext, SceneContext};
use super::prepare::written_targets;
use super::prepared::{Call, Culprit, Motion, Obstacle, PreparedDraw};
use super::resources::{Resources, Settings, needs_depth};
use super::variant::loop_report;
use crate::gpu::store::{Attachments, Store};

pub struct Request<'a> {
    pub version: &'a Version,
    pub listing: &'a Listing,
    pub settings: Settings,
    /// That of the window, if it has one yet.
    pub view_projection: Option<Mat4>,
    /// The size to give [`Resources::uniforms`].
    pub uniform_bytes: u64,
}

pub struct Built {
    pub plan: Plan,
    pub omissions: Vec<Omission>,
    pub warnings: Vec<Refusal>,
    /// The size that [`Resources::uniforms`] must have. If it has less, the plan cannot be used.
    pub uniform_bytes: u64,
}

/// What the passes so far have done to the targets. `None` stands for the window.
#[derive(Default)]
struct History {
    written: BTreeSet<Option<String>>,
    depth_written: BTreeSet<Option<String>>,
    /// The targets that were read before any pass wrote them, which is to say as the frame before left them.
    read_early: BTreeSet<String>,
    /// The targets that are written in every frame.
    changing: BTreeSet<String>,
    copies: Vec<ReadCopy>,
}

/// Fails only if there can be no picture at all.
pub fn build(store: &mut Store, cache: &mut Cache, request: &Request) -> Result<Built, String> {
    let (Version { snapshot, variants }, listing) = (request.version, request.listing);
    let (scene, mut refusals) = (&*snapshot.scene, Vec::new());
    let resources =
        Resources::open(store, (snapshot, listing), request.settings, request.uniform_bytes, &mut refusals)?;
    let (lights, output, environment) = (listing.lights, scene.output, scene.environment.clone());
    cache.begin(
        &Arc::new(SceneContext { resources: resources.clone(), lights, output, environment }),
        snapshot,
        variants,
    );
    let plan = Plan {
        snapshot: snapshot.clone(),
        settings: request.settings,
        images: BTreeMap::new(),
        bounds: listing.bounds,
        motion: Motion { time: listing.is_animated || snapshot.has_sound(), ..Motion::default() },
        passes: Vec::new(),
        live_inputs: Vec::new(),
        loop_report: variants
            .values()
            .any(|variant| variant.reports_loops())
            .then(|| loop_report(store))
            .transpose()?,
        dimming: listing.dimming,
        light_buffers: Vec::new(),
        renewals: Vec::new(),
        state_textures: Vec::new(),
        state_buffers: resources.buffers.values().cloned().collect(),
        resources,
    };
    let omissions = refusals.into_iter().map(Omission::from).collect();
    let (mut built, mut history) =
        (Built { plan, omissions, warnings: Vec::new(), uniform_bytes: 0 }, History::default());
    let writes: Vec<_> =
        (0..scene.passes.len()).map(|index| built.add_pass(store, cache, request, index, &mut history)).collect();

    // Only now are all the readers of each target known.
    let Plan { passes, resources: Resources { targets, screen, .. }, motion, renewals, state_textures, .. } =
        &mut built.plan;
    let mut renew =
        |name: &String, flipped| targets.get(name).map(|it| it.renewals(&mut store.blitter, &history.copies, flipped));
    for (pass, writes) in passes.iter_mut().zip(writes) {
        pass.renewals = writes.iter().filter_map(|(name, &flipped)| renew(name, flipped)).flatten().collect();
    }
    *renewals = targets.keys().filter_map(|name| renew(name, false)).flatten().collect();
    let surfaces =
        targets.values().flat_map(|canvas| canvas.surfaces()).chain(history.copies.iter().map(|it| &it.surface));
    *state_textures = surfaces.map(|surface| surface.texture().clone()).collect();
    motion.feedback |= !history.read_early.is_disjoint(&history.changing);
    if !history.written.contains(&None) {
        let output = Some(PassOutput { canvases: vec![screen.clone()], clear: Some(background(scene)), depth: None });
        passes.push(PassPlan {
            label: "background".into(),
            size: screen.size(),
            output,
            repeat: 1,
            ..PassPlan::default()
        });
    }
    Ok(built)
}

fn background(scene: &Scene) -> [f32; 4] {
    let [red, green, blue] = scene.background;
    [red, green, blue, 1.0]
}

impl Built {
    /// Returns the targets that the pass writes, as [`PassContext::writes`] has them.
    fn add_pass(
        &mut self,
        store: &mut Store,
        cache: &mut Cache,
        request: &Request,
        index: usize,
        history: &mut History,
    ) -> BTreeMap<String, bool> {
        let Version { snapshot, variants } = request.version;
        let (pass, listed) = (&snapshot.scene.passes[index], &request.listing.passes[index]);
        let (label, size) = (pass.label.clone(), self.plan.resources.screen.size());
        let mut planned = PassPlan { label, size, repeat: pass.repeat, ..PassPlan::default() };
        if snapshot.scene.makes_sound(pass) {
            self.plan.passes.push(planned);
            return BTreeMap::new();
        }
        let mut draws_over_last_frame = false;
        if !matches!(pass.work, Work::Compute { .. }) {
            let Some(output) = self.output(pass, history) else {
                cache.forget(pass.id);
                self.plan.passes.push(planned);
                return BTreeMap::new();
            };
            let first = &output.canvases[0];
            draws_over_last_frame = output.clear.is_none() && !history.written.contains(&first.spec.owner);
            (planned.size, planned.output) = (first.size(), Some(output));
        }
        let mut writes: BTreeMap<_, _> = pass.targets.iter().map(|name| (name.clone(), false)).collect();
        for kind in listed.kinds.iter().map(|listed| &listed.kind) {
            writes.extend(variants.get(&kind.program).into_iter().flat_map(|it| written_targets(kind, &it.program)));
        }
        let context = PassContext {
            id: pass.id,
            canvas: planned.output.as_ref().map(|output| output.canvases[0].clone()),
            attachments: planned.output.as_ref().map(attachments),
            writes: writes.clone(),
            covers: pass.covers.clone(),
        };
        let results = cache.prepare(store, snapshot, (context, &listed.kinds), request.view_projection);
        let (mut motion, mut bytes) = (Motion::default(), 0);
        for (kind, (result, of_kind)) in results.into_iter().zip(&listed.kinds).enumerate() {
            let prepared = result.map_err(|obstacle| self.omit(&snapshot.scene, index, (listed, kind), obstacle)).ok();
            if let Some(prepared) = &prepared {
                self.provide(prepared, &of_kind.kind.effect().id, history);
                motion |= prepared.needs.motion;
                let accumulates = prepared.state.pipeline.blend.is_some() || matches!(pass.work, Work::Nodes { .. });
                motion.feedback |= draws_over_last_frame && accumulates;
                bytes += (of_kind.draws * prepared.uniforms.frame_bytes(store.gpu.offset_alignment())) as u64;
                if let Call::Dispatch { covered: Some(size), .. } = prepared.call {
                    planned.size = size;
                }
            }
            planned.prepared.push(prepared);
        }
        for (node, model) in &listed.excess {
            let effect = EffectId::Node(snapshot.scene.nodes[*node].id);
            let message = format!("`{model}` takes its pass past the limit of {MAX_DRAWS} draws");
            let refusal = Refusal::error(Item::Effect(effect.clone()), message);
            self.omissions.push(Omission { model: Some(model.clone()), effects: vec![effect], ..refusal.into() });
        }
        let total = self.uniform_bytes + bytes * u64::from(pass.repeat) * planned.layers() as u64;
        if total <= store.gpu.most_uniform_bytes() {
            (self.uniform_bytes, planned.draws) = (total, Arc::clone(&listed.draws));
        } else {
            self.refuse(
                pass,
                format!("the uniforms of the draws up to `{}` take {total} bytes, which is too many", pass.label),
            );
        }
        if !pass.once {
            self.plan.motion |= motion;
            history.changing.extend(writes.keys().cloned());
        }
        history.written.extend(writes.keys().cloned().map(Some));
        self.plan.passes.push(planned);
        writes
    }

    fn output(&mut self, pass: &Pass, history: &mut History) -> Option<PassOutput> {
        let Resources { targets, screen, .. } = &self.plan.resources;
        let mut canvases: Vec<_> = pass.targets.iter().map(|name| targets.get(name).cloned()).collect::<Option<_>>()?;
        let mut clear = pass.clear;
        if canvases.is_empty() {
            canvases.push(screen.clone());
            clear = clear.or(history.written.insert(None).then(|| background(&self.plan.snapshot.scene)));
        }
        let first = &canvases[0];
        if canvases
            .iter()
            .any(|it| (it.size(), it.samples(), it.spec.layers) != (first.size(), first.samples(), first.spec.layers))
        {
            self.refuse(pass, "the targets of one pass must have the same size and number of samples".into());
            return None;
        }
        if clear.is_some() {
            history.depth_written.remove(&first.spec.owner);
        }
        let depth = first.depth.as_ref().filter(|_| needs_depth(pass));
        let depth =
            depth.map(|depth| (depth.layers[0].clone(), history.depth_written.insert(first.spec.owner.clone())));
        Some(PassOutput { canvases, clear, depth })
    }

    fn refuse(&mut self, pass: &Pass, message: String) {
        let refusal = Refusal::error(Item::Pass(pass.id), message);
        self.omissions.push(Omission { effects: vec![EffectId::Pass(pass.id)], ..refusal.into() });
    }

    /// Adds to the plan what a kind of draw needs of it.
    fn provide(&mut self, prepared: &PreparedDraw, effect: &EffectId, history: &mut History) {
        let (needs, plan) = (&prepared.needs, &mut self.plan);
        let is_unwritten = |name: &&String| !history.written.contains(&Some((*name).clone()));
        history.read_early.extend(needs.read_targets.iter().filter(is_unwritten).cloned());
        add_new(&mut history.copies, &needs.copies);
        add_new(&mut plan.light_buffers, &needs.lights);
        add_new(&mut plan.state_buffers, &needs.written_buffers);
        plan.images.extend(needs.pictures.iter().cloned());
        add_new(&mut plan.live_inputs, &needs.live_inputs);
        let item = || Some(Item::Effect(effect.clone()));
        self.warnings.extend(needs.warnings.iter().map(|it| Refusal { item: item(), diagnostic: it.clone() }));
    }

    /// Notes that the draws of one kind in the pass with this index are left out.
    fn omit(&mut self, scene: &Scene, pass: usize, (listed, index): (&ListedPass, usize), obstacle: Obstacle) {
        let kind = &listed.kinds[index].kind;
        let mut omission = Omission::default();
        match obstacle {
            Obstacle::Absent => return,
            Obstacle::NeedsRoom(bytes) => return self.uniform_bytes += bytes,
            Obstacle::Pending => omission.programs.push(kind.program.clone()),
            Obstacle::Refused(culprit, reason) => {
                match culprit {
                    Culprit::Program => omission.programs.push(kind.program.clone()),
                    Culprit::Model => omission.model = kind.geometry.primitive.as_ref().map(|(id, ..)| id.clone()),
                    Culprit::Images(images) => omission.images = images,
                }
                let draws = listed.draws.iter().filter(|draw| draw.kind == index);
                omission.effects =
                    draws.filter_map(|draw| Some(effect_of(scene, pass, draw, kind.effect())?.id.clone())).collect();
                let message = format!("`{}` cannot run here: {reason}", kind.effect().label);
                omission.refusal = Some(Refusal::error(Item::Effect(kind.effect().id.clone()), message));
            }
        }
        self.omissions.push(omission);
    }
}

fn attachments(output: &PassOutput) -> Attachments {
    Attachments {
        colors: output.canvases.iter().map(|canvas| canvas.spec.format).collect(),
        depth: output.depth.as_ref().map(|(view, _)| view.texture().format()),
        samples: output.canvases[0].samples(),
    }
}

fn add_new<T: Clone + PartialEq>(all: &mut Vec<T>, more: &[T]) {
    for item in more {
        if !all.contains(item) {
            all.push(item.clone());
        }
    }
}
