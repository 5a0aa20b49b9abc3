//! Checked, linked shaders and their reflection.

mod source_map;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::source_map::{SourceFile, SourceLine, SourceMap};
use crate::{Blob, BufferSource, FileName, Numbers, Origin, Semantic, Source, Texture};

/// The syntax that a shader is written in. What its coordinates mean is a matter of [`Conventions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Language {
    Glsl,
    Wgsl,
}

/// The range of Z in clip space, after the division by W.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ClipDepth {
    MinusOneToOne,
    ZeroToOne,
}

/// The coordinates that a stage's code expects of the values and textures that it is given. The module itself already
/// follows WebGPU in its inputs and outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Conventions {
    /// The corner from which the code counts pixels: those of the pointer, of targets and of storage textures.
    pub origin: Origin,
    /// What a projection matrix must give.
    pub clip_depth: ClipDepth,
}

impl Conventions {
    pub const OPENGL: Self = Self { origin: Origin::BottomLeft, clip_depth: ClipDepth::MinusOneToOne };
    pub const WEBGPU: Self = Self { origin: Origin::TopLeft, clip_depth: ClipDepth::ZeroToOne };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Scalar {
    Float,
    Int,
    Uint,
    /// Stored as a `u32`.
    Bool,
}

/// A scalar, vector or matrix, or an array of one of them. Structs, arrays of structs and outer arrays are flattened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Uniform {
    /// The full name: `tint`, `u.tint`, `lamps[1].power`.
    pub name: String,
    pub scalar: Scalar,
    /// Components of a vector, or of a matrix's column.
    pub rows: u8,
    /// 1 unless this is a matrix.
    pub columns: u8,
    /// The length, if this is an array.
    pub items: Option<u32>,
    /// In bytes, from the start of the block.
    pub offset: u32,
    pub column_stride: u32,
    pub item_stride: u32,
    /// What Reglow sets, or the initialiser as a [`Source::Value`]. With neither, the uniform is zero.
    pub default: Option<Source>,
    /// Whether `default` is only a guess from a [common name](crate::Builtin::for_common_name), which any value overrides.
    pub is_guessed: bool,
    /// The ends of its slider, from a comment beside the declaration.
    pub range: Option<[f64; 2]>,
}

impl Uniform {
    /// How many [`Numbers`] fill it.
    pub fn count(&self) -> u32 {
        u32::from(self.rows) * u32::from(self.columns) * self.items.unwrap_or(1)
    }

    pub fn initialiser(&self) -> Option<&Numbers> {
        match &self.default {
            Some(Source::Value(numbers)) => Some(numbers),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Dimension {
    D1,
    D2,
    D2Array,
    D3,
    Cube,
    CubeArray,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TextureClass {
    Sampled { scalar: Scalar, multisampled: bool },
    Depth { multisampled: bool },
    Storage { format: naga::StorageFormat, read: bool, write: bool },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ResourceKind {
    Block {
        bytes: u32,
        uniforms: Vec<Uniform>,
    },
    Texture {
        dimension: Dimension,
        class: TextureClass,
        default: Option<Texture>,
    },
    /// It takes the settings of the texture called `texture`. `sampled` names every texture that it is used on.
    Sampler {
        texture: String,
        sampled: Vec<String>,
        comparison: bool,
    },
    Buffer {
        min_bytes: u64,
        writable: bool,
        default: Option<BufferSource>,
    },
}

/// Something that a stage uses. Its index in [`Stage::resources`] is its binding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resource {
    pub name: String,
    pub kind: ResourceKind,
}

/// One entry point. A vertex or compute stage binds group 0, and a fragment stage group 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    pub file: FileName,
    /// For telling the user. Nothing that draws depends on it.
    pub language: Language,
    pub conventions: Conventions,
    /// Whether it reads a flat varying, and expects the value of a primitive's last vertex, as in OpenGL.
    pub flat_from_last_vertex: bool,
    /// A valid, compacted module without overrides or names. Comments, unused code and new names leave its digest as it
    /// was.
    pub module: Blob,
    pub resources: Vec<Resource>,
    pub source: Arc<SourceMap>,
}

impl Stage {
    pub fn encode_module(module: &naga::Module) -> Blob {
        Blob::new(postcard::to_stdvec(module).expect("naga's arenas have known lengths"))
    }

    pub fn decode(module: &Blob) -> postcard::Result<naga::Module> {
        postcard::from_bytes(module.bytes())
    }

    pub fn decode_module(&self) -> postcard::Result<naga::Module> {
        Self::decode(&self.module)
    }

    pub fn uniforms(&self) -> impl Iterator<Item = &Uniform> {
        self.resources.iter().flat_map(|resource| match &resource.kind {
            ResourceKind::Block { uniforms, .. } => uniforms.as_slice(),
            _ => &[],
        })
    }
}

/// A vertex input that the shader reads, always as floats.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VertexInput {
    pub name: String,
    pub location: u32,
    /// `None` for a name that no mesh has, which reads as zero.
    pub semantic: Option<Semantic>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Program {
    Render {
        /// For a full-screen pass, a stage that covers the target with three vertices.
        vertex: Stage,
        fragment: Stage,
        inputs: Vec<VertexInput>,
        /// The locations of the colours that the fragment stage writes, each as four floats.
        outputs: Vec<u32>,
    },
    Compute {
        stage: Stage,
        workgroup: [u32; 3],
    },
}

impl Program {
    /// Whether both draw alike. Their comments, names and unused code may differ.
    pub fn has_same_code(&self, other: &Self) -> bool {
        fn code(stage: &Stage) -> (&Blob, &[Resource], Conventions) {
            (&stage.module, &stage.resources, stage.conventions)
        }
        let same_inputs = match (self, other) {
            (Self::Render { inputs, .. }, Self::Render { inputs: others, .. }) => inputs == others,
            _ => true,
        };
        same_inputs && self.stages().map(code).eq(other.stages().map(code))
    }

    /// In the order of their bind groups.
    pub fn stages(&self) -> impl Iterator<Item = &Stage> {
        match self {
            Self::Render { vertex, fragment, .. } => [Some(vertex), Some(fragment)],
            Self::Compute { stage, .. } => [Some(stage), None],
        }
        .into_iter()
        .flatten()
    }

    pub fn stages_mut(&mut self) -> impl Iterator<Item = &mut Stage> {
        let (first, second) = match self {
            Self::Render { vertex, fragment, .. } => (vertex, Some(fragment)),
            Self::Compute { stage, .. } => (stage, None),
        };
        std::iter::once(first).chain(second)
    }
}
