//! One attempt at a plan. Whatever cannot be drawn is left out, and noted for the planner.

use std::collections::{BTreeMap, BTreeSet};

use glam::Mat4;
use reglow_protocol::{
    Drawable, Effect, Geometry, ImageId, Item, Material, ModelId, Pass, Primitive, Program, ProgramId, Refusal,
    Snapshot, Work,
};
use rustc_hash::FxHashMap;

use super::canvas::Mirror;
use super::{Arena, Canvas, Draw, Motion, PassOutput, PassPlan, Plan, Settings, Site};
use crate::frame::pose::Pose;
use crate::gpu::store::{Attachments, Store};

/// A draw takes about a kilobyte, and a small file can ask for any number.
const MAX_DRAWS: usize = 1_000_000;

pub(super) enum Culprit {
    Program,
    Model,
    Images(Vec<ImageId>),
}

pub(super) enum Fault {
    /// It needs something that the snapshot lacks, of which the daemon has told.
    Absent,
    /// Its pipeline is being compiled.
    Pending,
    Refused(Culprit, String),
}

impl From<String> for Fault {
    fn from(reason: String) -> Self {
        Self::Refused(Culprit::Program, reason)
    }
}

/// Something left out, and the resources whose earlier versions might work.
#[derive(Default)]
pub(super) struct Setback {
    pub program: Option<ProgramId>,
    pub model: Option<ModelId>,
    pub images: Vec<ImageId>,
    /// `None` while it is only pending.
    pub refusal: Option<Refusal>,
}

/// What a part is to be made of.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub effect: &'a Effect,
    pub program: &'a Program,
    pub primitive: Option<&'a Primitive>,
    pub material: Option<&'a Material>,
    pub joints: usize,
    /// Without a primitive.
    pub vertices: u32,
    pub instances: u32,
    pub dispatch: Option<[u32; 3]>,
    /// Whether it is drawn unmirrored, and whether mirrored.
    pub handedness: [bool; 2],
    pub visible: bool,
}

#[derive(Default)]
pub(super) struct CurrentPass {
    pub index: usize,
    pub size: [u32; 2],
    pub attachments: Option<Attachments>,
    /// The targets that it writes, and whether through their bottom-first images.
    pub writes: BTreeMap<String, bool>,
    /// Whether it draws over what the frame before left.
    pub keeps_last_frame: bool,
}

pub(super) struct Draft<'a> {
    pub store: &'a mut Store,
    pub snapshot: &'a Snapshot,
    pub settings: Settings,
    /// The window's view-projection, if it has one yet.
    pub sight: Option<Mat4>,
    pub pose: Pose<'a>,
    pub lights: usize,
    pub pass: CurrentPass,
    pub arena: Arena,
    pub targets: BTreeMap<String, Canvas>,
    pub mirrors: Vec<Mirror>,
    pub buffers: BTreeMap<String, wgpu::Buffer>,
    pub images: BTreeMap<ImageId, (wgpu::TextureView, bool)>,
    pub keyboard: Option<wgpu::Texture>,
    pub motion: Motion,
    pub setbacks: Vec<Setback>,
    pub notices: Vec<Refusal>,
    /// The targets that the passes so far write (`None` is the window), those whose depth they do, and those that they
    /// read before that.
    written: BTreeSet<Option<String>>,
    depth_written: BTreeSet<Option<String>>,
    read_early: BTreeSet<String>,
}

pub(super) struct Drafted {
    pub plan: Plan,
    pub setbacks: Vec<Setback>,
    pub notices: Vec<Refusal>,
}

/// Fails only if the window's own textures cannot be made.
pub(super) fn draft(
    store: &mut Store,
    snapshot: &Snapshot,
    settings: Settings,
    sight: Option<Mat4>,
) -> Result<Drafted, String> {
    let pose = Pose::new(snapshot, 0.0);
    let draft = Draft {
        store,
        snapshot,
        settings,
        sight,
        lights: pose.lights().count(),
        motion: Motion { every_frame: pose.duration() > 0.0, pointer: false },
        pose,
        pass: CurrentPass::default(),
        arena: Arena::default(),
        targets: BTreeMap::new(),
        mirrors: Vec::new(),
        buffers: BTreeMap::new(),
        images: BTreeMap::new(),
        keyboard: None,
        setbacks: Vec::new(),
        notices: Vec::new(),
        written: BTreeSet::new(),
        depth_written: BTreeSet::new(),
        read_early: BTreeSet::new(),
    };
    draft.run()
}

impl<'a> Draft<'a> {
    fn run(mut self) -> Result<Drafted, String> {
        let scene = &*self.snapshot.scene;
        let mut screen = self.open_screen()?;
        self.equip(&mut screen)?;
        for (name, target) in &scene.targets {
            match self.open_target(name, target).and_then(|mut canvas| self.equip(&mut canvas).map(|()| canvas)) {
                Ok(canvas) => drop(self.targets.insert(name.clone(), canvas)),
                Err(reason) => {
                    self.refuse(Item::Target(name.clone()), format!("the target `{name}` cannot be made: {reason}"))
                }
            }
        }
        for (name, buffer) in &scene.buffers {
            match self.open_buffer(name, buffer.bytes) {
                Ok(opened) => drop(self.buffers.insert(name.clone(), opened)),
                Err(reason) => self.refuse(Item::Buffer(name.clone()), reason),
            }
        }
        let (mut passes, mut writes) = (Vec::new(), Vec::new());
        for (index, pass) in scene.passes.iter().enumerate() {
            self.pass = CurrentPass { index, size: screen.size(), ..CurrentPass::default() };
            passes.push(self.plan_pass(pass, &screen));
            self.written.extend(self.pass.writes.keys().cloned().map(Some));
            writes.push(std::mem::take(&mut self.pass.writes));
        }
        // Only now are all the readers known.
        for (pass, writes) in passes.iter_mut().zip(writes) {
            pass.after = writes.iter().flat_map(|(name, flipped)| self.after_write(name, *flipped)).collect();
        }
        if !self.written.contains(&None) {
            let output = PassOutput { canvases: vec![screen.clone()], clear: Some(self.background()), depth: None };
            passes.push(PassPlan { size: screen.size(), output: Some(output), ..PassPlan::default() });
        }
        self.motion.every_frame |= self.read_early.iter().any(|name| self.written.contains(&Some(name.clone())));
        let plan = Plan {
            refresh: scene.targets.keys().flat_map(|name| self.after_write(name, false)).collect(),
            snapshot: self.snapshot.clone(),
            settings: self.settings,
            screen,
            targets: self.targets,
            images: self.images,
            bounds: None,
            motion: self.motion,
            buffers: self.buffers,
            keyboard: self.keyboard,
            passes,
            arena: self.arena,
        };
        Ok(Drafted { plan, setbacks: self.setbacks, notices: self.notices })
    }

    fn refuse(&mut self, item: Item, message: String) {
        self.setbacks.push(Setback { refusal: Some(Refusal::error(item, message)), ..Setback::default() });
    }

    fn background(&self) -> [f32; 4] {
        let [red, green, blue] = self.snapshot.scene.background;
        [red, green, blue, 1.0]
    }

    pub(super) fn note_read(&mut self, target: &str) {
        if !self.written.contains(&Some(target.into())) {
            self.read_early.insert(target.into());
        }
    }

    /// Gives a canvas depth, and stencil, if the passes that draw to it need them.
    fn equip(&mut self, canvas: &mut Canvas) -> Result<(), String> {
        let scene = &*self.snapshot.scene;
        let passes = || {
            scene.passes.iter().filter(|pass| pass.targets.first() == canvas.spec.owner.as_ref() && needs_depth(pass))
        };
        let stencil = passes()
            .flat_map(|pass| scene.effects_of(pass))
            .any(|effect| effect.state.is_some_and(|state| state.pipeline.stencil.is_some()));
        if passes().next().is_some() { self.add_depth(canvas, stencil) } else { Ok(()) }
    }

    fn plan_pass(&mut self, pass: &'a Pass, screen: &Canvas) -> PassPlan {
        let mut plan = PassPlan { size: self.pass.size, ..PassPlan::default() };
        if !matches!(pass.work, Work::Compute { .. }) {
            let Some(output) = self.output(pass, screen) else { return plan };
            plan.output = Some(output);
        }
        match &pass.work {
            Work::FullScreen(effect) => self.whole(effect, |subject| subject.vertices = 3, None, &mut plan.draws),
            Work::Compute { effect, dispatch } => {
                self.whole(effect, |subject| subject.dispatch = *dispatch, None, &mut plan.draws)
            }
            Work::Nodes { nodes, effect, camera, order } => {
                (plan.camera, plan.order) = (*camera, *order);
                self.motion.every_frame |= self.pass.keeps_last_frame;
                for &node in nodes {
                    if let Some(drawable) = &self.snapshot.scene.nodes[node].drawable {
                        self.node(node, drawable, effect.as_ref(), &mut plan.draws);
                    }
                }
            }
        }
        PassPlan { size: self.pass.size, ..plan }
    }

    fn output(&mut self, pass: &Pass, screen: &Canvas) -> Option<PassOutput> {
        let mut canvases: Vec<_> =
            pass.targets.iter().map(|name| self.targets.get(name).cloned()).collect::<Option<_>>()?;
        let mut clear = pass.clear;
        if canvases.is_empty() {
            canvases.push(screen.clone());
            clear = clear.or(self.written.insert(None).then(|| self.background()));
        }
        let first = &canvases[0];
        if canvases.iter().any(|canvas| (canvas.size(), canvas.samples()) != (first.size(), first.samples())) {
            self.refuse(
                Item::Pass(pass.id),
                "the targets of one pass must have the same size and number of samples".into(),
            );
            return None;
        }
        if clear.is_some() {
            self.depth_written.remove(&first.spec.owner);
        }
        let depth = first.depth.as_ref().filter(|_| needs_depth(pass));
        let depth = depth.map(|depth| (depth.attachment.clone(), self.depth_written.insert(first.spec.owner.clone())));
        self.pass.size = first.size();
        self.pass.keeps_last_frame = clear.is_none() && !self.written.contains(&first.spec.owner);
        self.pass.writes = pass.targets.iter().map(|name| (name.clone(), false)).collect();
        self.pass.attachments = Some(Attachments {
            colors: canvases.iter().map(|canvas| canvas.spec.format).collect(),
            depth: depth.as_ref().map(|(view, _)| view.texture().format()),
            samples: first.samples(),
        });
        Some(PassOutput { canvases, clear, depth })
    }

    fn subject(&self, effect: &'a Effect) -> Option<Subject<'a>> {
        Some(Subject {
            effect,
            program: self.snapshot.programs.get(&effect.program)?,
            primitive: None,
            material: None,
            joints: 0,
            vertices: 0,
            instances: 1,
            dispatch: None,
            handedness: [true, false],
            visible: true,
        })
    }

    /// One draw or dispatch that has no mesh.
    fn whole(
        &mut self,
        effect: &'a Effect,
        adjust: impl FnOnce(&mut Subject),
        site: Option<Site>,
        draws: &mut Vec<Draw>,
    ) {
        let Some(mut subject) = self.subject(effect) else { return };
        adjust(&mut subject);
        match self.template(&subject).and_then(|template| self.draw(&template, site)) {
            Ok(draw) => draws.push(draw),
            Err(fault) => self.set_back(&subject, None, fault),
        }
    }

    fn node(&mut self, node: usize, drawable: &'a Drawable, forced: Option<&'a Effect>, draws: &mut Vec<Draw>) {
        let (id, instances) = match &drawable.geometry {
            Geometry::Model { model, .. } => (model, drawable.instances),
            Geometry::Vertices(count) => {
                let site = Site { node, ..Site::default() };
                let handedness = self.pose.handedness(site);
                let adjust = |subject: &mut Subject| {
                    (subject.vertices, subject.instances, subject.handedness) =
                        (*count, drawable.instances, handedness);
                };
                return self.whole(forced.unwrap_or(&drawable.effect), adjust, Some(site), draws);
            }
        };
        let Some(model) = self.snapshot.models.get(id) else { return };
        let placed = self.pose.sites(node).filter_map(|site| Some((site, site.inner?, model.nodes[site.inner?].mesh?)));
        let placed: Vec<_> = placed.take(MAX_DRAWS + 1).collect();
        let count: usize = placed.iter().map(|&(.., mesh)| model.meshes[mesh].primitives.len()).sum();
        if draws.len() + count > MAX_DRAWS {
            let message = format!("`{id}` takes its pass past the limit of {MAX_DRAWS} draws");
            let refusal = Some(Refusal::error(Item::Effect(drawable.effect.id.clone()), message));
            return self.setbacks.push(Setback { model: Some(id.clone()), refusal, ..Setback::default() });
        }
        let mut templates = FxHashMap::default();
        for (site, inner, mesh) in placed {
            let (joints, handedness) = (self.pose.joints(node, inner).len(), self.pose.handedness(site));
            for (index, primitive) in model.meshes[mesh].primitives.iter().enumerate() {
                let material = model.materials.get(primitive.material);
                let own = material.and_then(|material| drawable.materials.get(&material.name));
                let Some(subject) = self.subject(forced.or(own).unwrap_or(&drawable.effect)) else { continue };
                let subject =
                    Subject { primitive: Some(primitive), material, joints, instances, handedness, ..subject };
                let template = templates.entry((mesh, index, joints, handedness)).or_insert_with(|| {
                    let visible =
                        self.sight.is_none_or(|sight| primitive.bounds.may_show(sight * self.pose.world(site)));
                    self.template(&Subject { visible, ..subject })
                        .map_err(|fault| self.set_back(&subject, Some(id), fault))
                        .ok()
                });
                match template.as_ref().map(|template| self.draw(template, Some(site))) {
                    Some(Ok(draw)) => draws.push(draw),
                    Some(Err(fault)) => self.set_back(&subject, Some(id), fault),
                    None => {}
                }
            }
        }
    }

    fn set_back(&mut self, subject: &Subject, model: Option<&ModelId>, fault: Fault) {
        let effect = subject.effect;
        let of_program = Setback { program: Some(effect.program.clone()), ..Setback::default() };
        self.setbacks.push(match fault {
            Fault::Absent => return,
            Fault::Pending => of_program,
            Fault::Refused(culprit, reason) => Setback {
                refusal: Some(Refusal::error(
                    Item::Effect(effect.id.clone()),
                    format!("`{}` cannot run here: {reason}", effect.label),
                )),
                ..match culprit {
                    Culprit::Program => of_program,
                    Culprit::Model => Setback { model: model.cloned(), ..Setback::default() },
                    Culprit::Images(images) => Setback { images, ..Setback::default() },
                }
            },
        });
    }
}

fn needs_depth(pass: &Pass) -> bool {
    match &pass.work {
        Work::Nodes { .. } => true,
        Work::FullScreen(effect) => {
            effect.state.is_some_and(|state| state.pipeline.depth_test.is_some() || state.pipeline.stencil.is_some())
        }
        Work::Compute { .. } => false,
    }
}
