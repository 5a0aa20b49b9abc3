//! What Reglow writes never costs the user a file.

use std::fs;

use crate::harness::*;

fn flat([red, green, blue]: Rgb) -> String {
    format!("void main() {{ gl_FragColor = vec4({red}.0, {green}.0, {blue}.0, 255.0) / 255.0; }}\n")
}

fn project() -> Project {
    let project = Project::new(&[("a.frag", &flat(RED)), ("reglow.toml", "[[pass]]\neffect = \"a.frag\"\n")]);
    project.write("in.png", Picture::from_fn(2, 2, |_, _| BLUE).png());
    project
}

#[test]
fn no_output_replaces_a_source() {
    let project = project();
    fs::hard_link(project.path("in.png"), project.path("out-0001.png")).unwrap();
    let contents = || ["a.frag", "reglow.toml", "in.png"].map(|name| fs::read(project.path(name)).unwrap());
    let before = contents();
    for (call, cause) in [
        ("check --trace a.frag", "no earlier trace"),
        ("render -o reglow.toml", ".png"),
        ("watch -o a.frag", ".png"),
        ("render a.frag in.png -o in.png", "sources"),
        ("render a.frag in.png -o out.png --sequence --frames 2", "sources"),
        ("watch a.frag in.png -o in.png", "the project reads in.png"),
    ] {
        let output = project.run(&Vec::from_iter(call.split(' ')));
        assert!(output.code != 0 && output.stderr.contains(cause), "{call}: {}", output.stderr);
        assert!(contents() == before, "{call}");
    }
    assert!(!project.path("out-0000.png").exists());
}

#[test]
fn a_png_never_gets_the_name_of_another_format() {
    let project = project();
    assert_eq!(project.run(&["render", "-o", "loop.docx"]).code, 2);
    assert!(!project.path("loop.docx").exists());
}

#[test]
fn a_trace_replaces_an_earlier_one() {
    let project = project();
    for _ in 0..2 {
        project.succeed(&["check", "--trace", "trace.json"]);
        assert!(serde_json::from_str::<Vec<serde_json::Value>>(&project.read("trace.json")).unwrap().len() > 1);
    }
}

#[test]
fn a_folder_never_shows_what_was_rendered_into_it() {
    let project =
        Project::new(&[("a.frag", "uniform float u_time; void main() { gl_FragColor = vec4(1, u_time, 0, 1); }")]);
    for (name, time, colour) in [("one.png", "0", RED), ("one.png", "1", YELLOW), ("two.png", "0", RED)] {
        project.succeed(&["render", "-o", name, "--size", "8x8", "--time", time]);
        Picture::open(&project.path(name)).unwrap().assert_at(0.5, 0.5, colour);
    }
}

#[test]
fn build_keeps_what_was_edited_by_hand() {
    for (file, old, new) in [("out/a.frag", "main", "mine"), ("out/reglow-manifest.json", "\"a.frag\"", "\"mine\"")] {
        let project = project();
        project.succeed(&["build", "-o", "out"]);
        let edited = project.read(file).replacen(old, new, 1);
        let output = project.write(file, &edited).write("a.frag", flat(GREEN)).run(&["build", "-o", "out"]);
        assert!(output.code == 1 && output.stderr.contains("edited by hand"), "{}", output.stderr);
        assert_eq!(project.read(file), edited);
    }
}

#[test]
fn a_manifest_without_a_digest_is_still_taken_over() {
    let project = project();
    project.succeed(&["build", "-o", "out"]);
    let mut manifest: serde_json::Value = serde_json::from_str(&project.read("out/reglow-manifest.json")).unwrap();
    manifest.as_object_mut().unwrap().remove("digest").unwrap();
    project.write("out/reglow-manifest.json", manifest.to_string()).write("a.frag", flat(GREEN));
    project.succeed(&["build", "-o", "out"]);
    assert!(project.read("out/a.frag").contains(&flat(GREEN)));
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_write_to_standard_output_fails_the_command() {
    for call in ["graph", "check --json", "--help", "completions bash"] {
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        let project = project();
        let output = project.command(&Vec::from_iter(call.split(' '))).stdout(full).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{call}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("standard output"), "{call}");
    }
}

#[test]
fn the_log_names_the_adapter() {
    let project = project();
    let output = project.command(&["render", "-o", "o.png", "--size", "8x8"]).env("RUST_LOG", "reglow=info").output();
    assert!(String::from_utf8(output.unwrap().stderr).unwrap().contains("adapter"));
}
