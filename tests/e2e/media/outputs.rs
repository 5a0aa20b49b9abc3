//! What `render` writes.

use super::*;

fn files(project: &Project) -> Vec<String> {
    let names = std::fs::read_dir(project.path("")).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    names.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

#[test]
fn the_extension_decides_the_format_and_no_output_becomes_the_folder_s_subject() {
    let project = Project::new(&[("a.frag", "void main() { gl_FragColor = vec4(0.8, 0.4, 0.2, 1.0); }")]);
    for name in ["o.png", "o.JPG", "o.webp", "o.gif", "o.mp4", "o.webm"].repeat(2) {
        project.succeed(&["render", "-o", name, "--size", "16x16"]);
        let found = ffmpeg(
            &project,
            &format!("-i {name} -sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt rgb24 -"),
        );
        assert!(found.iter().zip([204, 102, 51]).all(|(a, b)| a.abs_diff(b) <= 3), "{name}: {:?}", &found[..3]);
    }
    for wrong in
        ["-o o.docx", "-o o.jpg --alpha", "-o o.exr --bits 16", "-o o.mp4 --sequence", "-o o.png --target none"]
    {
        assert_eq!(project.run(&words(&format!("render {wrong}"))).code, 2, "{wrong}");
    }
}

#[test]
fn floats_deep_channels_and_targets_are_written_as_they_are() {
    let scene = "[target.t]\nsize = [2, 1]\n[[pass]]\neffect = 'a.frag'\ntarget = 't'\n[[pass]]\neffect = 'a.frag'";
    let shader = "void main() { gl_FragColor = vec4(12.5, 0.3001, -2.0, 0.25); }";
    let project = Project::new(&[("reglow.toml", scene), ("a.frag", shader)]);
    project.succeed(&words("render -o o.exr --size 1x1 --alpha"));
    assert_eq!(floats(&ffmpeg(&project, "-i o.exr -f rawvideo -pix_fmt gbrapf32le -")), [0.3001, -2.0, 12.5, 0.25]);
    project.succeed(&words("render -o o.png --size 1x1 --alpha --bits 16"));
    let deep = ffmpeg(&project, "-i o.png -f rawvideo -pix_fmt rgba64be -");
    assert_eq!(deep, [65_535_u16, 19_667, 0, 16_384].map(u16::to_be_bytes).as_flattened());
    project.succeed(&words("render -o o.exr --target t"));
    assert_eq!(floats(&ffmpeg(&project, "-i o.exr -f rawvideo -pix_fmt gbrpf32le -"))[2..], [-2.0, -2.0, 12.5, 12.5]);
}

#[test]
fn with_alpha_the_background_is_clear_and_blended_colours_are_whole() {
    let scene =
        format!("background = [0, 0, 1]\n{FRONT_CAMERA}[[node]]\nmesh = 'quad'\nscale = 0.5\neffect = 'a.effect.toml'");
    let shader = "@fragment fn fs() -> @location(0) vec4f { return vec4f(1.0, 0.0, 0.0, 0.5); }";
    let effect = "shader = 'a.wgsl'\n[state.blend]\ncolor = { src_factor = 'src-alpha', dst_factor = 'one-minus-src-alpha' }\n\
        alpha = { src_factor = 'one', dst_factor = 'one-minus-src-alpha' }";
    let project = Project::new(&[("reglow.toml", &scene), ("a.wgsl", shader), ("a.effect.toml", effect)]);
    project.succeed(&words("render -o o.png --size 8x8 --alpha"));
    let pixels = ffmpeg(&project, "-i o.png -f rawvideo -pix_fmt rgba -");
    let (corner, centre) = (&pixels[..4], &pixels[4 * 36..][..4]);
    assert!(corner[3] == 0 && centre[..3] == RED && centre[3].abs_diff(128) <= 1, "{corner:?} {centre:?}");
}

#[test]
fn supersampling_averages() {
    let project = Project::new(&[("a.frag", "void main() { gl_FragColor = vec4(mod(floor(gl_FragCoord.x), 2.0)); }")]);
    project.render(&words("a.frag --supersample 4")).assert_at(0.5, 0.5, [128; 3]);
}

#[test]
fn a_picture_past_the_device_s_limit_is_drawn_in_tiles() {
    let glsl = "uniform vec2 u_resolution; varying vec2 v_texcoord;
        void main() { gl_FragColor = vec4(gl_FragCoord.xy / u_resolution, v_texcoord.x * v_texcoord.y, 1.0); }";
    let wgsl = "@group(0) @binding(0) var<uniform> u_resolution: vec2f;
        struct In { @builtin(position) at: vec4f, @location(0) uv: vec2f }
        @fragment fn fs(in: In) -> @location(0) vec4f { return vec4f(in.at.xy / u_resolution, in.uv.y, 1.0); }";
    let posted = "[target.t]\nsize = [8, 8]\n[[pass]]\neffect = 'a.frag'\ntarget = 't'\n[[pass]]\neffect = 'show.glsl'\nuniforms.iChannel0.target = 't'";
    let mesh = "[camera]\nposition = [0, 0, 3]\nfov = 40\n[[node]]\nmesh = 'quad'\nscale = [900, 0.5, 1]\ntranslation = [600, 0, 0]\neffect = 'a.frag'";
    let project = Project::new(&[
        ("a.frag", glsl),
        ("a.wgsl", wgsl),
        ("show.glsl", SHOW),
        ("posted.toml", posted),
        ("mesh.toml", mesh),
    ]);
    for (path, size) in [
        ("a.frag", "4000x4"),
        ("a.frag", "4x4000"),
        ("a.wgsl", "4x4000"),
        ("posted.toml", "4000x4"),
        ("mesh.toml", "4000x8"),
    ] {
        let [whole, tiled] = ["1", "5"].map(|factor| project.render(&[path, "--size", size, "--supersample", factor]));
        tiled.assert_like(&whole, 3, if path == "mesh.toml" { 0.26 } else { 0.0 });
        assert!(whole.pixels.iter().any(|pixel| *pixel != whole.pixels[0]));
    }
}

#[test]
fn a_video_has_its_frames_and_the_sound_of_its_time() {
    let project = Project::new(&[
        ("a.frag", CLOCK),
        ("a.json", &export(&[("image", SHOW, None), ("sound", &sound_tab(100), None)])),
    ]);
    project.write("song.wav", tones(&[100, 300]));
    let tabs = export(&[("image", SHOW, None), ("sound", "// See Common.", None), ("common", &sound_tab(300), None)]);
    project.write("common.json", tabs);
    for (arguments, frames, bin) in [
        ("a.frag song.wav -o ./-a$.mp4 --time 1", 10, 300),
        ("a.frag song.wav -o ./-a$.webm --duration 0.5", 5, 100),
        ("a.json -o ./-a$.mp4 --time 200 --duration 2", 20, 100),
        ("common.json -o ./-a$.mp4 --duration 1", 10, 300),
    ] {
        project.succeed(&words(&format!("render --size 16x16 --fps 10 {arguments}")));
        let name = words(arguments).into_iter().find(|word| word.starts_with("./")).unwrap();
        assert_eq!(
            ffmpeg(&project, &format!("-i {name} -f rawvideo -pix_fmt gray -")).len(),
            256 * frames,
            "{arguments}"
        );
        let sound = floats(&ffmpeg(&project, &format!("-i {name} -af pan=mono|c0=c0 -ar 44100 -f f32le -")));
        let [wanted, other] = [bin, 400 - bin].map(|bin| amplitude(&sound[..frames * 4400], 44_100.0, bin));
        assert!((wanted - 0.49).abs() < 0.05 && other < 0.02, "{arguments}: {wanted} {other}");
    }
    // The Sound tab is the last pass, but no part of a frame.
    project.succeed(&words("debug a.json --pixel 1,1 --size 8x8"));
}

#[test]
fn a_failed_export_leaves_nothing_and_says_why() {
    let failing = "uniform float u_time;\nvoid main() {\n// @assert u_time < 0.1\ngl_FragColor = vec4(u_time); }";
    let project = Project::new(&[("a.frag", failing), ("b.frag", CLOCK), ("o.mp4", "earlier")]);
    assert_eq!(project.run(&words("render a.frag -o o.mp4 --size 16x16 --duration 1")).code, 1);
    let without_ffmpeg = |name| {
        project
            .command(&["render", "b.frag", "--size", "8x8", "--frames", "9", "-o", name])
            .env("PATH", "")
            .output()
            .unwrap()
    };
    let output = without_ffmpeg("o.mp4");
    assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("needs ffmpeg"));
    assert!(without_ffmpeg("../o.gif").status.success());
    assert_eq!(
        (project.read("o.mp4").as_str(), files(&project)),
        ("earlier", ["a.frag", "b.frag", "o.mp4"].map(String::from).into())
    );
}

#[test]
#[cfg(target_os = "linux")]
fn an_interrupted_export_leaves_nothing() {
    use rustix::process::{Pid, Signal, kill_process};
    let project = Project::new(&[("a.frag", CLOCK)]);
    let mut render = project.start(&words("render a.frag -o o.gif --size 16x16 --duration 1e6"));
    eventually(|| (files(&project).len() == 2).then_some(()).ok_or("the temporary file never came".into()));
    kill_process(Pid::from_raw(render.id() as i32).unwrap(), Signal::INT).unwrap();
    assert!(!render.ends().success());
    assert_eq!(files(&project), ["a.frag"]);
}

#[test]
fn a_picture_is_compared_with_a_reference() {
    let project = Project::new(&[(
        "a.frag",
        "uniform float k = 0.0; void main() { gl_FragColor = vec4(1.0, k * step(4.0, gl_FragCoord.x), 0.0, 1.0); }",
    )]);
    project.write("red.png", Picture::from_fn(8, 4, |_, _| RED).png());
    let run = |more: &str| project.run(&words(&format!("render a.frag --compare red.png {more}")));
    let failed = run("-o o.png --set k=0.2");
    assert!(failed.code == 1 && failed.stderr.contains("16 pixels, by up to 51 of 255 at 4,0"), "{}", failed.stderr);
    let difference = Picture::open(&project.path("o-difference.png")).unwrap();
    assert!(difference.at(0.9, 0.5)[0] == 255 && difference.at(0.1, 0.5)[0] < 64);
    assert_eq!(run("-o o.png --set k=0.2 --tolerance 51").code, 0);
    assert_eq!(files(&project), ["a.frag", "o.png", "red.png"]);
    assert_eq!([run("-o o.png --size 9x9").code, run("-o red.png").code], [1, 1]);
}

#[test]
fn warnings_can_be_denied() {
    let project = Project::new(&[("a.frag", "uniform float unset; void main() { gl_FragColor = vec4(unset); }")]);
    for command in ["check a.frag", "render a.frag -o ../o.png --size 8x8", "build a.frag -o ../out"] {
        let codes = [format!("{command} --deny-warnings"), command.into()].map(|call| project.run(&words(&call)).code);
        assert_eq!(codes, [1, 0], "{command}");
    }
}
