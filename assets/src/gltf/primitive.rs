//! Meshes and their primitives.

use std::collections::BTreeMap;

use reglow_protocol::{CustomName, Material, Mesh, Primitive, Semantic, Topology};

use super::accessor::Reader;
use super::draco;
use super::fault::{Checked, Fault, Within, item};
use super::schema::{self, Kind};
use crate::mesh::{self, count};
use crate::{Derive, ModelOptions, parallel};

/// Adds glTF's default material to `materials`, if a primitive has none.
pub fn read(reader: &Reader, materials: &mut Vec<Material>, options: &ModelOptions) -> Checked<Vec<Mesh>> {
    let variants = &reader.document.extensions.variants.variants;
    let variant = variants.iter().position(|variant| Some(&variant.name) == options.variant.as_ref());
    let sources = &reader.document.meshes;
    let of_mesh = |(mesh, source): (usize, &schema::Mesh)| (0..source.primitives.len()).map(move |index| (mesh, index));
    let all: Vec<_> = sources.iter().enumerate().flat_map(of_mesh).collect();
    if sources.iter().flat_map(|mesh| &mesh.primitives).any(|primitive| primitive.material.is_none()) {
        materials.push(Material::default());
    }
    let primitives = parallel::map(all.len(), reader.input_bytes, |job| {
        let (mesh, index) = all[job];
        primitive(reader, &sources[mesh].primitives[index], materials, (options.derive, variant))
            .within_all(&[("meshes", mesh), ("primitives", index)])
    });

    let empty = |source: &schema::Mesh| Mesh { name: source.name.clone().unwrap_or_default(), primitives: Vec::new() };
    let mut meshes: Vec<_> = sources.iter().map(empty).collect();
    for ((mesh, _), primitive) in all.into_iter().zip(primitives) {
        meshes[mesh].primitives.extend(primitive?);
    }
    Ok(meshes)
}

/// A shader has no input for a matrix.
pub const CUSTOM_KINDS: &[Kind] = &[Kind::Vec4, Kind::Vec3, Kind::Vec2, Kind::Scalar];

/// The meaning of an attribute of the primitive or of one of its morph targets, and the kinds that it may have.
fn semantic(name: &str, target: Option<u32>) -> Option<(Semantic, &'static [Kind])> {
    use Kind::*;
    if name.starts_with('_') && target.is_none() {
        return Some((Semantic::Custom(CustomName::new(name)), CUSTOM_KINDS));
    }
    let (stem, set) = name.split_once('_').unwrap_or((name, "0"));
    Some(match (stem, set.parse().ok()?, target) {
        ("POSITION", 0, None) => (Semantic::Position, &[Vec3]),
        ("NORMAL", 0, None) => (Semantic::Normal, &[Vec3]),
        ("TANGENT", 0, None) => (Semantic::Tangent, &[Vec4]),
        ("TEXCOORD", set, None) => (Semantic::TexCoord(set), &[Vec2]),
        ("COLOR", set, None) => (Semantic::Color(set), &[Vec4, Vec3]),
        ("JOINTS", set, None) => (Semantic::Joints(set), &[Vec4]),
        ("WEIGHTS", set, None) => (Semantic::Weights(set), &[Vec4]),
        ("POSITION", 0, Some(target)) => (Semantic::PositionMorph(target), &[Vec3]),
        ("NORMAL", 0, Some(target)) => (Semantic::NormalMorph(target), &[Vec3]),
        ("TANGENT", 0, Some(target)) => (Semantic::TangentMorph(target), &[Vec3]),
        _ => return None,
    })
}

/// `None` for a primitive with nothing to draw.
fn primitive(
    reader: &Reader,
    source: &schema::Primitive,
    materials: &[Material],
    (derive, variant): (Derive, Option<usize>),
) -> Checked<Option<Primitive>> {
    let Some(&position) = source.attributes.get("POSITION") else { return Ok(None) };
    let mut mappings = source.extensions.variants.mappings.iter();
    let mapping = mappings.find(|mapping| variant.is_some_and(|variant| mapping.variants.contains(&variant)));
    let material = match mapping.map(|mapping| mapping.material).or(source.material) {
        Some(index) => item(&reader.document.materials, index, "material").map(|_| index)?,
        None => materials.len() - 1,
    };
    let draco = source.extensions.draco.as_ref().map(|extension| draco::Decoded::new(extension, reader)).transpose()?;

    let own = source.attributes.iter().map(|attribute| (attribute, None));
    let morphs =
        source.targets.iter().zip(0..).flat_map(|(all, target)| all.iter().map(move |one| (one, Some(target))));
    let mut named = Vec::new();
    for ((name, &accessor), target) in own.chain(morphs) {
        let Some((semantic, kinds)) = semantic(name, target) else { continue };
        match reader.accessor(accessor, kinds, name) {
            Err(_) if matches!(semantic, Semantic::Custom(_)) => continue,
            checked => checked?,
        };
        let compressed = draco.as_ref().filter(|_| target.is_none()).map(|draco| draco.attribute(name, accessor));
        named.push((semantic, name, compressed.transpose()?.flatten().map_or_else(|| reader.attribute(accessor), Ok)?));
    }
    let attributes: BTreeMap<_, _> = named.iter().map(|(semantic, _, values)| (*semantic, values.clone())).collect();
    let vertices = count(&attributes[&Semantic::Position]);
    if let Some((_, name, values)) = named.iter().find(|(_, _, values)| count(values) != vertices) {
        return Err(Fault::new(format!("{name} has {} values for {vertices} vertices", count(values))));
    }

    let (indices, bounds) = match &draco {
        Some(draco) => (Some(draco.indices()?), mesh::bounds(&attributes[&Semantic::Position])),
        None => (source.indices.map(|indices| reader.indices(indices)).transpose()?, reader.bounds(position)?),
    };
    if let Some((_, greatest)) = indices.as_ref().filter(|(_, greatest)| *greatest as usize >= vertices.max(1)) {
        return Err(Fault::new(format!("index {greatest} is out of range: there are {vertices} vertices")));
    }
    let indices = indices.map(|(indices, _)| indices);
    let topology = Topology::TriangleList;
    let (vertex_count, features) = (vertices as u32, Default::default());
    let mut primitive = Primitive { topology, vertex_count, attributes, indices, material, features, bounds };
    // Draco gives a list of triangles, also for a strip.
    if let Some(mode) = source.mode.filter(|_| draco.is_none()) {
        unroll(&mut primitive, mode, reader)?;
    }
    if vertices == 0 || mesh::corner_count(&primitive) == 0 {
        return Ok(None);
    }
    mesh::complete(&mut primitive, &materials[material], derive, &reader.budget)?;
    Ok(Some(primitive))
}

/// Makes a list of a strip, fan or loop.
fn unroll(primitive: &mut Primitive, mode: u32, reader: &Reader) -> Checked<()> {
    const LINE_LOOP: u32 = 2;
    const LINE_STRIP: u32 = 3;
    const TRIANGLE_STRIP: u32 = 5;
    const TRIANGLE_FAN: u32 = 6;
    primitive.topology = match mode {
        0 => Topology::PointList,
        1..=3 => Topology::LineList,
        4..=6 => Topology::TriangleList,
        _ => return Err(Fault::new(format!("{mode} is not a primitive mode"))),
    };
    if !matches!(mode, LINE_LOOP | LINE_STRIP | TRIANGLE_STRIP | TRIANGLE_FAN) {
        return Ok(());
    }
    reader.budget.spend(mesh::corner_count(primitive), 12)?;
    let corners = mesh::corners(primitive);
    let triangles = corners.array_windows();
    let list = match mode {
        LINE_LOOP => corners.iter().zip(corners.iter().cycle().skip(1)).flat_map(|(&a, &b)| [a, b]).collect(),
        LINE_STRIP => corners.windows(2).flatten().copied().collect(),
        TRIANGLE_STRIP => {
            triangles.enumerate().flat_map(|(at, &[a, b, c])| if at % 2 == 0 { [a, b, c] } else { [a, c, b] }).collect()
        }
        _ => triangles.flat_map(|&[_, b, c]| [b, c, corners[0]]).collect(),
    };
    primitive.indices = Some(mesh::indices(list));
    Ok(())
}
