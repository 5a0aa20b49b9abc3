//! A model from plain lists.

use std::collections::BTreeMap;

use reglow_protocol::{Attribute, Factor, Material, Mesh, Model, ModelNode, Primitive, Semantic, Topology};

use super::{Derive, attribute, bounds, complete, indices};
use crate::budget::{Budget, Overspent};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeshArrays {
    pub positions: Vec<[f32; 3]>,
    pub normals: Option<Vec<[f32; 3]>>,
    pub uvs: Option<Vec<[f32; 2]>>,
    pub colors: Option<Vec<[f32; 4]>>,
    pub indices: Option<Vec<u32>>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct MeshError {
    /// The list at fault, by its field's name.
    pub key: &'static str,
    pub item: Option<usize>,
    pub message: String,
}

impl MeshArrays {
    pub fn model(self, derive: Derive) -> Result<Model, MeshError> {
        let error = |key, item, message| MeshError { key, item, message };
        let count = self.positions.len();
        if count == 0 {
            return Err(error("positions", None, "a mesh needs at least one position".into()));
        }
        let mut attributes = BTreeMap::from([(Semantic::Position, attribute(self.positions))]);
        for (key, semantic, values) in [
            ("normals", Semantic::Normal, self.normals.map(attribute)),
            ("uvs", Semantic::TexCoord(0), self.uvs.map(attribute)),
            ("colors", Semantic::Color(0), self.colors.map(attribute)),
        ] {
            let Some(values) = values else { continue };
            let found = super::count(&values);
            if found != count {
                return Err(error(key, None, format!("there are {found} {key} for {count} positions")));
            }
            attributes.insert(semantic, values);
        }
        if let Some(indices) = &self.indices {
            if indices.is_empty() {
                return Err(error("indices", None, "the list of indices is empty".into()));
            }
            if let Some(item) = indices.iter().position(|&index| index as usize >= count) {
                let message = format!("index {} is out of range: there are {count} positions", indices[item]);
                return Err(error("indices", Some(item), message));
            }
        }

        let budget = Budget::for_input(12 * count + 4 * self.indices.as_ref().map_or(0, Vec::len));
        let mut primitive = triangles(attributes, self.indices);
        complete(&mut primitive, &Material::default(), derive, &budget)
            .map_err(|overspent| error("positions", None, overspent.to_string()))?;
        Ok(model(primitive))
    }
}

pub fn triangles(attributes: BTreeMap<Semantic, Attribute>, corners: Option<Vec<u32>>) -> Primitive {
    let positions = &attributes[&Semantic::Position];
    Primitive {
        topology: Topology::TriangleList,
        vertex_count: super::count(positions) as u32,
        bounds: bounds(positions),
        attributes,
        indices: corners.map(indices),
        material: 0,
        features: Default::default(),
    }
}

/// White plastic, which shows a shape better than glTF's default of rough metal.
pub fn plastic() -> Material {
    let factors = [(Factor::MetallicFactor, vec![0.0]), (Factor::RoughnessFactor, vec![0.5])].into();
    Material { factors, ..Material::default() }
}

/// A model of one primitive, in [`plastic`].
pub fn model(primitive: Primitive) -> Model {
    Model {
        nodes: vec![ModelNode { mesh: Some(0), ..ModelNode::default() }],
        meshes: vec![Mesh { name: String::new(), primitives: vec![primitive] }],
        materials: vec![plastic()],
        ..Model::default()
    }
}

/// The [`model`] of a scan or a CAD part, which may be open or wound either way.
pub fn two_sided_model(mut primitive: Primitive, derive: Derive, file_bytes: usize) -> Result<Model, Overspent> {
    complete(&mut primitive, &plastic(), derive, &Budget::for_input(file_bytes))?;
    Ok(Model { materials: vec![Material { double_sided: true, ..plastic() }], ..model(primitive) })
}
