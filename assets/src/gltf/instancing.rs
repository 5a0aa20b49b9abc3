//! `EXT_mesh_gpu_instancing`.

use glam::{Mat4, Quat, Vec3, Vec4};
use reglow_protocol::{Attribute, CustomName, ModelNode};

use super::accessor::Reader;
use super::fault::{Checked, Fault, item};
use super::primitive::CUSTOM_KINDS;
use super::schema::{Attributes, Kind};
use crate::data;

pub fn rotation(values: [f32; 4]) -> Quat {
    Vec4::from(values).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

/// Gives a node its instances. One that asks for none loses its mesh.
pub fn read(reader: &Reader, attributes: &Attributes, node: &mut ModelNode) -> Checked<()> {
    let Some(&any) = attributes.values().next() else { return Ok(()) };
    let count = item(&reader.document.accessors, any, "accessor")?.count;
    reader.budget.spend(count, size_of::<Mat4>())?;
    let list = |name: &str, kind: Kind, default: &[f32]| {
        let Some(&accessor) = attributes.get(name) else { return Ok(default.repeat(count)) };
        let values = reader.values(accessor, kind, name)?;
        match values.len() / kind.components() {
            found if found == count => Ok(values),
            found => Err(Fault::new(format!("{name} has {found} values for {count} instances"))),
        }
    };
    let translations = list("TRANSLATION", Kind::Vec3, &[0.0; 3])?;
    let rotations = list("ROTATION", Kind::Vec4, &[0.0, 0.0, 0.0, 1.0])?;
    let scales = list("SCALE", Kind::Vec3, &[1.0; 3])?;
    let parts = translations.as_chunks().0.iter().zip(rotations.as_chunks().0).zip(scales.as_chunks::<3>().0);
    let matrices = Vec::from_iter(parts.map(|((&translation, &turn), &scale)| {
        Mat4::from_scale_rotation_translation(scale.into(), rotation(turn), Vec3::from_array(translation))
    }));

    // Mirrored instances wind the other way, so they need a draw of their own.
    let mut order = Vec::from_iter(0..count);
    order.sort_by_cached_key(|&instance| matrices[instance].determinant() < 0.0);
    node.instances = order.iter().map(|&instance| matrices[instance]).collect();
    node.mesh = node.mesh.filter(|_| count > 0);
    for (name, &accessor) in attributes.iter().filter(|(name, _)| name.starts_with('_')) {
        let Ok(kind) = reader.accessor(accessor, CUSTOM_KINDS, name).map(|accessor| accessor.kind) else { continue };
        let (values, width) = (list(name, kind, &[])?, kind.components());
        let data =
            data::blob(order.iter().flat_map(|&instance| &values[instance * width..][..width]).copied().collect());
        node.instance_attributes.insert(CustomName::new(name), Attribute { components: width as u8, data });
    }
    Ok(())
}
