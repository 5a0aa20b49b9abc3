//! Sounds and movies as textures.

use super::*;

/// Half a second of red, then half a second of blue; the bottom half is always green.
fn write_movie(project: &Project, name: &str) {
    let source = "color=s=32x32:r=10:d=1,format=gbrp,geq=r=255*lt(T\\,0.5)*lt(Y\\,16):g=255*gte(Y\\,16):b=255*gte(T\\,0.5)*lt(Y\\,16)";
    let options = if name.ends_with("png") || name.ends_with("gif") { "-plays 0" } else { "-pix_fmt yuv444p -crf 2" };
    let format = if name == "m.png" { "-f apng " } else { "" };
    ffmpeg(project, &format!("-f lavfi -i {source} {options} {format}{name}"));
}

#[test]
fn every_kind_of_movie_follows_the_time_upright_and_loops() {
    let project = Project::new(&[("a.glsl", SHOW)]);
    for (written, name, second) in [
        ("m.mp4", "m.mp4", 1.0),
        ("m.gif", "m.gif", 1.0),
        ("m.png", "m.png", 1.0),
        ("f%03d.png", "f###.png", 10.0 / 24.0),
    ] {
        write_movie(&project, written);
        for (time, colour) in [(0.45, RED), (0.5, BLUE), (7.1, RED)] {
            let picture = project.render(&["a.glsl", name, "--time", &(time * second).to_string()]);
            let [top, bottom] =
                [0.2, 0.8].map(|y| picture.at(0.5, y).map(|channel| if channel > 240 { 255 } else { channel / 16 }));
            assert_eq!([top, bottom], [colour, GREEN], "{name} at {time}");
        }
    }
    project.write(
        "reglow.toml",
        "[[pass]]\neffect = 'a.glsl'\nuniforms.iChannel0 = { file = 'f%03d.png', fps = 1, format = 'rg' }",
    );
    project.render(&["--time", "4.5"]).assert_at(0.5, 0.2, RED);
    project.render(&["--time", "5.5"]).assert_at(0.5, 0.2, BLACK);
    project.write("a.glsl", SHOW.replace("o = ", "o = vec4(iChannelTime[0], 0, 0, 0) + "));
    project.render(&["a.glsl", "m.png", "--time", "3.2"]).assert_at(0.5, 0.8, [51, 255, 0]);
    let facts = "uniform sampler2D u_tex0; uniform float u_tex0Time, u_tex0TotalFrames, u_tex0Duration;
        void main() { gl_FragColor = vec4(u_tex0Time, u_tex0TotalFrames / 255.0, u_tex0Duration, texture2D(u_tex0, vec2(0)).a); }";
    project.write("a.frag", facts).render(&["a.frag", "m.mp4", "--time", "3.2"]).assert_at(0.5, 0.5, [51, 10, 255]);
}

#[test]
fn each_host_reads_the_sound_on_the_command_line_in_its_own_form() {
    let bonzomatic = "#version 410 core\nuniform float fGlobalTime; uniform sampler1D texFFT, texFFTSmoothed, texFFTIntegrated; out vec4 o;
        void main() { o = vec4(texelFetch(texFFT, 100, 0).r, texelFetch(texFFTSmoothed, 300, 0).r, texelFetch(texFFTIntegrated, 100, 0).r / 255.0, 1); }";
    let isf = r#"/*{"INPUTS":[{"NAME":"fft","TYPE":"audioFFT","MAX":8},{"NAME":"wave","TYPE":"audio","MAX":1}]}*/
        void main() { gl_FragColor = vec4(IMG_PIXEL(fft, vec2(0.5)).r, IMG_PIXEL(fft, vec2(2.5, 0.5)).r, 2.0 * abs(IMG_PIXEL(wave, vec2(0.5)).r - 0.5), 1); }"#;
    let glslviewer = "uniform sampler2D u_tex0; uniform vec2 u_tex0Resolution;
        void main() { gl_FragColor = vec4(texture2D(u_tex0, vec2(50.5 / 256.0, 0.5)).r, u_tex0Resolution / vec2(512.0, 255.0), 1.0); }";
    let json = export(&[("image", BANDS, Some(("mic", "/presets/mic.png")))]);
    let project = Project::new(&[
        ("b.glsl", bonzomatic),
        ("i.fs", isf),
        ("g.frag", glslviewer),
        ("s.glsl", BANDS),
        ("s.json", &json),
    ]);
    project.write("song.wav", tones(&[100, 300]));
    for (paths, colour) in [
        ("s.glsl", RED),
        ("s.json", RED),
        ("b.glsl", [249, 0, 50]),
        ("i.fs", [125, 0, 125]),
        ("g.frag --host glslviewer", [255, 128, 1]),
    ] {
        project.render(&words(&format!("song.wav {paths} --time 0.9"))).assert_at(0.5, 0.5, colour);
    }
    for time in ["1.9", "3.9"] {
        project.render(&["s.glsl", "song.wav", "--time", time]).assert_at(0.5, 0.5, GREEN);
    }
}

#[test]
fn a_made_up_beat_stands_in_for_a_missing_sound_with_one_warning() {
    let bass = "void mainImage(out vec4 o, vec2 p) { o = texelFetch(iChannel0, ivec2(7, 0), 0); }";
    for input in
        [("music", "/media/a/gone.mp3"), ("musicstream", "https://example.invalid/a"), ("mic", "/presets/mic.png")]
    {
        let project = Project::new(&[("a.json", &export(&[("image", bass, Some(input))]))]);
        let warnings = project.check(&["a.json"]).diagnostics;
        assert!(warnings.len() == 1 && warnings[0].message.contains("made-up"), "{warnings:?}");
        let [beat, between] = ["0.03", "0.43"].map(|time| project.render(&["a.json", "--time", time]).at(0.5, 0.5)[0]);
        assert!(beat > between && between > 0, "{beat} {between}");
    }
}

#[test]
fn mistakes_in_the_keys_of_live_inputs_have_their_lines() {
    for (text, message) in [
        ("uniforms.iChannel0 = { file = 'a.png', form = 'isf-wave' }", "only a sound"),
        ("uniforms.iChannel0 = { file = 'song.wav', fps = 3 }", "only a video"),
        ("uniforms.iChannel0 = 'gone.mp4'", "no such file"),
    ] {
        let project =
            Project::new(&[("a.glsl", SHOW), ("reglow.toml", &format!("[[pass]]\neffect = 'a.glsl'\n{text}"))]);
        let errors = project.errors(&[]);
        assert!(errors.iter().any(|error| error.line == 3 && error.message.contains(message)), "{errors:?}");
    }
}

#[test]
fn without_ffmpeg_only_video_is_missing() {
    let project = Project::new(&[("a.glsl", SHOW)]);
    project.write("song.wav", tones(&[100]));
    ["m.mp4", "m.gif"].into_iter().for_each(|name| write_movie(&project, name));
    let check = |name| project.command(&["check", "a.glsl", name]).env("PATH", "").output().unwrap();
    assert!(check("m.gif").status.success() && check("song.wav").status.success());
    assert!(String::from_utf8_lossy(&check("m.mp4").stderr).contains("needs ffmpeg"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_half_written_file_keeps_the_last_good_one_and_a_new_one_plans_no_pipeline() {
    let project = Project::new(&[("video.glsl", SHOW), ("sound.glsl", BANDS)]);
    let video = |colour: &str| {
        ffmpeg(
            &project,
            &format!("-f lavfi -i color={colour}:s=32x32:d=0.3 -pix_fmt yuv444p -crf 2 -movflags +faststart ../v.mp4"),
        );
        std::fs::read(project.path("../v.mp4")).unwrap()
    };
    for (shader, name, [first, second]) in [
        ("video.glsl", "m.mp4", ["red", "lime"].map(video)),
        ("sound.glsl", "m.wav", [100, 300].map(|bin| tones(&[bin]))),
    ] {
        project.write(name, &first);
        let mut window = project.window(&["watch", "--no-ui", shader, name], [SIZE; 2]);
        window.shows(RED);
        project.write(name, &second[..second.len() * 9 / 10]);
        window.process.next("built", |event| event.errors().iter().any(|error| error.file == name));
        project.write(shader, project.read(shader).replace("; }", "; } ").replace("o = ", "o = vec4(0, 0, 1, 0) + "));
        window.shows([255, 0, 255]);
        project.write(name, &second);
        let revision = window.process.next("built", |event| event.errors().is_empty()).revision;
        assert_eq!(window.process.next("presented", |event| event.revision >= revision).pipelines_compiled, 0);
        window.shows([0, 255, 255]);
    }
}
