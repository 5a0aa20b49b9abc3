use glam::{Mat4, Vec2, Vec3};
use reglow_assets::ImageSource;
use reglow_protocol::{
    Blob, Factor, FileName, Filter, Interpolation, Lens, LightKind, Property, Semantic, Severity, Slot, Wrap,
};
use serde_json::{Value, json};

use crate::document::{Document, F32, U8};
use crate::{assert_sound, import, model, square};

#[test]
fn the_shown_scene_comes_first_and_depth_first() {
    let mut document = square();
    let node = |name: &str, children: &[usize]| json!({"name": name, "mesh": 0, "children": children});
    document.json["nodes"] =
        json!([node("leaf", &[]), node("hidden", &[]), node("b", &[]), node("a", &[0]), node("root", &[3, 2])]);
    let shown = |document: &Document| {
        let nodes = model(document).nodes.into_iter().filter(|node| node.mesh.is_some());
        nodes.map(|node| node.name).collect::<Vec<_>>().join(" ")
    };
    document.json["scenes"] = json!([{"nodes": [1]}, {"nodes": [4]}, {}]);
    for (scene, expected) in [(json!(1), "root a leaf b"), (json!(2), ""), (Value::Null, "hidden")] {
        document.json["scene"] = scene;
        assert_eq!(shown(&document), expected);
    }
    document.json["scenes"] = json!([]);
    assert_eq!(shown(&document), "hidden root a leaf b");
    assert_eq!(model(&document).nodes[3].parent, Some(2));
}

#[test]
fn a_long_chain_of_nodes_needs_no_deep_stack() {
    let mut document = square();
    document.json["nodes"] = (1..50_000).map(|next| json!({"children": [next]})).chain([json!({"mesh": 0})]).collect();
    assert_eq!(model(&document).nodes[49_999].parent, Some(49_998));
}

/// A little of everything that a node can carry.
pub fn rigged() -> Document {
    let mut document = square();
    let joints = document.attribute("JOINTS_0", &[[0u8, 200, 0, 0]; 4], U8, "VEC4");
    document.json["accessors"][joints]["normalized"] = false.into();
    document.attribute("WEIGHTS_0", &[[255u8, 0, 0, 0]; 4], U8, "VEC4");
    document.primitive()["targets"] = json!([{"POSITION": 0}, {"POSITION": 0}]);
    document.json["meshes"][0]["weights"] = json!([0.5]);
    let offsets = document.accessor(&[Vec3::X, Vec3::Y], F32, "VEC3");
    let matrix = Mat4::from_translation(Vec3::Z);
    document.json["nodes"] = json!([
        {"camera": 0, "matrix": matrix.to_cols_array(), "extensions": {"KHR_lights_punctual": {"light": 0}}},
        {"mesh": 0, "skin": 0, "children": [0], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": offsets}}}},
    ]);
    document.json["scenes"] = json!([{"nodes": [1]}]);
    document.json["skins"] = json!([{"joints": [0], "inverseBindMatrices": document.accessor(&[matrix], F32, "MAT4")}]);
    document.json["cameras"] =
        json!([{"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 2, "znear": 0, "zfar": 9}}]);
    document.json["extensions"] =
        json!({"KHR_lights_punctual": {"lights": [{"type": "spot", "intensity": 3, "spot": {"outerConeAngle": 0.5}}]}});
    let (times, weights) =
        (document.accessor(&[0.0f32, 2.0], F32, "SCALAR"), document.accessor(&[0.0f32; 12], F32, "SCALAR"));
    document.json["animations"] = json!([{
        "samplers": [{"input": times, "output": offsets}, {"input": times, "output": weights, "interpolation": "CUBICSPLINE"}],
        "channels": [
            {"sampler": 0, "target": {"node": 0, "path": "scale"}},
            {"sampler": 1, "target": {"node": 1, "path": "weights"}},
            {"sampler": 0, "target": {"path": "pointer"}},
        ],
    }]);
    document
}

#[test]
fn skins_animations_and_the_rest_follow_their_nodes() {
    let model = model(&rigged());
    assert_sound(&model);
    let [body, joint] = &model.nodes[..] else { panic!() };
    assert_eq!(model.skins[0].joints, [(1, Mat4::from_translation(Vec3::Z))]);
    assert_eq!((body.skin, &body.weights[..]), (Some(0), &[0.5, 0.0][..]));
    assert_eq!(body.instances, [Vec3::X, Vec3::Y].map(Mat4::from_translation));
    assert_eq!((joint.matrix, joint.transform.translation), (None, Vec3::Z));
    assert_eq!(joint.camera.unwrap().lens, Lens::Orthographic { height: 4.0 });
    let light = joint.light.unwrap();
    assert_eq!((light.kind, light.color), (LightKind::Spot { inner: 0.0, outer: 0.5 }, Vec3::splat(3.0)));

    let channels =
        model.animations[0].channels.iter().map(|channel| (channel.target, channel.property, channel.interpolation));
    let expected = [(1, Property::Scale, Interpolation::Linear), (0, Property::Weights, Interpolation::CubicSpline)];
    assert_eq!((channels.collect::<Vec<_>>(), model.animations[0].duration), (expected.into(), 2.0));
}

pub fn textured() -> Document {
    let mut document = square();
    let embedded = document.view(b"not decoded");
    document.json["images"] = json!([{"uri": "unused.png"}, {"uri": "a%20b.png"}, {"bufferView": embedded}]);
    document.json["samplers"] = json!([{"magFilter": 9728, "minFilter": 9729, "wrapT": 33648}]);
    document.json["textures"] = json!([{"source": 1, "sampler": 0}, {"source": 2}, {}]);
    let turned =
        json!({"KHR_texture_transform": {"rotation": std::f32::consts::FRAC_PI_2, "offset": [0, 3], "texCoord": 1}});
    document.json["materials"] = json!([{
        "normalTexture": {"index": 1, "scale": 2, "extensions": turned},
        "occlusionTexture": {"index": 2},
        "emissiveFactor": [1, 0.5, 0],
        "alphaMode": "BLEND",
        "pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 0]},
        "extensions": {
            "KHR_materials_emissive_strength": {"emissiveStrength": 4},
            "KHR_materials_pbrSpecularGlossiness": {"diffuseTexture": {"index": 0}, "glossinessFactor": 0.25},
        },
    }]);
    document.primitive()["material"] = 0.into();
    document
}

#[test]
fn materials_list_the_images_that_they_use_without_decoding_them() {
    let gltf = import(&textured()).value.unwrap();
    let images: Vec<_> = gltf.images.iter().map(|image| (&*image.id.0, image.source.clone())).collect();
    let embedded = ImageSource::Embedded(Blob::new("not decoded"));
    assert_eq!(images, [("a b.png#stored", ImageSource::File(FileName::new("a b.png"))), ("m.glb#image2", embedded)]);

    let material = &gltf.model.materials[0];
    assert!(material.is_blended());
    for (factor, value) in [
        (Factor::BaseColorFactor, &[1.0; 4][..]),
        (Factor::EmissiveFactor, &[4.0, 2.0, 0.0]),
        (Factor::GlossinessFactor, &[0.25]),
        (Factor::NormalScale, &[2.0]),
        (Factor::Workflow, &[1.0]),
    ] {
        assert_eq!(material.factor(factor), value, "{factor}");
    }
    assert_eq!(material.textures.keys().collect::<Vec<_>>(), [&Slot::BaseColor, &Slot::Normal]);
    let (sampling, normal) = (material.textures[&Slot::BaseColor].sampling, &material.textures[&Slot::Normal]);
    assert_eq!(
        (sampling.magnify, sampling.mipmaps, sampling.wrap),
        (Filter::Nearest, None, [Wrap::Repeat, Wrap::Mirror])
    );
    assert!(normal.uv_set == 1 && normal.uv_transform.transform_point2(Vec2::X).abs_diff_eq(Vec2::Y * 2.0, 1e-6));
    assert!(gltf.model.meshes[0].primitives[0].attributes.contains_key(&Semantic::Tangent));
}

#[test]
fn an_ignored_extension_is_a_warning() {
    let mut document = square();
    document.json["extensionsUsed"] = json!(["KHR_materials_dispersion", "KHR_materials_unlit", "ACME_notes"]);
    let outcome = import(&document);
    assert!(outcome.value.is_some());
    let found: Vec<_> = outcome.diagnostics.iter().map(|found| (found.severity, found.message.as_str())).collect();
    assert_eq!(found, [(Severity::Warning, "the model is drawn without ACME_notes, KHR_materials_dispersion")]);
}

#[test]
fn quantised_uvs_are_restored_and_each_texture_keeps_its_own_transform() {
    let mut document = textured();
    document.attribute("TEXCOORD_0", &[[0u16, 0], [4095, 0], [4095, 4095], [0, 4095]], crate::document::U16, "VEC2");
    let packed = |tiles: f32| json!({"KHR_texture_transform": {"scale": [16.0 * tiles, 16.0 * tiles]}});
    document.json["extensionsUsed"] = json!(["KHR_mesh_quantization", "KHR_texture_transform"]);
    document.json["materials"] = json!([{
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "extensions": packed(1.0)}},
        "emissiveTexture": {"index": 0, "extensions": packed(2.0)},
    }]);
    let model = model(&document);
    let corner = crate::drawn(&model.meshes[0].primitives[0], Semantic::TexCoord(0))[2];
    assert!(corner.abs_diff_eq(glam::vec4(1.0, 1.0, 0.0, 1.0), 1e-3), "{corner}");
    let tiles = [Slot::BaseColor, Slot::Emissive].map(|slot| model.materials[0].textures[&slot].uv_transform.x_axis.x);
    assert_eq!(tiles, [1.0, 2.0]);
}
