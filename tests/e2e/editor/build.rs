//! `reglow build`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::{Value, json};

use crate::harness::*;

const BUILD: [&str; 3] = ["build", "-o", "out"];
const WGSL: &str = "#include \"lib/colour.wgsl\"\nstruct U { u_time: f32, tint: vec3f }\n@group(2) @binding(5) var<uniform> u: U;\n@fragment fn fs() -> @location(0) vec4f { return vec4f(colour() + u.tint * u.u_time, 1.0); }\n";

/// A WGSL pass, and a GLSL effect on a quad.
fn project() -> Project {
    let project = Project::with_include(GREEN);
    project.write("reglow.toml", "[[node]]\nmesh = \"quad\"\neffect = \"fx/a.effect.toml\"\n[[pass]]\nnodes = \"all\"\n[[pass]]\neffect = \"main.wgsl\"\n");
    project.write("fx/a.effect.toml", "fragment = \"a.frag\"\nstate = 11\n[defines]\nBLUE = 1.0\n");
    project
        .write("fx/a.frag", "#version 330\nout vec4 c;\nvoid main() { c = vec4(0, 0, BLUE, 1); }\n")
        .write("main.wgsl", WGSL);
    project
}

fn manifest(project: &Project) -> Value {
    serde_json::from_str(&project.read("out/reglow-manifest.json")).unwrap()
}

/// Every file below a folder, with the time of its last change.
fn times(folder: &Path) -> BTreeMap<PathBuf, SystemTime> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let of = |path: PathBuf| {
        if path.is_dir() { times(&path) } else { [(path.clone(), path.metadata().unwrap().modified().unwrap())].into() }
    };
    entries.flat_map(of).collect()
}

/// The files of the output that `work` writes or deletes.
fn touched(project: &Project, work: impl FnOnce()) -> Vec<String> {
    let out = project.path("out");
    for path in times(&out).keys() {
        fs::File::options().write(true).open(path).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    let mut all = times(&out);
    work();
    for (path, time) in times(&out) {
        if all.insert(path.clone(), time) == Some(time) {
            all.remove(&path);
        }
    }
    all.keys().map(|path| path.strip_prefix(&out).unwrap().to_str().unwrap().replace('\\', "/")).collect()
}

#[test]
fn flattened_shaders_stand_alone_and_the_manifest_describes_them() {
    let project = project();
    project.succeed(&BUILD);
    project.render(&["out/main.wgsl"]).assert_at(0.5, 0.5, GREEN);
    project.render(&["out/fx/a.frag"]).assert_at(0.5, 0.5, BLUE);
    let manifest = manifest(&project);
    let (main, effect) = (&manifest["effects"]["main"]["sources"][0], &manifest["effects"]["fx/a"]);
    assert_eq!([&manifest["version"], &main["entry_points"]], [&json!(1), &json!({ "fragment": "fs" })]);
    let block = &main["bindings"][0];
    assert_eq!([&block["group"], &block["binding"], &block["bytes"], &block["uniforms"][1]["offset"]], [2, 5, 32, 16]);
    assert_eq!(block["uniforms"][0]["supplied"], "time");
    assert_eq!([&effect["state"]["byte"], &effect["stages"]["vertex"]["added"]], [&json!(11), &json!(true)]);
    assert_eq!(effect["attributes"][0]["semantic"], "POSITION");
}

#[test]
fn bindings_that_only_reglow_accepts_get_a_warning() {
    let declared = "@group(0) @binding(0) var<uniform> u_time: f32;\n@group(0) @binding(0) var<uniform> u_delta: f32;\nvar<uniform> u_frame: f32;\n";
    let code = "@fragment fn fs() -> @location(0) vec4f { return vec4f(u_time, u_delta, u_frame, 1.0); }";
    let output = Project::new(&[("a.wgsl", &format!("{declared}{code}"))])
        .run(&[&BUILD[..], &["--message-format", "short"]].concat());
    let expected = [
        "a.wgsl:2:36: warning: `u_delta` has the group and binding of `u_time`",
        "a.wgsl:3:14: warning: `u_frame` has no group",
    ];
    assert!(output.code == 0 && expected.iter().all(|line| output.stderr.contains(line)), "{}", output.stderr);
}

#[test]
fn each_stage_is_translated_on_request() {
    let project = project();
    project.succeed(&[&BUILD[..], &["--emit", "spirv,wgsl,msl,hlsl"]].concat());
    for stage in manifest(&project)["effects"]
        .as_object()
        .unwrap()
        .values()
        .flat_map(|it| it["stages"].as_object().unwrap().values())
    {
        let path = |key: &str| format!("out/{}", stage["files"][key].as_str().unwrap());
        naga::front::spv::parse_u8_slice(&fs::read(project.path(&path("spirv"))).unwrap(), &Default::default())
            .unwrap();
        naga::front::wgsl::parse_str(&project.read(&path("wgsl"))).unwrap();
        let entry_point = format!(" {}(", stage["entry_points"]["hlsl"].as_str().unwrap());
        assert!(
            project.read(&path("msl")).contains("metal_stdlib") && project.read(&path("hlsl")).contains(&entry_point)
        );
    }
}

#[test]
fn only_what_changed_is_touched_and_only_its_own_files_are_deleted() {
    let project = project();
    let build = || drop(project.succeed(&BUILD));
    project.write("out/notes.txt", "mine");
    build();
    assert_eq!(touched(&project, build), [""; 0]);
    project.write(COLOUR_FILE, colour_function(RED));
    assert_eq!(touched(&project, build), ["main.wgsl", "reglow-manifest.json"]);
    project.write("reglow.toml", "").write("out/main.wgsl", "edited by hand");
    assert_eq!(touched(&project, build), ["fx/a.frag", "reglow-manifest.json"]);
    assert_eq!([project.read("out/main.wgsl"), project.read("out/notes.txt")], ["edited by hand", "mine"]);
}

#[test]
fn a_broken_effect_keeps_its_files_and_holds_back_no_other() {
    let project = project();
    project.succeed(&BUILD);
    project.write("fx/a.frag", "?").write(COLOUR_FILE, colour_function(RED));
    assert_eq!(touched(&project, || assert_eq!(project.run(&BUILD).code, 1)), ["main.wgsl", "reglow-manifest.json"]);
    assert_eq!(manifest(&project)["effects"]["fx/a"]["state"]["byte"], 11);
}

#[test]
fn no_source_and_no_strangers_file_is_overwritten() {
    let project = project();
    project.write("out/main.wgsl", "mine").write("../loose/a.frag", "void main() {}");
    let before = times(&project.path("../"));
    for (arguments, code, words) in [
        (&["-o", "."][..], 1, "sources"),
        (&["-o", "out"], 1, "in the way"),
        (&["../loose", "-o", "../loose"], 2, "folder of its own"),
    ] {
        let output = project.run(&[&["build"], arguments].concat());
        assert!(output.code == code && output.stderr.contains(words), "{arguments:?}: {}", output.stderr);
    }
    assert_eq!(times(&project.path("../")), before);
}

#[test]
fn effects_of_one_name_get_files_of_their_own_inside_the_output() {
    let shader = "void main() { gl_FragColor = vec4(1.0); }";
    let project =
        Project::new(&[("a.frag", shader), ("../a.frag", shader), ("A.effect.toml", "fragment = \"a.frag\"")]);
    let passes = ["a.frag", "../a.frag", "A.effect.toml"].map(|name| format!("[[pass]]\neffect = \"{name}\"\n"));
    project.write("reglow.toml", passes.concat()).succeed(&BUILD);
    assert_eq!(
        Vec::from_iter(manifest(&project)["files"].as_object().unwrap().keys()),
        ["A-effect.frag", "a-1.frag", "a-2.frag"]
    );
}

#[test]
fn a_watched_build_follows_saves_and_never_its_own_output() {
    let project = Project::with_include(RED);
    fs::remove_file(project.path("reglow.toml")).unwrap();
    let mut build = project.start(&[&BUILD[..], &["--watch", "--json"]].concat());
    build.built();
    for colour in [GREEN, BLUE] {
        project.write(COLOUR_FILE, colour_function(colour));
        assert_eq!(build.built().changed, [COLOUR_FILE]);
        assert!(project.read("out/main.wgsl").contains(&colour_function(colour)));
    }
    assert_eq!(times(&project.path("out")).len(), 2);
    assert_eq!(project.check(&[]).rebuilt, ["main.wgsl"]);
}
