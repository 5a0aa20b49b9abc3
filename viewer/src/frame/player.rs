//! Draws frames of the current plan, and holds what runs on from one plan to the next: time, camera and input.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use glam::Mat4;
use reglow_protocol::{Language, Order};

use super::record;
use crate::frame::input::KEYBOARD_SIZE;
use crate::frame::pose::Pose;
use crate::frame::values::{self, Sight, Values};
use crate::plan::{Draw, PassOutput, PassPlan, Site, Update};
use crate::{Clock, Gpu, Input, Plan, Rig, camera};

pub struct Player {
    pub gpu: Gpu,
    pub plan: Option<Plan>,
    pub clock: Clock,
    pub rig: Rig,
    pub input: Input,
    /// The names of nodes that are not drawn, nor are their descendants.
    pub hidden: HashSet<String>,
    /// By a node's name, the nodes of its model that are not drawn.
    pub hidden_parts: HashMap<String, HashSet<usize>>,
    /// Whether the last frame showed a click, which the next must not.
    unsettled: bool,
}

impl Player {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            plan: None,
            clock: Clock::default(),
            rig: Rig::default(),
            input: Input::default(),
            hidden: HashSet::new(),
            hidden_parts: HashMap::new(),
            unsettled: false,
        }
    }

    pub fn adopt(&mut self, update: Update) {
        self.gpu.queue.submit([update.commands]);
        self.rig.follow(&update.plan);
        self.plan = Some(update.plan);
    }

    /// Whether the next frame would differ from the last, if nothing else changed.
    pub fn is_moving(&self) -> bool {
        self.plan
            .as_ref()
            .is_some_and(|plan| plan.motion.every_frame && !self.clock.paused || plan.motion.pointer && self.unsettled)
    }

    /// From the world to the window's clip space.
    pub fn sight(&self) -> Option<Mat4> {
        let (eye, size) = (&self.rig.eye, self.plan.as_ref()?.screen.size());
        Some(camera::projection(eye, size, Language::Wgsl) * camera::view(eye))
    }

    /// Zeroes the time, the frame number, the targets and the buffers.
    pub fn restart(&mut self) {
        self.clock.restart();
        let Some(plan) = &self.plan else { return };
        let mut encoder = self.gpu.encoder();
        for canvas in plan.targets.values() {
            record::begin(
                &mut encoder,
                &PassOutput { canvases: vec![canvas.clone()], clear: Some([0.0; 4]), depth: None },
                None,
            );
        }
        plan.buffers.values().for_each(|buffer| encoder.clear_buffer(buffer, 0, None));
        plan.refresh.iter().for_each(|blit| blit.record(&mut encoder));
        self.gpu.queue.submit([encoder.finish()]);
    }

    /// Records a frame into [`Plan::screen`], as of the clock. `encoder` must be submitted before the next is recorded.
    /// With a `timer`, the scene's pass N writes the timestamps 2N and 2N + 1.
    pub fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, timer: Option<&wgpu::QuerySet>) {
        let Some(plan) = &mut self.plan else { return };
        let _span = tracing::info_span!("record frame").entered();
        let sight = |pass: &PassPlan| {
            Sight::new(
                &pass.camera.map_or(self.rig.eye, |own| camera::resolve(&own, plan.bounds, pass.size)),
                pass.size,
            )
        };
        let values = Values {
            pose: Pose::new(&plan.snapshot, self.clock.time),
            sights: plan.passes.iter().map(sight).collect(),
            clock: &self.clock,
            input: &self.input,
            date: LazyCell::new(values::date),
        };
        let mut hidden = Vec::new();
        for node in &plan.snapshot.scene.nodes {
            hidden.push(self.hidden.contains(&node.name) || node.parent.is_some_and(|parent| hidden[parent]));
        }
        let is_shown = |site: Site| {
            let parts = self.hidden_parts.get(&plan.snapshot.scene.nodes[site.node].name);
            !hidden[site.node] && parts.zip(site.inner).is_none_or(|(parts, inner)| !parts.contains(&inner))
        };
        plan.arena.fill_shared(|shared, bytes| values.fill_shared(shared, bytes));
        for (index, (pass, sight)) in plan.passes.iter().zip(&values.sights).enumerate() {
            let mut draws: Vec<_> = pass.draws.iter().filter(|draw| draw.site.is_none_or(is_shown)).collect();
            draws.iter().for_each(|draw| values.fill_draw(draw, plan.arena.bytes(draw.spot)));
            if pass.order == Order::Sorted {
                draws = blended_last(draws, &values.pose, sight.view);
            }
            let draws =
                draws.into_iter().map(|draw| (draw, draw.site.is_some_and(|site| values.pose.is_mirrored(site))));
            let timed = timer.filter(|_| index < plan.snapshot.scene.passes.len());
            pass.record(encoder, draws, timed.map(|timer| (timer, 2 * index as u32)));
        }
        plan.arena.send(&self.gpu);
        if let Some(keyboard) = &plan.keyboard {
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(KEYBOARD_SIZE[0]), ..Default::default() };
            self.gpu.queue.write_texture(keyboard.as_image_copy(), self.input.keyboard(), layout, keyboard.size());
        }
        drop(values);
        self.unsettled = self.input.end_frame();
    }
}

/// The blended draws go far to near.
fn blended_last<'a>(draws: Vec<&'a Draw>, pose: &Pose, view: Mat4) -> Vec<&'a Draw> {
    let (blended, mut ordered): (Vec<_>, Vec<_>) =
        draws.into_iter().partition(|draw| draw.part.state.pipeline.blend.is_some());
    let depth = |draw: &Draw| {
        draw.site.map_or(0.0, |site| view.transform_point3(pose.world(site).transform_point3(draw.part.center)).z)
    };
    let mut blended: Vec<_> = blended.into_iter().map(|draw| (depth(draw), draw)).collect();
    blended.sort_by(|a, b| a.0.total_cmp(&b.0));
    ordered.extend(blended.into_iter().map(|(_, draw)| draw));
    ordered
}
