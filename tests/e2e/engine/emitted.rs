//! What `build --emit` keeps of the author's interface.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::validators::validate;
use crate::harness::*;

/// Builds into `out`, has the result validated, and returns the manifest.
pub fn build(project: &Project, arguments: &[&str]) -> Value {
    project.succeed(&[&["build", "-o", "out", "--emit", "spirv,wgsl,msl,hlsl"], arguments].concat());
    let manifest = serde_json::from_str(&project.read("out/reglow-manifest.json")).unwrap();
    validate(&project.path("out"), &manifest);
    manifest
}

/// Each binding's name and place, and each uniform's name and offset.
fn layout(stage: &Value) -> Vec<String> {
    let bindings = stage["bindings"].as_array().unwrap().iter();
    let lines = bindings.flat_map(|it| {
        let uniforms = it["uniforms"].as_array().into_iter().flatten();
        let uniforms = uniforms.map(|it| format!("{} at {}", it["name"].as_str().unwrap(), it["offset"]));
        [format!("{} in {},{}", it["name"].as_str().unwrap(), it["group"], it["binding"])].into_iter().chain(uniforms)
    });
    lines.collect()
}

#[test]
fn wgsl_keeps_its_places_offsets_and_names_whatever_its_body_reads() {
    for body in ["vec4f(material.rim)", "material.tint * textureSample(map0, linear, uv) * material.gloss * extra"] {
        let shader = format!(
            "struct Material {{ tint: vec4f, @size(32) gloss: f32, rim: f32 }}
            @group(2) @binding(5) var<uniform> material: Material;
            @group(1) @binding(3) var map0: texture_2d<f32>;
            @group(1) @binding(7) var linear: sampler;
            var<uniform> extra: f32;
            @fragment fn shade2(@location(6) uv: vec2f) -> @location(0) vec4f {{ var map0_copy = 1; return {body}; }}"
        );
        let project = Project::new(&[("a.wgsl", &shader)]);
        let manifest = build(&project, &["a.wgsl"]);
        let stage = &manifest["effects"]["a"]["stages"]["fragment"];
        let places = [
            "material in 2,5",
            "material.tint at 0",
            "material.gloss at 16",
            "material.rim at 48",
            "map0 in 1,3",
            "linear in 1,7",
            "extra in 0,0",
        ];
        assert_eq!(layout(stage)[..7], places);
        assert_eq!(
            stage["entry_points"],
            json!({"spirv": "shade2", "wgsl": "shade2", "msl": "shade2", "hlsl": "shade2"})
        );
        let wgsl = project.read("out/wgsl/a.frag.wgsl");
        assert!(wgsl.contains("@size(32) gloss: f32") && wgsl.contains("fn shade2(@location(6) uv:"), "{wgsl}");
        assert!(project.read("out/wgsl/a.vert.wgsl").contains("@location(6)"));
        assert!(fs::read(project.path("out/spirv/a.frag.spv")).unwrap().windows(6).any(|it| it == b"gloss\0"));
        if body.contains("map0") {
            let hlsl = project.read("out/hlsl/a.frag.hlsl");
            assert!(
                hlsl.contains(" : register(s7, space1);")
                    && hlsl.contains("map0 : register(t3, space1)")
                    && !hlsl.contains("Heap"),
                "{hlsl}"
            );
        }
    }
}

#[test]
fn glsl_keeps_what_it_states_and_the_rest_follows_its_declarations() {
    let vertex =
        "#version 450\nlayout(location = 3) in vec3 a_Position; in vec2 a_TextureCoordinate; in ivec4 a_Joints0;
        layout(location = 5) out vec2 uv; out float fog;
        void main() { uv = a_TextureCoordinate; fog = 1.0; gl_Position = vec4(a_Position, 1); }";
    let fragment = "#version 450
        struct Lamp { vec3 colour; bool on; };
        layout(std140, binding = 2) uniform Look { float gains[2]; mat2 turn; Lamp lamps[2]; layout(offset = 112) float rim; };
        uniform float first; uniform vec3 second;
        uniform sampler2D idle; layout(binding = 4) uniform sampler2D map;
        in float fog; layout(location = 5) in vec2 uv; out vec4 color;
        void main() { color = vec4(second, rim); if (lamps[1].on && fog > gains[1]) color = texture(map, turn * uv); }";
    let project = Project::new(&[("a.vert", vertex), ("a.frag", fragment)]);
    let effect = &build(&project, &["a.vert", "a.frag"])["effects"]["a"];
    let block = "gains at 0, turn at 32, lamps[0].colour at 64, lamps[0].on at 76, lamps[1].colour at 80, lamps[1].on at 92, rim at 112";
    let textures = "idle in 0,6, idle_sampler in 0,7, map in 0,4, map_sampler in 0,8, reglow_target_size in 0,9";
    let stage = &effect["stages"]["fragment"];
    assert_eq!(
        layout(stage).join(", "),
        format!("fragment_uniforms in 0,5, first at 0, second at 16, Look_block in 0,2, {block}, {textures}")
    );
    assert_eq!(stage["bindings"][5]["combined"], json!({"group": 0, "binding": 4}));
    let attributes = effect["attributes"].as_array().unwrap().iter().map(|it| json!([it["location"], it["type"]]));
    assert_eq!(Value::from_iter(attributes), json!([[3, "vec3"], [0, "vec2"], [1, "ivec4"]]));
    assert!(project.read("out/hlsl/a.frag.hlsl").contains("SamplerState map_sampler : register(s4, space0);"));
}

#[test]
fn vulkan_s_sets_samplers_and_push_constants_stay() {
    let shader = "#version 450
        layout(push_constant) uniform Push { vec4 tint; } push;
        layout(set = 1, binding = 0) uniform texture2D near; layout(set = 1, binding = 1) uniform texture2D far;
        layout(set = 2, binding = 3) uniform sampler both;
        layout(location = 0) in vec2 uv; layout(location = 0) out vec4 color;
        void main() { color = push.tint * texture(sampler2D(near, both), uv) * texture(sampler2D(far, both), uv); }";
    let manifest = build(&Project::new(&[("a.frag", shader)]), &["a.frag"]);
    let stage = &manifest["effects"]["a"]["stages"]["fragment"];
    assert_eq!(layout(stage)[..5], ["push in 0,0", "push.tint at 0", "near in 1,0", "far in 1,1", "both in 2,3"]);
    assert_eq!(
        [&stage["bindings"][0]["push_constant"], &stage["bindings"][3]["kind"]],
        [&json!(true), &json!("sampler")]
    );
}

#[test]
fn y_is_negated_in_spirv_unless_it_is_kept() {
    let project = Project::new(&[("a.frag", "void main() { gl_FragColor = vec4(1); }")]);
    let [negated, kept] = [&["a.frag"][..], &["a.frag", "--keep-y"]].map(|arguments| {
        let stated =
            build(&project, arguments)["effects"]["a"]["stages"]["vertex"]["spirv_negates_y"].as_bool().unwrap();
        // The first word of an `OpFNegate`.
        (stated, fs::read(project.path("out/spirv/a.vert.spv")).unwrap().chunks(4).any(|word| word == [127, 0, 4, 0]))
    });
    assert_eq!([negated, kept], [(true, true), (false, false)]);
}

#[test]
fn every_example_and_template_is_valid_for_other_engines() {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR"));
    let projects = fs::read_dir(repository.join("examples")).unwrap().map(|entry| entry.unwrap().path());
    for example in projects.filter(|path| path.join("reglow.toml").exists()) {
        build(&Project::empty(), &[example.to_str().unwrap()]);
    }
    for template in ["glsl", "wgsl", "model", "shadertoy", "volume"] {
        let project = Project::empty();
        project.succeed(&["init", template]);
        build(&project, &[]);
    }
}

#[test]
fn push_constants_are_packed_tightly_and_row_major_matrices_by_rows() {
    let shader = "#version 450
        layout(push_constant) uniform Push { float gains[3]; mat2 turn; float last; } push;
        layout(binding = 1, row_major) uniform Look { mat3x2 skew; float rim; } look;
        layout(location = 0) out vec4 color;
        void main() { color = vec4(push.gains[2] * push.turn[1], look.skew[2]); }";
    let manifest = build(&Project::new(&[("a.frag", shader)]), &["a.frag"]);
    let bindings = &manifest["effects"]["a"]["stages"]["fragment"]["bindings"];
    let uniforms = [0, 1].into_iter().flat_map(|block| bindings[block]["uniforms"].as_array().unwrap());
    let places = Value::from_iter(uniforms.map(|it| json!([it["offset"], it["item_stride"], it["column_stride"]])));
    assert_eq!(places, json!([[0, 4, null], [16, null, 8], [32, null, null], [0, null, 4], [32, null, null]]));
}

#[test]
fn a_std140_buffer_keeps_its_offsets_or_is_refused() {
    let project = |members: &str| {
        let shader = format!(
            "#version 450\nlayout(local_size_x = 1) in; struct Boid {{ vec2 place; }};
            layout(std140, binding = 0) buffer Flock {{ {members} Boid boids[]; }} flock;
            void main() {{ flock.boids[1].place.x += 1.0; }}"
        );
        Project::new(&[("a.comp", &shader)])
    };
    let kept = project("uint count;");
    build(&kept, &["a.comp"]);
    let wgsl = kept.read("out/wgsl/a.comp.wgsl");
    assert!(wgsl.contains("@size(16) place") && wgsl.contains("@size(16) count"), "{wgsl}");
    let refused = project("float gains[2];").run(&["build", "a.comp", "-o", "out", "--emit", "spirv"]);
    assert!(refused.code == 1 && refused.stderr.contains("declare it `std430`"), "{}", refused.stderr);
}

#[test]
fn an_override_stays_one_in_wgsl() {
    let shader = "@id(3) override gain: f32 = 2.0; override width = 4u; var<workgroup> sums: array<f32, 4>;
        @compute @workgroup_size(width) fn f() { sums[0] = gain * 2; }";
    let project = Project::new(&[("a.wgsl", shader)]);
    build(&project, &["a.wgsl"]);
    let wgsl = project.read("out/wgsl/a.comp.wgsl");
    assert!(wgsl.contains("@id(3)") && wgsl.contains("override gain"), "{wgsl}");
    build(project.write("a.wgsl", shader.replace("f32, 4", "f32, width")), &["a.wgsl"]);
}
