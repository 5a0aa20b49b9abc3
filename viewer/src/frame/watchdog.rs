//! Finds out after a frame whether a loop ran out of budget, and if so puts back the last good picture.

use reglow_ir::Overrun;
use wgpu::{Buffer, BufferUsages, CommandEncoder};

use crate::gpu::backup::Backup;
use crate::gpu::device::Gpu;
use crate::gpu::picture::map;
use crate::plan::bans::Runaway;
use crate::plan::planned::Plan;

#[derive(Default)]
pub struct Watchdog {
    /// The loop that cut the last frame short, if one did.
    pub runaway: Option<Runaway>,
    /// Whether the code or a value is new since the last frame, which is when a loop is likeliest to go wrong.
    pub is_wary: bool,
    picture: Backup,
    /// The processor's copy of the report.
    copy: Option<Buffer>,
}

impl Watchdog {
    /// Does nothing, like the other methods, for a plan whose loops are all known to end.
    pub fn begin_frame(&mut self, gpu: &Gpu, encoder: &mut CommandEncoder, plan: &Plan) {
        let Some(report) = &plan.loop_report else { return *self = Self::default() };
        gpu.queue.write_buffer(report, 0, &Overrun::NONE.to_le_bytes());
        self.picture.save(gpu, encoder, std::slice::from_ref(plan.resources.screen.color.texture()), &[]);
    }

    /// Comes after the last of a frame's commands.
    pub fn copy_report(&mut self, gpu: &Gpu, encoder: &mut CommandEncoder, plan: &Plan) {
        let Some(report) = &plan.loop_report else { return };
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let copy = self.copy.get_or_insert_with(|| gpu.buffer("copy of the loop report", 4, usage));
        encoder.copy_buffer_to_buffer(report, 0, copy, 0, 4);
    }

    /// Waits for the frame that has been submitted. If a loop has cut it short, restores the picture and lets `undo` add
    /// to that.
    pub fn end_frame(&mut self, gpu: &Gpu, plan: &Plan, undo: impl FnOnce(&mut CommandEncoder)) {
        if plan.loop_report.is_none() {
            return;
        }
        self.is_wary = false;
        let overrun = self.read(gpu).and_then(Overrun::from_word);
        self.runaway = overrun.and_then(|overrun| Runaway::find(&plan.snapshot, overrun));
        if self.runaway.is_some() {
            let mut encoder = gpu.encoder("undo a frame");
            self.picture.restore(&mut encoder);
            undo(&mut encoder);
            gpu.queue.submit([encoder.finish()]);
        }
    }

    /// `None` if the device is lost, which its other users will tell.
    fn read(&self, gpu: &Gpu) -> Option<u32> {
        let copy = self.copy.as_ref()?;
        map(gpu, copy).ok()?;
        let word = bytemuck::pod_read_unaligned(&copy.get_mapped_range(..).ok()?);
        copy.unmap();
        Some(word)
    }
}
