//! The GPU objects that outlive a reload, one kind a file. Each is found by what it holds, so that a new plan takes
//! over whatever an edit left alone.

mod adapt;
mod blit;
mod groups;
mod live;
mod meshes;
mod patches;
pub mod pipeline;
mod pipelines;
mod pool;
mod state;
mod surfaces;
mod texels;
mod textures;
mod uploads;

pub use blit::{Blit, BlitFilter, Blitter, CopyShader};
pub use groups::{Bound, Groups};
pub use live::{LiveKey, LiveTexture, LiveTextures};
pub use meshes::Meshes;
pub use pipeline::{Attachments, Pipeline, PipelineKey, Raster, VertexFeed};
pub use pipelines::Pipelines;
pub use pool::Lease;
use pool::{Leases, Pool};
use reglow_protocol::Blob;
pub use state::{target_format, view_dimension};
pub use surfaces::{Layers, Role, Surface, SurfaceSpec, Surfaces, create_surface};
pub use texels::Reading;
pub use textures::{Content, TextureKey, Textures};
pub use uploads::Uploads;
use wgpu::BufferUsages;

use super::device::Gpu;

pub struct Store {
    pub gpu: Gpu,
    pub uploads: Uploads,
    pub blitter: Blitter,
    pub pipelines: Pipelines,
    pub textures: Textures,
    pub live_textures: LiveTextures,
    pub meshes: Meshes,
    pub surfaces: Surfaces,
    pub groups: Groups,
    /// Every buffer but those of meshes, by its label and size.
    buffers: Pool<(String, u64), wgpu::Buffer>,
    pub leases: Leases,
}

impl Store {
    /// `compiled` is called, on another thread, after each pipeline.
    pub fn new(gpu: &Gpu, compiled: impl Fn() + Send + Sync + 'static) -> Self {
        let leases = Leases::default();
        Self {
            gpu: gpu.clone(),
            uploads: Uploads::new(gpu),
            blitter: Blitter::new(gpu),
            pipelines: Pipelines::new(gpu, &leases, compiled),
            textures: Textures::new(&leases),
            live_textures: LiveTextures::new(&leases),
            meshes: Meshes::new(&leases),
            surfaces: Surfaces::new(&leases),
            groups: Groups::new(&leases),
            buffers: Pool::new(&leases),
            leases,
        }
    }

    /// The buffer of this label and size. It starts as zeros, and keeps its content for as long as plans ask for it.
    pub fn buffer(&mut self, label: String, bytes: u64) -> Result<wgpu::Buffer, String> {
        let (gpu, size) = (&self.gpu, bytes.max(4).next_multiple_of(4));
        let usage = BufferUsages::UNIFORM
            | BufferUsages::STORAGE
            | BufferUsages::VERTEX
            | BufferUsages::INDIRECT
            | BufferUsages::COPY_SRC
            | BufferUsages::COPY_DST;
        self.buffers.try_get((label, size), |(label, _)| gpu.checked(|| gpu.buffer(label, size, usage))).cloned()
    }

    /// As [`Self::buffer`], for one that a shader is to see whole.
    pub fn storage_buffer(&mut self, label: String, bytes: u64) -> Result<wgpu::Buffer, String> {
        let limit = self.gpu.limits.max_storage_buffer_binding_size.min(self.gpu.limits.max_buffer_size);
        if bytes > limit {
            return Err(format!("a buffer of {bytes} bytes is past this device's limit of {limit}"));
        }
        self.buffer(label, bytes)
    }

    /// As [`Self::storage_buffer`], for one that starts with `content`. Other content makes another buffer.
    pub fn filled_buffer(&mut self, label: &str, bytes: u64, content: &Blob) -> Result<wgpu::Buffer, String> {
        let label = format!("{label} from {:?}", content.digest());
        let is_new = !self.buffers.contains(&(label.clone(), bytes.max(4).next_multiple_of(4)));
        let buffer = self.storage_buffer(label, bytes)?;
        if is_new {
            self.gpu.queue.write_buffer(&buffer, 0, content.bytes());
        }
        Ok(buffer)
    }

    /// Drops what the latest plan does not use.
    pub fn sweep(&mut self) {
        self.leases.take();
        self.pipelines.sweep();
        self.textures.sweep();
        self.live_textures.sweep();
        self.meshes.sweep();
        self.surfaces.sweep();
        self.groups.sweep();
        self.buffers.sweep();
    }
}
