//! What a window keeps through resizes, refusals and failed writes.

use super::*;

#[test]
fn a_resize_keeps_texels_or_stretches_as_the_target_asks() {
    let mark = "iFrame == 0 ? vec4(p.x < 100.0 && p.y < 100.0) : texelFetch(iChannel0, ivec2(p), 0)";
    let tabs = "[shadertoy.buffer_a]\nshader = \"a.glsl\"\nchannels = [\"buffer_a\"]\n\
        [shadertoy.image]\nshader = \"image.glsl\"\nchannels = [\"buffer_a\", { target = \"t\" }]\n\
        [[pass]]\neffect = \"t.frag\"\ntarget = \"t\"\nuniforms = { t = { target = \"t\" } }\n";
    let image =
        "vec4(texelFetch(iChannel0, ivec2(p), 0).r, texelFetch(iChannel1, ivec2(p), 0).r, iResolution.x < 400.0, 1)";
    let toy = |colour: &str| format!("void mainImage(out vec4 o, vec2 p) {{ o = {colour}; }}");
    let project = Project::new(&[
        ("reglow.toml", tabs),
        ("a.glsl", &toy(mark)),
        ("image.glsl", &toy(image)),
        (
            "t.frag",
            &shader(
                "uniform sampler2D t; uniform int u_frame;",
                "u_frame == 0 ? vec3(p.x < 0.2) : texture2D(t, p).rgb",
            ),
        ),
    ]);
    let window = open(&project, &["watch", "--no-ui"]);
    window.shows_at(0.15, 0.9, YELLOW);
    Hands::on(&window.screen).resize([240, 180]);
    window.shows_at(0.05, 0.4, WHITE);
    window.shows_at(0.15, 0.25, [255, 0, 255]);
    window.shows_at(0.15, 0.2, BLUE);
}

#[test]
fn a_refused_target_holds_back_nothing_else() {
    let scene = |target: &str, blue: f32| {
        format!(
            "[[pass]]\neffect = \"red.frag\"\ntarget = \"t\"\n\
            [[pass]]\neffect = \"a.frag\"\nuniforms = {{ t = {{ target = \"t\" }}, blue = {blue:?} }}\n[target.t]\n{target}\n"
        )
    };
    let project = Project::new(&[
        ("reglow.toml", &scene("", 0.0)),
        ("red.frag", &shader("", "1.0, 0.0, 0.0")),
        ("a.frag", &shader("uniform sampler2D t; uniform float blue;", "texture2D(t, p).rg, blue")),
    ]);
    let mut command = project.command(&["watch", "--no-ui", "--json", "--size", "128x128"]);
    let screen = Screen::new(128, 128);
    // The least capable device has no target with sixteen samples.
    let process = Process::start(command.env("DISPLAY", &screen.display).env("REGLOW_BASELINE_GPU", "1"));
    let mut window = Window { process, screen };
    window.shows(RED);
    project.write("reglow.toml", scene("samples = 16", 1.0));
    window.shows([255, 0, 255]);
    let refused = window.process.next("built", |event| !event.errors().is_empty()).errors();
    assert!(refused[0].message.contains("`t` cannot be made") && refused[0].line == 7, "{refused:?}");
    project.write("reglow.toml", format!("\n\n{}", scene("samples = 16", 0.4)));
    window.shows([255, 0, 102]);
    window.process.next("built", |event| event.errors().iter().any(|error| error.line == 9));
}

#[test]
fn the_render_scale_sets_the_scenes_size() {
    let project = Project::new(&[
        ("reglow.toml", ONE_PASS),
        ("a.frag", &shader("", "u_resolution.x / 480.0, step(0.5, p.x), 0.0")),
    ]);
    let window = open(&project, &["watch", "--no-ui", "--scale", "0.5"]);
    window.shows_at(0.9, 0.9, [128, 255, 0]);
    for (key, red) in [("[", 64), ("]]", 255)] {
        Hands::on(&window.screen).write(key);
        window.shows_at(0.4, 0.5, [red, 0, 0]);
    }
}

#[test]
fn a_failed_write_of_the_output_is_an_error_that_goes_with_the_next_save() {
    let project = Project::with_include(RED);
    std::fs::create_dir(project.path("out")).unwrap();
    let mut watch = project.start(&["watch", "--json", "--size", "8x8", "-o", "out/live.png"]);
    watch.presented();
    std::fs::remove_dir_all(project.path("out")).unwrap();
    project.write(COLOUR_FILE, colour_function(GREEN));
    let errors = watch.next("built", |event| !event.errors().is_empty()).errors();
    assert!(errors[0].file == "out/live.png" && errors[0].message.contains("cannot write"), "{errors:?}");
    std::fs::create_dir(project.path("out")).unwrap();
    project.write(COLOUR_FILE, colour_function(BLUE));
    watch.next("built", |event| event.errors().is_empty());
    eventually(|| Picture::open(&project.path("out/live.png"))?.has(0.5, 0.5, BLUE));
    assert!(!watch.stderr().contains("starting another"), "{}", watch.stderr());
}

#[test]
fn the_output_never_replaces_an_image_that_is_shown() {
    let project = Project::new(&[("a.frag", &shader("uniform sampler2D u_tex0;", "1.0 - texture2D(u_tex0, p).rgb"))]);
    let photo = Picture::from_fn(2, 2, |_, _| RED).png();
    project.write("in.png", &photo);
    let mut watch = project.start(&["watch", "a.frag", "in.png", "-o", "in.png"]);
    assert!(!watch.ends().success());
    watch.says("in.png");
    assert_eq!(std::fs::read(project.path("in.png")).unwrap(), photo);
}

#[test]
fn a_pass_can_be_removed_while_a_later_one_is_broken() {
    let last = "[[pass]]\neffect = \"a.frag\"\nuniforms = { blue = 0.0 }\n";
    let project = Project::new(&[
        ("reglow.toml", &format!("[[pass]]\neffect = \"red.frag\"\n{last}")),
        ("red.frag", &shader("", "1.0, 0.0, 0.0")),
        ("a.frag", &shader("uniform float blue;", "0.0, 1.0, blue")),
    ]);
    let mut window = open(&project, &["watch", "--no-ui"]);
    for (file, text) in [("a.frag", "oops"), ("reglow.toml", last), ("reglow.toml", &last.replace("0.0", "\"x\""))] {
        project.write(file, text);
        assert_ne!(window.process.presented().errors(), []);
        window.shows(GREEN);
    }
    project.write("reglow.toml", last.replace("0.0", "1.0"));
    window.shows([0, 255, 255]);
}

#[test]
fn a_loose_shaders_value_is_saved_into_its_initialiser() {
    let text = shader("uniform float k = 0.0;", "k, 1.0, 0.0");
    let project = Project::new(&[("a.frag", &text)]);
    let mut window = open(&project, &["watch", "a.frag", "--no-ui"]);
    project.succeed(&["set", "k", "1"]);
    window.shows(YELLOW);
    Hands::on(&window.screen).press(&[hands::CONTROL, 's']);
    assert_eq!(window.process.presented().errors(), []);
    assert_eq!(project.read("a.frag"), text.replace("k = 0.0", "k = 1.0"));
    window.shows(YELLOW);
}
