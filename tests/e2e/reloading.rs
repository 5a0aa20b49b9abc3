//! Each kind of saved file reaches the open window, and nothing else is redone.

use std::process::Command;

use crate::harness::*;

const TEXTURED: &str = "#include \"lib/colour.wgsl\"\nvar t: texture_2d<f32>;\nvar t_sampler: sampler;\n\
    @fragment fn fs(@location(0) uv: vec2f) -> @location(0) vec4f {\n\
    return textureSample(t, t_sampler, uv) + vec4f(colour(), 0);\n}\n";

fn solid(colour: Rgb) -> Vec<u8> {
    Picture::from_fn(4, 4, |_, _| colour).png()
}

/// A triangle over the left or right of the picture, as a glTF buffer.
fn triangle(side: f32) -> Vec<u8> {
    [0.0, -4.0, 0.0, 4.0 * side, 0.0, 0.0, 0.0, 4.0, 0.0].map(f32::to_le_bytes).concat()
}

fn with_every_kind() -> Project {
    let model = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "count": 3, "componentType": 5126, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "m.bin", "byteLength": 36}]}"#;
    let project = Project::new(&[
        ("reglow.toml", &format!("{FRONT_CAMERA}[[node]]\nmesh = \"m.gltf\"\neffect = \"e.effect.toml\"\n")),
        ("e.effect.toml", "shader = \"main.wgsl\"\n[state]\ncull = false\n[uniforms]\nt = \"a.png\"\n"),
        ("main.wgsl", TEXTURED),
        (COLOUR_FILE, &colour_function(BLACK)),
        ("m.gltf", model),
    ]);
    project.write("m.bin", triangle(1.0)).write("a.png", solid(RED)).write("b.png", solid(BLUE));
    project
}

#[test]
fn each_kind_of_file_rebuilds_only_its_own_asset() {
    let project = with_every_kind();
    let mut window = project.watch();
    assert_eq!(window.process.presented().rebuilt, ["a.png", "e.effect.toml", "m.gltf"]);
    window.shows_at(0.75, 0.5, RED);
    let effect = project.read("e.effect.toml").replace("a.png", "b.png");
    let scene = format!("background = [0, 1, 0]\n{}", project.read("reglow.toml"));
    for (file, content, rebuilt, x, colour) in [
        ("a.png", solid(GREEN), &["a.png"][..], 0.75, GREEN),
        (COLOUR_FILE, colour_function(RED).into(), &["e.effect.toml"], 0.75, YELLOW),
        ("m.bin", triangle(-1.0), &["m.gltf"], 0.25, YELLOW),
        ("e.effect.toml", effect.into(), &["b.png", "e.effect.toml"], 0.25, [255, 0, 255]),
        ("reglow.toml", scene.into(), &[], 0.75, GREEN),
    ] {
        project.write(file, content);
        let event = window.process.presented();
        assert_eq!(
            (event.changed, event.rebuilt),
            (vec![file.to_owned()], rebuilt.iter().map(|&it| it.into()).collect())
        );
        window.shows_at(x, 0.5, colour);
    }
}

#[test]
fn any_broken_file_keeps_the_picture_and_holds_back_no_other() {
    let project = with_every_kind();
    let mut window = project.watch();
    window.process.presented();
    for (file, colour) in
        ["m.gltf", "main.wgsl", "e.effect.toml", "reglow.toml"].into_iter().zip([GREEN, BLUE, WHITE, RED])
    {
        project.write(file, b"\xff\0 = {");
        window.process.next("built", |event| event.errors().iter().any(|error| error.file == file));
        project.write("a.png", solid(colour));
        window.shows_at(0.75, 0.5, colour);
    }
    project.write("a.png", &solid(GREEN)[..40]);
    assert!(window.process.presented().revision > 1);
    window.process.says("a.png");
    window.screen.picture().assert_at(0.75, 0.5, RED);
}

#[test]
fn git_checkout_shows_the_other_branch_without_an_error() {
    let project = Project::with_include(RED);
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(project.path(""));
        assert!(
            git.args(["-c", "user.name=a", "-c", "user.email=a@example.com"])
                .args(arguments)
                .status()
                .unwrap()
                .success()
        );
    };
    git(&["init", "-qb", "start"]);
    for (branch, colour) in [("green", GREEN), ("red", RED)] {
        git(&["checkout", "-qb", branch]);
        let _ = std::fs::remove_dir_all(project.path("shaders"));
        let file = format!("shaders/{branch}/colour.wgsl");
        project.write("main.wgsl", shader_including(&file)).write(&file, colour_function(colour));
        git(&["add", "."]);
        git(&["commit", "-qm", branch]);
    }
    let mut window = project.watch();
    window.process.presented();
    for (branch, colour) in [("green", GREEN), ("red", RED)] {
        git(&["checkout", "-q", branch]);
        assert_eq!(window.process.built().diagnostics, []);
        window.shows(colour);
    }
}

#[test]
fn a_folder_shows_the_file_saved_last_and_never_its_own_output() {
    let project = Project::new(&[("lib/a.wgsl", &colour_function(RED)), ("a.wgsl", &shader_including("lib/a.wgsl"))]);
    let mut watch = project.start(&["watch", "--json", "--no-ui", "--size", "16x16", "--output", "live.png"]);
    let shows = |colour| eventually(|| Picture::open(&project.path("live.png"))?.has(0.5, 0.5, colour));
    shows(RED);
    project.write("b.png", solid(BLUE));
    shows(BLUE);
    project.write("lib/a.wgsl", colour_function(GREEN));
    shows(GREEN);
    watch.next("built", |event| event.changed.contains(&"lib/a.wgsl".into()));
    assert!(watch.events.iter().all(|event| !event.rebuilt.contains(&"live.png".into())));
}
