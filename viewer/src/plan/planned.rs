//! A finished plan: all that a frame needs, but for the numbers of the moment.

use std::collections::BTreeMap;
use std::sync::Arc;

use reglow_protocol::{Bounds, Effect, EffectId, ImageId, Scene, Snapshot};

use super::canvas::{Canvas, Renewal};
use super::listing::Draw;
use super::prepared::{Motion, PreparedDraw};
use super::resources::{Resources, Settings};
use crate::gpu::store::LiveTexture;

pub struct Plan {
    /// What is drawn. Where the device refuses something or is still compiling it, this has the last version that
    /// worked. Its programs are as they were written, and its knobs may be out of date.
    pub snapshot: Snapshot,
    pub settings: Settings,
    pub resources: Resources,
    /// The 2D images in use, and whether each is stored bottom row first.
    pub images: BTreeMap<ImageId, (wgpu::TextureView, bool)>,
    /// The box that the scene stays in, all through its animations.
    pub bounds: Option<Bounds>,
    pub motion: Motion,
    /// The scene's passes, then one that clears the window if none of them draws to it.
    pub(crate) passes: Vec<PassPlan>,
    pub(crate) live_inputs: Vec<Arc<LiveTexture>>,
    /// Where a loop that runs out of budget tells of that, if any can.
    pub(crate) loop_report: Option<wgpu::Buffer>,
    /// As in [`Listing`](super::listing::Listing).
    pub(crate) dimming: f32,
    pub(crate) light_buffers: Vec<wgpu::Buffer>,
    /// Brings every copy of a target up to date.
    pub(crate) renewals: Vec<Renewal>,
    /// Everything in which one frame can leave something for the next.
    pub(crate) state_textures: Vec<wgpu::Texture>,
    pub(crate) state_buffers: Vec<wgpu::Buffer>,
}

impl Plan {
    /// Whether each frame may differ from the one before, with nobody touching anything.
    pub fn is_moving(&self) -> bool {
        self.motion.time || self.motion.feedback
    }
}

#[derive(Default)]
pub(crate) struct PassPlan {
    pub label: String,
    /// The pixels of its output, or of the storage texture that it covers.
    pub size: [u32; 2],
    /// `None` for a compute pass, or one whose targets the device refuses.
    pub output: Option<PassOutput>,
    pub draws: Arc<Vec<Draw>>,
    /// One for each kind of draw. The draws of a kind that could not be prepared are left out.
    pub prepared: Vec<Option<Arc<PreparedDraw>>>,
    pub repeat: u32,
    /// Renews the copies of what the pass wrote.
    pub renewals: Vec<Renewal>,
}

impl PassPlan {
    /// How many layers, or faces of a cube, it draws to in turn.
    pub fn layers(&self) -> usize {
        self.output.as_ref().map_or(1, |output| output.canvases[0].color.layers.len())
    }
}

pub(crate) struct PassOutput {
    pub canvases: Vec<Canvas>,
    pub clear: Option<[f32; 4]>,
    /// The depth buffer, and whether to clear it.
    pub depth: Option<(wgpu::TextureView, bool)>,
}

/// The effect that gives one stage of a draw its values. `like` is that stage's effect in the draw's kind, and `pass`
/// an index among the scene's.
pub(crate) fn effect_of<'a>(scene: &'a Scene, pass: usize, draw: &Draw, like: &Effect) -> Option<&'a Effect> {
    let drawable = || scene.nodes[draw.site?.node].drawable.as_ref();
    match &like.id {
        EffectId::Pass(_) => scene.passes[pass].effect(),
        EffectId::Node(_) => Some(&drawable()?.effect),
        EffectId::Material(_, name) => drawable()?.materials.get(&**name),
    }
}
