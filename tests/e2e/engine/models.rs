use serde_json::{Value, json};

use super::{scene, square, unlit};
use crate::harness::*;

#[test]
fn an_obj_has_its_texture_and_an_fbx_gets_advice() {
    let obj = "mtllib m.mtl\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl a\nf 1/1 2/2 3/3 4/4";
    let project = Project::new(&[("m.obj", obj), ("m.mtl", "newmtl a\nmap_Kd t.png"), ("m.fbx", "")]);
    assert!(project.render(&["m.obj"]).at(0.5, 0.5)[1] > 150, "it is white without its texture");
    project.write("t.png", Picture::from_fn(8, 8, |_, y| if y < 4 { RED } else { BLUE }).png());
    let picture = project.render(&["m.obj"]);
    let [[red, _, blue], [dark, _, bright]] = [0.4, 0.6].map(|y| picture.at(0.5, y));
    assert!(red > blue + 100 && bright > dark + 100);
    assert!(project.run(&["check", "m.fbx"]).stderr.contains("export the model as glTF"));
}

#[test]
fn a_mesh_without_normals_is_lit_as_it_is_with_flat_ones() {
    let corners = "positions = [[0, 0, 1], [1, 0, 0], [0, 1, 0], [-1, -1, 0]]\nindices = [0, 1, 2, 0, 2, 3, 0, 3, 1]";
    let [found, computed] = ["", "effect = \"a.effect.toml\""].map(|effect| {
        let scene = format!("{FRONT_CAMERA}[[node]]\nmesh = \"m.mesh.toml\"\nscale = [-1, 1, 1]\n{effect}");
        // An effect of the project's own has normals computed for it.
        let files = [
            ("reglow.toml", &*format!("samples = 1\n{scene}")),
            ("m.mesh.toml", corners),
            ("a.effect.toml", "shader = \"material\""),
        ];
        Project::new(&files).render(&[])
    });
    assert_ne!(found.at(0.4, 0.4), found.at(0.6, 0.5));
    found.assert_like(&computed, 2, 0.001);
}

#[test]
fn an_image_that_cannot_be_decoded_costs_only_its_texture() {
    let mut model = square(unlit([0.0, 1.0, 0.0]));
    model["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0});
    (model["textures"], model["images"]) = (json!([{"source": 0}]), json!([{"bufferView": 0}]));
    let project = scene("", "", model, &[]);
    assert!(project.run(&["check"]).stderr.contains("is not a PNG"));
    project.render(&[]).assert_at(0.5, 0.5, GREEN);
}

#[test]
fn pointers_animate_a_colour_and_visibility() {
    let mut model = square(unlit([1.0; 3]));
    let channel = |sampler: u32, pointer: &str| json!({"sampler": sampler, "target": {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}}});
    model["animations"] = json!([{
        "samplers": [{"input": 2, "output": 3, "interpolation": "STEP"}, {"input": 2, "output": 4, "interpolation": "STEP"}],
        "channels": [
            channel(0, "/materials/0/pbrMetallicRoughness/baseColorFactor"),
            channel(1, "/nodes/0/extensions/KHR_node_visibility/visible"),
        ],
    }]);
    let colours = [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0], [1.0; 4], [1.0; 4]].concat();
    let project = scene(
        "",
        "",
        model,
        &[("SCALAR", &[0.0, 1.0, 2.0, 3.0]), ("VEC4", &colours), ("SCALAR", &[1.0, 1.0, 0.0, 0.0])],
    );
    assert_eq!(["0.5", "1.5", "2.5"].map(|time| project.render(&["--time", time]).at(0.5, 0.5)), [RED, GREEN, BLACK]);
}

#[test]
fn a_node_picks_a_variant() {
    let mut model = square(unlit([1.0, 0.0, 0.0]));
    model["materials"].as_array_mut().unwrap().push(unlit([0.0, 0.0, 1.0]));
    model["extensions"] = json!({"KHR_materials_variants": {"variants": [{"name": "Navy"}]}});
    model["meshes"][0]["primitives"][0]["extensions"] =
        json!({"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}});
    scene("", "variant = \"Navy\"", model.clone(), &[]).render(&[]).assert_at(0.5, 0.5, BLUE);
    assert!(scene("", "variant = \"Nevy\"", model, &[]).run(&["check"]).stderr.contains("Navy"));
}

/// Two instances side by side, of which the right one is mirrored. Their `_TINT`s are red and blue.
fn instanced(keys: &str) -> Project {
    let mut model: Value = square(unlit([0.0, 1.0, 0.0]));
    model["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 2, "SCALE": 3, "_TINT": 4}}});
    let lists = [[0.5, 0.0, 0.0, -0.5, 0.0, 0.0], [-0.25, 0.25, 1.0, 0.25, 0.25, 1.0], [0.0, 0.0, 1.0, 1.0, 0.0, 0.0]];
    scene("", keys, model, &lists.each_ref().map(|list| ("VEC3", &list[..])))
}

#[test]
fn instances_are_placed_with_their_attributes_in_one_draw_or_in_many() {
    let picture = instanced("").render(&[]);
    assert_eq!([0.25, 0.5, 0.75].map(|x| picture.at(x, 0.5)), [GREEN, BLACK, GREEN]);
    // The green tells the instance's number, which is not 0 only if one draw has several.
    for (to_world, green) in [("vertex_to_world(instance, vec4f(), vec4f())", 255), ("u_MMatrix", 0)] {
        let shader = format!(
            "#include <reglow/vertex.wgsl>
            var<uniform> u_MMatrix: mat4x4f;
            var<uniform> u_VPMatrix: mat4x4f;
            struct Out {{ @builtin(position) clip: vec4f, @location(0) tint: vec3f }}
            @vertex fn vs(@builtin(instance_index) instance: u32, @location(0) position: vec4f, @location(1) _tint: vec3f) -> Out {{
                return Out(u_VPMatrix * {to_world} * position, _tint + vec3f(0, f32(instance), 0));
            }}
            @fragment fn fs(in: Out) -> @location(0) vec4f {{ return vec4f(in.tint, 1); }}"
        );
        let picture = instanced("effect = \"a.wgsl\"").write("a.wgsl", shader).render(&[]);
        assert_eq!([0.25, 0.75].map(|x| picture.at(x, 0.5)), [RED, [0, green, 255]], "{to_world}");
    }
}

#[test]
fn a_texture_may_use_a_third_uv_set() {
    let mut model = square(unlit([1.0; 3]));
    model["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0, "texCoord": 2});
    (model["textures"], model["images"]) = (json!([{"source": 0}]), json!([{"uri": "t.png"}]));
    model["meshes"][0]["primitives"][0]["attributes"] =
        json!({"POSITION": 0, "TEXCOORD_0": 1, "TEXCOORD_1": 1, "TEXCOORD_2": 2});
    let project = scene("", "", model, &[("VEC2", &[0.75; 8])]);
    project.write("t.png", Picture::from_fn(8, 8, |_, y| if y < 4 { RED } else { BLUE }).png());
    project.render(&[]).assert_at(0.5, 0.25, BLUE);
}

#[test]
fn a_shader_that_asks_for_the_joint_count_is_not_warned_of_missing_joints() {
    for (count, is_warned) in [("uniform int u_JointCount;", false), ("const int u_JointCount = 1;", true)] {
        let project = scene("", "effect = \"a.effect.toml\"", square(unlit([1.0; 3])), &[]);
        let body = "void main() { gl_Position = a_Position; if (u_JointCount > 0) gl_Position += a_Joints0; }";
        project.write("a.vert", format!("attribute vec4 a_Position, a_Joints0; {count} {body}"));
        project.write("a.effect.toml", "vertex = \"a.vert\"");
        assert_eq!(project.run(&["check"]).stderr.contains("`a_Joints0`, which"), is_warned);
    }
}

#[test]
fn a_model_follows_its_texture_through_a_damaged_save() {
    let mut model = square(unlit([1.0; 3]));
    model["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0});
    (model["textures"], model["images"]) = (json!([{"source": 0}]), json!([{"uri": "t.png"}]));
    let project = scene("", "", model, &[]);
    project.write("t.png", "not yet");
    let _watch = project.start(&["watch", "--output", "out.png"]);
    let shows = |colour| eventually(|| Picture::open(&project.path("out.png"))?.has(0.5, 0.5, colour));
    shows(WHITE);
    project.write("t.png", Picture::from_fn(2, 2, |_, _| RED).png());
    shows(RED);
    // The model's change shows that the damaged save has been seen.
    project.write("t.png", "damaged").write("reglow.toml", project.read("reglow.toml") + "scale = 0.5");
    eventually(|| Picture::open(&project.path("out.png"))?.has(0.1, 0.1, BLACK));
    shows(RED);
}
