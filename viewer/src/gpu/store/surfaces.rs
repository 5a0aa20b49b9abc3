//! The textures that passes draw to, and the copies through which they are read.

use std::sync::Arc;

use wgpu::{TextureFormat, TextureUsages, TextureView};

use super::blit::{integer_type, level_view};
use super::pool::{Leases, Pool};
use crate::gpu::device::Gpu;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Color,
    Multisampled,
    Depth,
    /// A copy for shaders to read.
    ReadCopy {
        of_depth: bool,
        flipped: bool,
    },
    /// A copy that is stored bottom row first, for a shader that counts rows so and uses the target as storage.
    FlippedStorage,
    /// A texture that belongs to no target: a live input, or a stand-in for one that the project does not set.
    Standalone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layers {
    Flat,
    Cube,
    Array(u32),
    /// The slices of a 3D texture.
    Volume(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SurfaceSpec {
    /// The target's name, or `None` for the window.
    pub owner: Option<String>,
    pub role: Role,
    pub size: [u32; 2],
    pub format: TextureFormat,
    pub samples: u32,
    pub mipmaps: bool,
    pub layers: Layers,
}

impl SurfaceSpec {
    /// A flat surface with one sample a pixel and no mip levels.
    pub fn new(owner: Option<String>, role: Role, size: [u32; 2], format: TextureFormat) -> Self {
        Self { owner, role, size, format, samples: 1, mipmaps: false, layers: Layers::Flat }
    }
}

#[derive(Clone, PartialEq)]
pub struct Surface {
    /// The view for shaders. An sRGB surface is read as it is stored, and one with stencil as its depth.
    pub sampled: TextureView,
    /// The view to draw to, for each layer or face. Each slice of a volume has the view of the whole.
    pub layers: Arc<[TextureView]>,
}

impl Surface {
    pub fn texture(&self) -> &wgpu::Texture {
        self.sampled.texture()
    }

    pub fn is_volume(&self) -> bool {
        self.texture().dimension() == wgpu::TextureDimension::D3
    }

    /// Whether its layers are flat pictures of floats, which can be scaled and shown.
    pub fn is_picture(&self) -> bool {
        !self.is_volume() && integer_type(self.texture().format()).is_none()
    }

    /// One layer as a flat texture for shaders.
    pub fn sampled_layer(&self, layer: usize) -> &TextureView {
        if self.texture().format().has_depth_aspect() { &self.sampled } else { &self.layers[layer] }
    }
}

pub struct Surfaces(Pool<SurfaceSpec, Surface>);

impl Surfaces {
    pub fn new(leases: &Leases) -> Self {
        Self(Pool::new(leases))
    }

    pub fn get(&mut self, gpu: &Gpu, spec: SurfaceSpec) -> Result<Surface, String> {
        self.0.try_get(spec, |spec| create_surface(gpu, spec)).cloned()
    }

    pub fn sweep(&mut self) {
        self.0.sweep();
    }
}

/// A surface that is in no pool.
pub fn create_surface(gpu: &Gpu, spec: &SurfaceSpec) -> Result<Surface, String> {
    let ([width, height], limit) = (spec.size, gpu.limits.max_texture_dimension_2d);
    if width.max(height) > limit {
        return Err(format!("{width}×{height} pixels is past this device's limit of {limit} a side"));
    }
    let mut usage = TextureUsages::RENDER_ATTACHMENT
        | TextureUsages::TEXTURE_BINDING
        | TextureUsages::COPY_SRC
        | TextureUsages::COPY_DST;
    // A target is made fit for storage before any shader writes it, so that it keeps its content when one begins to.
    if spec.owner.is_some()
        && matches!(spec.role, Role::Color | Role::FlippedStorage | Role::Standalone)
        && spec.samples == 1
    {
        usage |= gpu.format_features(spec.format).allowed_usages & TextureUsages::STORAGE_BINDING;
    }
    let (layers, dimension) = match spec.layers {
        Layers::Flat => (1, wgpu::TextureViewDimension::D2),
        Layers::Cube => (6, wgpu::TextureViewDimension::Cube),
        Layers::Array(count) => (count, wgpu::TextureViewDimension::D2Array),
        Layers::Volume(count) => (count, wgpu::TextureViewDimension::D3),
    };
    let (shape, limit) = (dimension.compatible_texture_dimension(), gpu.limits.max_texture_dimension_3d);
    let is_volume = shape == wgpu::TextureDimension::D3;
    if is_volume && width.max(height).max(layers) > limit {
        return Err(format!("{width}×{height}×{layers} is past this device's limit of {limit} a side"));
    }
    let size = wgpu::Extent3d { width, height, depth_or_array_layers: layers };
    if !is_volume && layers > gpu.limits.max_texture_array_layers {
        return Err(format!("{layers} layers is past this device's limit of {}", gpu.limits.max_texture_array_layers));
    }
    let stored = spec.format.remove_srgb_suffix();
    let label = format!("{} ({:?})", spec.owner.as_deref().unwrap_or("window"), spec.role);
    gpu.checked(|| {
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(&label),
            size,
            mip_level_count: if spec.mipmaps { size.max_mips(shape) } else { 1 },
            sample_count: spec.samples,
            dimension: shape,
            format: spec.format,
            usage,
            view_formats: &[stored][..usize::from(stored != spec.format)],
        });
        let whole =
            wgpu::TextureViewDescriptor { label: Some(&label), dimension: Some(dimension), ..Default::default() };
        let sampled = match stored.has_stencil_aspect() {
            true => wgpu::TextureViewDescriptor { aspect: wgpu::TextureAspect::DepthOnly, ..whole },
            false => wgpu::TextureViewDescriptor { format: Some(stored), ..whole },
        };
        let layers = (0..texture.depth_or_array_layers())
            .map(|layer| level_view(&texture, if is_volume { 0 } else { layer }, 0))
            .collect();
        Surface { sampled: texture.create_view(&sampled), layers }
    })
}
