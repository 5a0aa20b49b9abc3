//! Turns the draws of a pass into commands.

use std::ops::Range;

use wgpu::{CommandEncoder, LoadOp, Operations, StoreOp};

use crate::gpu::store::Pipeline;
use crate::plan::listing::Draw;
use crate::plan::planned::{PassOutput, PassPlan};
use crate::plan::prepared::{Call, Group, Indirect, PreparedDraw, Region, VertexBuffer};

/// One run of a pass in one frame. A pass has several if it is repeated, or draws to several layers.
#[derive(Default)]
pub struct Run {
    /// An index among the plan's passes.
    pub pass: usize,
    pub layer: usize,
    pub repetition: u32,
    /// In the order in which they are drawn.
    pub draws: Vec<PlacedDraw>,
}

/// A draw, with the offsets at which the frame has put its numbers.
pub struct PlacedDraw {
    pub draw: Draw,
    pub mirrored: bool,
    pub uniforms: u32,
    pub joints: u32,
    pub weights: u32,
}

impl PlacedDraw {
    pub fn new(draw: Draw) -> Self {
        Self { draw, mirrored: false, uniforms: 0, joints: 0, weights: 0 }
    }

    /// Calls `bind` with the index, the bind group and the dynamic offsets of each stage.
    pub fn bind(&self, prepared: &PreparedDraw, mut bind: impl FnMut(u32, &wgpu::BindGroup, &[u32])) {
        let mut offsets = [0; Group::MOST_OFFSETS];
        for (group, index) in prepared.groups.iter().zip(0..) {
            for (offset, region) in offsets.iter_mut().zip(&group.offsets) {
                *offset = match region {
                    Region::Block(start) => self.uniforms + *start as u32,
                    Region::Joints => self.joints,
                    Region::MorphWeights => self.weights,
                };
            }
            bind(index, &group.group, &offsets[..group.offsets.len().min(Group::MOST_OFFSETS)]);
        }
    }
}

/// The queries to write at the beginning of a pass and at its end. At least one is given.
pub type Timestamps<'a> = (&'a wgpu::QuerySet, [Option<u32>; 2]);

/// Brings the arguments of an indirect draw or dispatch up to date.
pub fn read_counts(encoder: &mut CommandEncoder, prepared: &PreparedDraw) {
    if let Some(Indirect { source, bytes, arguments, offset }) = &prepared.indirect {
        encoder.copy_buffer_to_buffer(source, bytes.start, arguments, *offset, bytes.end - bytes.start);
    }
}

/// Records these `rows` of a run. The first rows come with the pass's clearing, and the last with its copies.
pub fn record(
    encoder: &mut CommandEncoder,
    pass: &PassPlan,
    run: &Run,
    rows: Range<u32>,
    timestamps: Option<Timestamps>,
) {
    let draws = run.draws.iter().filter_map(|placed| Some((placed, pass.prepared[placed.draw.kind].as_deref()?)));
    pass.prepared.iter().flatten().for_each(|prepared| read_counts(encoder, prepared));
    if let Some(output) = &pass.output {
        let (area, [first_query, last_query]) =
            ([0, rows.start, pass.size[0], rows.end], timestamps.map_or([None; 2], |it| it.1));
        let stamps =
            |queries: [Option<u32>; 2]| timestamps.filter(|_| queries != [None; 2]).map(|(set, _)| (set, queries));
        let is_split =
            pass.prepared.iter().flatten().any(|it| it.batches().nth(1).is_some() || it.needs.backdrop.is_some());
        let mut has_backdrop = false;
        let queries = [first_query, last_query.filter(|_| !is_split)];
        let mut recorder =
            Recorder::new(begin(encoder, &pass.label, output, (run.layer, rows.start == 0), stamps(queries)), area);
        for (placed, prepared) in draws {
            let Some(Pipeline::Render(pipeline)) = prepared.pipeline(placed.mirrored) else { continue };
            for (index, instances) in prepared.batches().enumerate() {
                // The picture so far is copied for the first draw that sees through to it, and serves the later ones.
                let backdrop = prepared.needs.backdrop.as_ref().filter(|_| !std::mem::replace(&mut has_backdrop, true));
                if index > 0 || backdrop.is_some() {
                    drop(recorder);
                    backdrop.into_iter().flatten().for_each(|step| step.record(encoder));
                    recorder = Recorder::new(begin(encoder, &pass.label, output, (run.layer, false), None), area);
                }
                recorder.draw(pipeline, placed, prepared, instances);
            }
        }
        drop(recorder);
        if let Some(timestamps) = stamps([None, last_query]).filter(|_| is_split) {
            begin_compute(encoder, &pass.label, Some(timestamps));
        }
    } else {
        let mut compute = begin_compute(encoder, &pass.label, timestamps);
        for (placed, prepared) in draws {
            if let Some(Pipeline::Compute(pipeline)) = prepared.pipeline(false) {
                dispatch(&mut compute, pipeline, placed, prepared);
            }
        }
    }
    if rows.end == pass.size[1] && run.layer + 1 == pass.layers() {
        pass.renewals.iter().for_each(|renewal| renewal.record(encoder));
    }
}

pub fn dispatch(
    pass: &mut wgpu::ComputePass,
    pipeline: &wgpu::ComputePipeline,
    placed: &PlacedDraw,
    prepared: &PreparedDraw,
) {
    if let Call::Dispatch { workgroups: [x, y, z], .. } = prepared.call {
        pass.set_pipeline(pipeline);
        placed.bind(prepared, |index, group, offsets| pass.set_bind_group(index, group, offsets));
        match &prepared.indirect {
            Some(indirect) => pass.dispatch_workgroups_indirect(&indirect.arguments, 0),
            None => pass.dispatch_workgroups(x, y, z),
        }
    }
}

/// Records draws into a render pass, and sets no state twice.
pub struct Recorder<'a> {
    pub pass: wgpu::RenderPass<'a>,
    /// The left, top, right and bottom of the pixels that may be drawn.
    area: [u32; 4],
    previous: Option<&'a PreparedDraw>,
}

impl<'a> Recorder<'a> {
    pub fn new(pass: wgpu::RenderPass<'a>, area: [u32; 4]) -> Self {
        Self { pass, area, previous: None }
    }

    pub fn draw(
        &mut self,
        pipeline: &wgpu::RenderPipeline,
        placed: &PlacedDraw,
        prepared: &'a PreparedDraw,
        instances: Range<u32>,
    ) {
        let Call::Draw { buffers, indices, count, .. } = &prepared.call else { return };
        let (pass, previous, state) = (&mut self.pass, self.previous.replace(prepared), &prepared.state);
        // wgpu drops a repeated pipeline or bind group by itself, but no other repeated state.
        pass.set_pipeline(pipeline);
        placed.bind(prepared, |index, group, offsets| pass.set_bind_group(index, group, offsets));
        let is_other_kind = previous.is_none_or(|previous| !std::ptr::eq(previous, prepared));
        if is_other_kind && previous.is_none_or(|previous| previous.state != *state) {
            let ([left, top, right, bottom], [x, y, width, height]) =
                (self.area, state.scissor.unwrap_or([0, 0, u32::MAX, u32::MAX]));
            let [x, x_end] = [x, x.saturating_add(width)].map(|x| x.clamp(left, right));
            let [y, y_end] = [y, y.saturating_add(height)].map(|y| y.clamp(top, bottom));
            pass.set_scissor_rect(x, y, x_end - x, y_end - y);
            pass.set_blend_constant(color(state.blend_constant));
            pass.set_stencil_reference(state.stencil_reference.into());
        }
        let has_same_mesh = |previous: &PreparedDraw| matches!(&previous.call, Call::Draw { buffers: same, indices: too, .. } if (same, too) == (buffers, indices));
        let instance =
            placed.draw.site.and_then(|site| site.instance).filter(|_| buffers.iter().any(|it| it.instance_stride > 0));
        if instance.is_some() || is_other_kind && !previous.is_some_and(has_same_mesh) {
            for (VertexBuffer { buffer, offset, instance_stride }, slot) in buffers.iter().zip(0..) {
                pass.set_vertex_buffer(slot, buffer.slice(offset + instance.unwrap_or(0) as u64 * instance_stride..));
            }
            if let Some((buffer, format)) = indices {
                pass.set_index_buffer(buffer.slice(..), *format);
            }
        }
        match (indices, &prepared.indirect) {
            (Some(_), None) => pass.draw_indexed(0..*count, 0, instances),
            (None, None) => pass.draw(0..*count, instances),
            (Some(_), Some(indirect)) => pass.draw_indexed_indirect(&indirect.arguments, 0),
            (None, Some(indirect)) => pass.draw_indirect(&indirect.arguments, 0),
        }
    }
}

fn color(rgba: [f32; 4]) -> wgpu::Color {
    let [r, g, b, a] = rgba.map(f64::from);
    wgpu::Color { r, g, b, a }
}

fn keep<T>(clear: Option<T>) -> Operations<T> {
    Operations { load: clear.map_or(LoadOp::Load, LoadOp::Clear), store: StoreOp::Store }
}

/// Begins to draw to one layer of an output. Unless it `may_clear`, this goes on with what is there.
pub fn begin<'a>(
    encoder: &'a mut CommandEncoder,
    label: &str,
    output: &PassOutput,
    layer: (usize, bool),
    timestamps: Option<Timestamps>,
) -> wgpu::RenderPass<'a> {
    begin_counting(encoder, label, output, layer, timestamps, None)
}

/// As [`begin`], for a pass that may have occlusion queries.
pub fn begin_counting<'a>(
    encoder: &'a mut CommandEncoder,
    label: &str,
    output: &PassOutput,
    (layer, may_clear): (usize, bool),
    timestamps: Option<Timestamps>,
    occlusion_query_set: Option<&wgpu::QuerySet>,
) -> wgpu::RenderPass<'a> {
    let colors = output.canvases.iter().map(|canvas| {
        Some(wgpu::RenderPassColorAttachment {
            view: &canvas.multisampled.as_ref().unwrap_or(&canvas.color).layers[layer],
            depth_slice: canvas.color.is_volume().then_some(layer as u32),
            resolve_target: canvas.multisampled.as_ref().map(|_| &canvas.color.layers[layer]),
            ops: keep(output.clear.filter(|_| may_clear).map(color)),
        })
    });
    let depth = output.depth.as_ref().map(|(view, is_first)| {
        // The layers of a target share one depth buffer.
        let clears = may_clear && (*is_first || layer > 0);
        wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(keep(clears.then_some(1.0))),
            stencil_ops: view.texture().format().has_stencil_aspect().then(|| keep(clears.then_some(0))),
        }
    });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments: &colors.collect::<Vec<_>>(),
        depth_stencil_attachment: depth,
        occlusion_query_set,
        timestamp_writes: timestamps.map(|(query_set, [beginning_of_pass_write_index, end_of_pass_write_index])| {
            wgpu::RenderPassTimestampWrites { query_set, beginning_of_pass_write_index, end_of_pass_write_index }
        }),
        ..Default::default()
    })
}

pub fn begin_compute<'a>(
    encoder: &'a mut CommandEncoder,
    label: &str,
    timestamps: Option<Timestamps>,
) -> wgpu::ComputePass<'a> {
    let timestamp_writes = timestamps.map(|(query_set, [beginning_of_pass_write_index, end_of_pass_write_index])| {
        wgpu::ComputePassTimestampWrites { query_set, beginning_of_pass_write_index, end_of_pass_write_index }
    });
    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes })
}
