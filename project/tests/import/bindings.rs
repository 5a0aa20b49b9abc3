use reglow_protocol::{Bindings, Builtin, Filter, Origin, Scalar, Semantic, Source, TextureSource, Wrap};

use crate::fixture::{Fixture, MODEL_DATA, fragment, image, model};

const PARAMS: &str = "[params]\ngain = 5\nhalf = 0.5\npair = [1, 2]\nlamp = { power = 2, target = [1, 2] }\n";

/// A full-screen GLSL pass, with `uniforms` on line 3.
fn pass(declarations: &str, expression: &str, uniforms: &str) -> Fixture {
    let shader = format!("#version 330\n{declarations}\nout vec4 o;\nvoid main() {{ o = vec4({expression}); }}");
    let project = format!("[[pass]]\neffect = 'a.frag'\nuniforms = {{ {uniforms} }}\n{PARAMS}");
    Fixture::new(&[("reglow.toml", &project), ("a.frag", &shader), ("t.hdr", &image('a'))])
}

/// As `name@start=source`.
fn describe(bindings: &Bindings) -> String {
    let parts = bindings.uniforms.iter().flat_map(|(name, parts)| parts.iter().map(move |part| (name, part)));
    let described = parts.map(|(name, part)| match &part.source {
        Source::Value(numbers) => format!("{name}@{}={numbers:?}", part.start).replace(".0", ""),
        Source::Param { name: param, skip } => format!("{name}@{}={param}+{skip}", part.start),
        other => format!("{name}@{}={other:?}", part.start),
    });
    described.collect::<Vec<_>>().join(" ")
}

const ARRAY: (&str, &str) = ("uniform float w[2];", "w[0] + w[1]");
const LAMP: (&str, &str) = ("struct L { float power; vec2 target; }; uniform L l;", "l.power + l.target.x");
const POINTS: (&str, &str) = ("struct P { float x; }; uniform P p[2];", "p[0].x + p[1].x");
const MATRIX: (&str, &str) = ("uniform mat2 m;", "m[0], m[1]");
const FLOAT: (&str, &str) = ("uniform float k;", "k");
const TEXTURE: (&str, &str) = ("uniform sampler2D t;", "texture(t, vec2(0))");

#[test]
fn the_type_decides_how_a_value_is_read() {
    for ((declarations, expression), uniforms, expected) in [
        (ARRAY, "w = [1, 2.5]", "w@0=[1, 2.5]"),
        (ARRAY, "'w[1]' = 7, w = [1, 2]", "w@0=[1, 2] w@1=[7]"),
        (ARRAY, "w = { link = 'pair' }", "w@0=pair+0"),
        (ARRAY, "'w[1]' = { link = 'pair[1]' }", "w@1=pair+1"),
        (ARRAY, "w = [{ link = 'gain' }, 2]", "w@0=gain+0 w@1=[2]"),
        (LAMP, "l = { power = 1, target = [2, 3] }", "l.power@0=[1] l.target@0=[2, 3]"),
        (LAMP, "l.power = 1, 'l.target' = { link = 'pair' }", "l.power@0=[1] l.target@0=pair+0"),
        (LAMP, "l = { link = 'lamp' }", "l.power@0=lamp.power+0 l.target@0=lamp.target+0"),
        (POINTS, "p = [{ x = 1 }, { x = 2 }]", "p[0].x@0=[1] p[1].x@0=[2]"),
        (POINTS, "'p[0]'.x = 1, 'p[1].x' = { builtin = 'time' }", "p[0].x@0=[1] p[1].x@0=Builtin(Time)"),
        (MATRIX, "m = [[1, 2], [3, 4]], 'm[1][0]' = 9", "m@0=[1, 2, 3, 4] m@2=[9]"),
        (MATRIX, "m = { builtin = 'inverse_view' }", "m@0=Builtin(InverseView)"),
        (FLOAT, "k = { builtin = 'roughness_factor' }", "k@0=Factor(RoughnessFactor)"),
        (("uniform float k = 2.0;", "k"), "k = 3", "k@0=[3]"),
        (("uniform bvec2 b;", "b.x"), "b = [true, 0]", "b@0=[1, 0]"),
        (("uniform float u_time;", "u_time"), "u_time = 3", "u_time@0=[3]"),
        (("uniform float idle; uniform float k = 2.0;", "k"), "idle = [1, 2]", ""),
    ] {
        let fixture = pass(declarations, expression, uniforms);
        assert_eq!(describe(&fixture.assert_problems(&[]).effect("a.frag").bindings), expected, "{uniforms}");
    }
}

#[test]
fn a_wrong_value_is_an_error_on_its_line() {
    for ((declarations, expression), uniforms, words) in [
        (ARRAY, "w = [1, 2, 3]", "`float[2]`, takes 2 values, but this has 3"),
        (ARRAY, "'w[2]' = 1", "no item 2"),
        (ARRAY, "w = { link = 'gain' }", "the parameter `gain` has 1"),
        (FLOAT, "k = true", "of type `float`, found `true`"),
        (FLOAT, "k = 't.hdr'", "of type `float`"),
        (FLOAT, "k = { link = 'gian' }", "did you mean `gain`"),
        (FLOAT, "k = { lnk = 'gain' }", "did you mean `link`"),
        (FLOAT, "k = { builtin = 'tiem' }", "did you mean `time`"),
        (FLOAT, "k = { builtin = 'view' }", "is a matrix"),
        (MATRIX, "m = { builtin = 'view', pass = 'shadow' }", "unknown pass `shadow`"),
        (("uniform int i;", "i"), "i = { link = 'half' }", "whole numbers"),
        (("uniform uint i;", "i"), "i = -1", "from 0"),
        (POINTS, "p = [{ x = 1 }, { x = 2 }, { x = 3 }]", "no item 2"),
        (("uniform mat4 uViewMatrix;", "uViewMatrix[0]"), "'uViewMatrix[0]' = [1, 2, 3, 4]", "Reglow sets"),
        (("uniform uModelBlock { mat4 world; };", "world[0]"), "world = 1", "Reglow sets `world`"),
        (("", "1"), "uCameraBlock.view = 1", "Reglow sets"),
        (("", "1"), "u_resolution = [1, 1]", "Reglow sets"),
        (TEXTURE, "t = 1", "a file or a table"),
        (TEXTURE, "t = 'absent.png'", "cannot read `absent.png`"),
        (TEXTURE, "t = 'keybaord'", "did you mean `keyboard`"),
        (TEXTURE, "t = { file = 't.hdr', wrap = 'clam' }", "did you mean `clamp`"),
        (TEXTURE, "t = { file = 't.hdr', target = 'a' }", "exactly one"),
        (TEXTURE, "t = { layers = ['t.hdr'] }", "is a 2D texture"),
        (("uniform samplerCube t;", "texture(t, vec3(1))"), "t = { layers = ['t.hdr'] }", "is a cube map"),
        (("uniform sampler2DShadow t;", "texture(t, vec3(1))"), "t = 't.hdr'", "is a depth texture"),
    ] {
        pass(declarations, expression, uniforms).assert_problems(&[&format!("reglow.toml:3: error: …{words}")]);
    }
}

#[test]
fn unset_and_unknown_names_are_warnings() {
    let fixture = pass("uniform float gain;\nuniform sampler2D t;", "gain * texture(t, vec2(0))", "gian = 1");
    fixture.assert_problems(&[
        "a.frag:2: warning: `gain`…zero",
        "a.frag:3: warning: `t`…black",
        "reglow.toml:3: warning: …`gian`; did you mean `gain`",
    ]);
}

#[test]
fn a_node_overrides_its_effect_and_each_path_is_relative_to_its_own_file() {
    let declarations =
        "struct U { tint: vec2f, gain: f32 }\nvar<uniform> u: U;\nvar a: texture_2d<f32>;\nvar b: texture_2d<f32>;";
    let shader = fragment(declarations, "u.tint, u.gain, textureLoad(a, vec2(0), 0).r + textureLoad(b, vec2(0), 0).r");
    let fixture = Fixture::new(&[
        (
            "reglow.toml",
            "[[node]]\nmesh = 'quad'\neffect = 'fx/e.effect.toml'\nuniforms = { 'u.tint[1]' = 9, gain = 4, b = 't.hdr' }",
        ),
        (
            "fx/e.effect.toml",
            "shader = 'a.wgsl'\n[uniforms]\ntint = [1, 2]\nu.gain = 3\na = 't.hdr'\nb = 'replaced.png'",
        ),
        ("fx/a.wgsl", &shader),
        ("fx/t.hdr", &image('a')),
        ("t.hdr", &image('b')),
    ]);
    let bindings = fixture.assert_problems(&[]).effect("quad").bindings;
    assert_eq!(describe(&bindings), "u.gain@0=[4] u.tint@0=[1, 2] u.tint@1=[9]");
    assert_eq!(fixture.snapshot().images.keys().map(|id| &*id.0).collect::<Vec<_>>(), ["fx/t.hdr", "t.hdr"]);
}

#[test]
fn textures_default_to_upright() {
    let glsl = "uniform sampler2D t; void main() { gl_FragColor = texture2D(t, vec2(0)); }";
    let toy = "uniform sampler2D t; void mainImage(out vec4 o, vec2 p) { o = texture(t, p); }";
    let wgsl = fragment("var t: texture_2d<f32>;", "textureLoad(t, vec2(0), 0)");
    let (screen, mesh, file, target) = ("[[pass]]", "[[node]]\nmesh = 'quad'", "'t.hdr'", "{ target = 'a' }");
    for (user, name, shader, value, expected) in [
        (screen, "a.frag", glsl, file, (Origin::BottomLeft, Wrap::Repeat, None)),
        (screen, "a.frag", toy, file, (Origin::BottomLeft, Wrap::Repeat, Some(Filter::Linear))),
        (screen, "a.frag", toy, target, (Origin::BottomLeft, Wrap::Clamp, None)),
        (screen, "a.wgsl", &wgsl, file, (Origin::TopLeft, Wrap::Repeat, None)),
        (mesh, "a.frag", glsl, file, (Origin::TopLeft, Wrap::Repeat, None)),
        (mesh, "a.frag", glsl, target, (Origin::BottomLeft, Wrap::Clamp, None)),
        (mesh, "a.wgsl", &wgsl, target, (Origin::TopLeft, Wrap::Clamp, None)),
        (
            screen,
            "a.frag",
            glsl,
            "{ target = 'a', origin = 'top-left', wrap = 'mirror' }",
            (Origin::TopLeft, Wrap::Mirror, None),
        ),
    ] {
        let project =
            format!("{user}\nname = 'it'\neffect = '{name}'\nuniforms.t = {value}\n[[pass]]\nnodes = []\ntarget = 'a'");
        let fixture = Fixture::new(&[("reglow.toml", &project), (name, shader), ("t.hdr", &image('a'))]);
        let texture = &fixture.assert_problems(&[]).effect("it").bindings.textures["t"];
        assert_eq!((texture.origin, texture.sampling.wrap[0], texture.sampling.mipmaps), expected, "{project}");
    }
}

#[test]
fn a_parameter_takes_the_type_of_its_uniform() {
    let scene = pass("uniform int i; uniform vec2 v;", "v, i, 0", "i = { link = 'gain' }, v = { link = 'pair' }")
        .snapshot()
        .scene;
    assert_eq!(["gain", "pair"].map(|name| scene.params[name].scalar), [Scalar::Int, Scalar::Float]);
}

fn on_model(keys: &str, vertex_inputs: &str, position: &str) -> Fixture {
    let vertex = format!("#version 330\n{vertex_inputs}\nvoid main() {{ gl_Position = {position}; }}");
    Fixture::new(&[
        ("reglow.toml", &format!("[[node]]\nmesh = 'm.gltf'\n{keys}")),
        ("m.gltf", &model(r#"{ "uri": "t.hdr" }"#)),
        ("m.bin", MODEL_DATA),
        ("t.hdr", &image('a')),
        ("e.effect.toml", "vertex = 'a.vert'"),
        ("a.vert", &vertex),
        ("glow.wgsl", &fragment("var<uniform> glow: f32;", "glow")),
    ])
}

#[test]
fn a_model_is_checked_against_what_is_asked_of_it() {
    let (effect, plain) = ("effect = 'e.effect.toml'", ("in vec4 a_Position;", "a_Position"));
    let second_uv = ("in vec4 a_TextureCoordinate1, a_Color;", "a_TextureCoordinate1 * a_Color");
    let cases: [(_, _, &[&str]); 9] = [
        ("animation = 'Run'\nmaterials.Eyes = 'glow.wgsl'\nuniforms.glow = 1", plain, &[]),
        ("animation = 'run'", plain, &["reglow.toml:3: error: …did you mean `Run`"]),
        ("animation = 1", plain, &["reglow.toml:3: error: …no animation 1"]),
        ("materials.Eye = 'e.effect.toml'", plain, &["reglow.toml:3: error: …did you mean `Eyes`"]),
        ("effect = 'mip'", plain, &["reglow.toml:3: error: …`volume`"]),
        (effect, ("uniform mat4 u_jointMat[2];", "u_jointMat[0][0]"), &[]),
        (effect, ("uniform mat4 u_jointMat[1];", "u_jointMat[0][0]"), &["reglow.toml:3: error: `u_jointMat`…1…2"]),
        (effect, second_uv, &["reglow.toml:3: warning: …`a_TextureCoordinate1`"]),
        ("materials.Eyes = 'e.effect.toml'", second_uv, &[]),
    ];
    for (keys, (inputs, position), problems) in cases {
        on_model(keys, inputs, position).assert_problems(problems);
    }
}

#[test]
fn tangents_multisampling_and_the_environment_come_only_when_needed() {
    for (keys, input, expected) in [
        ("", "a_Position", (false, true, true)),
        ("effect = 'e.effect.toml'", "a_Position", (false, false, false)),
        ("effect = 'e.effect.toml'", "a_Tangent", (true, false, false)),
        ("[[pass]]\nnodes = 'all'\ntarget = 'a'", "a_Position", (false, false, true)),
    ] {
        let snapshot = on_model(keys, &format!("in vec4 {input};"), input).assert_problems(&[]).snapshot();
        let attributes = &snapshot.models.values().next().unwrap().meshes[0].primitives[0].attributes;
        let has_environment = snapshot.scene.environment.as_ref().is_some_and(|id| snapshot.images.contains_key(id));
        assert_eq!(
            (attributes.contains_key(&Semantic::Tangent), snapshot.scene.multisampled, has_environment),
            expected
        );
    }
}

#[test]
fn a_volume_gets_its_texture_threshold_and_planes() {
    let project = "[[node]]\nvolume = { file = 'v.raw', size = [2, 1, 1], type = 'u8' }\neffect = 'accumulate'";
    let fixture = Fixture::new(&[("reglow.toml", project), ("v.raw", "az")]);
    let (snapshot, effect) = (fixture.assert_problems(&[]).snapshot(), fixture.effect("v.raw"));
    let TextureSource::Image(id) = &effect.bindings.textures["u_volume"].source else { panic!() };
    assert_eq!((snapshot.images[id].size, snapshot.scene.camera.far), ([2, 1, 1], Some(10.0)));
    assert_eq!(
        (describe(&effect.bindings).as_str(), effect.state.unwrap().pipeline.byte()),
        ("u_density@0=[1] u_threshold@0=[0.1]", 15)
    );
}

#[test]
fn a_builtin_can_come_from_another_pass() {
    let project = "pass = [{ nodes = [] }, { name = 'sun', nodes = [] },\n\
        { effect = 'a.wgsl', uniforms.m = { builtin = 'view_projection', pass = 'sun' } }]";
    let fixture = Fixture::new(&[("reglow.toml", project), ("a.wgsl", &fragment("var<uniform> m: mat4x4f;", "m[0]"))]);
    assert_eq!(
        fixture.effect("a.wgsl").bindings.uniforms["m"][0].source,
        Source::OfPass(Builtin::ViewProjection, fixture.snapshot().scene.passes[1].id)
    );
}

#[test]
fn a_missing_file_is_reported_where_it_is_named() {
    let project =
        "environment = 'sky.hdr'\n[[node]]\nmesh = 'm.glb'\neffect = 'a.frag'\n[[pass]]\neffect = 'e.effect.toml'";
    Fixture::new(&[("reglow.toml", project), ("e.effect.toml", "\nfragment = 'b.frag'")]).assert_problems(&[
        "e.effect.toml:2: error: cannot read `b.frag`",
        "reglow.toml:1: error: cannot read `sky.hdr`",
        "reglow.toml:3: error: cannot read `m.glb`",
        "reglow.toml:4: error: cannot read `a.frag`",
    ]);
}

#[test]
fn a_fault_in_a_mesh_file_has_its_line() {
    let mesh = "positions = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]\nindices = [0, 1,\n3]";
    let fixture =
        Fixture::new(&[("reglow.toml", "node = [{ mesh = 'a.mesh.toml' }, { mesh = 'qaud' }]"), ("a.mesh.toml", mesh)]);
    fixture.assert_problems(&["a.mesh.toml:3: error: index 3", "reglow.toml:1: error: …did you mean `quad`"]);
}

#[test]
fn a_cube_needs_square_faces_of_one_size() {
    let faces = "t.cube = ['t.hdr', 't.hdr', 't.hdr', 't.hdr', 't.hdr', 'u.hdr']";
    let mut fixture = pass("uniform samplerCube t;", "texture(t, vec3(1))", faces);
    let wide = image('a').replace("+X 1", "+X 2") + "bbb~";
    fixture.save("u.hdr", image('b')).assert_problems(&[]);
    fixture.save("u.hdr", &wide).assert_problems(&["reglow.toml:3: error: …`t.hdr` is 1×1 and `u.hdr` is 2×1"]);
    fixture.save("t.hdr", &wide).assert_problems(&["reglow.toml:3: error: …square"]);
}

#[test]
fn keys_that_do_nothing_are_warnings() {
    let fixture = Fixture::new(&[("reglow.toml", "include_dirs = ['absent']\n[[node]]\nuniforms.k = 1")]);
    fixture.assert_problems(&["reglow.toml:1: warning: …`absent`", "reglow.toml:3: warning: this node draws nothing"]);
}

#[test]
fn a_broken_shader_hides_no_broken_image() {
    let mut fixture = pass(TEXTURE.0, "nope", "t.file = 't.hdr'");
    fixture.save("t.hdr", "no image").assert_problems(&["a.frag:4: error", "t.hdr:1: error"]);
}
