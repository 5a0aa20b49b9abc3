//! The GPU objects that outlive a reload, one kind a file. Each is found by what it holds, so that a new plan takes
//! over whatever an edit left alone.

mod blit;
mod groups;
mod meshes;
mod pipelines;
mod pool;
mod state;
mod surfaces;
mod texels;
mod textures;

pub use blit::{Blit, Blitter, Copier, Sample as BlitSample};
pub use groups::{Bound, Groups};
pub use meshes::Meshes;
pub use pipelines::{Attachments, Pipeline, PipelineKey, Pipelines, Raster, VertexFeed};
pub use pool::Pool;
pub use state::{target_format, view_dimension};
pub use surfaces::{Role, Surface, SurfaceSpec, Surfaces};
pub use texels::Reading;
pub use textures::{Content, TextureKey, Textures};

use crate::Gpu;

/// Commands that change objects in use. They are submitted with the swap to a new plan, so no frame sees half of them.
pub struct Uploads {
    pub encoder: wgpu::CommandEncoder,
    /// Of meshes and textures.
    pub bytes: u64,
}

impl Uploads {
    pub fn new(gpu: &Gpu) -> Self {
        Self { encoder: gpu.encoder(), bytes: 0 }
    }
}

pub struct Store {
    pub gpu: Gpu,
    pub uploads: Uploads,
    pub blitter: Blitter,
    pub pipelines: Pipelines,
    pub textures: Textures,
    /// The one-texel images that stand in for absent ones.
    pub solids: Pool<[u8; 4], std::sync::Arc<reglow_protocol::Image>>,
    pub meshes: Meshes,
    pub surfaces: Surfaces,
    pub groups: Groups,
    /// The project's buffers, by name and size.
    pub buffers: Pool<(String, u64), wgpu::Buffer>,
    /// The chunks of a plan's arena, by index and size.
    pub chunks: Pool<(usize, u64), wgpu::Buffer>,
}

impl Store {
    /// `compiled` is called, on another thread, after each pipeline.
    pub fn new(gpu: &Gpu, compiled: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            gpu: gpu.clone(),
            uploads: Uploads::new(gpu),
            blitter: Blitter::new(gpu),
            pipelines: Pipelines::new(gpu, compiled),
            textures: Textures::default(),
            solids: Pool::default(),
            meshes: Meshes::default(),
            surfaces: Surfaces::default(),
            groups: Groups::default(),
            buffers: Pool::default(),
            chunks: Pool::default(),
        }
    }

    pub fn sweep(&mut self) {
        self.pipelines.sweep();
        self.textures.sweep();
        self.meshes.sweep();
        self.surfaces.sweep();
        self.groups.sweep();
        self.buffers.sweep();
        self.chunks.sweep();
    }
}
