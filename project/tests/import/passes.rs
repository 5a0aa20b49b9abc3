use reglow_protocol::{LiveInput, TargetFormat, TextureSource, Work};

use crate::fixture::{Fixture, fragment};

fn project(text: &str) -> Fixture {
    Fixture::new(&[
        ("reglow.toml", text),
        ("plain.wgsl", &fragment("", "1.0")),
        ("read.wgsl", &fragment("var t: texture_2d<f32>;", "textureLoad(t, vec2(0), 0)")),
        (
            "count.wgsl",
            "var<storage, read_write> c: array<u32, 4>;\n@compute @workgroup_size(1) fn cs() { c[0] += 1u; }",
        ),
        (
            "paint.wgsl",
            "var t: texture_storage_2d<r32float, write>;\n@compute @workgroup_size(1) fn cs() { textureStore(t, vec2(0), vec4f()); }",
        ),
    ])
}

#[test]
fn wrong_passes_name_their_line() {
    let count = "[[pass]]\neffect = 'count.wgsl'\nuniforms.c.buffer = 'cells'\n";
    let paint = "[[pass]]\neffect = 'paint.wgsl'\nuniforms.t.target = 'a'\n";
    for (text, problem) in [
        (
            "[[pass]]\neffect = 'read.wgsl'\ntarget = 'scene'\nuniforms.t.target = 'scen'".into(),
            "4: error: unknown target `scen`; did you mean `scene`",
        ),
        ("[[pass]]\neffect = 'plain.wgsl'\ntarget = 'a'\n[target.b]".into(), "4: warning: no pass draws to `b`"),
        ("[[pass]]\nnodes = 'all'\ntarget = ['a', 'b']\n[target.b]\nscale = 0.5".into(), "3: error: …the same size"),
        (format!("{count}dispatch = [1]\n[buffer.cell]\nbytes = 16"), "3: error: …did you mean `cell`"),
        (format!("{count}dispatch = [1]\n[buffer.cells]\nbytes = 12"), "3: error: …12 bytes…needs 16"),
        (format!("{count}[buffer.cells]\nbytes = 16"), "2: error: …needs a `dispatch`"),
        (format!("{paint}target = 'b'"), "4: error: a compute pass has no `target`"),
        (format!("{paint}[target.a]\nformat = 'rgba8'"), "3: error: …\"rgba8\"…\"r32f\""),
        (format!("{paint}[target.a]\nsamples = 4"), "3: error: …no storage texture"),
    ] {
        project(&text).assert_problems(&[&format!("reglow.toml:{problem}")]);
    }
}

#[test]
fn a_storage_texture_makes_its_target() {
    let text = "pass = [{ effect = 'read.wgsl', uniforms.t.target = 'a' }, { effect = 'paint.wgsl', uniforms.t.target = 'a' }]";
    let scene = project(text).assert_problems(&[]).snapshot().scene;
    assert_eq!(scene.targets["a"].format, TargetFormat::R32f);
    assert!(matches!(scene.passes[1].work, Work::Compute { dispatch: None, .. }));
}

#[test]
fn only_node_passes_clear_and_test_depth_by_default() {
    let text = "background = [0, 0, 1]\npass = [{ nodes = 'all' }, { nodes = 'all', clear = false, effect = 'plain.wgsl' },\n\
        { effect = 'plain.wgsl' }, { effect = 'plain.wgsl', clear = [1, 0, 0], target = 'a' }]";
    let scene = project(text).assert_problems(&[]).snapshot().scene;
    let clears: Vec<_> = scene.passes.iter().map(|pass| pass.clear).collect();
    assert_eq!(clears, [Some([0.0, 0.0, 1.0, 1.0]), None, None, Some([1.0, 0.0, 0.0, 1.0])]);
    assert_eq!(scene.effects().map(|effect| effect.state.unwrap().pipeline.byte()).collect::<Vec<_>>(), [14, 0, 0]);
}

#[test]
fn shadertoy_tabs_run_once_they_hold_code() {
    let text = "[shadertoy]\ncommon = 'common.glsl'\nbuffer_a = { shader = 'a.glsl', channels = ['buffer_a'] }\n\
        image = { shader = 'image.glsl', channels = ['', 'buffer_a', 'keyboard'] }";
    let image = "void mainImage(out vec4 o, vec2 p) { o = K * texture(iChannel1, p) + texture(iChannel2, p); }";
    let mut fixture = Fixture::new(&[
        ("reglow.toml", text),
        ("common.glsl", "#define K 2.0"),
        ("a.glsl", "// Paste Buffer A here.\n"),
        ("image.glsl", image),
    ]);
    let labels = |fixture: &Fixture| {
        let scene = fixture.assert_problems(&[]).snapshot().scene.clone();
        scene.passes.iter().map(|pass| pass.label.clone()).collect::<Vec<_>>()
    };
    assert_eq!(labels(&fixture), ["image"]);
    assert_eq!(fixture.effect("image").bindings.textures["iChannel2"].source, TextureSource::Live(LiveInput::Keyboard));

    fixture.save("a.glsl", "void mainImage(out vec4 o, vec2 p) { o = vec4(K); }");
    assert_eq!(labels(&fixture), ["buffer_a", "image"]);
    assert_eq!(fixture.snapshot().scene.targets["buffer_a"].format, TargetFormat::Rgba32f);
    fixture
        .save("common.glsl", "#define K 2.0\nfloat f() { return nope; }")
        .assert_problems(&["common.glsl:2: error: …nope"]);
}
