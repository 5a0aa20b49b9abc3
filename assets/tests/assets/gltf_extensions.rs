use reglow_assets::{ModelOptions, read_model};
use reglow_protocol::{CustomName, Factor, MaterialProperty, MemoryFiles, Property, Semantic, Slot};
use serde_json::json;

use crate::document::{Document, F32};
use crate::gltf_scenes::textured;
use crate::{drawn, file, import, model, square};

/// Each channel has one key, whose numbers are all 2.
pub fn pointed(pointers: &[(&str, &str)]) -> Document {
    let mut document = textured();
    document.json["extensions"] =
        json!({"KHR_lights_punctual": {"lights": [{"type": "point", "color": [1, 0, 0.5], "intensity": 3}]}});
    document.json["nodes"][0]["extensions"] =
        json!({"KHR_lights_punctual": {"light": 0}, "KHR_node_visibility": {"visible": false}});
    let input = document.accessor(&[0f32], F32, "SCALAR");
    let (mut samplers, mut channels) = (Vec::new(), Vec::new());
    for (index, (pointer, kind)) in pointers.iter().enumerate() {
        samplers.push(json!({"input": input, "output": document.accessor(&[[2f32; 4]], F32, kind)}));
        let target = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
        channels.push(json!({"sampler": index, "target": target}));
    }
    document.json["animations"] = json!([{"samplers": samplers, "channels": channels}]);
    document
}

#[test]
fn a_pointer_moves_what_it_names() {
    let factor = |factor| Property::Material(MaterialProperty::Factor(factor));
    let offset = Property::Material(MaterialProperty::UvOffset(Slot::Normal));
    for (pointer, kind, property, values) in [
        ("/nodes/0/scale", "VEC3", Property::Scale, &[2.0; 3][..]),
        ("/nodes/0/extensions/KHR_node_visibility/visible", "SCALAR", Property::Visible, &[2.0]),
        ("/extensions/KHR_lights_punctual/lights/0/intensity", "SCALAR", Property::LightColor, &[2.0, 0.0, 1.0]),
        ("/materials/0/emissiveFactor", "VEC3", factor(Factor::EmissiveFactor), &[8.0; 3]),
        ("/materials/0/extensions/KHR_materials_ior/ior", "SCALAR", factor(Factor::IorFactor), &[2.0]),
        ("/materials/0/normalTexture/extensions/KHR_texture_transform/offset", "VEC2", offset, &[2.0; 2]),
    ] {
        let model = model(&pointed(&[(pointer, kind)]));
        let channel = &model.animations[0].channels[0];
        assert_eq!((channel.target, channel.property, &channel.values[..]), (0, property, values));
        assert!(model.nodes[0].is_hidden);
    }
    let unknown = import(&pointed(&[("/extensions/ACME_wind/speed", "SCALAR")]));
    assert_eq!(unknown.diagnostics[0].message, "the animations are played without /extensions/ACME_wind/speed");
}

#[test]
fn a_variant_replaces_the_materials_that_it_maps() {
    let mut document = square();
    document.json["materials"] = json!([{"name": "plain"}, {"name": "gold"}]);
    document.json["extensions"] =
        json!({"KHR_materials_variants": {"variants": [{"name": "Dull"}, {"name": "Shiny"}]}});
    document.primitive()["material"] = 0.into();
    document.primitive()["extensions"] =
        json!({"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [1]}]}});
    for (variant, material) in [(None, 0), (Some("Dull"), 0), (Some("Shiny"), 1)] {
        let options = ModelOptions { variant: variant.map(String::from), ..ModelOptions::default() };
        let imported = read_model(&file("m.glb", document.glb()), &MemoryFiles::default(), &options).value.unwrap();
        assert_eq!(imported.model.meshes[0].primitives[0].material, material);
        assert_eq!(imported.variants, ["Dull", "Shiny"]);
    }
}

#[test]
fn an_extension_s_image_wins_over_the_fallback() {
    for extension in ["EXT_texture_webp", "KHR_texture_basisu"] {
        let mut document = textured();
        document.json["textures"][0]["extensions"] = json!({extension: {"source": 0}});
        assert_eq!(&*model(&document).materials[0].textures[&Slot::BaseColor].image.0, "unused.png#stored");
    }
}

#[test]
fn custom_attributes_follow_their_vertices_and_instances() {
    let mut document = square();
    document.attribute("_WIND", &[1f32, 2.0, 3.0, 4.0], F32, "SCALAR");
    let scales = document.accessor(&[[-1f32; 3], [1.0; 3], [2.0; 3]], F32, "VEC3");
    let ids = document.accessor(&[7f32, 8.0, 9.0], F32, "SCALAR");
    document.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": scales, "_ID": ids}}});
    let model = model(&document);
    let wind = drawn(&model.meshes[0].primitives[0], Semantic::from_name("_wind").unwrap());
    assert_eq!(Vec::from_iter(wind.iter().map(|value| value.x)), [1.0, 2.0, 3.0, 1.0, 3.0, 4.0]);
    let (node, id) = (&model.nodes[0], CustomName::new("_ID"));
    let instances = [0, 1, 2].map(|at| (node.instances[at].x_axis.x, node.instance_attributes[&id].get(at).unwrap().x));
    assert_eq!(instances, [(1.0, 8.0), (2.0, 9.0), (-1.0, 7.0)]);
}
