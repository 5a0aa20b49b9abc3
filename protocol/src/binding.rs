//! Where a shader's uniforms, textures and buffers get their content.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    Attribute, Builtin, Channels, ClipFact, CustomName, Factor, FrameRate, ImageId, Origin, PassId, Sampling, Slot,
    SoundTexture,
};

/// Numbers as a flat list: arrays item by item, matrices column by column, bools as 0 and 1.
pub type Numbers = Vec<f64>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Source {
    Value(Numbers),
    /// The numbers of one of [`Scene::params`](crate::Scene::params), after the first `skip`.
    Param {
        name: String,
        skip: u32,
    },
    Builtin(Builtin),
    /// A built-in as another pass sees it: a shadow map's `view_projection`, say.
    OfPass(Builtin, PassId),
    /// The size of the texture of this name, as in `u_tex0Resolution`.
    TextureSize(String),
    /// A number about what the texture of this name plays, as in `u_tex0Time`.
    Clip(String, ClipFact),
    Factor(Factor),
    UvSet(Slot),
    UvTransform(Slot),
}

/// A source for `count` of a uniform's numbers, from `start`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub start: u32,
    pub count: u32,
    pub source: Source,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TextureSource {
    /// A 2D image or a volume.
    Image(ImageId),
    /// Six faces of a cube (+X −X +Y −Y +Z −Z), or the layers of an array.
    Layers(Vec<ImageId>),
    Target(String),
    Depth(String),
    /// From the primitive's material, which also gives its sampling and colour space.
    Material(Slot),
    /// [`Scene::environment`](crate::Scene::environment): linear, repeating along U and clamped along V.
    Environment,
    /// What the draw's own pass has drawn before its first surface that lets light through, with mip levels.
    Backdrop,
    Live(LiveInput),
}

/// A texture that changes with time. The viewer fills it before each frame, and no change of it plans anything.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum LiveInput {
    /// 256×3 texels: a column for each of a browser's key codes, and the rows held, just pressed and toggled.
    Keyboard,
    /// A sound's spectrum or wave. Without a source of its own, it reads [`Scene::sound`](crate::Scene::sound).
    Sound(Option<SoundSource>, SoundTexture),
    /// The clip of an image, at its own rate unless one is given. A [`TextureSource::Image`] with a clip plays too.
    Movie(ImageId, Option<FrameRate>),
    Webcam,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum SoundSource {
    /// The clip of this image.
    File(ImageId),
    Microphone,
    /// A beat that stands in for a sound which is not at hand. It is never heard.
    MadeUp,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Texture {
    pub source: TextureSource,
    pub origin: Origin,
    pub format: Channels,
    pub srgb: bool,
    pub sampling: Sampling,
}

impl Texture {
    pub fn new(source: TextureSource, origin: Origin) -> Self {
        Self { source, origin, format: Channels::Rgba, srgb: false, sampling: Sampling::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BufferSource {
    /// One of [`Scene::buffers`](crate::Scene::buffers).
    Named(String),
    /// `array<mat4x4f>`, as [`Builtin::Joints`].
    Joints,
    /// `array<f32>`.
    MorphWeights,
    /// `array<f32>`: for each target, for each vertex, the nine numbers of its position, normal and tangent deltas.
    MorphDeltas,
    /// An array of four `vec4f` a light, in world space: position and range (0: none); direction and kind
    /// (0 directional, 1 point, 2 spot); colour times intensity; the cosines of the inner and outer half-angles.
    Lights,
    /// `array<mat4x4f>`: the instances of a model's node, as many as [`Builtin::InstanceMatrixCount`] says.
    Instances,
}

/// The values of a vertex input that has one for each instance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum PerInstance {
    Values(Attribute),
    /// Up to four floats in every `stride` bytes.
    Buffer {
        start: BufferPlace,
        stride: u32,
    },
}

/// An offset into one of [`Scene::buffers`](crate::Scene::buffers).
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BufferPlace {
    pub buffer: String,
    pub offset: u32,
}

/// What the user's files set, by the names in the program's reflection. Whatever they leave out has the program's own
/// default; a name that the program lacks is passed over.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bindings {
    /// Later parts overwrite earlier ones.
    pub uniforms: BTreeMap<String, Vec<Part>>,
    pub textures: BTreeMap<String, Texture>,
    pub buffers: BTreeMap<String, BufferSource>,
    /// A sampler that is not named here has the settings of its texture.
    pub samplers: BTreeMap<String, Sampling>,
    pub attributes: BTreeMap<CustomName, PerInstance>,
    /// Where the GPU finds a dispatch's three numbers of workgroups, or a draw's number of instances.
    pub indirect: Option<BufferPlace>,
}
