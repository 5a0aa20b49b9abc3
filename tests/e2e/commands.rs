//! `check`, `graph`, `why`, `set`, and the options that commands share.

use serde_json::{Value, json};

use crate::harness::*;

const BROKEN: &str = "// é\nfn colour() -> vec3f { return nope; } // \x1b[2J\n";

fn two_effects() -> Project {
    let project = Project::with_include(RED);
    project.write("other.wgsl", shader_including("b.wgsl")).write("b.wgsl", colour_function(BLUE));
    project.write("reglow.toml", "[[pass]]\neffect = \"main.wgsl\"\n[[pass]]\neffect = \"other.wgsl\"\n");
    project
}

#[test]
fn errors_show_the_users_line_in_each_format() {
    let project = Project::with_include(RED);
    project.write(COLOUR_FILE, BROKEN);
    let human = project.run(&["check"]);
    assert_eq!(human.code, 1);
    for text in ["lib/colour.wgsl:2:31", "return nope;", "^^^^", "main.wgsl:1:"] {
        assert!(human.stderr.contains(text), "no {text:?} in {}", human.stderr);
    }
    assert!(!human.stderr.contains('\x1b'));
    let short = project.run(&["check", "--message-format", "short"]).stderr;
    assert!(short.starts_with("lib/colour.wgsl:2:31: error: ") && short.lines().count() == 1, "{short}");
    let Problem { file, line, column, .. } = &project.errors(&[])[0];
    assert_eq!((file.as_str(), *line, *column), (COLOUR_FILE, 2, 31));
}

#[test]
fn a_very_long_line_is_cut_around_the_error() {
    let project = Project::with_include(RED);
    project
        .write(COLOUR_FILE, format!("/* {0} */ fn colour() -> vec3f {{ return nope; }} /* {0} */", "é".repeat(5000)));
    let stderr = project.run(&["check"]).stderr;
    assert!(stderr.contains("nope; }") && stderr.contains(":1:5038") && stderr.len() < 2000, "{stderr}");
}

#[test]
fn a_wrong_call_exits_with_two() {
    let project = Project::with_include(RED);
    for call in [&["check", "--nope"][..], &["check", "notes.txt"], &["set", "gain", "much"], &["why"]] {
        assert_eq!(project.run(call).code, 2, "{call:?}");
    }
}

#[test]
fn graph_names_every_file_in_each_format() {
    let project = two_effects();
    for format in ["text", "dot", "json"] {
        let graph = project.succeed(&["graph", "--format", format]);
        for file in ["reglow.toml", "main.wgsl", COLOUR_FILE, "b.wgsl"] {
            assert!(graph.contains(file), "no {file} in {graph}");
        }
    }
    let graph: Value = serde_json::from_str(&project.succeed(&["graph", "--json"])).unwrap();
    let reads_it = |step: &&Value| step["files"].as_array().unwrap().contains(&json!("b.wgsl"));
    assert_eq!(graph["steps"].as_array().unwrap().iter().find(reads_it).unwrap()["asset"], "other.wgsl");
}

#[test]
fn why_agrees_with_what_an_edit_rebuilds() {
    let project = two_effects();
    project.write("unused.wgsl", "");
    let why = |file| serde_json::from_str::<Value>(&project.succeed(&["why", "--json", file])).unwrap();
    let mut daemon = project.daemon(&[]);
    project.write(COLOUR_FILE, colour_function(GREEN));
    assert_eq!(why("./lib/../lib/colour.wgsl")["rebuilds"], json!(daemon.built().rebuilt));
    assert_eq!(why("b.wgsl")["rebuilds"], json!(["other.wgsl"]));
    assert_eq!(why("unused.wgsl")["used"], false);
}

#[test]
fn set_changes_the_running_scene() {
    let shader = "var<uniform> tint: vec3f;\nvar<uniform> blue: f32;\n\
        @fragment fn fs() -> @location(0) vec4f { return vec4f(tint + vec3f(0, 0, blue), 1); }";
    let scene = "[params]\naccent = [1, 0, 0]\n\
        [[pass]]\neffect = \"a.wgsl\"\nuniforms = { tint = { link = \"accent\" }, blue = 0 }";
    let project = Project::new(&[("a.wgsl", shader), ("reglow.toml", scene)]);
    assert!(project.run(&["set", "accent", "1"]).stderr.contains("is running"));
    let window = project.watch();
    window.shows(RED);
    for (call, colour) in [
        (&["accent", "-1", "1", "0"][..], GREEN),
        (&["accent", "#ffff00"], YELLOW),
        (&["blue", "true"], WHITE),
        (&["accent", "[0, 0, 0]"], BLUE),
        (&["a.wgsl:blue", "--reset"], BLACK),
        (&["accent", "--reset"], RED),
    ] {
        project.succeed(&[&["set"], call].concat());
        window.shows(colour);
    }
    assert!(project.run(&["set", "accent", "1"]).stderr.contains("takes 3 numbers"));
    assert!(project.run(&["set", "acent", "1"]).stderr.contains("accent"));
}

#[test]
#[cfg(unix)]
fn exec_runs_after_good_builds_with_paths_as_data() {
    let name = "$(touch oops) `a`; b.wgsl";
    let project = Project::with_include(RED);
    project.write("main.wgsl", shader_including(name)).write(name, colour_function(RED)).write("../log", "");
    let mut daemon = project.daemon(&["--exec", r#"printf '%s:%s\n' "$REGLOW_REVISION" "$REGLOW_CHANGED" >> ../log"#]);
    let log_is =
        |text: &str| eventually(|| (project.read("../log") == text).then_some(()).ok_or(project.read("../log")));
    log_is("1:\n");
    project.write(name, BROKEN);
    daemon.built();
    project.write(name, colour_function(GREEN));
    log_is(&format!("1:\n3:{name}\n"));
    assert!(!project.path("oops").exists());
}

#[test]
fn each_reload_prints_one_line() {
    let project = Project::with_include(RED);
    let mut daemon = project.start(&["daemon"]);
    assert!(daemon.line().starts_with("[1] built 1 asset in "));
    project.write(COLOUR_FILE, BROKEN);
    let line = daemon.line();
    assert!(line.starts_with("[2] lib/colour.wgsl changed: rebuilt main.wgsl in ") && line.ends_with(" ms, 1 error"));
    daemon.says("return nope;");
}

#[test]
fn a_trace_is_a_list_of_timed_stages() {
    let project = Project::with_include(RED);
    project.succeed(&["check", "--trace", "trace.json"]);
    let events: Vec<Value> = serde_json::from_str(&project.read("trace.json")).unwrap();
    for stage in ["read", "job", "publish"] {
        assert!(events.iter().any(|event| event["name"] == stage && event["dur"].is_number()), "no {stage}");
    }
}

#[test]
fn completions_know_the_commands() {
    assert!(Project::empty().succeed(&["completions", "bash"]).contains("--message-format"));
}
