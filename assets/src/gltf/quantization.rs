//! Texture coordinates that an optimiser has quantised.
//!
//! gltfpack and its kin store UVs as small integers, and put the way back into each texture's transform. That transform
//! is worked into the UVs here, so a shader that samples at the plain coordinates sees the model as it was.

use std::collections::BTreeMap;

use glam::{Mat3, Vec2};
use reglow_protocol::{Material, Mesh, Semantic};

use crate::budget::{Budget, Overspent};
use crate::mesh;

pub fn restore_uvs(meshes: &mut [Mesh], materials: &mut [Material], budget: &Budget) -> Result<(), Overspent> {
    let transforms = Vec::from_iter(materials.iter_mut().map(take_transforms));
    for primitive in meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        for (&set, transform) in &transforms[primitive.material] {
            let Some(stored) = mesh::values::<Vec2>(primitive, Semantic::TexCoord(set)) else { continue };
            budget.spend(stored.len(), size_of::<Vec2>())?;
            let restored = mesh::attribute(Vec::from_iter(stored.iter().map(|&uv| transform.transform_point2(uv))));
            primitive.attributes.insert(Semantic::TexCoord(set), restored);
        }
    }
    Ok(())
}

/// Returns the transform of the first texture on each UV set, and leaves every texture with what remains of its own.
fn take_transforms(material: &mut Material) -> BTreeMap<u32, Mat3> {
    let mut taken = BTreeMap::new();
    for texture in material.textures.values_mut() {
        let own = texture.uv_transform;
        let first =
            *taken.entry(texture.uv_set).or_insert(if own.inverse().is_finite() { own } else { Mat3::IDENTITY });
        texture.uv_transform = if own == first { Mat3::IDENTITY } else { own * first.inverse() };
    }
    taken.retain(|_, transform| *transform != Mat3::IDENTITY);
    taken
}
