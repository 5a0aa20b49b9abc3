//! Decides what a frame draws and in which order, and sends the numbers that those draws read.

use std::collections::{HashMap, HashSet};

use reglow_protocol::{NodeId, Order, Scene, Work};
use rustc_hash::FxHashMap;

use super::lights;
use super::pose::Site;
use super::record::{PlacedDraw, Run};
use super::values::Values;
use crate::gpu::device::Gpu;
use crate::plan::listing::Draw;
use crate::plan::planned::{PassPlan, Plan};

/// What the user has switched off.
#[derive(Clone, Default)]
pub struct Hidden {
    /// These nodes are not drawn, and neither are their descendants.
    pub nodes: HashSet<NodeId>,
    /// By a node, the nodes of its model that are not drawn.
    pub parts: HashMap<NodeId, HashSet<usize>>,
}

impl Hidden {
    fn filter<'a>(&'a self, scene: &'a Scene) -> impl Fn(Site) -> bool + 'a {
        let mut is_hidden = Vec::new();
        for node in scene.nodes.iter().take_while(|_| !self.nodes.is_empty()) {
            is_hidden.push(self.nodes.contains(&node.id) || node.parent.is_some_and(|parent| is_hidden[parent]));
        }
        move |site| {
            let parts = if self.parts.is_empty() { None } else { self.parts.get(&scene.nodes[site.node].id) };
            is_hidden.get(site.node) != Some(&true)
                && parts.zip(site.inner).is_none_or(|(parts, inner)| !parts.contains(&inner))
        }
    }
}

/// The content of [`Resources::uniforms`](crate::plan::resources::Resources::uniforms), as it is being written.
struct Numbers<'a> {
    bytes: &'a mut Vec<u8>,
    alignment: usize,
    /// The offsets of joints and of morph weights, which all the primitives of a model's node share.
    shared: FxHashMap<(Site, bool, usize), u32>,
}

impl Numbers<'_> {
    /// Appends `content`, cut or padded to `length`, and returns its offset.
    fn push(&mut self, content: &[u8], length: usize) -> u32 {
        let offset = self.bytes.len();
        self.bytes.extend_from_slice(&content[..content.len().min(length)]);
        self.bytes.resize(offset + length.next_multiple_of(self.alignment), 0);
        offset as u32
    }

    fn share(&mut self, key: (Site, bool, usize), content: &[u8]) -> u32 {
        let offset = self.shared.get(&key).copied().unwrap_or_else(|| self.push(content, key.2));
        *self.shared.entry(key).or_insert(offset)
    }
}

/// The runs of every pass that `is_due`, by its index. `scratch` only saves an allocation.
pub fn compose(
    gpu: &Gpu,
    plan: &Plan,
    (values, hidden): (&Values, &Hidden),
    mut is_due: impl FnMut(usize) -> bool,
    scratch: &mut Vec<u8>,
) -> Vec<Run> {
    scratch.clear();
    let mut numbers = Numbers { bytes: scratch, alignment: gpu.offset_alignment(), shared: FxHashMap::default() };
    let (is_shown, mut runs) = (hidden.filter(values.scene), Vec::new());
    for (index, pass) in plan.passes.iter().enumerate().filter(|(index, _)| is_due(*index)) {
        let mut draws: Vec<_> = pass
            .draws
            .iter()
            .filter(|draw| draw.site.is_none_or(|site| is_shown(site) && values.pose.is_shown(site)))
            .collect();
        if values
            .scene
            .passes
            .get(index)
            .is_some_and(|pass| matches!(pass.work, Work::Nodes { order: Order::Sorted, .. }))
        {
            draws = blended_last(draws, (index, pass), values);
        }
        for repetition in 0..pass.repeat.max(1) {
            for layer in 0..pass.layers() {
                let mut run = Run { pass: index, layer, repetition, draws: Vec::new() };
                run.draws = draws.iter().filter_map(|draw| place(draw, (&run, pass), values, &mut numbers)).collect();
                runs.push(run);
            }
        }
    }
    if !scratch.is_empty() {
        gpu.queue.write_buffer(&plan.resources.uniforms, 0, scratch);
    }
    let lights = if plan.light_buffers.is_empty() {
        Vec::new()
    } else {
        lights::packed(&values.pose, values.scene.exposure.map_or(plan.dimming, |_| 1.0))
    };
    for buffer in plan.light_buffers.iter().filter(|_| !lights.is_empty()) {
        gpu.queue.write_buffer(buffer, 0, bytemuck::cast_slice(&lights));
    }
    runs
}

fn place(draw: &Draw, (run, pass): (&Run, &PassPlan), values: &Values, numbers: &mut Numbers) -> Option<PlacedDraw> {
    let (prepared, pose) = (pass.prepared[draw.kind].as_deref()?, &values.pose);
    let (uniforms, mut placed) = (&prepared.uniforms, PlacedDraw::new(*draw));
    placed.mirrored = draw.site.is_some_and(|site| pose.is_mirrored(site));
    placed.uniforms = numbers.push(&uniforms.constant, uniforms.constant.len());
    values.fill(run, draw, prepared, &mut numbers.bytes[placed.uniforms as usize..]);
    if let Some(Site { node, inner: Some(inner), .. }) = draw.site {
        let site = Site { node, inner: Some(inner), instance: None };
        if uniforms.joint_bytes > 0 {
            placed.joints =
                numbers.share((site, true, uniforms.joint_bytes), bytemuck::cast_slice(pose.joints(node, inner)));
        }
        if uniforms.weight_bytes > 0 {
            placed.weights =
                numbers.share((site, false, uniforms.weight_bytes), bytemuck::cast_slice(pose.weights(node, inner)));
        }
    }
    Some(placed)
}

/// The draws that blend or see through to the others go last, from far to near.
fn blended_last<'a>(draws: Vec<&'a Draw>, (index, pass): (usize, &PassPlan), values: &Values) -> Vec<&'a Draw> {
    let (mut ordered, mut blended) = (Vec::with_capacity(draws.len()), Vec::new());
    for draw in draws {
        match pass.prepared[draw.kind]
            .as_ref()
            .filter(|it| it.state.pipeline.blend.is_some() || it.needs.backdrop.is_some())
            .zip(draw.site)
        {
            Some((prepared, site)) => {
                let center = values.pose.world(site).transform_point3(prepared.center);
                blended.push((values.views[index].view.transform_point3(center).z, draw));
            }
            None => ordered.push(draw),
        }
    }
    blended.sort_by(|a, b| a.0.total_cmp(&b.0));
    ordered.extend(blended.into_iter().map(|(_, draw)| draw));
    ordered
}
