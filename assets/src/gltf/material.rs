//! Materials, and the images that they use.

use std::collections::BTreeMap;

use glam::{Mat3, Vec2};
use gltf::json::texture::{MagFilter, MinFilter, Sampler, WrappingMode};
use gltf::json::validation::Checked::Valid;
use reglow_protocol::{Blob, Factor, Filter, ImageId, Material, MaterialTexture, Sampling, Wrap};
use serde::Deserialize;
use serde_json::Value;

use super::accessor::Reader;
use super::buffers::{Target, Uris};
use super::fault::{Checked, Fault, Within, each, item};
use super::properties::{EMISSIVE_STRENGTH, FACTORS, SLOTS, SPECULAR_GLOSSINESS, UNLIT};
use super::schema::{OtherSources, TextureUse};
use crate::{ImageSource, ModelImage};

pub fn read(reader: &Reader, uris: &Uris) -> Checked<(Vec<Material>, Vec<ModelImage>)> {
    let mut textures = Textures { reader, uris, images: BTreeMap::new() };
    let materials = each("materials", &reader.document.materials, |source| material(source, &mut textures))?;
    let mut images: Vec<_> = textures.images.into_values().collect();
    // Several of the document's images may name one file.
    images.sort_by(|a, b| a.id.cmp(&b.id));
    images.dedup();
    Ok((materials, images))
}

fn material(source: &Value, textures: &mut Textures) -> Checked<Material> {
    let is_glossy = source.pointer(SPECULAR_GLOSSINESS).is_some();
    // The base colour of such a material is only a fallback for readers without the extension.
    let counts = |path: &str| !(is_glossy && path.starts_with("/pbrMetallicRoughness/baseColor"));
    let mut material = Material {
        name: member(source, "/name")?.unwrap_or_default(),
        double_sided: member(source, "/doubleSided")?.unwrap_or(false),
        ..Material::default()
    };
    for &(path, factor) in FACTORS.iter().filter(|(path, _)| counts(path)) {
        let numbers = match factor.default_value().len() {
            1 => member(source, path)?.map(|number: f32| vec![number]),
            3 => member::<[f32; 3]>(source, path)?.map(Vec::from),
            _ => member::<[f32; 4]>(source, path)?.map(Vec::from),
        };
        material.factors.extend(numbers.map(|numbers| (factor, numbers)));
    }
    let strength = emissive_strength(source)?;
    material.factors.entry(Factor::EmissiveFactor).and_modify(|color| color.iter_mut().for_each(|it| *it *= strength));
    let alpha_mode = match member::<&str>(source, "/alphaMode")? {
        None | Some("OPAQUE") => 0.0,
        Some("MASK") => 1.0,
        Some("BLEND") => 2.0,
        Some(other) => return Err(Fault::new(format!("its alphaMode, {other}, is not OPAQUE, MASK or BLEND"))),
    };
    let workflow = if source.pointer(UNLIT).is_some() { 2.0 } else { f32::from(is_glossy) };
    material.factors.extend([(Factor::AlphaMode, vec![alpha_mode]), (Factor::Workflow, vec![workflow])]);
    for &(path, slot) in SLOTS.iter().filter(|(path, _)| counts(path)) {
        let Some(usage) = member(source, path)? else { continue };
        material.textures.extend(textures.texture(&usage)?.map(|texture| (slot, texture)));
    }
    Ok(material)
}

pub fn emissive_strength(material: &Value) -> Checked<f32> {
    Ok(member(material, EMISSIVE_STRENGTH)?.unwrap_or(1.0))
}

/// The value at a path in a material's JSON, if it has one.
pub fn member<'a, T: Deserialize<'a>>(material: &'a Value, path: &str) -> Checked<Option<T>> {
    // `Value::pointer` would allocate for each step.
    let value = path.split('/').skip(1).try_fold(material, |object, key| object.get(key));
    let wrong = |cause| Fault::new(format!("its {} is not valid: {cause}", path.rsplit('/').next().unwrap_or(path)));
    value.map_or(Ok(None), |value| Option::deserialize(value).map_err(wrong))
}

struct Textures<'a> {
    reader: &'a Reader<'a>,
    uris: &'a Uris<'a>,
    images: BTreeMap<usize, ModelImage>,
}

impl Textures<'_> {
    /// `None` for a texture without an image, which glTF allows.
    fn texture(&mut self, usage: &TextureUse) -> Checked<Option<MaterialTexture>> {
        let document = self.reader.document;
        let texture = item(&document.textures, usage.index, "texture")?;
        // The image that a texture names itself is a fallback for readers without these extensions.
        let OtherSources { basis, webp, dds } = &texture.extensions;
        let Some(source) = basis.source.or(webp.source).or(dds.source).or(texture.source) else { return Ok(None) };
        let image = self.image(source).within("textures", usage.index)?;
        let sampler = texture.sampler.map(|index| item(&document.samplers, index, "sampler")).transpose();
        let transform = &usage.extensions.transform;
        let scale = transform.scale.map_or(Vec2::ONE, Vec2::from);
        Ok(Some(MaterialTexture {
            image,
            sampling: sampling(sampler.within("textures", usage.index)?.unwrap_or(&Sampler::default())),
            uv_set: transform.tex_coord.unwrap_or(usage.tex_coord),
            // The angle is counter-clockwise on a picture whose V runs down.
            uv_transform: Mat3::from_scale_angle_translation(scale, -transform.rotation, transform.offset.into()),
        }))
    }

    fn image(&mut self, index: usize) -> Checked<ImageId> {
        if let Some(known) = self.images.get(&index) {
            return Ok(known.id.clone());
        }
        let image = item(&self.reader.document.images, index, "image")?;
        let target = match (image.buffer_view, &image.uri) {
            (Some(view), _) => self.reader.view(view).map(Target::Data),
            (None, Some(uri)) => self.uris.follow(uri),
            (None, None) => Err(Fault::new("it has neither a uri nor a buffer view")),
        };
        let image = match target.within("images", index)? {
            Target::File(name) => ModelImage::file(name),
            Target::Data(bytes) => {
                self.reader.budget.spend(bytes.len(), 1)?;
                let id = ImageId(format!("{}#image{index}", self.uris.model).into());
                ModelImage { id, source: ImageSource::Embedded(Blob::new(bytes)) }
            }
        };
        Ok(self.images.entry(index).or_insert(image).id.clone())
    }
}

fn sampling(sampler: &Sampler) -> Sampling {
    use Filter::*;
    let (minify, mipmaps) = match sampler.min_filter {
        Some(Valid(MinFilter::Nearest)) => (Nearest, None),
        Some(Valid(MinFilter::Linear)) => (Linear, None),
        Some(Valid(MinFilter::NearestMipmapNearest)) => (Nearest, Some(Nearest)),
        Some(Valid(MinFilter::LinearMipmapNearest)) => (Linear, Some(Nearest)),
        Some(Valid(MinFilter::NearestMipmapLinear)) => (Nearest, Some(Linear)),
        _ => (Linear, Some(Linear)),
    };
    let wrap = [sampler.wrap_s, sampler.wrap_t].map(|wrap| match wrap {
        Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    let magnify = if sampler.mag_filter == Some(Valid(MagFilter::Nearest)) { Nearest } else { Linear };
    Sampling { magnify, minify, mipmaps, wrap, compare: None }
}
