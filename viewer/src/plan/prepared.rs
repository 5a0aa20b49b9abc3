//! A kind of draw with its GPU objects, ready to be recorded.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;
use reglow_protocol::{
    Builtin, ClipFact, Conventions, Diagnostic, ImageId, Numbers, PassId, Program, ResourceKind, Source, State,
    TextureClass,
};

use super::canvas::{ReadCopy, Renewal};
use super::field::Field;
use super::kind::DrawKind;
use crate::gpu::store::{LiveTexture, Pipeline, PipelineKey};

pub struct PreparedDraw {
    pub kind: Arc<DrawKind>,
    /// The program as it runs, whose modules may be rewritten ones.
    pub program: Arc<Program>,
    /// That of the pipeline for an unmirrored draw.
    pub key: PipelineKey,
    /// For a transform that keeps handedness and for one that mirrors, as far as each occurs.
    pub pipelines: [Option<Pipeline>; 2],
    pub state: State,
    pub call: Call,
    pub indirect: Option<Indirect>,
    /// One for each stage.
    pub groups: Vec<Group>,
    pub uniforms: Uniforms,
    /// Whether the shader places the vertices by joints, in world space.
    pub skinned: bool,
    pub center: Vec3,
    pub needs: Needs,
}

impl PreparedDraw {
    /// Its instances, in the ranges that each go into a render pass of their own.
    pub fn batches(&self) -> impl Iterator<Item = Range<u32>> {
        let (all, batch) = match self.call {
            Call::Draw { ref instances, batch, .. } => (instances.clone(), batch),
            Call::Dispatch { .. } => (0..0, 1),
        };
        all.clone().step_by(batch as usize).map(move |first| first..all.end.min(first.saturating_add(batch)))
    }

    pub fn writes_in_vertex_stage(&self) -> bool {
        let Program::Render { vertex, .. } = &*self.program else { return false };
        vertex.resources.iter().any(|resource| match resource.kind {
            ResourceKind::Buffer { writable, .. } => writable,
            ResourceKind::Texture { class: TextureClass::Storage { write, .. }, .. } => write,
            _ => false,
        })
    }

    pub fn pipeline(&self, mirrored: bool) -> Option<&Pipeline> {
        let [plain, other] = self.pipelines.each_ref().map(Option::as_ref);
        other.filter(|_| mirrored).or(plain).or(other)
    }
}

pub enum Call {
    Draw {
        buffers: Vec<VertexBuffer>,
        indices: Option<(wgpu::Buffer, wgpu::IndexFormat)>,
        count: u32,
        /// How many vertices stand for each of the user's, as in [`Builtin::PointCorners`].
        corners: u32,
        instances: Range<u32>,
        /// The most instances in one render pass.
        batch: u32,
    },
    /// `covered` is the size of the storage texture that it writes, if there is one.
    Dispatch { workgroups: [u32; 3], covered: Option<[u32; 2]> },
}

#[derive(PartialEq)]
pub struct VertexBuffer {
    pub buffer: wgpu::Buffer,
    pub offset: u64,
    /// Further bytes to skip for each of a model's instances, where each of those is a draw of its own.
    pub instance_stride: u64,
}

/// The arguments of a call whose count a shader has worked out. They are copied out of its buffer before each run, since
/// the call may write to that buffer too.
pub struct Indirect {
    pub source: wgpu::Buffer,
    pub bytes: Range<u64>,
    pub arguments: wgpu::Buffer,
    /// Where in the arguments the count goes.
    pub offset: u64,
}

pub struct Group {
    pub group: wgpu::BindGroup,
    /// What each of its dynamic offsets points at, in the order of their bindings.
    pub offsets: Vec<Region>,
}

impl Group {
    /// The rehearsal of a plan refuses a stage that has more.
    pub const MOST_OFFSETS: usize = 8;
}

/// A stretch of [`Resources::uniforms`](super::resources::Resources::uniforms) that a frame fills for a draw.
#[derive(Clone, Copy, PartialEq)]
pub enum Region {
    /// The block that begins at this offset among the draw's uniforms.
    Block(usize),
    Joints,
    MorphWeights,
}

/// The uniform blocks of one draw, end to end.
#[derive(Default)]
pub struct Uniforms {
    /// The blocks, filled with whatever is the same for every draw in every frame.
    pub constant: Vec<u8>,
    /// What a frame writes over that, in order.
    pub fed: Vec<FedField>,
    /// Where each stage's block begins.
    pub blocks: [usize; 2],
    /// The lengths of [`Region::Joints`] and [`Region::MorphWeights`], which are zero unless the draw reads them.
    pub joint_bytes: usize,
    pub weight_bytes: usize,
}

impl Uniforms {
    /// The most that one draw takes of the frame's buffer, where offsets must be multiples of `alignment`.
    pub fn frame_bytes(&self, alignment: usize) -> usize {
        [self.constant.len(), self.joint_bytes, self.weight_bytes]
            .map(|bytes| bytes.next_multiple_of(alignment))
            .iter()
            .sum()
    }
}

pub struct FedField {
    pub field: Field,
    pub feed: Feed,
    /// The index of the stage that reads it.
    pub stage: usize,
    pub conventions: Conventions,
}

/// Where a frame finds a field's numbers.
pub enum Feed {
    /// These numbers overwrite part of a value that changes.
    Constant(Numbers),
    /// The numbers in one part of what the draw's own effect gives a uniform.
    Written {
        uniform: String,
        part: usize,
    },
    Param {
        name: String,
        skip: usize,
    },
    /// A part of the material with this index that an animation may move. It is written only while one does.
    Animated(usize, Source),
    /// A number about what the texture of this name plays.
    Clip(String, ClipFact),
    /// A built-in value, as the draw's own pass or another one sees it.
    Builtin(Builtin, Option<PassId>),
}

/// What changes the picture, besides a new plan, a live value and the camera.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    /// Whether it follows the time, or a live input.
    pub time: bool,
    /// Whether a frame builds on what the one before left in a target or buffer.
    pub feedback: bool,
    pub pointer: bool,
}

impl std::ops::BitOrAssign for Motion {
    fn bitor_assign(&mut self, other: Self) {
        self.time |= other.time;
        self.feedback |= other.feedback;
        self.pointer |= other.pointer;
    }
}

/// What a kind of draw asks of the rest of its plan.
#[derive(Default)]
pub struct Needs {
    pub motion: Motion,
    pub read_targets: Vec<String>,
    pub copies: Vec<ReadCopy>,
    /// If it sees through to what its pass has drawn: the steps that copy that.
    pub backdrop: Option<Vec<Renewal>>,
    /// The storage that it can write.
    pub written_buffers: Vec<wgpu::Buffer>,
    pub written_textures: Vec<wgpu::Texture>,
    /// Every image that it looked for, whether or not the snapshot had it.
    pub images: Vec<ImageId>,
    /// Its 2D images, and whether each is stored bottom row first.
    pub pictures: Vec<(ImageId, (wgpu::TextureView, bool))>,
    pub live_inputs: Vec<Arc<LiveTexture>>,
    /// The buffers that each frame must fill with the scene's lights.
    pub lights: Vec<wgpu::Buffer>,
    /// What the device does less well than it was asked to. These have no place yet.
    pub warnings: Vec<Diagnostic>,
}

/// Why a kind of draw cannot be prepared.
pub enum Obstacle {
    /// It needs something that the snapshot lacks, of which the user has been told.
    Absent,
    /// Its pipeline is being compiled.
    Pending,
    /// The buffer for uniforms must have at least so many bytes.
    NeedsRoom(u64),
    Refused(Culprit, String),
}

pub enum Culprit {
    Program,
    Model,
    Images(Vec<ImageId>),
}

impl From<String> for Obstacle {
    fn from(reason: String) -> Self {
        Self::Refused(Culprit::Program, reason)
    }
}

/// The corners of a large point that make its two triangles.
pub const SQUARE: [u32; 6] = [0, 1, 2, 2, 1, 3];
