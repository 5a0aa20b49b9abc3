//! Commands that change objects which are in use.

use crate::gpu::device::Gpu;

/// They are submitted with the swap to a new plan, so that no frame sees half of them.
pub struct Uploads {
    pub encoder: wgpu::CommandEncoder,
    /// The bytes of meshes and textures among them.
    pub bytes: u64,
}

impl Uploads {
    pub fn new(gpu: &Gpu) -> Self {
        Self { encoder: gpu.encoder("uploads"), bytes: 0 }
    }
}
