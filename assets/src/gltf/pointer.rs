//! `KHR_animation_pointer`: what a path into the JSON stands for in the imported model.

use reglow_protocol::{Factor, MaterialProperty, Property};

use super::fault::{Checked, item};
use super::material::{emissive_strength, member};
use super::properties::{EMISSIVE_STRENGTH, FACTORS, SLOTS};
use super::schema::{Document, Node};

/// Something that an animation moves.
pub struct Moved {
    /// Indices of the document's nodes or materials. Several nodes may carry one light or camera.
    pub targets: Vec<usize>,
    pub property: Property,
    /// The numbers in each of the file's values.
    pub width: Option<usize>,
    /// What the file's numbers are multiplied by. A single number times a colour gives a colour.
    pub scale: Vec<f32>,
}

impl Moved {
    pub fn plain(targets: Vec<usize>, property: Property) -> Self {
        Self { targets, property, width: property.width(), scale: vec![1.0] }
    }

    fn scaled(targets: Vec<usize>, property: Property, width: usize, scale: &[f32]) -> Self {
        Self { targets, property, width: Some(width), scale: scale.to_vec() }
    }
}

/// `None` for a pointer to something that Reglow does not read.
pub fn resolve(document: &Document, pointer: &str) -> Checked<Option<Moved>> {
    let item_of = |list: &str| {
        let rest = pointer.strip_prefix(list)?;
        let (index, path) = rest.split_at(rest.find('/')?);
        Some((index.parse::<usize>().ok()?, path))
    };
    let nodes_with =
        |has: &dyn Fn(&Node) -> bool| Vec::from_iter((0..document.nodes.len()).filter(|&at| has(&document.nodes[at])));
    if let Some((index, path)) = item_of("/nodes/") {
        let property = match path {
            "/translation" => Property::Translation,
            "/rotation" => Property::Rotation,
            "/scale" => Property::Scale,
            "/weights" => Property::Weights,
            "/extensions/KHR_node_visibility/visible" => Property::Visible,
            _ => return Ok(None),
        };
        return Ok(Some(Moved::plain(vec![index], property)));
    }
    if let Some((index, "/weights")) = item_of("/meshes/") {
        let nodes = nodes_with(&|node| node.mesh == Some(index) && node.weights.is_none());
        return Ok(Some(Moved::plain(nodes, Property::Weights)));
    }
    if let Some((index, path)) = item_of("/cameras/") {
        let nodes = nodes_with(&|node| node.camera == Some(index));
        return Ok(Some(match path {
            "/perspective/yfov" => Moved::scaled(nodes, Property::Lens, 1, &[1f32.to_degrees()]),
            "/orthographic/ymag" => Moved::scaled(nodes, Property::Lens, 1, &[2.0]),
            "/perspective/znear" | "/orthographic/znear" => Moved::plain(nodes, Property::Near),
            "/perspective/zfar" | "/orthographic/zfar" => Moved::plain(nodes, Property::Far),
            // The window decides the shape of the picture.
            "/perspective/aspectRatio" | "/orthographic/xmag" => Moved::plain(Vec::new(), Property::Lens),
            _ => return Ok(None),
        }));
    }
    if let Some((index, path)) = item_of("/extensions/KHR_lights_punctual/lights/") {
        let light = item(&document.extensions.punctual.lights, index, "light")?;
        let nodes = nodes_with(&|node| node.extensions.punctual.as_ref().is_some_and(|used| used.light == index));
        return Ok(Some(match path {
            "/color" => Moved::scaled(nodes, Property::LightColor, 3, &[light.intensity]),
            "/intensity" => Moved::scaled(nodes, Property::LightColor, 1, &light.color),
            "/range" => Moved::plain(nodes, Property::LightRange),
            "/spot/innerConeAngle" => Moved::plain(nodes, Property::InnerCone),
            "/spot/outerConeAngle" => Moved::plain(nodes, Property::OuterCone),
            _ => return Ok(None),
        }));
    }
    let Some((index, path)) = item_of("/materials/") else { return Ok(None) };
    let (material, targets) = (item(&document.materials, index, "material")?, vec![index]);
    let emissive = Property::Material(MaterialProperty::Factor(Factor::EmissiveFactor));
    Ok(match path {
        "/emissiveFactor" => Some(Moved::scaled(targets, emissive, 3, &[emissive_strength(material)?])),
        EMISSIVE_STRENGTH => {
            let color: [f32; 3] = member(material, "/emissiveFactor")?.unwrap_or_default();
            Some(Moved::scaled(targets, emissive, 1, &color))
        }
        _ => material_property(path).map(|property| Moved::plain(targets, Property::Material(property))),
    })
}

fn material_property(path: &str) -> Option<MaterialProperty> {
    if let Some(&(_, factor)) = FACTORS.iter().find(|(known, _)| *known == path) {
        return Some(MaterialProperty::Factor(factor));
    }
    let (texture, part) = path.split_once("/extensions/KHR_texture_transform/")?;
    let &(_, slot) = SLOTS.iter().find(|(known, _)| *known == texture)?;
    match part {
        "offset" => Some(MaterialProperty::UvOffset(slot)),
        "rotation" => Some(MaterialProperty::UvRotation(slot)),
        "scale" => Some(MaterialProperty::UvScale(slot)),
        _ => None,
    }
}
