//! A model's contents, and its meshes as files to edit by hand.

use std::collections::BTreeSet;

use anyhow::{Context, ensure};
use reglow_protocol::{FileName, Indices, LightKind, Model, Primitive, Semantic, Snapshot, Topology};
use serde_json::{Value, json};

use super::{Sheet, texture};
use crate::export::describe;

pub fn sheet(file: &FileName, model: &Model, snapshot: &Snapshot) -> Sheet {
    let nodes = model.nodes.iter().enumerate().map(|(index, node)| {
        let light = node.light.map(|light| match light.kind {
            LightKind::Directional => "directional",
            LightKind::Point => "point",
            LightKind::Spot { .. } => "spot",
        });
        json!({
            "index": index, "name": node.name, "parent": node.parent, "mesh": node.mesh, "skin": node.skin, "light": light,
            "camera": node.camera.map(|_| true), "instances": Some(node.instances.len()).filter(|&count| count > 0),
        })
    });
    let primitives = model.meshes.iter().enumerate().flat_map(|(index, mesh)| {
        mesh.primitives.iter().map(move |primitive| {
            json!({
                "mesh": index, "name": mesh.name, "topology": primitive.topology, "material": primitive.material,
                "vertices": primitive.vertex_count, "indices": primitive.indices.as_ref().map(|_| indices(primitive).len()),
                "attributes": Value::from_iter(primitive.attributes.keys().copied().map(describe::semantic)),
                "min": primitive.bounds.min, "max": primitive.bounds.max,
            })
        })
    });
    let materials = model.materials.iter().enumerate().map(|(index, material)| {
        json!({
            "index": index, "name": material.name, "blended": material.is_blended(), "double_sided": material.double_sided,
            "factors": material.factors, "textures": Value::from_iter(material.textures.keys().map(ToString::to_string)),
        })
    });
    let used = BTreeSet::from_iter(model.materials.iter().flat_map(|it| it.textures.values()).map(|it| &it.image));
    let images = used.into_iter().map(|id| {
        let image = snapshot.images.get(id);
        json!({ "name": id, "size": image.map(|it| &it.size[..2]), "channels": image.map(|it| texture::letters(it.channels)) })
    });
    let skins =
        model.skins.iter().enumerate().map(|(index, skin)| json!({ "index": index, "joints": skin.joints.len() }));
    let animations = model.animations.iter().enumerate().map(
        |(index, it)| json!({ "index": index, "name": it.name, "seconds": it.duration, "channels": it.channels.len() }),
    );
    (Sheet::default().fact("kind", "model").fact("file", file.as_str()))
        .table("nodes", &["index", "name", "parent", "mesh", "skin", "instances", "camera", "light"], nodes)
        .table("primitives", &["mesh", "name", "topology", "vertices", "indices", "material", "attributes"], primitives)
        .table("materials", &["index", "name", "blended", "double_sided", "textures"], materials)
        .table("images", &["name", "size", "channels"], images)
        .table("skins", &["index", "joints"], skins)
        .table("animations", &["index", "name", "seconds", "channels"], animations)
}

fn indices(primitive: &Primitive) -> Vec<u32> {
    match &primitive.indices {
        Some(Indices::U16(blob)) => {
            blob.bytes().as_chunks().0.iter().map(|it| u16::from_le_bytes(*it).into()).collect()
        }
        Some(Indices::U32(blob)) => blob.bytes().as_chunks().0.iter().map(|it| u32::from_le_bytes(*it)).collect(),
        None => (0..primitive.vertex_count).collect(),
    }
}

/// The triangles of the mesh with this name or index, in its own space, as one `*.mesh.toml`.
pub fn mesh_file(model: &Model, wanted: &str) -> anyhow::Result<String> {
    let named = model.meshes.iter().find(|mesh| mesh.name == wanted);
    let mesh = named.or_else(|| model.meshes.get(wanted.parse::<usize>().ok()?)).with_context(|| {
        let known = model.meshes.iter().enumerate().map(|(index, mesh)| format!("{index} `{}`", mesh.name));
        format!("the model has no mesh `{wanted}`; it has {}", Vec::from_iter(known).join(", "))
    })?;
    let primitives = Vec::from_iter(mesh.primitives.iter().filter(|it| it.topology == Topology::TriangleList));
    ensure!(!primitives.is_empty(), "a mesh file holds only triangles, and mesh `{wanted}` has none");
    let lists = [
        ("positions", Semantic::Position, 3, 0.0),
        ("normals", Semantic::Normal, 3, 0.0),
        ("uvs", Semantic::TexCoord(0), 2, 0.0),
        ("colors", Semantic::Color(0), 4, 1.0),
    ];
    let list = |key: &str, rows: String| format!("{key} = [\n{rows}]");
    let mut parts = Vec::new();
    for (key, semantic, components, absent) in lists {
        let row = |primitive: &Primitive, vertex: u32| {
            let value = primitive.attributes.get(&semantic).and_then(|attribute| attribute.get(vertex as usize));
            let value = value.map_or([absent; 4], |value| value.to_array());
            format!("    {:?},\n", &value.map(|number| if number.is_finite() { number } else { 0.0 })[..components])
        };
        if primitives.iter().any(|primitive| primitive.attributes.contains_key(&semantic)) {
            parts.push(list(
                key,
                primitives.iter().flat_map(|it| (0..it.vertex_count).map(move |vertex| row(it, vertex))).collect(),
            ));
        }
    }
    let (mut rows, mut first) = (String::new(), 0);
    for primitive in primitives {
        let triangle = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| first + corner);
            format!("    {a}, {b}, {c},\n")
        };
        rows.extend(indices(primitive).as_chunks().0.iter().map(triangle));
        first += primitive.vertex_count;
    }
    parts.push(list("indices", rows));
    Ok(parts.join("\n"))
}
