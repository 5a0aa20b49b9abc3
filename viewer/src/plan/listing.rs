//! The draws of each pass, sorted into kinds. This follows from the scene and its models alone, and touches no GPU.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Mat4;
use reglow_protocol::{
    Bounds, Drawable, Effect, Factor, Geometry, Material, Model, ModelId, Pass, ProgramId, Scene, Snapshot, Topology,
    Work,
};
use rustc_hash::FxHashMap;

use super::abilities::Abilities;
use super::kind::{DrawGeometry, DrawKind};
use crate::frame::pose::{Pose, Site};
use crate::frame::{bounds, lights};

/// The most draws in one pass. Each takes about a kilobyte, and a small file can ask for any number.
pub const MAX_DRAWS: usize = 1_000_000;

#[derive(Clone, Copy)]
pub struct Draw {
    /// `None` for a full-screen pass or a dispatch.
    pub site: Option<Site>,
    /// An index among the kinds of its pass.
    pub kind: usize,
}

pub struct ListedKind {
    pub kind: Arc<DrawKind>,
    pub draws: usize,
    /// Where the first of them is at time zero.
    pub world: Mat4,
}

#[derive(Default)]
pub struct ListedPass {
    pub draws: Arc<Vec<Draw>>,
    pub kinds: Vec<ListedKind>,
    /// The nodes that are left out, because their models would take the pass past [`MAX_DRAWS`].
    pub excess: Vec<(usize, ModelId)>,
}

pub struct Listing {
    scene: Arc<Scene>,
    models: BTreeMap<ModelId, Arc<Model>>,
    abilities: Abilities,
    pub passes: Vec<ListedPass>,
    pub lights: usize,
    /// What the lights of models are multiplied by, unless the project sets an exposure.
    pub dimming: f32,
    pub is_animated: bool,
    /// The box that the scene stays in, all through its animations.
    pub bounds: Option<Bounds>,
}

impl Listing {
    pub fn of(snapshot: &Snapshot) -> Self {
        let _span = tracing::info_span!("list draws").entered();
        let pose = Pose::new(snapshot, 0.0);
        let mut abilities = Abilities::default();
        let list = |pass| {
            let (known, draws, kinds) = Default::default();
            Lister { snapshot, pose: &pose, abilities: &mut abilities, known, draws, kinds }.pass(pass)
        };
        let (passes, bounds) = (snapshot.scene.passes.iter().map(list).collect(), bounds::of_scene(snapshot, &pose));
        Self {
            scene: Arc::clone(&snapshot.scene),
            models: snapshot.models.clone(),
            abilities,
            passes,
            lights: pose.project_lights().chain(pose.model_lights()).count(),
            is_animated: pose.duration() > 0.0,
            dimming: lights::dimming(&pose, bounds),
            bounds,
        }
    }

    pub fn is_of(&self, snapshot: &Snapshot) -> bool {
        let [ours, theirs] =
            [&self.models, &snapshot.models].map(|all| all.iter().map(|(id, it)| (id, Arc::as_ptr(it))));
        Arc::ptr_eq(&self.scene, &snapshot.scene) && ours.eq(theirs) && self.abilities.hold_for(snapshot)
    }
}

struct Lister<'a> {
    snapshot: &'a Snapshot,
    pose: &'a Pose<'a>,
    abilities: &'a mut Abilities,
    /// The index of each kind in `kinds`.
    known: FxHashMap<DrawKind<&'a Effect>, usize>,
    draws: Vec<Draw>,
    kinds: Vec<ListedKind>,
}

impl<'a> Lister<'a> {
    fn pass(mut self, pass: &'a Pass) -> ListedPass {
        let once = DrawGeometry { instances: 1, handedness: [true, false], ..DrawGeometry::default() };
        let mut excess = Vec::new();
        match &pass.work {
            Work::FullScreen(effect) => {
                let is_quad =
                    effect.state.is_some_and(|state| state.pipeline.topology == Some(Topology::TriangleStrip));
                self.add(effect, None, DrawGeometry { vertices: if is_quad { 4 } else { 3 }, ..once }, None);
            }
            Work::Compute { effect, dispatch } => {
                self.add(effect, None, DrawGeometry { dispatch: *dispatch, ..once }, None)
            }
            Work::Nodes { nodes, effect, .. } => {
                for &node in nodes {
                    if let Some(drawable) = &self.snapshot.scene.nodes[node].drawable
                        && let Err(model) = self.node(node, drawable, effect.as_ref())
                    {
                        excess.push((node, model.clone()));
                    }
                }
            }
        }
        ListedPass { draws: Arc::new(self.draws), kinds: self.kinds, excess }
    }

    /// Fails with the node's model if that has too many draws.
    fn node(&mut self, node: usize, drawable: &'a Drawable, of_pass: Option<&'a Effect>) -> Result<(), &'a ModelId> {
        let (pose, plain) = (self.pose, DrawGeometry { instances: drawable.instances, ..DrawGeometry::default() });
        let id = match &drawable.geometry {
            Geometry::Model { model, .. } => model,
            &Geometry::Vertices(vertices) => {
                let site = Site { node, ..Site::default() };
                let geometry = DrawGeometry { vertices, handedness: pose.handedness(site), ..plain };
                self.add(&drawable.effect, of_pass, geometry, Some(site));
                return Ok(());
            }
        };
        let Some(model) = self.snapshot.models.get(id) else { return Ok(()) };
        let before = self.draws.len();
        for (inner, source) in model.nodes.iter().enumerate() {
            let primitives = source
                .mesh
                .into_iter()
                .flat_map(|mesh| (0..model.meshes[mesh].primitives.len()).map(move |at| (mesh, at)));
            let (joints, instances) = (pose.joints(node, inner).len(), &source.instances);
            let instanced_node = (!instances.is_empty()).then_some(inner);
            for (mesh, index) in primitives {
                let primitive = &model.meshes[mesh].primitives[index];
                let material = model.materials.get(primitive.material);
                let own = material.and_then(|it| drawable.materials.get(&it.name)).unwrap_or(&drawable.effect);
                let (program, effects) = self.program(own, of_pass);
                let program = self.abilities.version(self.snapshot, program, primitive.features);
                let state = effects[1].state;
                // Blended instances are sorted, so each needs a draw.
                let is_blended =
                    state.map_or(material.is_some_and(Material::is_blended), |it| it.pipeline.blend.is_some());
                let is_plain =
                    !is_blended && joints == 0 && drawable.instances == 1 && effects[0].bindings.indirect.is_none();
                let places: Vec<_> = match instanced_node {
                    None => vec![(None, None)],
                    Some(_) if is_plain && self.abilities.places_instances(self.snapshot, &program) => {
                        let unmirrored = instances.partition_point(|it| it.determinant() >= 0.0);
                        let batches =
                            [0..unmirrored, unmirrored..instances.len()].into_iter().filter(|it| !it.is_empty());
                        batches.map(|it| (Some(it.start), Some([it.start as u32, it.end as u32]))).collect()
                    }
                    Some(_) => (0..instances.len()).map(|instance| (Some(instance), None)).collect(),
                };
                if self.draws.len() + places.len() > MAX_DRAWS {
                    self.draws.drain(before..).for_each(|draw| self.kinds[draw.kind].draws -= 1);
                    return Err(id);
                }
                for (instance, placed_instances) in places {
                    let site = Site { node, inner: Some(inner), instance };
                    let (primitive, handedness) = (Some((id.clone(), mesh, index)), pose.handedness(site));
                    let geometry = DrawGeometry {
                        primitive,
                        joints,
                        handedness,
                        instanced_node,
                        placed_instances,
                        ..plain.clone()
                    };
                    if state.is_none() && material.is_some_and(may_have_solid_parts) {
                        let geometry = DrawGeometry { is_solid_part: true, ..geometry.clone() };
                        self.push(DrawKind { program: program.clone(), effects, geometry }, Some(site));
                    }
                    self.push(DrawKind { program: program.clone(), effects, geometry }, Some(site));
                }
            }
        }
        Ok(())
    }

    /// `of_pass` is the effect that a pass puts in place of its nodes' `own`.
    fn program(&self, own: &'a Effect, of_pass: Option<&'a Effect>) -> (&'a ProgramId, [&'a Effect; 2]) {
        let joined = |it: &Effect| self.snapshot.scene.joined_programs.get(&(own.program.clone(), it.program.clone()));
        match of_pass.map(|of_pass| (of_pass, joined(of_pass))) {
            Some((of_pass, Some(joined))) => (joined, [own, of_pass]),
            Some((of_pass, None)) => (&of_pass.program, [of_pass; 2]),
            None => (&own.program, [own; 2]),
        }
    }

    fn add(&mut self, own: &'a Effect, of_pass: Option<&'a Effect>, geometry: DrawGeometry, site: Option<Site>) {
        let (program, effects) = self.program(own, of_pass);
        self.push(DrawKind { program: program.clone(), effects, geometry }, site);
    }

    fn push(&mut self, kind: DrawKind<&'a Effect>, site: Option<Site>) {
        let kind = *self.known.entry(kind).or_insert_with_key(|kind| {
            let world = site.map_or(Mat4::IDENTITY, |site| self.pose.world(site));
            self.kinds.push(ListedKind { kind: Arc::new(kind.to_kept()), draws: 0, world });
            self.kinds.len() - 1
        });
        self.kinds[kind].draws += 1;
        self.draws.push(Draw { site, kind });
    }
}

/// Exporters often mark a material as blended although all or most of it is solid.
fn may_have_solid_parts(material: &Material) -> bool {
    material.is_blended() && material.factor(Factor::BaseColorFactor).get(3).is_some_and(|&alpha| alpha >= 1.0)
}
