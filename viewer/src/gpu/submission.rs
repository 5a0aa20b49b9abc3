//! Keeps each submission short enough for Metal.
//!
//! When an encoder is finished, wgpu makes two of Metal's command buffers for each pass in it. The device is lost once
//! 4,096 of those are waiting to be submitted.

use wgpu::CommandEncoder;

use super::device::Gpu;

/// It is well below the limit, because other threads finish encoders too, and some passes go uncounted.
const MOST_PASSES: usize = 512;

/// How many passes an encoder holds.
#[derive(Default)]
pub struct PassCount(usize);

impl PassCount {
    /// Counts the `passes` that are about to be recorded. If `encoder` has no room for them, puts a new one in its
    /// place and returns the full one, which must be submitted first.
    pub fn make_room(&mut self, gpu: &Gpu, encoder: &mut CommandEncoder, passes: usize) -> Option<CommandEncoder> {
        let is_full = self.0 > 0 && self.0 + passes > MOST_PASSES;
        self.0 = if is_full { passes } else { self.0 + passes };
        is_full.then(|| std::mem::replace(encoder, gpu.encoder("further commands")))
    }

    /// As [`Self::make_room`], and submits the full encoder at once.
    pub fn submit_if_full(&mut self, gpu: &Gpu, encoder: &mut CommandEncoder, passes: usize) {
        if let Some(full) = self.make_room(gpu, encoder, passes) {
            gpu.queue.submit([full.finish()]);
        }
    }
}
