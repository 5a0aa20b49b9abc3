//! The decoders, through their public functions.

mod corpus;
mod document;
mod environment;
mod fuzz;
mod gltf_extensions;
mod gltf_faults;
mod gltf_geometry;
mod gltf_scenes;
mod image_formats;
mod images;
mod mesh_formats;
mod meshes;
mod samples;
mod stand_ins;
mod volumes;

use std::path::Path;

use document::Document;
use glam::Vec4;
use reglow_assets::{Derive, ImportedModel, read_model};
use reglow_protocol::{File, FileName, Image, Indices, MemoryFiles, Model, Outcome, Primitive, Semantic};

const SQUARE: [[f32; 3]; 4] = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];

fn file(name: &str, bytes: impl Into<Vec<u8>>) -> File {
    File { name: FileName::new(name), identity: Path::new(name).into(), bytes: bytes.into().into() }
}

fn square() -> Document {
    Document::new(&SQUARE, &[0, 1, 2, 0, 2, 3])
}

fn import(document: &Document) -> Outcome<ImportedModel> {
    read_model(&file("m.glb", document.glb()), &MemoryFiles::default(), &Derive::Normals.into())
}

fn model(document: &Document) -> Model {
    let outcome = import(document);
    assert_eq!(outcome.diagnostics, []);
    outcome.value.unwrap().model
}

fn pixels(image: &Image) -> Vec<u8> {
    image.bands.iter().flat_map(|band| band.bytes().iter().copied()).collect()
}

fn corners(primitive: &Primitive) -> Vec<usize> {
    match &primitive.indices {
        None => (0..primitive.vertex_count as usize).collect(),
        Some(Indices::U16(blob)) => {
            blob.bytes().as_chunks().0.iter().map(|&at| u16::from_le_bytes(at).into()).collect()
        }
        Some(Indices::U32(blob)) => {
            blob.bytes().as_chunks().0.iter().map(|&at| u32::from_le_bytes(at) as usize).collect()
        }
    }
}

/// An attribute's value at each corner, in the order of drawing.
fn drawn(primitive: &Primitive, semantic: Semantic) -> Vec<Vec4> {
    corners(primitive).into_iter().map(|vertex| primitive.attributes[&semantic].get(vertex).unwrap()).collect()
}

/// What a viewer takes on trust.
fn assert_sound(model: &Model) {
    for primitive in model.meshes.iter().flat_map(|mesh| &mesh.primitives) {
        let count = primitive.vertex_count as usize;
        assert!(count > 0 && corners(primitive).iter().all(|&vertex| vertex < count));
        assert!(primitive.material < model.materials.len());
        assert!(primitive.bounds.min.is_finite() && primitive.bounds.max.is_finite());
        assert_eq!(primitive.attributes[&Semantic::Position].components, 3);
        for attribute in primitive.attributes.values() {
            assert!((1..=4).contains(&attribute.components));
            assert_eq!(attribute.data.bytes().len(), count * 4 * usize::from(attribute.components));
        }
    }
    for (index, node) in model.nodes.iter().enumerate() {
        assert!(node.parent.is_none_or(|parent| parent < index));
        assert!(node.skin.is_none_or(|skin| !model.skins[skin].joints.is_empty()));
        let primitives = node.mesh.iter().flat_map(|&mesh| &model.meshes[mesh].primitives);
        assert!(primitives.map(Primitive::morph_targets).all(|targets| targets as usize <= node.weights.len()));
    }
    assert!(model.skins.iter().flat_map(|skin| &skin.joints).all(|&(node, _)| node < model.nodes.len()));
    for channel in model.animations.iter().flat_map(|animation| &animation.channels) {
        use reglow_protocol::{Interpolation, Property};
        let is_of_material = matches!(channel.property, Property::Material(_));
        assert!(channel.target < if is_of_material { model.materials.len() } else { model.nodes.len() });
        let width = channel.property.width().unwrap_or_else(|| model.nodes[channel.target].weights.len());
        let per_key = if channel.interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        assert!(!channel.times.is_empty() && channel.times.is_sorted());
        assert_eq!(channel.values.len(), channel.times.len() * per_key * width);
        let moves = matches!(channel.property, Property::Translation | Property::Rotation | Property::Scale);
        assert!(!moves || model.nodes[channel.target].matrix.is_none());
    }
}
