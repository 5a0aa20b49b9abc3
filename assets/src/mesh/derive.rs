//! Normals and tangents for triangles that have none, as glTF prescribes them.

use std::collections::HashMap;

use bevy_mikktspace::{Geometry, TangentSpace};
use glam::{Vec3, Vec4};
use reglow_protocol::{Factor, Material, MaterialFeatures, Primitive, Semantic, Slot, Topology};

use super::vertices::{add_by_corner, attribute, corners, unweld, values};
use crate::budget::{Budget, Overspent};

/// Which missing attributes are computed. That takes far longer than reading a model, so it is done only on demand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Derive {
    /// Only what the built-in material cannot do without. It finds flat normals by itself, pixel by pixel.
    #[default]
    ForMaterial,
    Normals,
    NormalsAndTangents,
}

/// Adds the attributes that are missing, and notes what is left to the built-in material.
pub fn complete(
    primitive: &mut Primitive,
    material: &Material,
    derive: Derive,
    budget: &Budget,
) -> Result<(), Overspent> {
    primitive.features = MaterialFeatures::of(material);
    if primitive.topology != Topology::TriangleList {
        return Ok(());
    }
    let map =
        [Slot::Normal, Slot::ClearcoatNormal, Slot::Anisotropy].iter().find_map(|slot| material.textures.get(slot));
    let needs_tangents = derive == Derive::NormalsAndTangents
        || map.is_some()
        || material.factors.contains_key(&Factor::AnisotropyFactor);
    // Far from the origin, floats are too coarse to tell a normal from the positions of neighbouring pixels.
    let is_far = primitive.bounds.center().length() > 100.0 * primitive.bounds.min.distance(primitive.bounds.max);
    if !primitive.attributes.contains_key(&Semantic::Normal) && (needs_tangents || is_far || derive == Derive::Normals)
    {
        add_normals(primitive, budget)?;
    }
    if !primitive.attributes.contains_key(&Semantic::Tangent) && needs_tangents {
        add_tangents(primitive, map.map_or(0, |texture| texture.uv_set), budget)?;
    }
    if !primitive.attributes.contains_key(&Semantic::Normal) {
        primitive.features |= MaterialFeatures::FLAT_NORMALS;
    }
    Ok(())
}

/// The normal of each corner's triangle.
fn flat_normals(corners: &[u32], position: impl Fn(usize) -> Vec3) -> Vec<Vec3> {
    let mut normals = Vec::with_capacity(corners.len());
    for triangle in corners.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|vertex| position(vertex as usize).as_dvec3());
        normals.extend([(b - a).cross(c - a).try_normalize().map_or(Vec3::Z, |normal| normal.as_vec3()); 3]);
    }
    // An effect may draw the corners left over as lines or points.
    normals.resize(corners.len(), Vec3::Z);
    normals
}

#[tracing::instrument(skip_all)]
fn add_normals(primitive: &mut Primitive, budget: &Budget) -> Result<(), Overspent> {
    use Semantic::*;
    primitive.attributes.retain(|semantic, _| !matches!(semantic, Tangent | NormalMorph(_) | TangentMorph(_)));
    let target = |semantic: &Semantic| if let PositionMorph(target) = *semantic { Some(target) } else { None };
    let targets: Vec<_> = primitive.attributes.keys().filter_map(target).collect();
    if !targets.is_empty() {
        unweld(primitive, budget)?;
    }

    let (corners, positions) = (corners(primitive), values::<Vec3>(primitive, Position).unwrap_or_default());
    budget.spend(corners.len(), (1 + targets.len()) * size_of::<Vec3>())?;
    let normals = flat_normals(&corners, |vertex| positions[vertex]);
    let morph = |target| {
        let deltas = values::<Vec3>(primitive, PositionMorph(target)).unwrap_or_default();
        let morphed = flat_normals(&corners, |vertex| positions[vertex] + deltas[vertex]);
        (NormalMorph(target), attribute(morphed.iter().zip(&normals).map(|(to, from)| to - from).collect()))
    };
    let morphs: Vec<_> = targets.into_iter().map(morph).collect();
    primitive.attributes.extend(morphs);
    add_by_corner(primitive, Normal, normals, budget)
}

#[tracing::instrument(skip_all)]
fn add_tangents(primitive: &mut Primitive, uv_set: u32, budget: &Budget) -> Result<(), Overspent> {
    let corners = corners(primitive);
    budget.spend(corners.len(), size_of::<Vec4>())?;
    let normals = values::<Vec3>(primitive, Semantic::Normal).unwrap_or_default();
    // Without UVs, or where they are degenerate, any direction along the surface will do.
    let along = |&vertex: &u32| {
        let normal = normals[vertex as usize].normalize_or(Vec3::Z);
        Vec3::X.reject_from_normalized(normal).try_normalize().unwrap_or(Vec3::Z).extend(1.0).to_array()
    };
    let mut tangents: Vec<_> = corners.iter().map(along).collect();
    if let Some(uvs) = values(primitive, Semantic::TexCoord(uv_set)) {
        let positions = values::<Vec3>(primitive, Semantic::Position).unwrap_or_default();
        for triangles in &rounds(&corners, &positions) {
            let (positions, normals, uvs, tangents) = (&*positions, &*normals, &*uvs, &mut *tangents);
            let mut surface = Surface { triangles, corners: &corners, positions, normals, uvs, tangents };
            // Its error type has no values.
            let _ = bevy_mikktspace::generate_tangents(&mut surface);
        }
    }
    add_by_corner(primitive, Semantic::Tangent, tangents, budget)
}

/// The triangles, by their first corners. MikkTSpace takes quadratic time over those that meet in one point, so a vast
/// fan is handed to it in parts. Any ordinary mesh is one round.
fn rounds(corners: &[u32], positions: &[Vec3]) -> Vec<Vec<usize>> {
    const MOST_AT_A_POINT: usize = 256;
    let mut met = HashMap::with_capacity(corners.len().min(positions.len()));
    let mut round_at = |vertex: u32| {
        let count = met.entry(positions[vertex as usize].to_array().map(f32::to_bits)).or_insert(0);
        std::mem::replace(count, *count + 1) / MOST_AT_A_POINT
    };
    let mut rounds = Vec::new();
    for (index, triangle) in corners.as_chunks::<3>().0.iter().enumerate() {
        let round = triangle.map(&mut round_at).into_iter().fold(0, usize::max);
        rounds.resize(rounds.len().max(round + 1), Vec::new());
        rounds[round].push(index * 3);
    }
    rounds
}

struct Surface<'a> {
    triangles: &'a [usize],
    corners: &'a [u32],
    positions: &'a [Vec3],
    normals: &'a [Vec3],
    uvs: &'a [[f32; 2]],
    tangents: &'a mut [[f32; 4]],
}

impl Surface<'_> {
    fn at<T: Copy>(&self, values: &[T], face: usize, corner: usize) -> T {
        values[self.corners[self.triangles[face] + corner] as usize]
    }
}

impl Geometry for Surface<'_> {
    fn num_faces(&self) -> usize {
        self.triangles.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.at(self.positions, face, corner).into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.at(self.normals, face, corner).into()
    }

    /// V runs down the picture, but a normal map's green points up it.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let [u, v] = self.at(self.uvs, face, corner);
        [u, -v]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        if let Some(space) = space.filter(|space| Vec3::from(space.tangent()).is_normalized()) {
            self.tangents[self.triangles[face] + corner] = space.tangent_encoded();
        }
    }
}
