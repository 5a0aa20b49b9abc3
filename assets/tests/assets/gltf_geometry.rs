use base64::Engine;
use glam::{Vec4, vec4};
use reglow_assets::{Derive, read_model};
use reglow_protocol::{MemoryFiles, Primitive, Semantic, Topology};
use serde_json::{Value, json};

use crate::document::{Document, F32, U8, U16};
use crate::{SQUARE, assert_sound, corners, drawn, file, model, square};

fn primitive(document: &Document) -> Primitive {
    let mut model = model(document);
    assert_sound(&model);
    model.meshes.remove(0).primitives.remove(0)
}

#[test]
fn packed_floats_are_not_copied() {
    let file = file("m.glb", square().glb());
    let model = read_model(&file, &MemoryFiles::default(), &Derive::Normals.into()).value.unwrap().model;
    let positions = model.meshes[0].primitives[0].attributes[&Semantic::Position].data.bytes();
    assert!(file.bytes.as_ptr_range().contains(&positions.as_ptr()));
}

#[test]
fn every_mode_becomes_a_list() {
    for (mode, topology, expected) in [
        (0, Topology::PointList, vec![0, 1, 2, 3]),
        (1, Topology::LineList, vec![0, 1, 2, 3]),
        (2, Topology::LineList, vec![0, 1, 1, 2, 2, 3, 3, 0]),
        (3, Topology::LineList, vec![0, 1, 1, 2, 2, 3]),
        (5, Topology::TriangleList, vec![0, 1, 2, 1, 3, 2]),
        (6, Topology::TriangleList, vec![1, 2, 0, 2, 3, 0]),
    ] {
        let mut document = square();
        document.attribute("NORMAL", &[[0.0f32, 0.0, 1.0]; 4], F32, "VEC3");
        (document.primitive()["mode"], document.primitive()["indices"]) = (mode.into(), Value::Null);
        let primitive = primitive(&document);
        assert_eq!((primitive.topology, corners(&primitive)), (topology, expected), "mode {mode}");
    }
}

#[test]
fn quantised_interleaved_and_narrow_data_mean_the_same() {
    let mut document = square();
    let padded = SQUARE.map(|[x, y, z]| [x, y, z, 9.0].map(|value| (value * 128.0) as i8));
    let positions = document.attribute("POSITION", &padded, 5120, "VEC3");
    document.json["accessors"][positions]["normalized"] = true.into();
    document.json["bufferViews"][positions]["byteStride"] = 4.into();
    document.primitive()["indices"] = document.accessor(&[0u8, 1, 2, 0, 2, 3], U8, "SCALAR").into();
    assert_eq!(primitive(&document), primitive(&square()));

    document.attribute("COLOR_0", &[[0u16, 13107, 65535]; 4], U16, "VEC3");
    let uvs = document.attribute("TEXCOORD_1", &[[0.5f32, 2.0, 9.0]; 4], F32, "VEC2");
    document.json["bufferViews"][uvs]["byteStride"] = 12.into();
    assert_eq!(drawn(&primitive(&document), Semantic::Color(0)), [vec4(0.0, 0.2, 1.0, 1.0); 6]);
    assert_eq!(drawn(&primitive(&document), Semantic::TexCoord(1)), [vec4(0.5, 2.0, 0.0, 1.0); 6]);
}

pub fn sparse_morph() -> Document {
    let mut document = Document::new(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], &[0, 1, 2]);
    let (indices, values) = (document.view(&[2u16]), document.view(&[0.0f32, -1.0, 1.0]));
    let sparse =
        json!({"count": 1, "indices": {"bufferView": indices, "componentType": U16}, "values": {"bufferView": values}});
    let deltas =
        document.push("accessors", json!({"componentType": F32, "type": "VEC3", "count": 3, "sparse": sparse}));
    document.primitive()["targets"] = json!([{"POSITION": deltas}]);
    document
}

#[test]
fn a_sparse_morph_target_gets_its_own_flat_normals() {
    let primitive = primitive(&sparse_morph());
    assert_eq!(drawn(&primitive, Semantic::PositionMorph(0)), [Vec4::W, Vec4::W, vec4(0.0, -1.0, 1.0, 1.0)]);
    assert_eq!(drawn(&primitive, Semantic::NormalMorph(0)), [vec4(0.0, -1.0, -1.0, 1.0); 3]);
}

/// The square, with its positions and indices compressed.
pub fn meshopt_square(index_mode: &str) -> Document {
    let mut document = square();
    let filtered = meshopt::encode_filter_exp(&SQUARE, 15, meshopt::EncodeExpMode::Separate);
    let encode = if index_mode == "TRIANGLES" { meshopt::encode_index_buffer } else { meshopt::encode_index_sequence };
    for (view, bytes, count, stride, mode, filter) in [
        (0, meshopt::encode_vertex_buffer(&filtered).unwrap(), 4, 12, "ATTRIBUTES", "EXPONENTIAL"),
        (1, encode(&[0, 1, 2, 0, 2, 3], 4).unwrap(), 6, 4, index_mode, "NONE"),
    ] {
        let stored = document.view(&bytes);
        let offset = document.json["bufferViews"][stored]["byteOffset"].clone();
        document.json["bufferViews"][view]["buffer"] = 1.into();
        document.json["bufferViews"][view]["extensions"]["EXT_meshopt_compression"] = json!({
            "buffer": 0, "byteOffset": offset, "byteLength": bytes.len(),
            "count": count, "byteStride": stride, "mode": mode, "filter": filter,
        });
    }
    let fallback = json!({"EXT_meshopt_compression": {"fallback": true}});
    document.push("buffers", json!({"uri": "absent.bin", "byteLength": 72, "extensions": fallback}));
    document.json["extensionsRequired"] = json!(["EXT_meshopt_compression"]);
    document
}

#[test]
fn meshopt_gives_the_same_mesh() {
    for mode in ["TRIANGLES", "INDICES"] {
        assert_eq!(primitive(&meshopt_square(mode)), primitive(&square()));
    }
}

pub fn draco_square() -> Document {
    use draco_core::{
        DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, Mesh, MeshEncoder, PointAttribute,
    };
    let mut mesh = Mesh::new();
    mesh.set_num_points(4);
    for (kind, components, data_type, bytes) in [
        (GeometryAttributeType::Position, 3, DataType::Float32, bytemuck::bytes_of(&SQUARE)),
        (GeometryAttributeType::Color, 4, DataType::Uint8, &[0, 51, 255, 255].repeat(4)[..]),
    ] {
        let mut attribute = PointAttribute::new();
        attribute.init(kind, components, data_type, false, 4);
        attribute.buffer_mut().write(0, bytes);
        mesh.add_attribute(attribute);
    }
    mesh.set_num_faces(2);
    mesh.set_faces_from_flat_indices(&[0, 1, 2, 0, 2, 3]);
    let (mut encoder, mut encoded) = (MeshEncoder::new(), EncoderBuffer::new());
    encoder.set_mesh(mesh);
    encoder.encode(&EncoderOptions::new(), &mut encoded).unwrap();

    let mut document = square();
    document.attribute("COLOR_0", &[[0u8; 4]; 4], U8, "VEC4");
    (0..3).for_each(|accessor| document.json["accessors"][accessor]["bufferView"] = Value::Null);
    document.primitive()["extensions"]["KHR_draco_mesh_compression"] =
        json!({"bufferView": document.view(encoded.data()), "attributes": {"POSITION": 0, "COLOR_0": 1}});
    document
}

#[test]
fn draco_takes_the_meaning_of_its_numbers_from_the_accessors() {
    let decoded = primitive(&draco_square());
    assert_eq!(decoded.bounds, primitive(&square()).bounds);
    assert_eq!(drawn(&decoded, Semantic::Normal), [vec4(0.0, 0.0, 1.0, 1.0); 6]);
    assert_eq!(drawn(&decoded, Semantic::Color(0)), [vec4(0.0, 0.2, 1.0, 1.0); 6]);
}

#[test]
fn buffers_are_found_as_exporters_name_them() {
    let encoded = base64::engine::general_purpose::STANDARD.encode(square().buffer);
    for (uri, path) in [
        ("my%20mesh.bin", "models/my mesh.bin"),
        ("10% less.bin", "models/10% less.bin"),
        ("100%25.bin", "models/100%25.bin"),
        ("..\\données\\a.bin", "données/a.bin"),
        ("%E2%9D%A4.bin", "models/❤.bin"),
        (&format!("data:application/gltf-buffer;base64,{encoded}"), "unused"),
    ] {
        let mut document = square();
        document.json["buffers"][0]["uri"] = uri.into();
        let text = format!("\u{feff}{:#}", document.json).replace('\n', "\r\n");
        let files = MemoryFiles::from_iter([(path, &document.buffer)]);
        let outcome = read_model(&file("models/m.gltf", text), &files, &Derive::Normals.into());
        assert_eq!(outcome.diagnostics, []);
        assert_eq!(outcome.value.unwrap().model, model(&square()));
    }
}

#[test]
fn whole_numbers_may_be_written_as_floats() {
    let mut document = square();
    document.json["buffers"][0]["uri"] = "1.0 \"2.0\".bin".into();
    document.json["nodes"][0]["translation"] = json!([-1.0, 0.05, 1e20]);
    let files = MemoryFiles::from_iter([("1.0 \"2.0\".bin", &document.buffer)]);
    let text = document.json.to_string();
    let floats = text.replace(":0", ":0.0").replace(":48", ":4.8E+1").replace(":5126", ":5126.00");
    let [plain, floats] = [text, floats].map(|text| read_model(&file("m.gltf", text), &files, &Default::default()));
    assert_eq!(floats.diagnostics, []);
    assert_eq!(floats.value, plain.value);
}

#[test]
fn primitives_that_share_a_pool_of_vertices_copy_only_their_own() {
    let mut document = Document::new(&SQUARE.repeat(1000), &[0, 1, 2]);
    document.json["meshes"][0]["primitives"] = vec![document.primitive().clone(); 50].into();
    assert!(model(&document).meshes[0].primitives.iter().all(|primitive| primitive.vertex_count == 3));
}
