//! Finds the texture that a shader's name stands for.

use std::sync::Arc;

use reglow_protocol::{
    Blob, Channels, Dimension, Image, ImageId, Language, Origin, ResourceKind, Sample, Sampling, Scalar, Texture,
    TextureSource, Wrap,
};
use wgpu::{TextureFormat, TextureView};

use super::draft::{Culprit, Draft, Fault, Subject};
use crate::frame::input::KEYBOARD_SIZE;
use crate::gpu::store::{Content, Reading, Role, SurfaceSpec, TextureKey};

const BLACK: [u8; 4] = [0, 0, 0, 255];

impl Draft<'_> {
    /// With the material and the environment looked up, so that its source is neither unless that is absent.
    pub(super) fn texture(&self, subject: &Subject, name: &str) -> Option<Texture> {
        let default = || {
            let resource =
                subject.program.stages().flat_map(|stage| &stage.resources).find(|resource| resource.name == name);
            match resource.map(|resource| &resource.kind) {
                Some(ResourceKind::Texture { default, .. }) => default.clone(),
                _ => Texture::for_name(name),
            }
        };
        let mut texture = subject.effect.bindings.textures.get(name).cloned().or_else(default)?;
        match texture.source {
            TextureSource::Material(slot) => {
                let own = subject.material.and_then(|material| material.textures.get(&slot));
                if let Some(own) = own.filter(|own| self.snapshot.images.contains_key(&own.image)) {
                    let source = TextureSource::Image(own.image.clone());
                    texture = Texture { source, sampling: own.sampling, srgb: slot.is_srgb(), ..texture };
                }
            }
            TextureSource::Environment => {
                if let Some(image) = &self.snapshot.scene.environment {
                    let sampling = Sampling { wrap: [Wrap::Repeat, Wrap::Clamp], ..Sampling::default() };
                    texture = Texture { source: TextureSource::Image(image.clone()), sampling, ..texture };
                }
            }
            _ => {}
        }
        Some(texture)
    }

    pub(super) fn texture_size(&self, subject: &Subject, name: &str) -> [f64; 3] {
        let flat = |[width, height]: [u32; 2]| [width, height, 1];
        let of_image = |id| self.snapshot.images.get(id).map(|image| image.size);
        let texture = self.texture(subject, name);
        let size = texture.as_ref().and_then(|texture| match &texture.source {
            TextureSource::Image(id) => of_image(id),
            TextureSource::Layers(ids) => of_image(ids.first()?),
            TextureSource::Target(name) | TextureSource::Depth(name) => Some(flat(self.targets.get(name)?.size())),
            TextureSource::Live(_) => Some(flat(KEYBOARD_SIZE)),
            TextureSource::Material(_) | TextureSource::Environment => None,
        });
        size.unwrap_or_default().map(f64::from)
    }

    /// `scalar` is `None` for a depth texture.
    pub(super) fn sampled_view(
        &mut self,
        texture: Option<&Texture>,
        dimension: Dimension,
        scalar: Option<Scalar>,
        multisampled: bool,
    ) -> Result<TextureView, Fault> {
        let ids = match texture.map(|texture| (texture, &texture.source)) {
            Some((texture, TextureSource::Target(name))) => return self.target_view(name, texture, None, multisampled),
            Some((texture, TextureSource::Depth(name))) => {
                let format = if scalar.is_some() { TextureFormat::R32Float } else { TextureFormat::Depth32Float };
                return self.target_view(name, texture, Some(format), multisampled);
            }
            Some((_, TextureSource::Live(_))) => {
                let view = self.spare("keyboard", KEYBOARD_SIZE, TextureFormat::R8Unorm, 1)?;
                self.keyboard = Some(view.texture().clone());
                self.motion.every_frame = true;
                return Ok(view);
            }
            Some((_, TextureSource::Image(id))) => std::slice::from_ref(id),
            Some((_, TextureSource::Layers(ids))) => ids,
            _ => &[],
        };
        let samples = if multisampled { 4 } else { 1 };
        let Some(scalar) = scalar else { return self.spare("depth", [1, 1], TextureFormat::Depth32Float, samples) };
        if multisampled {
            return self.spare("samples", [1, 1], TextureFormat::Rgba8Unorm, samples);
        }
        let layers: Option<Vec<_>> = ids.iter().map(|id| self.snapshot.images.get(id).cloned()).collect();
        match (texture, layers) {
            (Some(texture), Some(layers)) if !layers.is_empty() => {
                self.image_view(texture, ids, layers, dimension, scalar)
            }
            (Some(Texture { source: TextureSource::Material(slot), .. }), _) => {
                self.solid(slot.neutral(), dimension, scalar)
            }
            _ => self.solid(BLACK, dimension, scalar),
        }
    }

    fn image_view(
        &mut self,
        texture: &Texture,
        ids: &[ImageId],
        layers: Vec<Arc<Image>>,
        dimension: Dimension,
        scalar: Scalar,
    ) -> Result<TextureView, Fault> {
        let reading = Reading {
            // Spreading grey over four channels would take four times a volume's memory.
            format: if dimension == Dimension::D3 { texture.format.min(layers[0].channels) } else { texture.format },
            scalar,
            srgb: texture.srgb,
            flipped: texture.origin == Origin::BottomLeft,
            mipmaps: texture.sampling.mipmaps.is_some() && scalar == Scalar::Float,
        };
        let view = self.upload(TextureKey { content: Content::Images(ids.to_vec()), dimension, reading }, layers);
        let view =
            view.map_err(|reason| Fault::Refused(Culprit::Images(ids.to_vec()), format!("`{}`: {reason}", ids[0])))?;
        if dimension == Dimension::D2 && scalar == Scalar::Float {
            self.images.entry(ids[0].clone()).or_insert_with(|| (view.clone(), reading.flipped));
        }
        Ok(view)
    }

    fn solid(&mut self, texel: [u8; 4], dimension: Dimension, scalar: Scalar) -> Result<TextureView, Fault> {
        let image = self
            .store
            .solids
            .get(texel, |_| Arc::new(Image::new([1; 3], Channels::Rgba, Sample::U8, vec![Blob::new(texel.to_vec())])));
        let layers =
            vec![Arc::clone(image); if matches!(dimension, Dimension::Cube | Dimension::CubeArray) { 6 } else { 1 }];
        let reading = Reading { format: Channels::Rgba, scalar, srgb: false, flipped: false, mipmaps: false };
        Ok(self.upload(TextureKey { content: Content::Solid(texel), dimension, reading }, layers)?)
    }

    fn upload(&mut self, key: TextureKey, layers: Vec<Arc<Image>>) -> Result<TextureView, String> {
        let store = &mut *self.store;
        store.textures.get(&store.gpu, &mut store.uploads, &mut store.blitter, key, layers)
    }

    fn spare(&mut self, name: &str, size: [u32; 2], format: TextureFormat, samples: u32) -> Result<TextureView, Fault> {
        let spec = SurfaceSpec { owner: Some(name.into()), role: Role::Spare, size, format, samples, mipmaps: false };
        Ok(self.surface(spec)?.sampled)
    }

    /// A target's colour, or its depth in the format `depth`.
    fn target_view(
        &mut self,
        name: &str,
        texture: &Texture,
        depth: Option<TextureFormat>,
        multisampled: bool,
    ) -> Result<TextureView, Fault> {
        let canvas = self.targets.get(name).ok_or(Fault::Absent)?.clone();
        self.note_read(name);
        if multisampled {
            let surface = if depth.is_some() { canvas.depth.as_ref() } else { canvas.multisampled.as_ref() };
            let surface = surface
                .filter(|_| canvas.samples() > 1)
                .ok_or(format!("the target `{name}` has one sample a pixel"))?;
            return Ok(surface.sampled.clone());
        }
        let (flipped, mipmaps) = (texture.origin == Origin::BottomLeft, texture.sampling.mipmaps.is_some());
        if depth.is_none() && !flipped && !mipmaps && !self.pass.writes.contains_key(name) {
            return Ok(canvas.color.sampled);
        }
        let role = Role::Mirror { of_depth: depth.is_some(), flipped };
        Ok(self.mirror(SurfaceSpec { role, format: depth.unwrap_or(canvas.spec.format), mipmaps, ..canvas.spec })?)
    }

    pub(super) fn storage_view(
        &mut self,
        name: &str,
        texture: Option<&Texture>,
        format: TextureFormat,
        language: Language,
    ) -> Result<TextureView, Fault> {
        let Some(TextureSource::Target(target)) = texture.map(|texture| &texture.source) else {
            return self.spare(name, [1, 1], format, 1);
        };
        let canvas = self.targets.get(target).ok_or(Fault::Absent)?.clone();
        if canvas.spec.format != format {
            return Err(format!(
                "`{name}` is declared as {format:?}, but the target `{target}` is {:?}",
                canvas.spec.format
            )
            .into());
        }
        Ok(match language {
            Language::Wgsl => canvas.color.sampled,
            Language::Glsl => self.mirror(SurfaceSpec { role: Role::FlippedStorage, ..canvas.spec })?,
        })
    }
}
