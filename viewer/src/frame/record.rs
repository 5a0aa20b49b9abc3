//! Records a planned pass.

use wgpu::{LoadOp, Operations, StoreOp};

use crate::gpu::store::Pipeline;
use crate::plan::{Call, Draw, PassOutput, PassPlan};

impl Draw {
    fn pipeline(&self, mirrored: bool) -> Option<&Pipeline> {
        let [plain, other] = self.part.pipelines.each_ref().map(Option::as_ref);
        other.filter(|_| mirrored).or(plain).or(other)
    }
}

impl PassPlan {
    /// `draws` come with whether each is mirrored. `timer` has the index of the first of two timestamps.
    pub(crate) fn record<'a>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        draws: impl Iterator<Item = (&'a Draw, bool)>,
        timer: Option<(&wgpu::QuerySet, u32)>,
    ) {
        let (beginning_of_pass_write_index, end_of_pass_write_index) = timer.map(|(_, at)| (at, at + 1)).unzip();
        if let Some(output) = &self.output {
            let timestamp_writes = timer.map(|(query_set, _)| wgpu::RenderPassTimestampWrites {
                query_set,
                beginning_of_pass_write_index,
                end_of_pass_write_index,
            });
            self.render(&mut begin(encoder, output, timestamp_writes), draws);
        } else {
            let timestamp_writes = timer.map(|(query_set, _)| wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index,
                end_of_pass_write_index,
            });
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
            for (draw, _) in draws {
                if let (Some(Pipeline::Compute(pipeline)), &Call::Dispatch([x, y, z])) =
                    (draw.pipeline(false), &draw.part.call)
                {
                    pass.set_pipeline(pipeline);
                    pass.set_bind_group(0, &draw.groups[0].0, &draw.groups[0].1);
                    pass.dispatch_workgroups(x, y, z);
                }
            }
        }
        self.after.iter().for_each(|blit| blit.record(encoder));
    }

    fn render<'a>(&self, pass: &mut wgpu::RenderPass, draws: impl Iterator<Item = (&'a Draw, bool)>) {
        // wgpu drops a repeated pipeline or bind group by itself, but no other repeated state.
        let mut previous: Option<&crate::plan::Part> = None;
        for (draw, mirrored) in draws {
            let part = &*draw.part;
            let (Some(Pipeline::Render(pipeline)), Call::Draw { buffers, indices, count, instances }) =
                (draw.pipeline(mirrored), &part.call)
            else {
                continue;
            };
            pass.set_pipeline(pipeline);
            for ((group, offsets), index) in draw.groups.iter().zip(0..) {
                pass.set_bind_group(index, group, offsets);
            }
            if previous.is_none_or(|previous| previous.state != part.state) {
                let [x, y, width, height] = part.state.scissor.unwrap_or([0, 0, u32::MAX, u32::MAX]);
                let (x, y) = (x.min(self.size[0]), y.min(self.size[1]));
                pass.set_scissor_rect(x, y, width.min(self.size[0] - x), height.min(self.size[1] - y));
                pass.set_blend_constant(color(part.state.blend_constant));
                pass.set_stencil_reference(part.state.stencil_reference.into());
            }
            if !matches!(previous.map(|previous| &previous.call), Some(Call::Draw { buffers: same, indices: too, .. }) if (same, too) == (buffers, indices))
            {
                for (buffer, slot) in buffers.iter().zip(0..) {
                    pass.set_vertex_buffer(slot, buffer.slice(..));
                }
                if let Some((buffer, format)) = indices {
                    pass.set_index_buffer(buffer.slice(..), *format);
                }
            }
            match indices {
                Some(_) => pass.draw_indexed(0..*count, 0, 0..*instances),
                None => pass.draw(0..*count, 0..*instances),
            }
            previous = Some(part);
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

pub fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    output: &PassOutput,
    timestamp_writes: Option<wgpu::RenderPassTimestampWrites>,
) -> wgpu::RenderPass<'a> {
    let colors = output.canvases.iter().map(|canvas| {
        Some(wgpu::RenderPassColorAttachment {
            view: &canvas.multisampled.as_ref().unwrap_or(&canvas.color).attachment,
            depth_slice: None,
            resolve_target: canvas.multisampled.as_ref().map(|_| &canvas.color.attachment),
            ops: keep(output.clear.map(color)),
        })
    });
    let depth = output.depth.as_ref().map(|(view, clear)| wgpu::RenderPassDepthStencilAttachment {
        view,
        depth_ops: Some(keep(clear.then_some(1.0))),
        stencil_ops: view.texture().format().has_stencil_aspect().then(|| keep(clear.then_some(0))),
    });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &colors.collect::<Vec<_>>(),
        depth_stencil_attachment: depth,
        timestamp_writes,
        ..Default::default()
    })
}
