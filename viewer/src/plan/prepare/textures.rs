//! Finds the texture that a shader's name stands for.

use std::sync::Arc;

use reglow_protocol::{
    Blob, Channels, Clip, Dimension, Effect, Filter, Image, ImageId, LiveInput, Origin, Program, Resource,
    ResourceKind, Sample, Sampling, Scalar, Texture, TextureClass, TextureSource, WEBCAM_SIZE, Wrap,
};
use wgpu::{TextureFormat, TextureView};

use super::subject::Subject;
use crate::gpu::device::whole_view;
use crate::gpu::store::{Content, Layers, LiveKey, Reading, Role, Store, SurfaceSpec, TextureKey};
use crate::plan::canvas::{self, Canvas, ReadCopy, Renewal};
use crate::plan::kind::DrawKind;
use crate::plan::prepared::{Culprit, Needs, Obstacle};

const BLACK: [u8; 4] = [0, 0, 0, 255];

/// What the effect gives a name, or else what the program gets unasked.
fn asked_for(program: &Program, effect: &Effect, name: &str) -> Option<Texture> {
    effect.bindings.textures.get(name).cloned().or_else(|| {
        let resource = program.stages().flat_map(|stage| &stage.resources).find(|resource| resource.name == name);
        match resource.map(|resource| &resource.kind) {
            Some(ResourceKind::Texture { default, .. }) => default.clone(),
            _ => Texture::for_name(name),
        }
    })
}

/// The targets that a kind of draw writes as storage textures, and whether through their bottom-first copies.
pub fn written_targets<'a>(kind: &'a DrawKind, program: &'a Program) -> impl Iterator<Item = (String, bool)> + 'a {
    program.stages().zip(&kind.effects).flat_map(move |(stage, effect)| {
        stage.resources.iter().filter_map(move |Resource { name, kind }| {
            let ResourceKind::Texture { class: TextureClass::Storage { write: true, .. }, .. } = kind else {
                return None;
            };
            let TextureSource::Target(target) = asked_for(program, effect, name)?.source else { return None };
            Some((target, stage.conventions.origin == Origin::BottomLeft))
        })
    })
}

/// The texture of this name in the stage with this index. Its source is the material or the environment only if that
/// has no image for it.
pub fn find(subject: &Subject, stage: usize, name: &str, needs: &mut Needs) -> Option<Texture> {
    let mut texture = asked_for(&subject.variant.program, &subject.kind.effects[stage], name)?;
    match &texture.source {
        TextureSource::Material(slot) => {
            let own = subject.material.as_ref().and_then(|material| material.textures.get(slot));
            needs.images.extend(own.map(|own| own.image.clone()));
            if let Some(own) = own.filter(|own| subject.snapshot.images.contains_key(&own.image)) {
                let (source, srgb) = (TextureSource::Image(own.image.clone()), slot.is_srgb());
                texture = Texture { source, sampling: own.sampling, srgb, ..texture };
            }
        }
        TextureSource::Environment => {
            if let Some(image) = &subject.scene.environment {
                needs.images.push(image.clone());
                let sampling = Sampling { wrap: [Wrap::Repeat, Wrap::Clamp], ..Sampling::default() };
                texture = Texture { source: TextureSource::Image(image.clone()), sampling, ..texture };
            }
        }
        TextureSource::Backdrop => {
            texture.sampling =
                Sampling { mipmaps: Some(Filter::Linear), wrap: [Wrap::Clamp; 2], ..Sampling::default() };
        }
        source => needs.images.extend_from_slice(image_ids(source)),
    }
    Some(texture)
}

fn image_ids(source: &TextureSource) -> &[ImageId] {
    match source {
        TextureSource::Image(id) | TextureSource::Live(LiveInput::Movie(id, _)) => std::slice::from_ref(id),
        TextureSource::Layers(ids) => ids,
        _ => &[],
    }
}

/// `None` for a movie, whose size is its file's.
fn fixed_size(input: &LiveInput) -> Option<[u32; 2]> {
    match input {
        LiveInput::Keyboard => Some([256, 3]),
        LiveInput::Sound(_, texture) => Some(texture.size()),
        LiveInput::Webcam => Some(WEBCAM_SIZE),
        LiveInput::Movie(..) => None,
    }
}

/// The input that a source is, and its size. A movie that is not read as a flat texture of floats stays a still.
fn live_input(
    subject: &Subject,
    source: &TextureSource,
    dimension: Dimension,
    scalar: Option<Scalar>,
) -> Option<(LiveInput, [u32; 2])> {
    let (id, rate) = match source {
        TextureSource::Image(id) => (id, None),
        TextureSource::Live(LiveInput::Movie(id, rate)) => (id, *rate),
        TextureSource::Live(input) => return Some((input.clone(), fixed_size(input)?)),
        _ => return None,
    };
    let Some(Clip::Movie(movie)) = &subject.snapshot.images.get(id)?.clip else { return None };
    (dimension == Dimension::D2 && scalar == Some(Scalar::Float))
        .then(|| (LiveInput::Movie(id.clone(), rate), movie.size))
}

fn reading(texture: &Texture, scalar: Scalar) -> Reading {
    Reading {
        format: texture.format,
        scalar,
        srgb: texture.srgb,
        flipped: texture.origin == Origin::BottomLeft,
        mipmaps: texture.sampling.mipmaps.is_some() && scalar == Scalar::Float,
    }
}

/// Zeros if there is no such texture.
pub fn texture_size(subject: &Subject, stage: usize, name: &str, needs: &mut Needs) -> [u32; 3] {
    let flat = |[width, height]: [u32; 2]| [width, height, 1];
    let size = find(subject, stage, name, needs).and_then(|texture| match &texture.source {
        TextureSource::Target(name) | TextureSource::Depth(name) => {
            let size = subject.scene.resources.targets.get(name)?.color.texture().size();
            Some([size.width, size.height, size.depth_or_array_layers])
        }
        TextureSource::Live(input) if let Some(size) = fixed_size(input) => Some(flat(size)),
        source => Some(subject.snapshot.images.get(image_ids(source).first()?)?.size),
    });
    size.unwrap_or_default()
}

/// Makes the views for one draw's textures.
pub struct Views<'a> {
    pub store: &'a mut Store,
    pub subject: &'a Subject<'a>,
    pub needs: &'a mut Needs,
}

impl<'a> Views<'a> {
    /// `scalar` is `None` for a depth texture.
    pub fn sampled(
        &mut self,
        texture: Option<&Texture>,
        dimension: Dimension,
        scalar: Option<Scalar>,
        multisampled: bool,
    ) -> Result<TextureView, Obstacle> {
        let ids = match texture.map(|texture| (texture, &texture.source)) {
            Some((texture, TextureSource::Target(name))) => return self.target(name, texture, None, multisampled),
            Some((_, TextureSource::Backdrop)) => return self.backdrop(),
            Some((texture, TextureSource::Depth(name))) => {
                let format = if scalar.is_some() { TextureFormat::R32Float } else { TextureFormat::Depth32Float };
                return self.target(name, texture, Some(format), multisampled);
            }
            Some((texture, source))
                if let Some((input, size)) = live_input(self.subject, source, dimension, scalar) =>
            {
                return self.live(LiveKey { input, size, dimension, reading: reading(texture, Scalar::Float) });
            }
            Some((_, source)) => image_ids(source),
            None => &[],
        };
        let samples = if multisampled { 4 } else { 1 };
        let Some(scalar) = scalar else {
            return self.stand_in("depth", dimension, TextureFormat::Depth32Float, samples);
        };
        if multisampled {
            return self.stand_in("samples", dimension, TextureFormat::Rgba8Unorm, samples);
        }
        let images: Option<Vec<_>> = ids.iter().map(|id| self.subject.snapshot.images.get(id).cloned()).collect();
        match (texture, images) {
            (Some(texture), Some(images)) if !images.is_empty() => self.images(texture, ids, images, dimension, scalar),
            (Some(Texture { source: TextureSource::Material(slot), .. }), _) => {
                self.solid(slot.neutral(), dimension, scalar)
            }
            _ => self.solid(BLACK, dimension, scalar),
        }
    }

    fn live(&mut self, key: LiveKey) -> Result<TextureView, Obstacle> {
        let file = if let LiveInput::Movie(id, _) = &key.input { Some(id.clone()) } else { None };
        let texture = self.store.live_textures.get(&self.store.gpu, &mut self.store.blitter, key);
        let texture = texture.map_err(|reason| match &file {
            Some(id) => Obstacle::Refused(Culprit::Images(vec![id.clone()]), format!("`{id}`: {reason}")),
            None => reason.into(),
        })?;
        self.needs.pictures.extend(file.map(|id| (id, (texture.view.clone(), texture.key.reading.flipped))));
        self.needs.motion.time = true;
        Ok(self.needs.live_inputs.push_mut(texture).view.clone())
    }

    fn images(
        &mut self,
        texture: &Texture,
        ids: &[ImageId],
        images: Vec<Arc<Image>>,
        dimension: Dimension,
        scalar: Scalar,
    ) -> Result<TextureView, Obstacle> {
        let reading = Reading {
            // Spreading grey over four channels would take four times a volume's memory.
            format: if dimension == Dimension::D3 && images[0].blocks.is_none() {
                texture.format.min(images[0].channels)
            } else {
                texture.format
            },
            ..reading(texture, scalar)
        };
        let view = self.upload(TextureKey { content: Content::Images(ids.to_vec()), dimension, reading }, images);
        let view =
            view.map_err(|reason| Obstacle::Refused(Culprit::Images(ids.to_vec()), format!("`{}`: {reason}", ids[0])))?;
        if dimension == Dimension::D2 && scalar == Scalar::Float {
            self.needs.pictures.push((ids[0].clone(), (view.clone(), reading.flipped)));
        }
        Ok(view)
    }

    fn solid(&mut self, texel: [u8; 4], dimension: Dimension, scalar: Scalar) -> Result<TextureView, Obstacle> {
        let image = Arc::new(Image::new([1; 3], Channels::Rgba, Sample::U8, vec![Blob::new(texel.to_vec())]));
        let images = vec![image; if matches!(dimension, Dimension::Cube | Dimension::CubeArray) { 6 } else { 1 }];
        let reading = Reading { format: Channels::Rgba, scalar, srgb: false, flipped: false, mipmaps: false };
        Ok(self.upload(TextureKey { content: Content::Solid(texel), dimension, reading }, images)?)
    }

    fn upload(&mut self, key: TextureKey, images: Vec<Arc<Image>>) -> Result<TextureView, String> {
        let store = &mut *self.store;
        store.textures.get(&store.gpu, &mut store.uploads, &mut store.blitter, key, images)
    }

    /// A texture of one texel, for a binding that the project leaves empty and that no image can fill.
    fn stand_in(
        &mut self,
        name: &str,
        dimension: Dimension,
        format: TextureFormat,
        samples: u32,
    ) -> Result<TextureView, Obstacle> {
        let layers = match dimension {
            Dimension::Cube => Layers::Cube,
            Dimension::D2Array => Layers::Array(1),
            Dimension::D3 => Layers::Volume(1),
            _ => Layers::Flat,
        };
        let spec =
            SurfaceSpec { samples, layers, ..SurfaceSpec::new(Some(name.into()), Role::Standalone, [1, 1], format) };
        Ok(self.store.surfaces.get(&self.store.gpu, spec)?.sampled)
    }

    fn canvas(&self, name: &str) -> Result<&'a Canvas, Obstacle> {
        self.subject.scene.resources.targets.get(name).ok_or(Obstacle::Absent)
    }

    fn copy(&mut self, spec: SurfaceSpec) -> Result<TextureView, Obstacle> {
        let surface = self.store.surfaces.get(&self.store.gpu, spec.clone())?;
        self.needs.copies.push(ReadCopy { spec, surface: surface.clone() });
        Ok(surface.sampled)
    }

    fn backdrop(&mut self) -> Result<TextureView, Obstacle> {
        let canvas = self
            .subject
            .pass
            .canvas
            .as_ref()
            .filter(|canvas| canvas.spec.layers == Layers::Flat && canvas.color.is_picture());
        let Some(canvas) = canvas else { return self.solid(BLACK, Dimension::D2, Scalar::Float) };
        let spec = SurfaceSpec { role: Role::Standalone, mipmaps: true, ..canvas.spec.clone() };
        let (surface, blitter) = (self.store.surfaces.get(&self.store.gpu, spec)?, &mut self.store.blitter);
        let mut steps = canvas::copy(blitter, &canvas.color, &surface, false);
        steps.extend(blitter.mipmaps(surface.texture()).into_iter().map(Renewal::Draw));
        self.needs.backdrop = Some(steps);
        // Unlike `sampled`, this view decodes sRGB, so a shader reads what a shader wrote.
        Ok(whole_view("backdrop", surface.texture()))
    }

    /// A target's colour, or its depth in the format `depth`.
    fn target(
        &mut self,
        name: &str,
        texture: &Texture,
        depth: Option<TextureFormat>,
        multisampled: bool,
    ) -> Result<TextureView, Obstacle> {
        let canvas = self.canvas(name)?;
        self.needs.read_targets.push(name.into());
        if multisampled {
            let surface = if depth.is_some() { canvas.depth.as_ref() } else { canvas.multisampled.as_ref() };
            let surface = surface.filter(|_| canvas.samples() > 1);
            return Ok(surface.ok_or(format!("the target `{name}` has one sample a pixel"))?.sampled.clone());
        }
        let (flipped, mipmaps) = (texture.origin == Origin::BottomLeft, texture.sampling.mipmaps.is_some());
        if depth.is_none() && !flipped && !mipmaps && !self.subject.pass.writes.contains_key(name) {
            return Ok(canvas.color.sampled.clone());
        }
        let (role, spec) = (Role::ReadCopy { of_depth: depth.is_some(), flipped }, canvas.spec.clone());
        let (format, layers) = depth.map_or((spec.format, spec.layers), |format| (format, Layers::Flat));
        self.copy(SurfaceSpec { role, format, layers, mipmaps, ..spec })
    }

    /// `origin` is the corner from which the shader counts rows.
    pub fn storage(
        &mut self,
        name: &str,
        texture: Option<&Texture>,
        (dimension, format): (Dimension, TextureFormat),
        origin: Origin,
    ) -> Result<TextureView, Obstacle> {
        let Some(TextureSource::Target(target)) = texture.map(|texture| &texture.source) else {
            return self.stand_in(name, dimension, format, 1);
        };
        let canvas = self.canvas(target)?;
        if canvas.spec.format != format {
            return Err(format!(
                "`{name}` is declared as {format:?}, but the target `{target}` is {:?}",
                canvas.spec.format
            )
            .into());
        }
        let view = match origin {
            Origin::TopLeft => canvas.color.sampled.clone(),
            Origin::BottomLeft => self.copy(SurfaceSpec { role: Role::FlippedStorage, ..canvas.spec.clone() })?,
        };
        // No storage texture is a cube. The default view has the faces as six layers.
        Ok(if canvas.spec.layers == Layers::Cube { whole_view("faces of a cube", view.texture()) } else { view })
    }
}
