//! A project with every name resolved and every default filled in.

mod target;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Mat4;
use serde::{Deserialize, Serialize};

pub use self::target::{Resize, Target, TargetFormat, TargetSize};
use crate::{
    Bindings, Blob, Camera, EffectId, ImageId, Light, LiveInput, MidiLink, ModelId, NodeId, Numbers, PassId, Places,
    ProgramId, Scalar, SoundSource, State,
};

/// A parameter, or one member of a parameter that is a struct (`lamp.power`).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Param {
    pub value: Numbers,
    pub scalar: Scalar,
    pub min: Option<f64>,
    pub max: Option<f64>,
}

/// One use of a program, by a node, one of its materials, or a pass.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    pub id: EffectId,
    /// The name that users see and type, unique in the scene: "fox", "fox/Eyes", "blur.frag".
    pub label: String,
    pub program: ProgramId,
    /// `None`: as the primitive's material says.
    pub state: Option<State>,
    pub bindings: Bindings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum AnimationChoice {
    None,
    /// The first, and with it each further one that moves nothing which those before it move.
    Together,
    /// If the model has that many.
    Index(usize),
    Name(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Geometry {
    Model {
        model: ModelId,
        animation: AnimationChoice,
    },
    /// So many vertices, without attributes.
    Vertices(u32),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Drawable {
    pub geometry: Geometry,
    pub effect: Effect,
    /// Effects that replace `effect` on the model's materials of these names.
    pub materials: BTreeMap<String, Effect>,
    pub instances: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    pub id: NodeId,
    /// Unique in the scene.
    pub name: String,
    /// The index of an earlier node.
    pub parent: Option<usize>,
    pub transform: Mat4,
    pub drawable: Option<Drawable>,
    pub light: Option<Light>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Order {
    /// Blended draws last, far to near.
    #[default]
    Sorted,
    Scene,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Work {
    Nodes {
        /// Indices in rising order, with descendants listed too.
        nodes: Vec<usize>,
        /// Replaces every node's own, as for a shadow map.
        effect: Option<Effect>,
        camera: Option<Camera>,
        order: Order,
    },
    FullScreen(Effect),
    Compute {
        effect: Effect,
        /// Workgroups. `None`: enough to cover the first storage texture.
        dispatch: Option<[u32; 3]>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pass {
    pub id: PassId,
    pub label: String,
    pub work: Work,
    /// Keys of [`Scene::targets`], all of one size and sample count; none for the window. Depth goes with the first.
    pub targets: Vec<String>,
    /// The colour to clear to first, along with depth and stencil. The window starts each frame cleared.
    pub clear: Option<[f32; 4]>,
    /// Whether it runs only in the first frame after a start or restart, and after a change to its program or values.
    pub once: bool,
    /// How many times it runs in a frame. Each run reads what the one before wrote.
    pub repeat: u32,
    /// For a compute pass: the target whose size it has, in place of that of its first storage texture.
    pub covers: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Buffer {
    pub bytes: u64,
    /// Further bytes for each pixel of the window. A buffer that has any is zeroed when the window's size changes.
    pub bytes_per_pixel: u32,
    /// What it starts with, and has again after a restart. The rest is zeros.
    pub content: Option<Blob>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Output {
    /// Colours reach the screen as written.
    #[default]
    Raw,
    /// Colours are linear, and encoded on the way.
    Srgb,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    pub background: [f32; 3],
    /// How many million operations one invocation may spend in loops, if the project says.
    pub loop_budget: Option<u32>,
    pub output: Output,
    /// What the built-in material multiplies light by. With `None` that is 1, and the viewer dims blinding lights.
    pub exposure: Option<f32>,
    /// Whether the built-in material writes light as it is, without a tone map.
    pub keeps_hdr: bool,
    /// Whether the window has four samples a pixel.
    pub multisampled: bool,
    pub camera: Camera,
    /// The prefiltered image that `u_Environment` reads.
    pub environment: Option<ImageId>,
    /// What is heard, and what a sound texture without a source of its own reads.
    pub sound: Option<SoundSource>,
    pub params: BTreeMap<String, Param>,
    /// By names that [`Snapshot::knobs_of_item`](crate::Snapshot::knobs_of_item) takes.
    pub midi: BTreeMap<String, MidiLink>,
    /// In depth-first order. A node that an edit leaves alone is not sent again, and keeps its `Arc` in a client.
    pub nodes: Vec<Arc<Node>>,
    pub passes: Vec<Pass>,
    /// Every target that a pass names, declared or not.
    pub targets: BTreeMap<String, Target>,
    pub buffers: BTreeMap<String, Buffer>,
    /// By a node's program and that of a pass that draws the node: a program that joins the node's vertex stage to the
    /// pass's fragment stage, to be used in place of the pass's. Each stage takes the values of its own effect.
    pub joined_programs: BTreeMap<(ProgramId, ProgramId), ProgramId>,
    /// Line numbers stay in the process that built the scene, so that a new line in a file changes nothing for a viewer.
    #[serde(skip)]
    pub places: Arc<Places>,
}

impl Drawable {
    pub fn effects(&self) -> impl Iterator<Item = &Effect> {
        std::iter::once(&self.effect).chain(self.materials.values())
    }
}

impl Pass {
    /// A pass that runs in every frame, and draws over the window.
    pub fn new(id: PassId, label: String, work: Work) -> Self {
        Self { id, label, work, targets: Vec::new(), clear: None, once: false, repeat: 1, covers: None }
    }

    /// The effect that the pass itself names.
    pub fn effect(&self) -> Option<&Effect> {
        match &self.work {
            Work::Nodes { effect, .. } => effect.as_ref(),
            Work::FullScreen(effect) | Work::Compute { effect, .. } => Some(effect),
        }
    }
}

impl Scene {
    pub fn makes_sound(&self, pass: &Pass) -> bool {
        pass.targets.iter().any(|name| self.targets.get(name).is_some_and(|target| target.is_sound))
    }

    /// The image whose clip an input plays, if there is one.
    pub fn file_of<'a>(&'a self, input: &'a LiveInput) -> Option<&'a ImageId> {
        match (input, self.sound_of(input)) {
            (LiveInput::Movie(file, _), _) | (_, Some(SoundSource::File(file))) => Some(file),
            _ => None,
        }
    }

    /// Where an input takes its sound from. `None` for silence, and for an input that is no sound.
    pub fn sound_of<'a>(&'a self, input: &'a LiveInput) -> Option<&'a SoundSource> {
        let LiveInput::Sound(source, _) = input else { return None };
        source.as_ref().or(self.sound.as_ref())
    }

    pub fn effects(&self) -> impl Iterator<Item = &Effect> {
        let drawables = self.nodes.iter().filter_map(|node| node.drawable.as_ref());
        drawables.flat_map(Drawable::effects).chain(self.passes.iter().filter_map(Pass::effect))
    }

    /// The effects that a pass draws with.
    pub fn effects_of<'a>(&'a self, pass: &'a Pass) -> impl Iterator<Item = &'a Effect> {
        let nodes = match &pass.work {
            Work::Nodes { nodes, effect: None, .. } => nodes.as_slice(),
            _ => &[],
        };
        let drawables = nodes.iter().filter_map(|&node| self.nodes[node].drawable.as_ref());
        drawables.flat_map(Drawable::effects).chain(pass.effect())
    }
}
