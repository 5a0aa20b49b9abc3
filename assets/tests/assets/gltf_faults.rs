use reglow_assets::{Derive, read_model};
use reglow_protocol::{Diagnostic, MemoryFiles};
use serde_json::json;

use crate::gltf_geometry::{draco_square, meshopt_square, sparse_morph};
use crate::gltf_scenes::{rigged, textured};
use crate::{file, square};

fn error(name: &str, bytes: impl Into<Vec<u8>>) -> Diagnostic {
    let files = MemoryFiles::from_iter([("short.bin", [0; 8])]);
    let mut outcome = read_model(&file(name, bytes), &files, &Derive::Normals.into());
    assert!(outcome.value.is_none());
    outcome.diagnostics.remove(0)
}

#[test]
fn each_fault_is_named() {
    const MESHOPT: &str = "/bufferViews/0/extensions/EXT_meshopt_compression";
    let meshopt = || meshopt_square("TRIANGLES");
    for (mut document, object, key, value, cause) in [
        (square(), "/asset", "version", json!("1.0"), "only glTF 2"),
        (square(), "/asset", "minVersion", json!("2.1"), "a reader of glTF 2.1"),
        (square(), "", "extensionsRequired", json!(["X_new"]), "requires the extension X_new"),
        (square(), "", "scene", json!(1), "scene 1 is out of range"),
        (square(), "/nodes/0", "children", json!([0]), "nodes[0]: it is its own ancestor"),
        (square(), "", "nodes", json!([{"children": [1]}, {}, {"children": [1]}]), "already a child of node 0"),
        (square(), "/nodes/0", "mesh", json!(1), "nodes[0]: mesh 1 is out of range"),
        (square(), "/meshes/0/primitives/0/attributes", "POSITION", json!(7), "primitives[0]: accessor 7 is out of"),
        (
            square(),
            "/meshes/0/primitives/0/attributes",
            "NORMAL",
            json!(1),
            "NORMAL must be VEC3, but accessor 1 is SCALAR",
        ),
        (square(), "/meshes/0/primitives/0", "material", json!(0), "material 0 is out of range"),
        (square(), "/meshes/0/primitives/0", "mode", json!(7), "7 is not a primitive mode"),
        (square(), "/accessors/1", "componentType", json!(5126), "accessors[1]: indices must be"),
        (square(), "/accessors/0", "count", json!(3), "index 3 is out of range: there are 3 vertices"),
        (square(), "/accessors/0", "count", json!(u64::MAX), "but buffer view 0 has 48"),
        (square(), "/accessors/0", "byteOffset", json!(u64::MAX), "but buffer view 0 has 48"),
        (square(), "/bufferViews/0", "byteStride", json!(4), "their stride is 4"),
        (square(), "/bufferViews/0", "byteLength", json!(999), "bufferViews[0]: it ends at byte 999"),
        (square(), "/buffers/0", "uri", json!("absent.bin"), "cannot read absent.bin"),
        (square(), "/buffers/0", "uri", json!("short.bin"), "it needs 72 bytes, but short.bin has 8"),
        (square(), "/buffers/0", "uri", json!("data:;base64,*"), "its data is damaged"),
        (square(), "/buffers/0", "uri", json!("https://example.invalid/a.bin"), "downloads nothing"),
        (sparse_morph(), "/accessors/2", "count", json!(100_000_000), "the limit"),
        (sparse_morph(), "/accessors/2", "count", json!(2), "sparse index 2 is out of range"),
        (sparse_morph(), "/accessors/2", "count", json!(4), "POSITION has 4 values for 3 vertices"),
        (meshopt(), MESHOPT, "byteStride", json!(6), "meshopt has no"),
        (meshopt(), MESHOPT, "count", json!(1u64 << 40), "the limit"),
        (meshopt(), MESHOPT, "byteLength", json!(9), "meshopt data is damaged"),
        (draco_square(), "/bufferViews/3", "byteLength", json!(20), "Draco data is damaged"),
        (rigged(), "/skins/0", "joints", json!([]), "joint 0 is out of range"),
        (rigged(), "/skins/0", "joints", json!([0, 1]), "1 inverse bind matrices for 2 joints"),
        (
            rigged(),
            "/animations/0/samplers/1",
            "interpolation",
            json!("STEP"),
            "channels[1]: its 2 keys need 4 numbers",
        ),
        (textured(), "/textures/0", "source", json!(3), "textures[0]: image 3 is out of range"),
        (textured(), "/images/1", "uri", json!(null), "images[1]: it has neither"),
    ] {
        document.json.pointer_mut(object).unwrap()[key] = value;
        let Diagnostic { message, place, .. } = error("m.glb", document.glb());
        assert!(message.contains(cause) && place.file.as_str() == "m.glb", "{message:?} lacks {cause:?}");
    }
}

#[test]
fn a_fault_in_a_text_file_has_its_line() {
    let start = "{\n  \"asset\": {\"version\": \"2.0\"},\n  \"nodes\": [\n    {\"name\": \"é\"},\n";
    for (rest, column, cause) in [
        ("    {\"name\": \"é\",, }\n]}", 18, "not valid glTF: key must be a string"),
        ("    {\"mesh\": true}\n]}", 17, "not valid glTF: invalid type"),
        ("    {\"mesh\": 0}\n]}", 5, "nodes[1]: mesh 0 is out of range"),
    ] {
        let Diagnostic { place, message, .. } = error("m.gltf", [start, rest].concat());
        assert_eq!((place.line, place.column), (5, column), "{message}");
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_glb_cut_anywhere_is_an_error() {
    let glb = square().glb();
    assert!((0..glb.len()).all(|length| error("m.glb", &glb[..length]).is_error()));
}
