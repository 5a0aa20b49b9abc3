//! How long the GPU takes over each pass.

use std::time::{Duration, Instant};

use wgpu::BufferUsages;

use crate::frame::player::Player;
use crate::gpu::device::Gpu;

/// Reading the times waits for the GPU, so a moving scene is measured only this often.
const INTERVAL: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Timer {
    pub is_wanted: bool,
    /// One for each of the scene's passes, as of the last measured frame.
    pub times: Vec<Duration>,
    /// Set whenever `times` is renewed.
    pub is_news: bool,
    queries: Option<wgpu::QuerySet>,
    measured: Option<Instant>,
}

impl Timer {
    pub fn is_supported(gpu: &Gpu) -> bool {
        gpu.features.contains(wgpu::Features::TIMESTAMP_QUERY)
    }

    /// The queries for the frame that `player` is about to draw, if it is to be measured.
    pub fn begin(&mut self, player: &Player) -> Option<wgpu::QuerySet> {
        let count = 2 * player.plan.as_ref()?.snapshot.scene.passes.len() as u32;
        let is_due = !player.is_moving() || self.measured.is_none_or(|at| at.elapsed() >= INTERVAL);
        if self.is_wanted
            && is_due
            && !player.pacing.is_slow
            && Self::is_supported(&player.gpu)
            && (1..=wgpu::QUERY_SET_MAX_QUERIES).contains(&count)
        {
            let descriptor =
                wgpu::QuerySetDescriptor { label: Some("pass times"), ty: wgpu::QueryType::Timestamp, count };
            self.queries = Some(player.gpu.device.create_query_set(&descriptor));
        }
        self.queries.clone()
    }

    /// Reads the times of the frame just submitted, if it was measured. A slow frame's come from its bands.
    pub fn collect(&mut self, Player { gpu, pacing, plan, .. }: &Player) -> anyhow::Result<()> {
        if let Some(plan) = plan.as_ref().filter(|_| pacing.is_slow) {
            self.times.clone_from(&pacing.pass_times);
            self.times.resize(plan.snapshot.scene.passes.len(), Duration::ZERO);
        }
        let Some(queries) = self.queries.take() else { return Ok(()) };
        let size = u64::from(queries.count() * wgpu::QUERY_SIZE);
        let resolved = gpu.buffer("pass times", size, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
        let readable = gpu.buffer("pass times", size, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        // Metal can resolve a query before its pass has ended.
        gpu.finish()?;
        let mut encoder = gpu.encoder("pass times");
        encoder.resolve_query_set(&queries, 0..queries.count(), &resolved, 0);
        encoder.copy_buffer_to_buffer(&resolved, 0, &readable, 0, size);
        gpu.queue.submit([encoder.finish()]);
        readable.map_async(wgpu::MapMode::Read, .., drop);
        gpu.finish()?;
        let stamps: Vec<[u64; 2]> = bytemuck::pod_collect_to_vec(&readable.get_mapped_range(..)?);
        let period = f64::from(gpu.queue.get_timestamp_period());
        let time = |[start, end]: [u64; 2]| Duration::from_nanos((end.saturating_sub(start) as f64 * period) as u64);
        (self.times, self.measured) = (stamps.into_iter().map(time).collect(), Some(Instant::now()));
        self.is_news = true;
        Ok(())
    }
}
