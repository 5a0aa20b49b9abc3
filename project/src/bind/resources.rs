//! Textures and storage buffers.

use reglow_config::{self as config, Either, Fault, Read, Spanned, Storage, Value, unknown};
use reglow_protocol::{
    BufferSource, Dimension, FileName, Filter, LiveInput, Origin, Sampling, Scalar, SoundSource, Texture, TextureClass,
    TextureSource, Wrap,
};

use super::numbers::uniform_name;
use super::{Binder, StackUse, TargetUse, live};
use crate::files::{FileKind, image_id, is_file};
use crate::keys::interface::{Member, TextureType};

const BUILTIN_TEXTURES: [&str; 8] = [
    "environment",
    "volume",
    "base_color_texture",
    "metallic_roughness_texture",
    "normal_texture",
    "occlusion_texture",
    "emissive_texture",
    "specular_glossiness_texture",
];
const BUILTIN_BUFFERS: [&str; 5] = ["joints", "morph_weights", "morph_deltas", "lights", "instances"];

pub fn reads_image(texture: &Texture, file: &FileName) -> bool {
    match &texture.source {
        TextureSource::Image(id)
        | TextureSource::Live(LiveInput::Movie(id, _) | LiveInput::Sound(Some(SoundSource::File(id)), _)) => {
            *id.0 == *file.as_str()
        }
        // A host's stand-in, which carries the warning about the missing sound.
        TextureSource::Live(LiveInput::Sound(Some(SoundSource::MadeUp), _)) => file.is_builtin(),
        TextureSource::Layers(ids) => ids.iter().any(|id| *id.0 == *file.as_str()),
        _ => false,
    }
}

pub fn target(texture: &Texture) -> Option<&String> {
    match &texture.source {
        TextureSource::Target(name) | TextureSource::Depth(name) => Some(name),
        _ => None,
    }
}

impl Binder<'_> {
    pub(super) fn set_texture(
        &mut self,
        member: &Member,
        kind: TextureType,
        value: &Spanned<Value>,
    ) -> Result<(), Fault> {
        let keys = self.texture_keys(&member.name, value)?;
        let (source, dimension) = self.source(&keys, kind)?;
        if let Some(expected) = misfit(&source, dimension, kind) {
            return Err(value.span.fault(format!("`{}` {expected}", member.name)));
        }
        if let TextureSource::Layers(ids) = &source {
            let files = ids.iter().map(|id| FileName::new(&id.0)).collect();
            let stack = StackUse { files, is_cube: dimension != Dimension::D2Array, site: self.site(value.span) };
            self.bound.stacks.insert(member.name.clone(), stack);
        }
        let counts_from_bottom = kind.conventions.origin == Origin::BottomLeft;
        let is_target = matches!(source, TextureSource::Target(_) | TextureSource::Depth(_));
        let is_sound = matches!(source, TextureSource::Live(LiveInput::Sound(..)));
        let is_file = keys.file.is_some() && !is_sound || keys.cube.is_some() || keys.layers.is_some();
        let is_picture = is_file || source == TextureSource::Live(LiveInput::Webcam);
        // Mip levels would be made anew for each frame of a video.
        let is_still = is_file && keys.file.iter().all(|it| FileKind::of(&FileName::new(it)) != Some(FileKind::Video));
        let is_flipped = counts_from_bottom
            && (is_target
                || is_picture
                    && matches!(dimension, Dimension::D1 | Dimension::D2 | Dimension::D2Array)
                    && self.scope.is_full_screen);
        let origin = if is_flipped { Origin::BottomLeft } else { Origin::TopLeft };
        let filter = keys.filter.map_or(Filter::Linear, |filter| filter.0);
        let sampling = Sampling {
            magnify: filter,
            minify: filter,
            mipmaps: keys
                .mipmaps
                .unwrap_or(is_still && self.scope.hosted.is_some_and(|it| it.has_mipmaps))
                .then_some(filter),
            wrap: match keys.wrap {
                None if is_file => [Wrap::Repeat; 2],
                None => [Wrap::Clamp; 2],
                Some(Either::Short(wrap)) => [wrap.0; 2],
                Some(Either::Long(wraps)) => wraps.map(|wrap| wrap.0),
            },
            compare: keys.compare.map(|compare| compare.0),
        };
        let texture = Texture {
            source,
            origin: keys.origin.map_or(origin, |origin| origin.0),
            format: keys.format.map(|format| format.0).unwrap_or_default(),
            srgb: keys.srgb.unwrap_or(false),
            sampling,
        };
        self.bound.bindings.textures.insert(member.name.clone(), texture);
        Ok(())
    }

    /// Reads a table, or the string that is short for one.
    fn texture_keys(&self, uniform: &str, value: &Spanned<Value>) -> Result<config::Texture, Fault> {
        let expected = || value.unexpected(&format!("a file or a table for the texture `{uniform}`"));
        let name = match Either::<Spanned<String>, config::Texture>::try_read(value).ok_or_else(expected)?? {
            Either::Short(name) => name,
            Either::Long(keys) => return Ok(keys),
        };
        let mut keys = config::Texture::default();
        if is_file(&name) {
            keys.file = Some(name);
        } else {
            keys.builtin = Some(name);
        }
        Ok(keys)
    }

    fn source(&mut self, keys: &config::Texture, kind: TextureType) -> Result<(TextureSource, Dimension), Fault> {
        let file = keys
            .file
            .as_ref()
            .map(|name| (self.scope.files.resolve(&self.layer.text.folder, name), self.site(name.span)));
        if self.layer.is_implied && !self.layer.text.name.ends_with(".toml") {
            live::check_consent(keys, self.scope.devices)?;
        }
        if let Some(input) = live::input(keys, file.as_ref().map(|(file, _)| file), self.scope.hosted)? {
            let is_line = kind.dimension == Dimension::D1 && matches!(input, LiveInput::Sound(..));
            self.bound.images.extend(file);
            return Ok((TextureSource::Live(input), if is_line { Dimension::D1 } else { Dimension::D2 }));
        }
        if let Some(name) = keys.target.as_ref().or(keys.depth.as_ref()) {
            let is_stacked =
                keys.target.is_some() && matches!(kind.dimension, Dimension::Cube | Dimension::D2Array | Dimension::D3);
            let dimension = if is_stacked { kind.dimension } else { Dimension::D2 };
            self.bound.targets.push(TargetUse {
                name: name.to_string(),
                site: self.site(name.span),
                class: kind.class,
                dimension,
                is_depth: keys.depth.is_some(),
            });
            let source = if keys.depth.is_some() { TextureSource::Depth } else { TextureSource::Target };
            return Ok((source(name.to_string()), dimension));
        }
        if let Some(name) = &keys.builtin {
            return self.builtin_texture(name);
        }
        let media = keys.file.as_ref().and_then(|name| self.scope.hosted?.media.get(&FileName::new(name)));
        let is_volume = media.is_some_and(|media| media.source.is_volume());
        let mut image = |name: &Spanned<String>| {
            let file = self.scope.files.resolve(&self.layer.text.folder, name);
            self.bound.images.push((file.clone(), self.site(name.span)));
            image_id(&file)
        };
        Ok(match (&keys.file, &keys.cube) {
            (Some(file), _) if is_volume => (TextureSource::Image(image(file)), Dimension::D3),
            (Some(file), _) => {
                // Only these formats hold layers or slices. Any picture can be a row, or a panorama for a cube.
                let is_container = [".ktx2", ".dds"].iter().any(|suffix| FileName::new(file).ends_with(suffix));
                let fits = is_container || matches!(kind.dimension, Dimension::D1 | Dimension::Cube);
                (TextureSource::Image(image(file)), if fits { kind.dimension } else { Dimension::D2 })
            }
            (_, Some(faces)) => (TextureSource::Layers(faces.iter().map(image).collect()), Dimension::Cube),
            (None, None) => {
                let layers: Vec<_> = keys.layers.iter().flatten().map(image).collect();
                let is_cubes = kind.dimension == Dimension::CubeArray && layers.len().is_multiple_of(6);
                (TextureSource::Layers(layers), if is_cubes { Dimension::CubeArray } else { Dimension::D2Array })
            }
        })
    }

    fn builtin_texture(&self, name: &Spanned<String>) -> Result<(TextureSource, Dimension), Fault> {
        match (name.as_str(), self.scope.volume) {
            ("volume", Some(volume)) => Ok((TextureSource::Image(volume.clone()), Dimension::D3)),
            ("volume", None) => Err(name.span.fault("only a node with a `volume` has this texture")),
            _ => match Texture::for_name(name).or_else(|| Texture::for_name(&uniform_name(name))) {
                Some(texture) => Ok((texture.source, Dimension::D2)),
                None => Err(name.span.fault(unknown(
                    "built-in texture",
                    name,
                    live::BUILTINS.into_iter().chain(BUILTIN_TEXTURES),
                ))),
            },
        }
    }

    pub(super) fn set_buffer(&mut self, member: &Member, min_bytes: u64, value: &Spanned<Value>) -> Result<(), Fault> {
        let expected = || value.unexpected(&format!("`{{ buffer = \"…\" }}` for the storage buffer `{}`", member.name));
        let source = match Storage::try_read(value).ok_or_else(expected)?? {
            Storage { buffer: Some(name), .. } => {
                let known = || self.scope.buffers.keys().map(String::as_str);
                let bytes = *self
                    .scope
                    .buffers
                    .get(name.as_str())
                    .ok_or_else(|| name.span.fault(unknown("buffer", &name, known())))?;
                if bytes < min_bytes {
                    let (buffer, uniform) = (&name.value, &member.name);
                    let message = format!("the buffer `{buffer}` has {bytes} bytes, but `{uniform}` needs {min_bytes}");
                    return Err(name.span.fault(message));
                }
                BufferSource::Named(name.value)
            }
            Storage { builtin, .. } => {
                let name = builtin.unwrap_or_default();
                let source = BufferSource::for_name(&format!("reglow_{}", name.value));
                source.ok_or_else(|| name.span.fault(unknown("built-in buffer", &name, BUILTIN_BUFFERS)))?
            }
        };
        self.bound.bindings.buffers.insert(member.name.clone(), source);
        Ok(())
    }
}

/// What the shader's texture is and takes, if it cannot take this source.
fn misfit(source: &TextureSource, dimension: Dimension, kind: TextureType) -> Option<&'static str> {
    let (is_colour, is_depth) = (matches!(source, TextureSource::Target(_)), matches!(source, TextureSource::Depth(_)));
    Some(match (kind.class, kind.dimension) {
        (TextureClass::Sampled { scalar, .. }, _) if scalar != Scalar::Float && !is_colour => {
            "is a texture of integers, but images hold floats; declare it as a texture of floats"
        }
        (TextureClass::Storage { .. }, _) if !is_colour => "is a storage texture, which takes `{ target = \"…\" }`",
        (TextureClass::Depth { .. }, _) if !is_depth => "is a depth texture, which takes `{ depth = \"…\" }`",
        (TextureClass::Sampled { multisampled: true, .. }, _) if !is_colour && !is_depth => {
            "is a multisampled texture, which takes a target with `samples`"
        }
        (_, wanted) if wanted == dimension => return None,
        (_, Dimension::D1) => "is a 1D texture, which takes an image file",
        (_, Dimension::D2) => "is a 2D texture, which takes an image file or a target",
        (_, Dimension::D2Array) => {
            "is an array texture, which takes `{ layers = [files] }`, a KTX2 or DDS file, or a target"
        }
        (_, Dimension::D3) => {
            "is a 3D texture, which takes a KTX2 or DDS file, a target, or a node's volume: `{ builtin = \"volume\" }`"
        }
        (_, Dimension::Cube) => {
            "is a cube map, which takes `{ cube = [six files] }`, a panorama, a KTX2 or DDS file, or a target"
        }
        (_, Dimension::CubeArray) => "is an array of cube maps, which takes `{ layers = [six files for each] }`",
    })
}
