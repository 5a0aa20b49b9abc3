//! A snapshot turned into GPU objects and a list of draws. Plans are made off the render thread, and a frame does
//! nothing but fill in uniforms and record one.

mod arena;
mod bind;
mod canvas;
mod draft;
mod loader;
mod part;
mod planner;
mod sampling;
mod tuning;
mod uniforms;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use reglow_protocol::{Bounds, Camera, ImageId, Order, Snapshot, State};

pub(crate) use arena::{Arena, Shared, Spot};
pub use canvas::Canvas;
pub use loader::{Loader, Progress};
pub use planner::{Planner, Update};
pub(crate) use uniforms::{Feed, Live, Value};

use crate::gpu::store::{Blit, Pipeline};

/// What the window shows is drawn in this format, which every desktop can present.
pub const SCREEN_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Bgra8Unorm;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// In pixels; neither is zero.
    pub size: [u32; 2],
    /// Draws the window's picture in floats, as the shaders wrote it and without sRGB encoding.
    pub precise: bool,
}

/// What changes the picture, besides a new plan and the camera.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    /// Time, animation or feedback.
    pub every_frame: bool,
    pub pointer: bool,
}

pub struct Plan {
    /// What is drawn: where the device refuses something or is still compiling it, the last version that worked.
    pub snapshot: Snapshot,
    pub settings: Settings,
    pub screen: Canvas,
    pub targets: BTreeMap<String, Canvas>,
    /// The 2D images in use, and whether each is stored bottom row first.
    pub images: BTreeMap<ImageId, (wgpu::TextureView, bool)>,
    /// Of the scene, all through its animations.
    pub bounds: Option<Bounds>,
    pub motion: Motion,
    pub(crate) buffers: BTreeMap<String, wgpu::Buffer>,
    pub(crate) keyboard: Option<wgpu::Texture>,
    /// The scene's passes, then one that clears the window if none of them draws to it.
    pub(crate) passes: Vec<PassPlan>,
    /// Brings every copy of a target up to date.
    pub(crate) refresh: Vec<Blit>,
    pub(crate) arena: Arena,
}

#[derive(Default)]
pub(crate) struct PassPlan {
    pub size: [u32; 2],
    pub camera: Option<Camera>,
    /// `None` for a compute pass, or one whose targets the device refuses.
    pub output: Option<PassOutput>,
    pub draws: Vec<Draw>,
    pub order: Order,
    /// Copies of what the pass wrote.
    pub after: Vec<Blit>,
}

pub(crate) struct PassOutput {
    pub canvases: Vec<Canvas>,
    pub clear: Option<[f32; 4]>,
    /// With whether to clear it.
    pub depth: Option<(wgpu::TextureView, bool)>,
}

/// Where in the scene a draw is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    pub node: usize,
    /// A node of that node's model.
    pub inner: Option<usize>,
    pub instance: Option<usize>,
}

pub(crate) struct Draw {
    pub part: Arc<Part>,
    pub site: Option<Site>,
    /// Where its uniforms are.
    pub spot: Spot,
    /// With their dynamic offsets.
    pub groups: Vec<(wgpu::BindGroup, Vec<u32>)>,
}

/// An effect on a primitive: all that its draws have in common.
pub(crate) struct Part {
    /// For a transform that keeps handedness and for one that mirrors, as far as each occurs.
    pub pipelines: [Option<Pipeline>; 2],
    pub state: State,
    pub call: Call,
    /// The uniforms that a frame fills in.
    pub live: Vec<Live>,
    /// Whether the shader places the vertices by joints, in world space.
    pub skinned: bool,
    pub center: Vec3,
}

pub(crate) enum Call {
    Draw { buffers: Vec<wgpu::Buffer>, indices: Option<(wgpu::Buffer, wgpu::IndexFormat)>, count: u32, instances: u32 },
    Dispatch([u32; 3]),
}
