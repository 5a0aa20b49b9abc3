//! The textures that passes draw to, and the copies through which they are read.

use wgpu::{TextureFormat, TextureUsages, TextureView};

use super::Pool;
use super::blit::level_view;
use crate::Gpu;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Color,
    Multisampled,
    Depth,
    /// A copy for shaders to read.
    Mirror {
        of_depth: bool,
        flipped: bool,
    },
    /// The bottom-first copy that GLSL writes as an image.
    FlippedStorage,
    /// Stands in for what the project does not set.
    Spare,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SurfaceSpec {
    /// The target, or `None` for the window.
    pub owner: Option<String>,
    pub role: Role,
    pub size: [u32; 2],
    pub format: TextureFormat,
    pub samples: u32,
    pub mipmaps: bool,
}

#[derive(Clone, PartialEq)]
pub struct Surface {
    /// For shaders. An sRGB surface is read as it is stored, and one with stencil as its depth.
    pub sampled: TextureView,
    pub attachment: TextureView,
}

#[derive(Default)]
pub struct Surfaces(Pool<SurfaceSpec, Surface>);

impl Surfaces {
    pub fn get(&mut self, gpu: &Gpu, spec: SurfaceSpec) -> Result<Surface, String> {
        self.0.try_get(spec, |spec| create(gpu, spec)).cloned()
    }

    pub fn sweep(&mut self) {
        self.0.sweep();
    }
}

fn create(gpu: &Gpu, spec: &SurfaceSpec) -> Result<Surface, String> {
    let ([width, height], limit) = (spec.size, gpu.limits.max_texture_dimension_2d);
    if width.max(height) > limit {
        return Err(format!("{width}×{height} pixels is past this device's limit of {limit} a side"));
    }
    let mut usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
    if spec.samples == 1 && !spec.format.has_depth_aspect() {
        usage |= TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
    }
    // Whether or not a shader writes it yet, so that the texture and its content stay when one begins to.
    if spec.owner.is_some()
        && matches!(spec.role, Role::Color | Role::FlippedStorage | Role::Spare)
        && spec.samples == 1
    {
        usage |= gpu.format_features(spec.format).allowed_usages & TextureUsages::STORAGE_BINDING;
    }
    let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
    let stored = spec.format.remove_srgb_suffix();
    gpu.checked(|| {
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: spec.owner.as_deref(),
            size,
            mip_level_count: if spec.mipmaps { size.max_mips(wgpu::TextureDimension::D2) } else { 1 },
            sample_count: spec.samples,
            dimension: wgpu::TextureDimension::D2,
            format: spec.format,
            usage,
            view_formats: &[stored][..usize::from(stored != spec.format)],
        });
        let sampled = match stored.has_stencil_aspect() {
            true => wgpu::TextureViewDescriptor { aspect: wgpu::TextureAspect::DepthOnly, ..Default::default() },
            false => wgpu::TextureViewDescriptor { format: Some(stored), ..Default::default() },
        };
        Surface { sampled: texture.create_view(&sampled), attachment: level_view(&texture, 0, 0) }
    })
}
