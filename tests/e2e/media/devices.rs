//! The window with virtual devices: ALSA's `file` plug-in for speakers and a microphone, and for a camera, a script
//! that has ffmpeg read a test source.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use super::*;
use crate::window::hands::{self, Button, Hands};

/// The default device. What it plays goes to the file `heard`, and it records `said`. It takes any format, so Reglow
/// gets the one that it likes best: stereo floats at [`RATE`].
const ALSA: &str = r#"
pcm.!default {
    type asym
    playback.pcm { type file; file "FOLDER/heard"; slave.pcm { type null } }
    capture.pcm { type file; file "/dev/null"; infile "FOLDER/said"; slave.pcm { type null } }
}"#;
const RATE: f64 = 48_000.0;

const CAMERA: &str = r#"#!/bin/sh
touch "$HOME/filmed"
for word; do
    shift
    case $word in v4l2) set -- "$@" lavfi -re ;; /dev/video0) set -- "$@" 'color=blue:r=5' ;; *) set -- "$@" "$word" ;; esac
done
PATH=${PATH#*:} exec ffmpeg "$@"
"#;

fn open(project: &Project, arguments: &str, [width, height]: [u32; 2]) -> Window {
    let home = project.path("../home");
    project.write("../home/alsa.conf", ALSA.replace("FOLDER", home.to_str().unwrap())).write("../home/ffmpeg", CAMERA);
    fs::set_permissions(home.join("ffmpeg"), fs::Permissions::from_mode(0o755)).unwrap();
    let (screen, mut command) = (Screen::new(width, height), project.command(&words(arguments)));
    command.args(["--json", "--size", &format!("{width}x{height}")]).env("DISPLAY", &screen.display).env("HOME", &home);
    command.env("ALSA_CONFIG_PATH", home.join("alsa.conf"));
    command.env("PATH", format!("{}:{}", home.display(), std::env::var("PATH").unwrap()));
    Window { process: Process::start(&mut command), screen }
}

/// A pipe in place of a file, so that the test sets the pace of the device.
fn pipe(project: &Project, name: &str) -> File {
    let path = project.path(&format!("../home/{name}"));
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    rustix::fs::mkfifoat(rustix::fs::CWD, &path, rustix::fs::Mode::RWXU).unwrap();
    File::options().read(true).write(true).open(path).unwrap()
}

/// The left channel of what is played, a hundredth of a second at a time.
fn speaker(project: &Project) -> Receiver<Vec<f32>> {
    let (mut pipe, (sender, heard), mut bytes) = (pipe(project, "heard"), mpsc::sync_channel(0), [0; 8 * 480]);
    std::thread::spawn(move || {
        while pipe.read_exact(&mut bytes).is_ok()
            && sender.send(floats(&bytes).into_iter().step_by(2).collect()).is_ok()
        {}
    });
    heard
}

/// Listens until a bin's tone is heard at about this amplitude.
#[track_caller]
fn hear(speaker: &Receiver<Vec<f32>>, bin: u32, wanted: f64) {
    eventually(|| {
        let found = amplitude(&speaker.try_recv().map_err(|_| "nothing is played")?, RATE, bin);
        if (found - wanted).abs() < 0.02 { Ok(()) } else { Err(format!("bin {bin} is at {found}")) }
    });
}

#[test]
fn a_file_is_heard_until_it_is_muted() {
    let project = Project::new(&[("a.glsl", BANDS)]);
    project.write("song.wav", tones(&[100]));
    let speaker = speaker(&project);
    let window = open(&project, "watch a.glsl song.wav", [SIZE; 2]);
    window.shows(RED);
    for amplitude in [0.49, 0.0, 0.49] {
        hear(&speaker, 100, amplitude);
        Hands::on(&window.screen).press(&['m']);
    }
}

#[test]
fn the_sound_tab_reloads_as_it_plays() {
    let scene = "[shadertoy]\nimage.shader = 'image.glsl'\nsound.shader = 'sound.glsl'";
    let image = "void mainImage(out vec4 o, vec2 p) { o = vec4(0, 1, 0, 1); }";
    let project = Project::new(&[("reglow.toml", scene), ("image.glsl", image), ("sound.glsl", &sound_tab(100))]);
    let speaker = speaker(&project);
    let mut window = open(&project, "watch --no-ui", [SIZE; 2]);
    window.shows(GREEN);
    hear(&speaker, 100, 0.5);
    project.write("sound.glsl", "vec2 mainSound(");
    window.process.next("built", |event| !event.errors().is_empty());
    hear(&speaker, 100, 0.5);
    project.write(
        "sound.glsl",
        "vec2 mainSound(float time) { return vec2(0.25 * sin(6.2831853 * fract(time * 6459.9609))); }",
    );
    hear(&speaker, 300, 0.25);
}

#[test]
fn an_export_opens_no_device_unless_the_command_line_asks() {
    let project = Project::new(&[
        ("mic.json", &export(&[("image", BANDS, Some(("mic", "/presets/mic.png")))])),
        ("cam.json", &export(&[("image", SHOW, Some(("webcam", "/presets/webcam.png")))])),
    ]);
    let mut microphone = pipe(&project, "said");
    std::thread::spawn(move || {
        let tone = |at: u32| [((TAU * hertz(300) * f64::from(at) / RATE).sin() as f32 / 2.0).to_le_bytes(); 2];
        let bytes = Vec::from_iter((0..4800).map(tone)).into_flattened().into_flattened();
        while microphone.write_all(&bytes).is_ok() {
            std::thread::sleep(Duration::from_millis(20));
        }
    });
    for (file, option, device, colour) in
        [("mic.json", "--microphone", "microphone", GREEN), ("cam.json", "--webcam", "webcam", BLUE)]
    {
        project.succeed(&["init", "--from", file, &format!("../{device}")]);
        for path in [file, &format!("../{device}")] {
            let mut window = open(&project, &format!("watch {path}"), [SIZE; 2]);
            window.process.presented();
            assert!(!project.path("../home/filmed").exists() && !window.process.stderr().contains("using the"));
        }
        let path = if device == "webcam" { "../webcam" } else { file };
        let window = open(&project, &format!("watch {path} {option} --no-ui"), [SIZE; 2]);
        window.shows(colour);
        window.process.says(&format!("using the {device}"));
    }
}

#[test]
fn a_missing_device_is_named_and_the_picture_goes_on() {
    let scene =
        "sound = 'song.wav'\n[[pass]]\neffect = 'a.glsl'\nuniforms = { iChannel0 = 'sound', iChannel1 = 'microphone' }";
    let shader = BANDS.replace(", 0, 1)", ", texture(iChannel1, vec2(0)).r, 1)");
    let project = Project::new(&[("reglow.toml", scene), ("a.glsl", &shader), ("../empty.conf", "")]);
    project.write("song.wav", tones(&[100]));
    let (screen, mut command) = (Screen::new(SIZE, SIZE), project.command(&words("watch --no-ui --size 128x128")));
    command.env("DISPLAY", &screen.display).env("ALSA_CONFIG_PATH", project.path("../empty.conf"));
    let window = Window { process: Process::start(&mut command), screen };
    window.shows(RED);
    window.process.says("no sound device can be opened");
    window.process.says("no microphone can be opened");
    assert!(!window.process.stderr().contains("ALSA lib"));
}

#[test]
fn a_marked_loop_repeats_and_is_recorded() {
    let shader =
        "uniform float u_time; void main() { gl_FragColor = vec4(u_time < 1.0, u_time >= 1.0, u_time >= 2.1, 1.0); }";
    let project = Project::new(&[("a.frag", shader)]);
    let mut window = open(&project, "watch a.frag --no-ui", [SIZE; 2]);
    window.process.presented();
    let hands = Hands::on(&window.screen);
    for key in [' ', 'r', 'a', hands::RIGHT, hands::RIGHT, 'a', 'w', ' '] {
        hands.press(&[key]);
    }
    [RED, GREEN, RED].into_iter().for_each(|colour| window.shows(colour));
    window.process.says("Saved reglow-");
    let stderr = window.process.stderr();
    let frames = ffmpeg(
        &project,
        &format!(
            "-i {} -s 1x1 -f rawvideo -pix_fmt rgb24 -",
            stderr.split("Saved ").last().unwrap().lines().next().unwrap()
        ),
    );
    assert_eq!(frames.len(), 3 * 120);
    assert!(frames[3 * 59] > 240 && frames[3 * 60 + 1] > 240);
}

#[test]
fn render_draws_the_view_that_the_window_saved() {
    let scene = "# Mine.\r\n[camera]\r\nposition = [0, 0, 6]  # here\r\n\r\n[[node]]\r\nmesh = 'cube'\r\n";
    let project = Project::new(&[("reglow.toml", scene)]);
    let mut window = open(&project, "watch --no-ui", [SIZE; 2]);
    window.process.presented();
    let (before, hands) = (project.render(&[]), Hands::on(&window.screen));
    hands.drag(Button::Left, [40, 40], [70, 60]);
    hands.press(&['k']);
    window.process.presented();
    let (saved, after) = (project.read("reglow.toml"), project.render(&[]));
    assert!(
        saved.starts_with("# Mine.\r\n[camera]\r\nposition = [") && saved.contains("]  # here\r\ntarget"),
        "{saved}"
    );
    assert!(after.difference(&before, 8) > 0.05);
    eventually(|| {
        Some(window.screen.picture().difference(&after, 3)).filter(|share| *share < 0.01).ok_or(saved.clone())
    });
}
