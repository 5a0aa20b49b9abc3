//! Commands that change objects which are in use.

use wgpu::CommandEncoder;

use crate::gpu::device::Gpu;
use crate::gpu::submission::PassCount;

/// They are submitted with the swap to a new plan, so that no frame sees half of them.
pub struct Uploads {
    /// Copies go here, and passes to [`Self::for_pass`].
    pub encoder: CommandEncoder,
    /// The bytes of meshes and textures among them.
    pub bytes: u64,
    gpu: Gpu,
    passes: PassCount,
    earlier: Vec<CommandEncoder>,
}

impl Uploads {
    pub fn new(gpu: &Gpu) -> Self {
        let (passes, earlier) = Default::default();
        Self { encoder: gpu.encoder("uploads"), bytes: 0, gpu: gpu.clone(), passes, earlier }
    }

    /// The encoder for one more pass.
    pub fn for_pass(&mut self) -> &mut CommandEncoder {
        self.earlier.extend(self.passes.make_room(&self.gpu, &mut self.encoder, 1));
        &mut self.encoder
    }

    pub fn submit(self) {
        for encoder in self.earlier.into_iter().chain([self.encoder]) {
            self.gpu.queue.submit([encoder.finish()]);
        }
    }
}
