//! The library from GLSL.

use serde_json::json;

use super::{scene, square};
use crate::harness::*;

const VERTEX: &str = "#include <reglow/vertex.glsl>
    uniform mat4 u_VPMatrix;
    in vec3 a_Position, a_Normal;
    in vec4 a_Joints0, a_Weights0;
    in vec2 a_TextureCoordinate;
    out vec4 v_position;
    out vec3 v_normal;
    out vec2 v_texcoord;
    void main() {
        mat4 to_world = vertex_to_world(uint(gl_InstanceID), a_Joints0, a_Weights0);
        v_position = to_world * vec4(a_Position + vertex_morph(uint(gl_VertexID), 0u), 1.0);
        v_normal = vertex_normal(to_world, a_Normal);
        v_texcoord = a_TextureCoordinate;
        gl_Position = u_VPMatrix * v_position;
    }";

const FRAGMENT: &str = "#include <reglow/material.glsl>
    #include <reglow/output.glsl>
    #include <reglow/shade.glsl>
    in vec4 v_position;
    in vec3 v_normal;
    in vec2 v_texcoord;
    out vec4 color;
    void main() {
        MeshFragment mesh = MeshFragment(v_texcoord, v_position, v_normal, vec4(0), vec4(1), vec2(0), gl_FrontFacing);
        color = vec4(output_light(shade_surface(material_surface(mesh))), 1.0);
    }";

#[test]
fn glsl_skins_and_lights_as_the_built_in_material_does() {
    let mut model = square(
        json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicFactor": 0, "roughnessFactor": 0.4}}),
    );
    (model["textures"], model["images"]) = (json!([{"source": 0}]), json!([{"uri": "t.png"}]));
    model["meshes"][0]["primitives"][0]["attributes"] =
        json!({"POSITION": 0, "TEXCOORD_0": 1, "JOINTS_0": 2, "WEIGHTS_0": 3});
    model["nodes"] = json!([{"mesh": 0, "skin": 0}, {"rotation": [0.2, 0.3, 0, 0.9], "scale": [0.5, 0.5, 0.5]}]);
    model["skins"] = json!([{"joints": [1]}]);
    let render = |effect: &str, version: &str| {
        let keys = format!("{effect}\n[[node]]\nlight = {{ type = \"spot\", intensity = 2 }}\ntranslation = [0, 0, 1]");
        let project = scene("samples = 1", &keys, model.clone(), &[("VEC4", &[0.0; 16]), ("VEC4", &[0.25; 16])]);
        project.write("t.png", Picture::from_fn(8, 8, |_, y| if y < 4 { RED } else { BLUE }).png());
        project.write("a.vert", format!("{version}\n{VERTEX}")).write("a.frag", format!("{version}\n{FRAGMENT}"));
        project.write("a.effect.toml", "vertex = \"a.vert\"\nfragment = \"a.frag\"").render(&[])
    };
    let built_in = render("", "");
    assert!(built_in.at(0.5, 0.4)[0] > 100 && built_in.at(0.1, 0.5) == BLACK);
    for version in ["#version 330 core", "#version 310 es"] {
        render("effect = \"a.effect.toml\"", version).assert_like(&built_in, 3, 0.002);
    }
}

#[test]
fn every_twin_compiles() {
    let twins = reglow_shaders::library_paths().filter(|path| path.ends_with(".glsl"));
    let includes = String::from_iter(twins.map(|path| format!("#include <{path}>\n")));
    let shader = format!("{includes}void main() {{ gl_FragColor = vec4(srgb_to_linear(vec3(0, 1, 0)), 1); }}");
    Project::new(&[("a.frag", &shader)]).render(&["a.frag"]).assert_at(0.5, 0.5, GREEN);
}
