//! What the viewer draws, and what a reload costs it.

use crate::harness::*;

pub const FLAT: &str = "@group(0) @binding(0) var<uniform> colour: vec4f;
@fragment fn fs() -> @location(0) vec4f { return colour; }";

pub const TEXTURED: &str = "@group(0) @binding(0) var t: texture_2d<f32>;
@group(0) @binding(1) var t_sampler: sampler;
@fragment fn fs(@location(0) uv: vec2f) -> @location(0) vec4f { return textureSample(t, t_sampler, uv); }";

/// A scene of quads, each a render state, a colour and further keys.
fn quads(top: &str, quads: &[(&str, &str, &str)]) -> Project {
    let project = Project::new(&[("flat.wgsl", FLAT)]);
    let mut scene = format!("{top}\n{FRONT_CAMERA}");
    for (index, (state, colour, keys)) in quads.iter().enumerate() {
        project.write(&format!("{index}.effect.toml"), format!("shader = 'flat.wgsl'\nstate = {state}"));
        scene +=
            &format!("[[node]]\nmesh = 'quad'\neffect = '{index}.effect.toml'\nuniforms.colour = {colour}\n{keys}\n");
    }
    project.write("reglow.toml", scene);
    project
}

fn textured(keys: &str, picture: &Picture) -> Project {
    let scene = format!("[[pass]]\neffect = 'a.wgsl'\nuniforms.t = {{ file = 't.png', {keys} }}");
    let project = Project::new(&[("reglow.toml", &scene), ("a.wgsl", TEXTURED)]);
    project.write("t.png", picture.png());
    project
}

#[test]
fn render_state_decides_the_centre() {
    let (red, green) = ("[1, 0, 0, 0.5]", "[0, 1, 0, 0.5]");
    let (near, far) = ("translation = [0, 0, 1]", "translation = [0, 0, -1]");
    let blend = |keys: &str| format!("{{ blend = {{ {keys} }} }}");
    for (quads, expected) in [
        ([("14", red, near), ("14", green, far)], RED),
        ([("14", red, near), ("{ depth_test = 'greater' }", green, far)], GREEN),
        ([("11", red, near), ("11", green, far)], [128, 64, 0]),
        ([("14", red, far), ("14", green, "scale = [-1, 1, 1]")], GREEN),
        ([("14", red, far), ("{ front_face = 'cw' }", green, near)], RED),
        ([("14", red, far), ("{ color_mask = 'g' }", green, near)], YELLOW),
        ([("14", red, far), ("{ scissor = [0, 0, 9999, 10] }", green, near)], RED),
        ([("14", red, far), (&blend("color.operation = 'max'"), green, near)], YELLOW),
        (
            [("14", red, far), (&blend("color.dst_factor = 'constant', constant = [0.25, 0, 0, 0]"), green, near)],
            [64, 255, 0],
        ),
    ] {
        self::quads("", &quads).render(&[]).assert_at(0.5, 0.5, expected);
    }
}

#[test]
fn a_stencil_masks_later_draws_with_or_without_optional_features() {
    let mask = "{ color_mask = '', depth_test = false, stencil = { pass_op = 'replace', reference = 7 } }";
    let masked = "{ stencil = { compare = 'equal', reference = 7 } }";
    let project = quads("", &[(mask, "[1, 0, 0, 1]", "scale = 0.5"), (masked, "[0, 1, 0, 1]", "")]);
    for picture in [project.render(&[]), render_on_baseline(&project).0] {
        picture.assert_at(0.5, 0.5, GREEN);
        picture.assert_at(0.1, 0.5, BLACK);
    }
}

/// The picture and the messages of a device without optional features.
pub fn render_on_baseline(project: &Project) -> (Picture, String) {
    let mut command = project.command(&["render", "-o", "../baseline.png", "--size", "128x128"]);
    let messages = String::from_utf8(command.env("REGLOW_BASELINE_GPU", "1").output().unwrap().stderr).unwrap();
    (Picture::open(&project.path("../baseline.png")).expect(&messages), messages)
}

#[test]
fn a_level_plane_is_not_seen_edge_on() {
    let scene = "[[node]]\nmesh = 'quad'\nrotation = [-90, 0, 0]\neffect = 'a.wgsl'\nuniforms.colour = [0, 1, 0, 1]";
    Project::new(&[("reglow.toml", scene), ("a.wgsl", FLAT)]).render(&[]).assert_at(0.5, 0.5, GREEN);
}

#[test]
fn linear_colours_are_encoded_for_srgb_output() {
    let project = quads("output = 'srgb'\nbackground = [0.5, 0, 0]", &[("14", "[0, 0.2, 0, 1]", "scale = 0.5")]);
    let picture = project.render(&[]);
    picture.assert_at(0.5, 0.5, [0, 124, 0]);
    picture.assert_at(0.1, 0.1, [188, 0, 0]);
}

#[test]
fn mipmaps_average_and_srgb_decodes() {
    let stripes = Picture::from_fn(1024, 1024, |x, _| if x % 8 == 0 { WHITE } else { BLACK });
    textured("mipmaps = true", &stripes).render(&[]).assert_at(0.5, 0.5, [32; 3]);
    textured("srgb = true", &Picture::from_fn(2, 2, |_, _| [188; 3])).render(&[]).assert_at(0.5, 0.5, [128; 3]);
}

#[test]
fn a_derivative_of_a_uniform_holds_along_the_edge_between_triangles() {
    let shader = "uniform vec2 k = vec2(2, 1);
        void main() { if (k.y > 0.) gl_FragColor = vec4(0, step(abs(dFdx(gl_FragCoord.x * k.x) - 2.), .1), 0, 1); }";
    let scene = format!("{FRONT_CAMERA}[[node]]\nmesh = 'quad'\neffect = 'a.frag'");
    let picture = Project::new(&[("a.frag", shader), ("reglow.toml", &scene)]).render(&[]);
    picture.assert_like(&Picture::from_fn(SIZE, SIZE, |_, _| GREEN), 0, 0.0);
}

#[test]
fn sixteen_bits_are_drawn_without_optional_features() {
    let project = textured("mipmaps = true", &Picture::from_fn(1, 1, |_, _| RED));
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 2, 2);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder.write_header().unwrap().write_image_data(&[0x40; 8]).unwrap();
    project.write("t.png", file);
    for picture in [project.render(&[]), render_on_baseline(&project).0] {
        picture.assert_at(0.5, 0.5, [64; 3]);
    }
}

#[test]
fn brush_strokes_upload_their_own_texels_and_match_a_cold_render() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut image = Picture::from_fn(512, 512, |_, _| [random.u8(..), random.u8(..), 0]);
    let project = textured("origin = 'bottom-left', mipmaps = true", &image);
    let mut window = project.watch();
    window.process.presented();
    for _ in 0..4 {
        let (left, top) = (random.usize(..412), random.usize(..412));
        (top..top + 100).for_each(|y| image.pixels[y * 512 + left..][..100].fill([0, 0, random.u8(1..)]));
        project.write("t.png", image.png());
        let edit = window.process.presented();
        assert!((1..=100 * 100 * 4).contains(&edit.bytes_uploaded) && edit.pipelines_compiled == 0, "{edit:?}");
    }
    let cold = project.render(&[]);
    eventually(|| (window.screen.picture() == cold).then_some(()).ok_or("the window differs".into()));
}

#[test]
fn numbers_compile_once_and_an_undo_never() {
    let project = Project::with_include(RED);
    let mut window = project.watch();
    window.process.presented();
    let other_code = "fn colour() -> vec3f { var c = vec3f(1.0); c.b = 0.0; return c; }".to_string();
    for (text, colour, compiled) in [
        (colour_function(GREEN), GREEN, 1),
        (colour_function(BLUE), BLUE, 0),
        (other_code, YELLOW, 1),
        (colour_function(BLUE), BLUE, 0),
        (colour_function(RED), RED, 0),
    ] {
        project.write(COLOUR_FILE, text);
        assert_eq!(window.process.presented().pipelines_compiled, compiled, "{colour:?}");
        window.shows(colour);
    }
}

#[test]
fn what_the_device_refuses_keeps_its_last_version_and_holds_back_nothing() {
    let project = quads("", &[("14", "[1, 0, 0, 1]", ""), ("14", "[0, 1, 0, 1]", "scale = 0.2")]);
    project.write("own.wgsl", FLAT).write("0.effect.toml", "shader = 'own.wgsl'");
    let mut window = project.watch();
    window.shows(GREEN);
    let huge = "@group(0) @binding(1) var<storage> cells: array<vec4f, 134217000>;\n";
    project.write("own.wgsl", huge.to_string() + &FLAT.replace("return colour", "return colour + cells[9]"));
    let error = &window.process.next("built", |event| !event.errors().is_empty()).errors()[0];
    assert!(error.message.contains("limit"), "{error:?}");
    project.write("flat.wgsl", FLAT.replace("return colour", "return colour.rbga"));
    window.shows(BLUE);
    window.shows_at(0.1, 0.1, RED);
}

#[test]
fn a_model_of_too_many_draws_is_named() {
    let model = serde_json::json!({
        "asset": { "version": "2.0" },
        "nodes": vec![serde_json::json!({ "mesh": 0 }); 1001],
        "meshes": [{ "primitives": vec![serde_json::json!({ "attributes": { "POSITION": 0 } }); 1000] }],
        "accessors": [{ "componentType": 5126, "count": 3, "type": "VEC3" }],
    });
    let output = Project::new(&[("m.gltf", &model.to_string())]).run(&["render", "m.gltf", "-o", "out.png"]);
    assert!(output.code == 1 && output.stderr.contains("limit of 1000000 draws"), "{}", output.stderr);
}

#[test]
fn frames_are_written_as_a_sequence_or_an_animation() {
    let shader = "uniform int u_frame; uniform float u_time;
        void main() { gl_FragColor = vec4(float(u_frame) / 4., u_time, 0, 1); }";
    let project = Project::new(&[("a.frag", shader)]);
    let arguments = ["render", "a.frag", "--size", "8x8", "--frames", "3", "--time", "0.5", "-o", "out.png"];
    project.succeed(&[&arguments[..], &["--sequence"]].concat());
    Picture::open(&project.path("out-0002.png")).unwrap().assert_at(0.5, 0.5, [128, 136, 0]);
    project.succeed(&[&arguments[..], &["--animated"]].concat());
    let file = std::io::Cursor::new(std::fs::read(project.path("out.png")).unwrap());
    let (mut reader, mut frame) = (png::Decoder::new(file).read_info().unwrap(), [0; 8 * 8 * 3]);
    assert_eq!([(); 3].map(|()| reader.next_frame(&mut frame).map(|_| frame[0]).unwrap()), [0, 64, 128]);
}

#[test]
fn a_failed_render_leaves_the_last_file_and_says_why() {
    let project = Project::new(&[("a.wgsl", "fn ("), ("b.wgsl", FLAT), ("out.png", "earlier")]);
    assert_eq!(project.run(&["render", "a.wgsl", "-o", "out.png"]).code, 1);
    assert_eq!(project.run(&["render", "b.wgsl", "-o", "out.png", "--size", "0x4"]).code, 2);
    let no_driver = project.command(&["render", "b.wgsl", "-o", "out.png"]).env("WGPU_BACKEND", "gl").output().unwrap();
    assert!(String::from_utf8_lossy(&no_driver.stderr).contains("mesa-vulkan-drivers"));
    assert_eq!(project.read("out.png"), "earlier");
}

#[test]
fn a_file_is_kept_up_to_date_without_a_window() {
    let project = Project::with_include(RED);
    let mut watch = project.start(&["watch", "--json", "--size", "16x16", "--output", "live.png"]);
    for (colour, next) in [(RED, GREEN), (GREEN, BLUE)] {
        watch.presented();
        Picture::open(&project.path("live.png")).unwrap().assert_at(0.5, 0.5, colour);
        project.write(COLOUR_FILE, colour_function(next));
    }
}
