//! Passes, targets and buffers.

use crate::harness::*;
use crate::render::{FLAT, TEXTURED, render_on_baseline};

const SHOW_WGSL: &str = "[[pass]]\neffect = 'show.wgsl'\nuniforms.t.target = 'a'\n";
const SHOW_GLSL: &str = "[[pass]]\neffect = 'show.frag'\nuniforms.t.target = 'a'\n";

fn project(scene: &str, files: &[(&str, &str)]) -> Project {
    let show = "uniform sampler2D t; varying vec2 v_texcoord; void main() { gl_FragColor = texture2D(t, v_texcoord); }";
    let common = [("reglow.toml", scene), ("show.wgsl", TEXTURED), ("show.frag", show), ("flat.wgsl", FLAT)];
    Project::new(&[&common, files].concat())
}

/// A GLSL shader whose colour is `expression` of the `old` texel of `t`.
fn step(expression: &str) -> String {
    let old = "vec4 old = texelFetch(t, ivec2(gl_FragCoord.xy), 0);";
    format!("#version 330\nuniform sampler2D t; out vec4 o; void main() {{ {old} o = {expression}; }}")
}

const STEP: &str = "[[pass]]\neffect = 'step.frag'\ntarget = 'a'\nuniforms.t.target = 'a'\n";

#[test]
fn a_target_is_upright_whoever_writes_and_reads_it() {
    let glsl_image =
        "#version 430\nlayout(local_size_x = 8, local_size_y = 8) in; layout(rgba8) writeonly uniform image2D o;
        void main() { imageStore(o, ivec2(gl_GlobalInvocationID), vec4(gl_GlobalInvocationID.y >= 64u, 0, 0, 1)); }";
    let wgsl_image = "@group(0) @binding(0) var o: texture_storage_2d<rgba8unorm, write>;
        @compute @workgroup_size(8, 8) fn cs(@builtin(global_invocation_id) id: vec3u) {
            textureStore(o, id.xy, vec4f(f32(id.y < 64), 0, 0, 1));
        }";
    let nodes = format!(
        "{FRONT_CAMERA}[[node]]\nmesh = 'quad'\neffect = 'flat.wgsl'\ntranslation = [0, 1, 0]\nuniforms.colour = [1, 0, 0, 1]\n\
        [target.a]\nsamples = 4\n[[pass]]\nnodes = 'all'\ntarget = 'a'\n"
    );
    for writer in [
        "[[pass]]\neffect = 'top.frag'\ntarget = 'a'\n",
        "[[pass]]\neffect = 'top.comp'\nuniforms.o.target = 'a'\n",
        "[[pass]]\neffect = 'top.wgsl'\nuniforms.o.target = 'a'\n",
        &nodes,
    ] {
        for reader in [SHOW_WGSL, SHOW_GLSL] {
            let fragment = "void main() { gl_FragColor = vec4(gl_FragCoord.y > 64., 0, 0, 1); }";
            let files = [("top.frag", fragment), ("top.comp", glsl_image), ("top.wgsl", wgsl_image)];
            let picture = project(&format!("{writer}{reader}"), &files).render(&[]);
            assert_eq!([picture.at(0.5, 0.25), picture.at(0.5, 0.75)], [RED, BLACK], "{writer}{reader}");
        }
    }
}

#[test]
fn a_pass_writes_several_targets() {
    let two = "struct Two { @location(0) a: vec4f, @location(1) b: vec4f }
        @fragment fn fs() -> Two { return Two(vec4f(1, 0, 0, 1), vec4f(0, 1, 0, 1)); }";
    let scene = format!("[[pass]]\neffect = 'two.wgsl'\ntarget = ['b', 'a']\n{SHOW_WGSL}");
    project(&scene, &[("two.wgsl", two)]).render(&[]).assert_at(0.5, 0.5, GREEN);
}

#[test]
fn depth_is_read_as_a_number_or_compared() {
    let compare = "#version 330\nuniform sampler2DShadow t; in vec2 v_texcoord; out vec4 o;
        void main() { o = vec4(texture(t, vec3(v_texcoord, .5))); }";
    for (reader, samples, on_quad, off_quad) in
        [("show.frag", 1, [75, 0, 0], RED), ("show.wgsl", 4, [75, 0, 0], RED), ("compare.frag", 1, BLACK, WHITE)]
    {
        let scene = format!(
            "{FRONT_CAMERA}[[node]]\nmesh = 'quad'\neffect = 'flat.wgsl'\ntranslation = [0, 1, 0]\nuniforms.colour = [1, 1, 1, 1]\n\
            [target.a]\nsamples = {samples}\n[[pass]]\nnodes = 'all'\ntarget = 'a'\n[[pass]]\neffect = '{reader}'\nuniforms.t.depth = 'a'"
        );
        let picture = project(&scene, &[("compare.frag", compare)]).render(&[]);
        picture.assert_at(0.5, 0.25, on_quad);
        picture.assert_at(0.5, 0.75, off_quad);
    }
}

#[test]
fn a_pass_reads_its_own_target_as_last_finished() {
    let project = project(&format!("{STEP}{STEP}{SHOW_WGSL}"), &[("step.frag", &step("old + vec4(.0625, 0, 0, 0)"))]);
    project.render(&["--frames", "4"]).assert_at(0.5, 0.5, [128, 0, 0]);
}

#[test]
fn vertices_need_no_mesh() {
    let shader =
        "@vertex fn vs(@builtin(vertex_index) v: u32, @builtin(instance_index) i: u32) -> @builtin(position) vec4f {
            return vec4f(f32(v & 1) * 0.5 + f32(i) - 1.0, f32(v >> 1) * 2.0 - 1.0, 0.5, 1.0);
        }
        @fragment fn fs() -> @location(0) vec4f { return vec4f(1); }";
    let effect = "shader = 'bars.wgsl'\nstate.topology = 'triangle-strip'";
    let scene = "[[node]]\nvertices = 4\ninstances = 2\neffect = 'bars.effect.toml'";
    let picture = project(scene, &[("bars.wgsl", shader), ("bars.effect.toml", effect)]).render(&[]);
    assert_eq!([0.1, 0.4, 0.6, 0.9].map(|x| picture.at(x, 0.5)), [WHITE, BLACK, WHITE, BLACK]);
}

#[test]
fn a_float_target_that_cannot_be_filtered_is_still_read() {
    let scene = format!("[target.a]\nformat = 'rgba32f'\n{STEP}{SHOW_WGSL}");
    let (picture, messages) = render_on_baseline(&project(&scene, &[("step.frag", &step("old + vec4(0, 1, 0, 1)"))]));
    picture.assert_at(0.5, 0.5, GREEN);
    assert!(messages.contains("cannot filter"), "{messages}");
}

#[test]
fn targets_and_buffers_outlive_other_passes_and_new_sizes() {
    let fill = |value: &str| {
        format!(
            "@group(0) @binding(0) var<storage, read_write> c: array<f32>; @compute @workgroup_size(1) fn cs() {{ c[0] = {value}; }}"
        )
    };
    let show =
        TEXTURED.replace("uv);", "uv) + vec4f(0, c[0], 0, 0);") + "@group(0) @binding(2) var<storage> c: array<f32>;";
    let last = format!("{SHOW_WGSL}uniforms.c.buffer = 'c'\n");
    let first = format!("[buffer.c]\nbytes = 4\n[[pass]]\neffect = 'fill.wgsl'\nuniforms.c.buffer = 'c'\n{STEP}{last}");
    let project = project(&first, &[("fill.wgsl", &fill("1.0")), ("step.frag", &step("vec4(1, 0, old.b, 1)"))]);
    project.write("show.wgsl", show);
    let window = project.watch();
    window.shows(YELLOW);
    let changed = "[buffer.c]\nbytes = 64\n[target.a]\nformat = 'rgba8'\nscale = 0.5\n";
    let next = format!("{changed}{}{last}", STEP.replace("step.frag", "blue.frag"));
    project.write("blue.frag", step("vec4(old.rg, 1, 1)")).write("reglow.toml", next);
    window.shows(WHITE);
}

#[test]
fn a_target_that_the_device_refuses_is_named_and_the_picture_stays() {
    let passes = format!("[[pass]]\neffect = 'flat.wgsl'\ntarget = 'a'\nuniforms.colour = [1, 0, 0, 1]\n{SHOW_WGSL}");
    let project = project(&passes, &[]);
    let mut window = project.watch();
    window.shows(RED);
    project.write("reglow.toml", format!("[target.a]\nformat = 'rgba32f'\nsamples = 16\n{passes}"));
    let error = &window.process.next("built", |event| !event.errors().is_empty()).errors()[0];
    assert_eq!((error.file.as_str(), error.line), ("reglow.toml", 2), "{error:?}");
    project.write("flat.wgsl", FLAT.replace("return colour", "return colour.grba"));
    window.shows(GREEN);
}

#[test]
fn an_edit_of_one_pass_in_twenty_compiles_one_pipeline() {
    let project = project("", &[]);
    let shader = |pass: usize, term: &str| step(&format!("old{} + {term}", " * old".repeat(pass)));
    let mut scene = String::new();
    for pass in 0..20 {
        project.write(&format!("{pass}.frag"), shader(pass, "vec4(0, 0, 1, 0)"));
        scene += &STEP.replace("step.frag", &format!("{pass}.frag"));
    }
    project.write("reglow.toml", scene + SHOW_WGSL);
    let mut window = project.watch();
    assert!(window.process.presented().pipelines_compiled >= 20);
    project.write("7.frag", shader(7, "sin(gl_FragCoord)"));
    assert_eq!(window.process.presented().pipelines_compiled, 1);
}
