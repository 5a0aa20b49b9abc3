//! Finds the draws of a pass that get a fragment into one pixel, with their own pipelines and occlusion queries.

use wgpu::BufferUsages;

use super::probes::Unanswered;
use super::visit::{Drawn, Visit};
use super::workbench::Workbench;
use crate::frame::record::{self, Recorder};
use crate::gpu::picture::read_buffer;
use crate::gpu::store::Pipeline;

/// For each draw, whether it passed the depth and stencil tests there when its turn came. The last that did is seen.
pub(super) fn passed(
    workbench: &mut Workbench,
    visit: Visit,
    draws: &[Drawn],
    [x, y]: [u32; 2],
) -> Result<Vec<bool>, Unanswered> {
    let (gpu, Some(output)) = (workbench.gpu.clone(), &visit.pass.output) else { return Ok(Vec::new()) };
    let bytes = u64::from(wgpu::QUERY_SIZE) * draws.len() as u64;
    let counts = gpu.buffer("samples passed", bytes, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
    gpu.checked(|| {
        // These draws go to the pass's own targets. What the pass is about to clear anyway need not be put back.
        let colours = output.canvases.iter().flat_map(|canvas| [&canvas.color].into_iter().chain(&canvas.multisampled));
        let colours = colours.filter(|_| output.clear.is_none()).map(|surface| surface.texture());
        let depth = output.depth.iter().filter(|(_, is_cleared)| !is_cleared).map(|(view, _)| view.texture());
        let mut encoder = gpu.encoder("find the visible draw");
        workbench.save_storage(&mut encoder, draws.iter().copied(), &Vec::from_iter(colours.chain(depth).cloned()));

        let most = wgpu::QUERY_SET_MAX_QUERIES as usize;
        for (batch, draws) in draws.chunks(most).enumerate() {
            let (label, count) = (Some("samples passed"), draws.len() as u32);
            let queries =
                gpu.device.create_query_set(&wgpu::QuerySetDescriptor { label, ty: wgpu::QueryType::Occlusion, count });
            let layer = (visit.run.layer, batch == 0);
            let pass =
                record::begin_counting(&mut encoder, "find the visible draw", output, layer, None, Some(&queries));
            let mut recorder = Recorder::new(pass, [x, y, x + 1, y + 1]);
            for (drawn, query) in draws.iter().zip(0..) {
                recorder.pass.begin_occlusion_query(query);
                if let Some(Pipeline::Render(pipeline)) = drawn.prepared.pipeline(drawn.placed.mirrored) {
                    drawn.record(&mut recorder, pipeline);
                }
                recorder.pass.end_occlusion_query();
            }
            drop(recorder);
            encoder.resolve_query_set(&queries, 0..count, &counts, u64::from(wgpu::QUERY_SIZE) * (batch * most) as u64);
        }
        workbench.backup.restore(&mut encoder);
        gpu.queue.submit([encoder.finish()]);
    })?;
    Ok(read_buffer(&gpu, &counts, 0..bytes)?.as_chunks::<8>().0.iter().map(|count| *count != [0; 8]).collect())
}
