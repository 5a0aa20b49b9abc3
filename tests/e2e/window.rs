//! The real window, driven with pointer and keys.

mod closing;
mod debugging;
pub mod hands;
mod inspecting;
mod panel;
mod recovering;
mod slow;

use std::process::Command;

use crate::harness::*;
use hands::{Button, Hands};

const ROOM: [u32; 2] = [480, 360];
const CENTRE: [i16; 2] = [240, 180];

/// The borders of a stale picture, and of one whose daemon is gone.
const STALE: Rgb = [255, 104, 104];
const ORPHANED: Rgb = [240, 208, 96];

const ONE_PASS: &str = "[[pass]]\neffect = \"a.frag\"\n";

/// GLSL whose colour is `rgb`, which may use `p`, the place in the window from its bottom left, 0 to 1.
fn shader(declarations: &str, rgb: &str) -> String {
    format!(
        "{declarations}\nuniform vec2 u_resolution;\nvoid main() {{\n    vec2 p = gl_FragCoord.xy / u_resolution;\n    gl_FragColor = vec4({rgb}, 1.0);\n}}\n"
    )
}

/// A window that has shown its first revision.
fn open(project: &Project, arguments: &[&str]) -> Window {
    let mut window = project.window(arguments, ROOM);
    window.process.next("presented", |_| true);
    window
}

#[track_caller]
fn until(window: &Window, what: &str, check: impl Fn(&Picture) -> bool) {
    eventually(|| {
        check(&window.screen.picture()).then_some(()).ok_or(format!("never {what}\n{}", window.process.stderr()))
    });
}

/// Waits until nothing at all is drawn over a picture of one colour.
#[track_caller]
fn is_only(window: &Window, colour: Rgb) {
    until(window, "plain", |picture| picture.pixels.iter().all(|pixel| *pixel == colour));
}

/// Whether a card of the overlay is at a fraction of the picture.
fn has_card(picture: &Picture, x: f32, y: f32) -> bool {
    picture.at(x, y).iter().all(|channel| (10..50).contains(channel))
}

#[test]
fn the_camera_orbits_pans_zooms_and_returns() {
    let project = Project::new(&[
        ("reglow.toml", "[camera]\nposition = [0, 0, 9]\n[[node]]\nmesh = \"cube\"\neffect = \"a.frag\"\n"),
        ("a.frag", &shader("varying vec3 v_normal;", "v_normal")),
    ]);
    let window = open(&project, &["watch", "--no-ui"]);
    let hands = Hands::on(&window.screen);
    window.shows(BLUE);
    hands.drag(Button::Left, CENTRE, [60, 180]);
    window.shows(RED);
    hands.drag(Button::Left, CENTRE, [240, 359]);
    window.shows(GREEN);
    project.write("a.frag", shader("varying vec3 v_normal;", "v_normal.y, v_normal.yz"));
    window.shows(YELLOW);
    hands.write("h");
    window.shows(BLUE);
    hands.drag(Button::Right, CENTRE, [400, 180]);
    window.shows_at(0.85, 0.5, BLUE);
    window.shows(BLACK);
    hands.write("f");
    window.shows_at(0.5, 0.2, BLUE);
    (0..8).for_each(|_| hands.click(Button::WheelDown, CENTRE));
    window.shows_at(0.5, 0.3, BLACK);
    window.shows(BLUE);
}

#[test]
fn a_models_own_camera_can_be_taken() {
    let model = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
        "nodes": [{"camera": 0, "translation": [9, 0, 0], "rotation": [0, 0.7071068, 0, 0.7071068]}],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 0.6, "znear": 0.1}}]}"#;
    let project = Project::new(&[
        ("reglow.toml", "[[node]]\nmesh = \"cube\"\neffect = \"a.frag\"\n[[node]]\nmesh = \"side.gltf\"\n"),
        ("a.frag", &shader("varying vec3 v_normal;", "v_normal")),
        ("side.gltf", model),
    ]);
    let window = open(&project, &["watch", "--no-ui"]);
    for colour in [BLUE, RED, BLUE] {
        window.shows(colour);
        Hands::on(&window.screen).write("c");
    }
}

#[test]
fn time_pauses_steps_skips_and_restarts_and_the_overlay_leaves_it_alone() {
    let scene = "[[pass]]\neffect = \"count.frag\"\ntarget = \"t\"\nuniforms = { t = { target = \"t\" } }\n\
        [[pass]]\neffect = \"a.frag\"\nuniforms = { t = { target = \"t\" } }\n";
    let project = Project::new(&[
        ("reglow.toml", scene),
        ("count.frag", &shader("uniform sampler2D t;", "texture2D(t, p).rgb + 0.2")),
        ("a.frag", &shader("uniform sampler2D t; uniform float u_time;", "texture2D(t, p).r, step(1.0, u_time), 0.0")),
    ]);
    let window = open(&project, &["watch"]);
    let hands = Hands::on(&window.screen);
    window.shows(YELLOW);
    hands.write(" r");
    window.shows([51, 0, 0]);
    hands.press(&[hands::TAB]);
    until(&window, "a panel", |picture| has_card(picture, 0.98, 0.1));
    hands.point([100, 100]);
    hands.press(&[hands::TAB]);
    window.shows_at(0.98, 0.2, [51, 0, 0]);
    hands.write(".");
    window.shows([102, 0, 0]);
    hands.press(&[hands::RIGHT]);
    window.shows([102, 255, 0]);
    hands.write("p");
    window.shows(YELLOW);
}

#[test]
fn a_broken_shader_is_told_of_over_the_last_good_picture() {
    let project = Project::with_include(GREEN);
    let window = open(&project, &["watch"]);
    project.write(COLOUR_FILE, "fn colour() -> vec3f { return oops; }\n");
    window.shows_at(0.0, 0.5, STALE);
    window.shows_at(0.5, 0.4, GREEN);
    until(&window, "the error", |picture| has_card(picture, 0.5, 0.965));
    Hands::on(&window.screen).press(&[hands::ESCAPE]);
    window.shows_at(0.5, 0.965, GREEN);
    window.shows_at(0.0, 0.5, STALE);
    project.write(COLOUR_FILE, colour_function(BLUE));
    window.shows(BLUE);
    is_only(&window, BLUE);
}

#[test]
fn no_ui_draws_nothing_over_the_picture() {
    let project = Project::with_include(GREEN);
    let mut window = open(&project, &["watch", "--no-ui"]);
    Hands::on(&window.screen).press(&[hands::TAB]);
    project.write(COLOUR_FILE, "oops");
    assert_eq!(window.process.presented().errors().len(), 1);
    is_only(&window, GREEN);
}

#[test]
fn a_lost_daemon_is_marked_until_it_is_back() {
    let project = Project::with_include(GREEN);
    let daemon = project.daemon(&[]);
    let window = open(&project, &["view"]);
    drop(daemon);
    window.shows_at(0.0, 0.5, ORPHANED);
    window.shows(GREEN);
    let _daemon = project.daemon(&[]);
    is_only(&window, GREEN);
}

#[test]
fn shaders_get_the_pointer_and_the_keys_before_the_shortcuts_do() {
    let toy = "void mainImage(out vec4 colour, vec2 at) {
        bool is_dragged_to = distance(at, iMouse.xy) < 20.0 && iMouse.z > 0.0;
        colour = vec4(texelFetch(iChannel0, ivec2(49, 0), 0).r, is_dragged_to, 1.0, 1.0);
    }";
    let project = Project::new(&[
        ("reglow.toml", "[shadertoy.image]\nshader = \"a.glsl\"\nchannels = [\"keyboard\"]\n"),
        ("a.glsl", toy),
    ]);
    let window = open(&project, &["watch", "--no-ui"]);
    let hands = Hands::on(&window.screen);
    hands.set_key('1', true);
    window.shows([255, 0, 255]);
    hands.set_key('1', false);
    window.shows(BLUE);
    hands.point(CENTRE);
    hands.set_button(Button::Left, true);
    hands.point([120, 90]);
    window.shows_at(0.25, 0.25, [0, 255, 255]);
    hands.set_button(Button::Left, false);
    is_only(&window, BLUE);
    hands.press(&[hands::ALT, '3']);
    is_only(&window, WHITE);
}

#[test]
fn screenshots_leave_out_the_overlay_and_replace_nothing() {
    let project = Project::with_include(GREEN);
    let window = open(&project, &["watch"]);
    let hands = Hands::on(&window.screen);
    hands.press(&[hands::SHIFT, '/']);
    until(&window, "the keys", |picture| has_card(picture, 0.03, 0.5));
    hands.write("sss");
    let shots = eventually(|| {
        let files = std::fs::read_dir(project.path("")).unwrap().flatten();
        let is_shot = |file: &std::fs::DirEntry| {
            file.path().extension() == Some("png".as_ref()) && file.metadata().unwrap().len() > 0
        };
        Some(Vec::from_iter(files.filter(is_shot))).filter(|shots| shots.len() == 3).ok_or("not three files".into())
    });
    for shot in shots {
        Picture::open(&shot.path()).unwrap().assert_like(&Picture::from_fn(ROOM[0], ROOM[1], |_, _| GREEN), 0, 0.0);
    }
}

#[test]
fn the_picture_follows_the_windows_size() {
    let project =
        Project::new(&[("reglow.toml", ONE_PASS), ("a.frag", &shader("", "step(0.5, p), u_resolution.x < 480.0"))]);
    let window = open(&project, &["watch"]);
    let hands = Hands::on(&window.screen);
    for size in [[1, 1], [3, 300], [240, 360]] {
        hands.resize(size);
    }
    window.shows_at(0.3, 0.9, [255, 0, 255]);
    hands.resize(ROOM);
    window.shows_at(0.9, 0.9, RED);
}

#[test]
fn a_hidden_window_keeps_up_and_shows_the_newest_picture_when_uncovered() {
    let project = Project::with_include(GREEN);
    let Window { mut process, screen } = open(&project, &["watch", "--no-ui"]);
    let uncover = Hands::on(&screen).cover();
    for colour in [RED, BLUE] {
        project.write(COLOUR_FILE, colour_function(colour));
        process.presented();
    }
    uncover();
    eventually(|| screen.picture().has(0.5, 0.5, BLUE));
}

#[test]
fn the_window_declines_the_focus_opens_a_dropped_file_and_closes_on_request() {
    let project = Project::with_include(GREEN);
    project.write("../other.frag", shader("", "1.0, 0.0, 0.0"));
    let mut window = open(&project, &["watch"]);
    let hands = Hands::on(&window.screen);
    assert_eq!(hands.number("_NET_WM_USER_TIME"), Some(0));
    hands.drop_file(&project.path("../other.frag"));
    window.shows(RED);
    project.write("../other.frag", shader("", "0.0, 0.0, 1.0"));
    window.shows(BLUE);
    hands.press(&[hands::CONTROL, 'q']);
    assert!(window.process.ends().success());
}

#[test]
fn the_window_opens_and_reloads_under_wayland() {
    let project = Project::with_include(GREEN);
    let mut weston = Command::new("weston");
    weston.args([
        "--backend=headless-backend.so",
        "--use-pixman",
        "--idle-time=0",
        "--socket=wayland-test",
        "--no-config",
        "--debug",
    ]);
    let weston = Process::start(weston.env("XDG_RUNTIME_DIR", project.path("../")));
    eventually(|| project.path("../wayland-test").exists().then_some(()).ok_or_else(|| weston.stderr()));
    let mut watch =
        Process::start(project.command(&["watch", "--json", "--full-screen"]).env("WAYLAND_DISPLAY", "wayland-test"));
    for (index, colour) in [GREEN, RED, BLUE].into_iter().enumerate() {
        project.write(COLOUR_FILE, colour_function(colour));
        assert_eq!(watch.presented().errors(), []);
        let folder = project.path(&format!("../shots {index}"));
        std::fs::create_dir(&folder).unwrap();
        eventually(|| {
            let mut shooter = Command::new("weston-screenshooter");
            shooter.env("XDG_RUNTIME_DIR", project.path("../")).env("WAYLAND_DISPLAY", "wayland-test");
            assert!(shooter.env("XDG_PICTURES_DIR", &folder).current_dir(&folder).status().unwrap().success());
            let path = std::fs::read_dir(&folder).unwrap().next().unwrap().unwrap().path();
            let picture = Picture::open(&path);
            std::fs::remove_file(path).unwrap();
            picture?.has(0.5, 0.5, colour)
        });
    }
}
