//! Materials, and the images that they use.

use std::collections::BTreeMap;

use glam::{Mat3, Vec2};
use gltf::json::texture::{MagFilter, MinFilter, Sampler, WrappingMode};
use gltf::json::validation::Checked::Valid;
use reglow_protocol::{Blob, Factor, Filter, ImageId, Material, MaterialTexture, Sampling, Slot, Wrap};

use super::accessor::Reader;
use super::buffers::{Target, Uris};
use super::fault::{Checked, Fault, Within, each, item};
use super::schema::{self, TextureUse};
use super::{ImageSource, ModelImage};

pub fn read(reader: &Reader, uris: &Uris) -> Checked<(Vec<Material>, Vec<ModelImage>)> {
    let mut textures = Textures { reader, uris, images: BTreeMap::new() };
    let materials = each("materials", &reader.document.materials, |source| material(source, &mut textures))?;
    let mut images: Vec<_> = textures.images.into_values().collect();
    // Several of the document's images may name one file.
    images.sort_by(|a, b| a.id.cmp(&b.id));
    images.dedup();
    Ok((materials, images))
}

fn material(source: &schema::Material, textures: &mut Textures) -> Checked<Material> {
    let (pbr, extensions) = (&source.pbr_metallic_roughness, &source.extensions);
    let glossy = extensions.specular_glossiness.as_ref();
    let strength = extensions.emissive.emissive_strength.unwrap_or(1.0);
    let workflow = if extensions.unlit.is_some() { 2.0 } else { f32::from(glossy.is_some()) };
    let one = |value: Option<f32>| value.map(|value| vec![value]);
    let factors = [
        (Factor::BaseColorFactor, glossy.map_or(pbr.base_color_factor, |glossy| glossy.diffuse_factor).map(Vec::from)),
        (Factor::MetallicFactor, one(pbr.metallic_factor)),
        (Factor::RoughnessFactor, one(pbr.roughness_factor)),
        (Factor::NormalScale, one(source.normal_texture.as_ref().and_then(|texture| texture.scale))),
        (Factor::OcclusionStrength, one(source.occlusion_texture.as_ref().and_then(|texture| texture.strength))),
        (Factor::EmissiveFactor, source.emissive_factor.map(|color| color.map(|channel| channel * strength).into())),
        (Factor::AlphaMode, Some(vec![f32::from(source.alpha_mode as u8)])),
        (Factor::AlphaCutoff, one(source.alpha_cutoff)),
        (Factor::Workflow, Some(vec![workflow])),
        (Factor::SpecularFactor, glossy.and_then(|glossy| glossy.specular_factor).map(Vec::from)),
        (Factor::GlossinessFactor, one(glossy.and_then(|glossy| glossy.glossiness_factor))),
    ];
    let slots = [
        (Slot::BaseColor, glossy.map_or(&pbr.base_color_texture, |glossy| &glossy.diffuse_texture).as_ref()),
        (Slot::MetallicRoughness, pbr.metallic_roughness_texture.as_ref()),
        (Slot::Normal, source.normal_texture.as_ref()),
        (Slot::Occlusion, source.occlusion_texture.as_ref()),
        (Slot::Emissive, source.emissive_texture.as_ref()),
        (Slot::SpecularGlossiness, glossy.and_then(|glossy| glossy.specular_glossiness_texture.as_ref())),
    ];
    let mut material = Material {
        name: source.name.clone().unwrap_or_default(),
        factors: factors.into_iter().filter_map(|(factor, value)| Some((factor, value?))).collect(),
        textures: BTreeMap::new(),
        double_sided: source.double_sided,
    };
    for (slot, usage) in slots {
        let Some(usage) = usage else { continue };
        material.textures.extend(textures.texture(usage)?.map(|texture| (slot, texture)));
    }
    Ok(material)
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
        let Some(source) = texture.source else { return Ok(None) };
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
        let (id, source) = match target.within("images", index)? {
            Target::File(name) => (name.to_string(), ImageSource::File(name)),
            Target::Data(bytes) => {
                self.reader.budget.spend(bytes.len(), 1)?;
                (format!("{}#image{index}", self.uris.model), ImageSource::Embedded(Blob::new(bytes)))
            }
        };
        Ok(self.images.entry(index).or_insert(ModelImage { id: ImageId(id.into()), source }).id.clone())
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
