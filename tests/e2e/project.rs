//! Project files and loose files, by the pictures that they give.

use crate::harness::*;

const TINTED: &str = "#version 330\nuniform vec3 tint;\nout vec4 o;\nvoid main() { o = vec4(tint, 1); }\n";

fn red_over_blue(width: u32, height: u32) -> Vec<u8> {
    Picture::from_fn(width, height, |_, y| if y < height / 2 { RED } else { BLUE }).png()
}

#[test]
fn values_reach_the_shader_from_each_place_that_sets_them() {
    for (effect, node, colour) in [
        ("tint = [1, 0, 0]", "", RED),
        ("tint = [1, 0, 0]", "tint = [0, 0, 1]", BLUE),
        ("tint = [1, 0, 0]", "'tint[1]' = { link = 'accent[1]' }", YELLOW),
        ("tint = { link = 'accent' }", "", GREEN),
        ("tint = { builtin = 'camera_position' }", "", BLUE),
    ] {
        let scene = "[params]\naccent = [0, 1, 0]\n[[node]]\nmesh = 'quad'\neffect = 'a.effect.toml'";
        let project = Project::new(&[
            ("reglow.toml", &format!("{FRONT_CAMERA}{scene}\nuniforms = {{ {node} }}")),
            ("a.effect.toml", &format!("fragment = 'a.frag'\nuniforms = {{ {effect} }}")),
            ("a.frag", TINTED),
        ]);
        project.render(&[]).assert_at(0.5, 0.5, colour);
    }
}

#[test]
fn an_effect_chooses_defines_entry_points_and_attributes() {
    let shader = "override LEVEL: f32 = 0.0;
        @vertex fn place(@location(0) corner: vec3f) -> @builtin(position) vec4f { return vec4f(corner.xy, 0.5, 1.0); }
        @fragment fn first() -> @location(0) vec4f { return vec4f(1.0); }
        @fragment fn second() -> @location(0) vec4f { return vec4f(RED, LEVEL, 0.0, 1.0); }";
    let effect = "shader = 'a.wgsl'\nentry_points.fragment = 'second'\nattributes.position = 'corner'\n\
        defines = { RED = 1.0, LEVEL = 1 }";
    Project::new(&[("a.effect.toml", effect), ("a.wgsl", shader)])
        .render(&["a.effect.toml"])
        .assert_at(0.5, 0.5, YELLOW);
}

#[test]
fn an_image_alone_is_upright_and_unstretched() {
    let picture = Project::empty().write("é 1.png", red_over_blue(8, 4)).render(&["é 1.png"]);
    for (y, colour) in [(0.2, BLACK), (0.3, RED), (0.7, BLUE), (0.8, BLACK)] {
        picture.assert_at(0.02, y, colour);
    }
}

#[test]
fn loose_shaders_go_on_the_screen_a_sphere_or_the_model() {
    let vertex =
        "attribute vec4 a_Position; uniform mat4 u_MVPMatrix; void main() { gl_Position = u_MVPMatrix * a_Position; }";
    let project = Project::new(&[
        ("fx/a.frag", "uniform sampler2D u_tex1; void main() { gl_FragColor = texture2D(u_tex1, vec2(0.5)); }"),
        ("fx/b.vert", vertex),
        ("a.mesh.toml", "positions = [[-1, -1, 0], [1, -1, 0], [-1, 1, 0]]"),
    ]);
    project.write("0.png", red_over_blue(2, 2)).write("1.png", Picture::from_fn(1, 1, |_, _| GREEN).png());
    for (more, upper_right, corner) in
        [(None, GREEN, GREEN), (Some("fx/b.vert"), GREEN, BLACK), (Some("a.mesh.toml"), BLACK, BLACK)]
    {
        let picture = project.render(&["fx/a.frag", "0.png", "1.png"].into_iter().chain(more).collect::<Vec<_>>());
        picture.assert_at(0.45, 0.55, GREEN);
        picture.assert_at(0.55, 0.45, upper_right);
        picture.assert_at(0.99, 0.01, corner);
    }
}

#[test]
fn every_loose_shader_is_checked() {
    let compute = "var<storage, read_write> n: u32;\n@compute @workgroup_size(1) fn cs() { n += 1u; }";
    let project = Project::new(&[("a.wgsl", compute), ("b.wgsl", &compute.replace("1u", "nope"))]);
    assert_eq!(project.check(&["a.wgsl"]).diagnostics, []);
    assert_eq!(project.errors(&["a.wgsl", "b.wgsl"])[0].file, "b.wgsl");
}

#[test]
fn a_wrong_path_is_a_wrong_call() {
    let project = Project::new(&[("notes.txt", ""), ("reglow.toml", ""), ("a.frag", TINTED)]);
    for (paths, words) in
        [(&["absent.frag"][..], "absent.frag"), (&["notes.txt"], ".wgsl"), (&["a.frag", "."], "only path")]
    {
        let output = project.run(&[&["check"], paths].concat());
        assert!(output.code == 2 && output.stderr.contains(words), "{}", output.stderr);
    }
}

#[test]
fn a_project_file_may_have_any_name_and_its_folder_is_the_root() {
    let project = Project::new(&[("sub/night.toml", "[[pass]]\neffect = '..\\a.frag'"), ("a.frag", TINTED)]);
    let event = project.check(&["sub/night.toml"]);
    assert_eq!((&event.rebuilt[..], event.diagnostics[0].file.as_str()), (&["../a.frag".to_owned()][..], "../a.frag"));
}

#[test]
fn shadertoy_buffers_feed_back_and_reach_the_image() {
    let tabs = "[shadertoy]\ncommon = 'common.glsl'\n\
        buffer_a = { shader = 'a.glsl', channels = ['buffer_a', 't.png'] }\n\
        buffer_b = { shader = 'b.glsl' }\nimage = { shader = 'image.glsl', channels = ['buffer_a', 'buffer_b'] }";
    let tab = |colour: &str| format!("void mainImage(out vec4 o, vec2 p) {{ o = {colour}; }}");
    let project = Project::new(&[
        ("reglow.toml", tabs),
        ("common.glsl", "#define AT(channel) texture(channel, p / iResolution.xy)"),
        ("a.glsl", &tab("AT(iChannel0) + 0.25 * AT(iChannel1)")),
        ("b.glsl", ""),
        ("image.glsl", &tab("AT(iChannel0) + AT(iChannel1)")),
    ]);
    let picture = project.write("t.png", red_over_blue(8, 8)).render(&["--frames", "3"]);
    picture.assert_at(0.5, 0.25, [191, 0, 0]);
    picture.assert_at(0.5, 0.75, [0, 0, 191]);
}

#[test]
fn a_wrong_value_keeps_its_node_while_others_move_on() {
    let scene = |left: &str, right: &str| {
        let node = |x, tint| {
            format!("[[node]]\nmesh = 'quad'\neffect = 'a.frag'\ntranslation = [{x}, 0, 0]\nuniforms.tint = {tint}\n")
        };
        [FRONT_CAMERA, &node(-1, left), &node(1, right)].concat()
    };
    let project = Project::new(&[("reglow.toml", &scene("[1, 0, 0]", "[1, 0, 0]")), ("a.frag", TINTED)]);
    let window = project.watch();
    window.shows_at(0.25, 0.5, RED);
    project.write("reglow.toml", scene("[0, 1]", "[0, 1, 0]"));
    window.shows_at(0.75, 0.5, GREEN);
    window.shows_at(0.25, 0.5, RED);
}

#[test]
fn a_folder_shows_the_file_saved_last() {
    let project = Project::new(&[("a.wgsl", &shader_including(COLOUR_FILE)), (COLOUR_FILE, &colour_function(RED))]);
    let window = project.watch();
    window.shows(RED);
    project.write("new/t.png", Picture::from_fn(1, 1, |_, _| GREEN).png());
    window.shows(GREEN);
    project.write(COLOUR_FILE, colour_function(BLUE));
    window.shows(BLUE);
}
