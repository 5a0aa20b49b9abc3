//! Models as exporters write them, drawn with no option given.

use serde_json::{Value, json};

use crate::harness::*;

const RED_SHADER: &str = "void main() { gl_FragColor = vec4(1, 0, 0, 1); }";

/// A model whose meshes are each the square from −1 to 1, in one of `materials`. Accessor 1 has the times 0 and 1, and
/// accessor 2 a move from the origin to 2 along Y.
fn squares(materials: &[Value], mut model: Value) -> Project {
    let numbers = [-1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0, 0, 1, 0, 0, 0, 0, 2, 0];
    let mesh = |material| json!({"primitives": [{"attributes": {"POSITION": 0}, "mode": 5, "material": material}]});
    let accessor = |start: u32, kind, count: u32| json!({"bufferView": 0, "byteOffset": 4 * start, "componentType": 5126, "type": kind, "count": count});
    (model["asset"], model["materials"]) = (json!({"version": "2.0"}), materials.into());
    model["meshes"] = (0..materials.len()).map(mesh).collect();
    model["accessors"] = json!([accessor(0, "VEC3", 4), accessor(12, "SCALAR", 2), accessor(14, "VEC3", 2)]);
    model["bufferViews"] = json!([{"buffer": 0, "byteLength": 80}]);
    model["buffers"] = json!([{"uri": "m.bin", "byteLength": 80}]);
    let scene = format!("{FRONT_CAMERA}[[node]]\nmesh = \"m.gltf\"\n");
    let project = Project::new(&[("reglow.toml", &scene), ("m.gltf", &model.to_string())]);
    project.write("m.bin", numbers.map(|number| (number as f32).to_le_bytes()).concat());
    project
}

fn unlit(colour: Rgb, mode: &str) -> Value {
    let [red, green, blue] = colour.map(|channel| channel / 255);
    let surface = json!({"baseColorFactor": [red, green, blue, 1]});
    json!({"pbrMetallicRoughness": surface, "alphaMode": mode, "doubleSided": true, "extensions": {"KHR_materials_unlit": {}}})
}

#[test]
fn a_custom_shader_keeps_double_sides_unless_its_effect_culls() {
    let project = squares(&[unlit(GREEN, "OPAQUE")], json!({"nodes": [{"mesh": 0, "rotation": [0, 1, 0, 0]}]}));
    let scene = project.write("a.frag", RED_SHADER).read("reglow.toml") + "effect = \"a.effect.toml\"\n";
    for (state, colour) in [("", RED), ("state = { blend = true }", RED), ("state = { cull = \"back\" }", BLACK)] {
        project.write("reglow.toml", &scene).write("a.effect.toml", format!("fragment = \"a.frag\"\n{state}"));
        project.render(&[]).assert_at(0.5, 0.5, colour);
    }
}

#[test]
fn animations_of_different_things_play_together_and_rivals_do_not() {
    let rise = |node: u32| json!({"samplers": [{"input": 1, "output": 2}], "channels": [{"sampler": 0, "target": {"node": node, "path": "translation"}}]});
    let mut rival = rise(0);
    rival["samplers"][0]["interpolation"] = "STEP".into();
    let part = json!({"mesh": 0, "scale": [0.2, 0.2, 0.2]});
    let nodes = json!([part, part, {"children": [0], "translation": [-0.5, 0, 0]}, {"children": [1], "translation": [0.5, 0, 0]}]);
    let project = squares(&[unlit(GREEN, "OPAQUE")], json!({"nodes": nodes, "animations": [rise(0), rival, rise(1)]}));
    let picture = project.render(&["--time", "0.25"]);
    for x in [0.25, 0.75] {
        picture.assert_at(x, 0.25, GREEN);
        picture.assert_at(x, 0.5, BLACK);
    }
}

#[test]
fn the_solid_parts_of_a_blended_model_hide_what_is_behind_them() {
    // The two squares cross, so no order of whole draws is right.
    let nodes = json!([{"mesh": 0, "rotation": [0, 0.2, 0, 0.98]}, {"mesh": 1, "rotation": [0, -0.2, 0, 0.98]}]);
    let picture = squares(&[unlit(RED, "BLEND"), unlit(BLUE, "BLEND")], json!({"nodes": nodes})).render(&[]);
    picture.assert_at(0.25, 0.5, RED);
    picture.assert_at(0.75, 0.5, BLUE);
}

#[test]
fn a_pass_without_a_vertex_stage_keeps_that_of_each_node() {
    let vertex = "attribute vec3 a_Position; uniform mat4 u_MVPMatrix; uniform float u_shift;
        void main() { gl_Position = u_MVPMatrix * vec4(0.25 * a_Position + vec3(u_shift, 0, 0), 1); }";
    let wgsl = "var<uniform> u_MVPMatrix: mat4x4f; var<uniform> u_shift: f32;
        @vertex fn vs(@location(0) a_Position: vec3f) -> @builtin(position) vec4f {
            return u_MVPMatrix * vec4f(0.25 * a_Position + vec3f(u_shift, 0, 0), 1);
        }
        @fragment fn fs() -> @location(0) vec4f { return vec4f(1); }";
    let node = |effect, shift| {
        format!("[[node]]\nmesh = \"quad\"\neffect = \"{effect}\"\nuniforms = {{ u_shift = {shift} }}\n")
    };
    let pass = "[[pass]]\nnodes = \"all\"\neffect = \"red.frag\"\n";
    let project = Project::new(&[
        ("reglow.toml", &[FRONT_CAMERA, pass, &node("a.effect.toml", -0.5), &node("b.wgsl", 0.5)].concat()),
        ("a.effect.toml", "vertex = \"a.vert\"\nfragment = \"a.frag\""),
        ("a.vert", vertex),
        ("a.frag", "void main() { gl_FragColor = vec4(1); }"),
        ("b.wgsl", wgsl),
        ("red.frag", RED_SHADER),
    ]);
    let picture = project.render(&[]);
    [(0.25, RED), (0.5, BLACK), (0.75, RED)].into_iter().for_each(|(x, colour)| picture.assert_at(x, 0.5, colour));
}

#[test]
fn a_point_is_a_square_of_its_size_and_other_primitives_have_none() {
    let vertex = "#version 330\nin vec3 a_Position; out float second;
        void main() { second = float(gl_VertexID == 1); gl_PointSize = 32.; gl_Position = vec4(a_Position, 1) * 2.; }";
    let fragment = "#version 330\nin float second; out vec4 o;
        void main() { o = vec4(greaterThan(gl_PointCoord, vec2(.5)), second, 1); }";
    let effect = |topology| format!("vertex = 'a.vert'\nfragment = 'a.frag'\nstate.topology = '{topology}'");
    let project = Project::new(&[
        ("reglow.toml", "background = [1, 1, 1]\n[[node]]\nmesh = 'a.mesh.toml'\neffect = 'a.effect.toml'"),
        ("a.mesh.toml", "positions = [[-0.5, -0.5, 0], [0.5, -0.5, 0], [0, 0.5, 0]]"),
        ("a.effect.toml", &effect("point-list")),
        ("a.vert", vertex),
        ("a.frag", fragment),
    ]);
    let picture = project.render(&[]);
    for (x, y, colour) in [(0.14, 0.64, BLACK), (0.36, 0.64, RED), (0.14, 0.86, GREEN), (0.64, 0.64, BLUE)] {
        picture.assert_at(x, y, colour);
    }
    assert_eq!(picture.pixels.iter().filter(|&&pixel| pixel == YELLOW).count(), 2 * 16 * 16);
    assert!(project.succeed(&["debug", "--vertex", "1"]).contains("second = 1.0"));

    let picture = project.write("a.effect.toml", effect("triangle-list")).render(&[]);
    assert_ne!(picture.pixels[(SIZE * 35 + SIZE / 2) as usize], WHITE);
    picture.assert_at(0.5, 0.23, WHITE);
}
