//! Assets as teams ship them, compute work, and output for another engine.

mod compute;
mod emitted;
mod library;
mod materials;
mod models;
mod own_renderer;
mod textures;
mod validators;

use serde_json::{Value, json};

use crate::harness::*;

/// A glTF document of a square without normals, which fills the front camera's picture. [`scene`] writes its data.
fn square(material: Value) -> Value {
    json!({
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 5, "material": 0}]}],
        "materials": [material],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4},
            {"bufferView": 0, "byteOffset": 48, "componentType": 5126, "type": "VEC2", "count": 4},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 1024}],
        "buffers": [{"uri": "m.bin", "byteLength": 1024}],
    })
}

/// A project with `m.gltf` as its last node, which has the further `keys`. Each list is an accessor, from number 2.
fn scene(top: &str, keys: &str, mut model: Value, lists: &[(&str, &[f32])]) -> Project {
    let mut floats = vec![-1., -1., 0., 1., -1., 0., -1., 1., 0., 1., 1., 0., 0., 1., 1., 1., 0., 0., 1., 0.];
    for (kind, list) in lists {
        let count = list.len() / kind.strip_prefix("VEC").map_or(1, |size| size.parse().unwrap());
        let accessor = json!({"bufferView": 0, "byteOffset": 4 * floats.len(), "componentType": 5126, "type": kind, "count": count});
        model["accessors"].as_array_mut().unwrap().push(accessor);
        floats.extend(*list);
    }
    floats.resize(256, 0.0);
    let text = format!("{top}\n{FRONT_CAMERA}[[node]]\nmesh = \"m.gltf\"\n{keys}\n");
    let project = Project::new(&[("reglow.toml", &text), ("m.gltf", &model.to_string())]);
    project.write("m.bin", bytes(&floats, f32::to_le_bytes));
    project
}

fn bytes<T: Copy>(numbers: &[T], convert: fn(T) -> [u8; 4]) -> Vec<u8> {
    numbers.iter().copied().flat_map(convert).collect()
}

fn unlit([red, green, blue]: [f32; 3]) -> Value {
    json!({"pbrMetallicRoughness": {"baseColorFactor": [red, green, blue, 1]}, "extensions": {"KHR_materials_unlit": {}}})
}

#[track_caller]
fn assert_near(found: Rgb, wanted: Rgb, tolerance: u8) {
    assert!((0..3).all(|channel| found[channel].abs_diff(wanted[channel]) <= tolerance), "{found:?} is not {wanted:?}");
}
