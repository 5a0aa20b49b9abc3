use super::bytes;
use crate::harness::*;

const COUNT: &str =
    "var<storage, read_write> n: array<atomic<u32>>;\n@compute @workgroup_size(1) fn f() { atomicAdd(&n[SLOT], 1u); }";

fn dumped(project: &Project, frames: &str) -> serde_json::Value {
    project.succeed(&["render", "-o", "out.png", "--frames", frames, "--dump", "n=n.json"]);
    serde_json::from_str(&project.read("n.json")).unwrap()
}

#[test]
fn passes_run_once_repeatedly_or_as_a_buffer_says() {
    let keys =
        ["dispatch = [1]\nonce = true", "dispatch = [1]\nrepeat = 5", "dispatch = { buffer = \"n\", offset = 12 }"];
    let pass =
        |(slot, keys)| format!("[[pass]]\neffect = \"{slot}.wgsl\"\n{keys}\nuniforms.n = {{ buffer = \"n\" }}\n");
    let scene = String::from_iter(keys.into_iter().enumerate().map(pass)) + "[buffer.n]\nfile = \"n.bin\"\nbytes = 28";
    let project = Project::new(&[("reglow.toml", &scene)]);
    (0..3).for_each(|slot| _ = project.write(&format!("{slot}.wgsl"), COUNT.replace("SLOT", &slot.to_string())));
    project.write("n.bin", bytes(&[10, 20, 30, 2, 3, 1], u32::to_le_bytes));
    assert_eq!(dumped(&project, "3"), serde_json::json!([11, 35, 48, 2, 3, 1, 0]));
    project.write("n.bin", [0; 32]);
    assert!(project.run(&["check"]).stderr.contains("`n.bin` has 32 bytes, more than the buffer's 28"));
}

#[test]
fn a_saved_file_is_its_buffer_s_new_content() {
    let shader = "var<storage> c: vec4f;\n@fragment fn fs() -> @location(0) vec4f { return c; }";
    let scene = "[[pass]]\neffect = \"a.wgsl\"\nuniforms.c = { buffer = \"c\" }\n[buffer.c]\nfile = \"c.bin\"";
    let project = Project::new(&[("reglow.toml", scene), ("a.wgsl", shader)]);
    let _watch = project.start(&["watch", "--output", "out.png"]);
    for colour in [RED, GREEN, RED] {
        project.write("c.bin", bytes(&[colour[0], colour[1], 0, 255].map(f32::from), f32::to_le_bytes));
        eventually(|| Picture::open(&project.path("out.png"))?.has(0.5, 0.5, colour));
    }
}

#[test]
fn targets_may_be_integers_arrays_volumes_and_cubes() {
    // Each shader stores a texel's row and layer, and the picture shows those of one texel.
    for (keys, storage, store, sampled, load) in [
        (
            "",
            "2d<r32uint, write>",
            "id.xy, vec4u(id.y + 16777217)",
            "2d<u32>",
            "vec2u(textureLoad(t, vec2(0, 1), 0).x - 16777217, 3)",
        ),
        (
            "layers = 4",
            "2d_array<rgba32sint, write>",
            "id.xy, id.z, vec4i(id.yzzz)",
            "2d_array<i32>",
            "textureLoad(t, vec2(0, 1), 3, 0).xy",
        ),
        (
            "slices = 4",
            "3d<rgba16float, write>",
            "id, vec4f(id.yzzz)",
            "3d<f32>",
            "textureLoad(t, vec3(0, 1, 3), 0).xy",
        ),
        (
            "cube = true",
            "2d_array<rgba16float, write>",
            "id.xy, id.z, vec4f(id.yzzz)",
            "cube<f32>",
            "textureSample(t, s, vec3(0, -1, 0.25)).xy",
        ),
    ] {
        let write = format!(
            "var o: texture_storage_{storage};\n@compute @workgroup_size(1) fn f(@builtin(global_invocation_id) id: vec3u) {{ textureStore(o, {store}); }}"
        );
        let read = format!(
            "var t: texture_{sampled};\nvar s: sampler;\n@fragment fn fs() -> @location(0) vec4f {{ return vec4f(vec2f({load}) / 5, 0, 1); }}"
        );
        let pass =
            |effect, name| format!("[[pass]]\neffect = \"{effect}.wgsl\"\nuniforms.{name} = {{ target = \"t\" }}\n");
        let scene = format!("{}{}[target.t]\nsize = [4, 4]\n{keys}", pass("w", "o"), pass("r", "t"));
        Project::new(&[("reglow.toml", &scene), ("w.wgsl", &write), ("r.wgsl", &read)]).render(&[]).assert_at(
            0.5,
            0.5,
            [51, 153, 0],
        );
    }
}

#[test]
fn glsl_draws_integers_and_slices_and_reads_them_the_same_way_up() {
    for (keys, kind, texel) in [
        (
            "format = \"rgba16ui\"",
            "u",
            "usampler2D t; vec4 texel() { return vec4(texelFetch(t, ivec2(0, 1), 0)) + vec4(0, 3, 0, 0); }",
        ),
        ("slices = 4", "", "sampler3D t; vec4 texel() { return texelFetch(t, ivec3(0, 1, 3), 0); }"),
    ] {
        let write = format!(
            "#version 330\nuniform int u_TargetLayer; out {kind}vec4 o; void main() {{ o = {kind}vec4(int(gl_FragCoord.y), u_TargetLayer, 0, 5); }}"
        );
        let read = format!("#version 330\nuniform {texel} out vec4 o; void main() {{ o = texel() / 5.0; }}");
        let scene = format!(
            "[[pass]]\neffect = \"w.frag\"\ntarget = \"t\"\n[[pass]]\neffect = \"r.frag\"\nuniforms.t = {{ target = \"t\" }}\n[target.t]\nsize = [4, 4]\n{keys}"
        );
        Project::new(&[("reglow.toml", &scene), ("w.frag", &write), ("r.frag", &read)]).render(&[]).assert_at(
            0.5,
            0.5,
            [51, 153, 0],
        );
    }
}

#[test]
fn a_node_feeds_its_instances_from_lists_and_buffers() {
    let vertex = "attribute vec3 a_Position, tint; attribute float shift; varying vec3 v;
        void main() { v = tint; gl_Position = vec4(a_Position * 0.2 + vec3(shift, 0, 0), 1); }";
    for (instances, last) in [("", BLUE), ("instances = { buffer = \"b\" }", BLACK)] {
        let scene = format!(
            "[[node]]\nmesh = \"quad\"\neffect = \"a.effect.toml\"\n{instances}
            attributes = {{ shift = [-0.5, 0, 0.5], tint = {{ buffer = \"b\", offset = 4, stride = 16 }} }}
            [buffer.b]\nfile = \"b.bin\""
        );
        let project = Project::new(&[
            ("reglow.toml", &scene),
            ("a.vert", vertex),
            ("a.effect.toml", "vertex = \"a.vert\"\nfragment = \"a.frag\""),
        ]);
        project.write("a.frag", "varying vec3 v; void main() { gl_FragColor = vec4(v, 1); }");
        project
            .write("b.bin", bytes(&[f32::from_bits(2), 1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1.], f32::to_le_bytes));
        let picture = project.render(&[]);
        assert_eq!([0.25, 0.5, 0.75].map(|x| picture.at(x, 0.5)), [RED, GREEN, last]);
        assert!(!project.run(&["check"]).stderr.contains("warning"));
    }
}

#[test]
fn a_barrier_that_not_all_reach_gets_a_warning_on_its_line() {
    for (body, is_divergent) in [
        ("if id < 4 {\nworkgroupBarrier(); }", true),
        ("if id < 4 { return; }\nworkgroupBarrier();", true),
        ("for (var i = id; i < 9; i += 4) {\nworkgroupBarrier(); }", true),
        ("if twice(shared_sum) > 1 {\nworkgroupBarrier(); }", true),
        ("if twice(group.x) < 4 { shared_sum = twice(id);\nworkgroupBarrier(); }", false),
        ("for (var i = 8u; i > 0; i /= 2) { if id < i { shared_sum += 1; }\nworkgroupBarrier(); }", false),
        ("for (var i = id; i < 9; i += 4) { shared_sum = i; }\nworkgroupBarrier();", false),
    ] {
        let shader = format!(
            "var<workgroup> shared_sum: u32;\nfn twice(n: u32) -> u32 {{ return 2 * n; }}
            @compute @workgroup_size(8) fn f(@builtin(local_invocation_index) id: u32, @builtin(workgroup_id) group: vec3u) {{ {body} }}"
        );
        let output = Project::new(&[("a.wgsl", &shader)]).run(&["check", "--message-format", "short"]);
        assert_eq!(
            (output.code, output.stderr.contains("a.wgsl:4:1: warning: only some invocations")),
            (0, is_divergent),
            "{body}\n{}",
            output.stderr
        );
    }
    let glsl = "layout(local_size_x = 8) in;\nvoid wait() {\nbarrier(); }\nvoid main() { if (gl_LocalInvocationID.x < 4u) wait(); }";
    assert!(
        Project::new(&[("a.comp", glsl)])
            .run(&["check", "--message-format", "short"])
            .stderr
            .contains("a.comp:3:1: warning")
    );
}

#[test]
fn a_colour_is_converted_to_the_numbers_of_its_target() {
    for (written, format, read) in [("u32", "r32f", "f32"), ("f32", "r8ui", "u32"), ("i32", "r32ui", "u32")] {
        let write = format!(
            "@fragment fn fs(@builtin(position) at: vec4f) -> @location(0) {written} {{ return {written}(3 + at.z * 0); }}"
        );
        let show = format!(
            "var t: texture_2d<{read}>;\n@fragment fn fs() -> @location(0) vec4f {{ return vec4f(f32(textureLoad(t, vec2(1), 0).x) / 5); }}"
        );
        let scene = format!(
            "[[pass]]\neffect = \"w.wgsl\"\ntarget = \"t\"\n[[pass]]\neffect = \"r.wgsl\"\nuniforms.t = {{ target = \"t\" }}
            [target.t]\nformat = \"{format}\""
        );
        let project = Project::new(&[("reglow.toml", &scene), ("w.wgsl", &write), ("r.wgsl", &show)]);
        project.render(&[]).assert_at(0.5, 0.5, [153; 3]);
    }
}

#[test]
fn the_debugger_follows_an_indirect_dispatch() {
    let shader = "var<storage, read_write> n: array<u32>;
        @compute @workgroup_size(2) fn f(@builtin(global_invocation_id) id: vec3u) { let twice = 2 * id.x; n[3] = twice; }";
    let scene = "[[pass]]\neffect = \"a.wgsl\"\ndispatch = { buffer = \"n\" }\nuniforms.n = { buffer = \"n\" }\n[buffer.n]\nfile = \"n.bin\"";
    let project = Project::new(&[("reglow.toml", scene), ("a.wgsl", shader)]);
    project.write("n.bin", bytes(&[8, 1, 1, 0], u32::to_le_bytes));
    let output = project.run(&["debug", "--invocation", "13,0,0", "--json"]);
    assert!(output.stdout.contains(r#""value":26"#), "{}{}", output.stdout, output.stderr);
}
