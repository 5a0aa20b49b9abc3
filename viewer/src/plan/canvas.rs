//! Targets: their attachments, and the copies through which shaders read them.
//!
//! Everything is drawn top row first. A shader reads a copy when it counts rows from the bottom, when it wants mip
//! levels or depth, and when its own pass draws to the same target. Copies are renewed after each pass that writes.

use reglow_protocol::{Output, Target, TargetSize};
use wgpu::{TextureFormat, TextureView};

use super::SCREEN_FORMAT;
use super::draft::Draft;
use crate::gpu::store::{Blit, BlitSample, Role, Surface, SurfaceSpec, target_format};

/// The window, or a target.
#[derive(Clone)]
pub struct Canvas {
    pub color: Surface,
    /// If any pass needs it.
    pub depth: Option<Surface>,
    pub(crate) multisampled: Option<Surface>,
    pub(super) spec: SurfaceSpec,
}

pub(super) struct Mirror {
    spec: SurfaceSpec,
    surface: Surface,
}

impl Canvas {
    pub fn size(&self) -> [u32; 2] {
        self.spec.size
    }

    pub(crate) fn samples(&self) -> u32 {
        self.multisampled.as_ref().map_or(1, |surface| surface.attachment.texture().sample_count())
    }
}

impl Draft<'_> {
    pub(super) fn open_screen(&mut self) -> Result<Canvas, String> {
        let (gpu, scene) = (&self.store.gpu, &self.snapshot.scene);
        let exact = !scene.multisampled
            && gpu.can_blend(TextureFormat::Rgba32Float)
            && gpu.can_filter(TextureFormat::Rgba32Float);
        let format = match (self.settings.precise, scene.output) {
            (true, _) if exact => TextureFormat::Rgba32Float,
            (true, _) => TextureFormat::Rgba16Float,
            (false, Output::Raw) => SCREEN_FORMAT,
            (false, Output::Srgb) => SCREEN_FORMAT.add_srgb_suffix(),
        };
        let size = self.settings.size.map(|side| side.min(gpu.limits.max_texture_dimension_2d));
        self.open(None, size, format, if scene.multisampled { 4 } else { 1 })
    }

    pub(super) fn open_target(&mut self, name: &str, target: &Target) -> Result<Canvas, String> {
        let size = match target.size {
            TargetSize::Scale(scale) => self.settings.size.map(|side| (side as f32 * scale).round() as u32),
            TargetSize::Pixels(size) => size,
        };
        let format = target_format(target.format);
        let flags = self.store.gpu.format_features(format).flags;
        let resolves = flags.contains(wgpu::TextureFormatFeatureFlags::MULTISAMPLE_RESOLVE);
        if target.samples > 1 && !(resolves && flags.sample_count_supported(target.samples)) {
            return Err(format!("this device cannot draw {} with {} samples", target.format, target.samples));
        }
        self.open(Some(name.into()), size.map(|side| side.max(1)), format, target.samples)
    }

    fn open(
        &mut self,
        owner: Option<String>,
        size: [u32; 2],
        format: TextureFormat,
        samples: u32,
    ) -> Result<Canvas, String> {
        let spec = SurfaceSpec { owner, role: Role::Color, size, format, samples: 1, mipmaps: false };
        let multisampled =
            (samples > 1).then(|| self.surface(SurfaceSpec { role: Role::Multisampled, samples, ..spec.clone() }));
        Ok(Canvas { multisampled: multisampled.transpose()?, color: self.surface(spec.clone())?, depth: None, spec })
    }

    pub(super) fn surface(&mut self, spec: SurfaceSpec) -> Result<Surface, String> {
        self.store.surfaces.get(&self.store.gpu, spec)
    }

    /// Gives a canvas its depth buffer.
    pub(super) fn add_depth(&mut self, canvas: &mut Canvas, stencil: bool) -> Result<(), String> {
        let (format, samples) = (self.store.gpu.depth_format(stencil), canvas.samples());
        canvas.depth = Some(self.surface(SurfaceSpec { role: Role::Depth, format, samples, ..canvas.spec.clone() })?);
        Ok(())
    }

    pub(super) fn mirror(&mut self, spec: SurfaceSpec) -> Result<TextureView, String> {
        let surface = self.surface(spec.clone())?;
        let view = surface.sampled.clone();
        if self.mirrors.iter().all(|mirror| mirror.spec != spec) {
            self.mirrors.push(Mirror { spec, surface });
        }
        Ok(view)
    }

    /// The copies that follow a write to the target `name`: a direct one, or one through its bottom-first image.
    pub(super) fn after_write(&mut self, name: &str, through_flipped: bool) -> Vec<Blit> {
        let Some(canvas) = self.targets.get(name) else { return Vec::new() };
        let blitter = &mut self.store.blitter;
        let mut blits = Vec::new();
        for Mirror { spec, surface } in self.mirrors.iter().filter(|mirror| mirror.spec.owner.as_deref() == Some(name))
        {
            let (source, flipped) = match spec.role {
                Role::FlippedStorage if through_flipped => {
                    blits
                        .insert(0, blitter.blit(&surface.sampled, &canvas.color.attachment, BlitSample::Nearest, true));
                    continue;
                }
                Role::Mirror { of_depth: true, flipped } => (canvas.depth.as_ref(), flipped),
                Role::Mirror { of_depth: false, flipped } => (Some(&canvas.color), flipped),
                _ => (Some(&canvas.color), true),
            };
            blits.extend(
                source.map(|source| blitter.blit(&source.sampled, &surface.attachment, BlitSample::Nearest, flipped)),
            );
            blits.extend(blitter.mipmaps(surface.sampled.texture()));
        }
        blits
    }
}
