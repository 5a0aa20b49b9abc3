//! Diagnostics as the user types.

use serde_json::{Value, json};

use super::session::Editor;
use crate::harness::*;

const BROKEN: &str = "fn colour() -> vec3f {\n/* 🎨 */ return nope;\n}\n";
const SCALED: &str = "void main() { gl_FragColor = vec4(SCALE); }\n";

#[track_caller]
fn assert_error(found: &[Value], line: u32, words: &str) {
    let is_it = |it: &Value| it["range"]["start"]["line"] == line && it["message"].as_str().unwrap().contains(words);
    assert!(found.first().is_some_and(is_it) && found[0]["severity"] == 1, "{found:#?}");
}

#[test]
fn an_error_lands_in_the_include_in_utf16_units_and_leaves_with_its_cause() {
    let project = Project::with_include(RED);
    let mut editor = Editor::new(&project);
    assert_eq!(editor.open(COLOUR_FILE), [] as [Value; 0]);
    let found = editor.write(COLOUR_FILE, BROKEN);
    assert_eq!(
        found[0]["range"],
        json!({ "start": { "line": 1, "character": 16 }, "end": { "line": 1, "character": 20 } })
    );
    assert_eq!(found[0]["relatedInformation"][0]["location"]["uri"], editor.uri("main.wgsl"));
    assert!(editor.change(COLOUR_FILE, json!([{ "range": found[0]["range"], "text": "vec3f()" }])).is_empty());
    assert!(!editor.write(COLOUR_FILE, BROKEN).is_empty());
    editor.tell("didClose", COLOUR_FILE);
    editor.diagnostics(COLOUR_FILE, <[_]>::is_empty);
    assert_eq!(project.read(COLOUR_FILE), colour_function(RED));
}

#[test]
fn files_that_are_not_open_are_followed_on_the_disk() {
    let project = Project::with_include(RED);
    let mut editor = Editor::new(&project);
    editor.open("main.wgsl");
    project.write(COLOUR_FILE, BROKEN);
    assert_error(&editor.diagnostics(COLOUR_FILE, |found| !found.is_empty()), 1, "nope");
    project.write(COLOUR_FILE, colour_function(GREEN));
    editor.diagnostics(COLOUR_FILE, <[_]>::is_empty);
}

#[test]
fn a_shader_has_the_defines_of_its_effect() {
    let effect = ("a.effect.toml", "fragment = \"a.frag\"\n[defines]\nSCALE = 0.5\n");
    for root in [None, Some(""), Some("[[pass]]\neffect = \"a.effect.toml\"\n")] {
        let project = Project::new(&[effect, ("a.frag", SCALED)]);
        if let Some(text) = root {
            project.write("reglow.toml", text);
        }
        let mut editor = Editor::new(&project);
        assert_eq!(editor.open("a.frag"), [] as [Value; 0], "{root:?}");
        editor.open_as("a.effect.toml", "fragment = \"a.frag\"\n");
        assert_error(&editor.diagnostics("a.frag", |found| !found.is_empty()), 0, "SCALE");
    }
}

#[test]
fn toml_files_are_checked_unless_they_are_somebody_elses() {
    let project = Project::with_include(RED);
    project.write("Cargo.toml", "[package]\n");
    let mut editor = Editor::new(&project);
    editor.open("reglow.toml");
    assert_error(&editor.write("reglow.toml", "[[pass]]\nefect = \"main.wgsl\"\n"), 1, "effect");
    assert_error(&editor.write("reglow.toml", "[[pass]]\neffect = \"gone.wgsl\"\n"), 1, "gone.wgsl");
    assert_error(&editor.open_as("new.effect.toml", "shader = \"main.wgsl\"\nstate = \"x\"\n"), 1, "expected");
    assert_error(&editor.open_as("new.mesh.toml", "positions = 3\n"), 0, "expected");
}

#[test]
fn an_include_that_nothing_uses_is_checked_alone_with_the_projects_folders() {
    let project = Project::new(&[
        ("reglow.toml", "include_dirs = [\"../shared\"]\n"),
        ("../shared/one.glsl", "const float ONE = 1.0;\n"),
    ]);
    let mut editor = Editor::new(&project);
    assert!(editor.open_as("two.glsl", "#include <one.glsl>\nfloat two() { return 2.0 * ONE; }\n").is_empty());
    assert_error(&editor.write("two.glsl", "#include <one.glsl>\nfloat two() { return TWO; }\n"), 1, "TWO");
}

#[test]
fn outside_any_project_an_include_sees_what_its_includer_declares() {
    let main = "uniform float gain;\n#include \"lib/part.glsl\"\nvoid main() { gl_FragColor = vec4(part()); }\n";
    let project =
        Project::new(&[("a.frag", main), ("lib/part.glsl", "float part() { return gain; }\n"), ("other.frag", "?")]);
    let mut editor = Editor::new(&project);
    assert!(editor.open("lib/part.glsl").is_empty());
    assert_error(&editor.write("lib/part.glsl", "float part() { return gains; }\n"), 0, "gains");
}

#[test]
fn a_file_needs_no_workspace_and_keeps_the_editors_spelling() {
    let (project, name) = (Project::empty(), "é (1)+/a b.wgsl");
    project.write(name, format!("\u{feff}{}", colour_function(RED).replace('\n', "\r\n")));
    let mut editor = Editor::with(&project, &[], json!({ "rootUri": null }));
    assert_error(&editor.open_as(name, &BROKEN.replace('\n', "\r\n")), 1, "nope");
}

#[test]
fn a_library_is_checked_by_each_project_in_the_workspace_that_uses_it() {
    let project = Project::new(&[("lib/c.glsl", "float c() { return 1.0; }\n")]);
    for (name, define) in [("a", "A"), ("b", "B")] {
        project.write(&format!("{name}/reglow.toml"), "include_dirs = [\"../lib\"]\n[[pass]]\neffect = \"m.frag\"\n");
        let main = format!("#define {define}\n#include <c.glsl>\nvoid main() {{ gl_FragColor = vec4(c()); }}\n");
        project.write(&format!("{name}/m.frag"), main);
    }
    let mut editor = Editor::new(&project);
    assert!(editor.open("lib/c.glsl").is_empty());
    let found =
        editor.write("lib/c.glsl", "float c() {\n#ifdef A\nreturn in_a;\n#endif\n#ifdef B\nreturn in_b;\n#endif\n}\n");
    assert_error(&found, 2, "in_a");
    assert_error(&found[found.len() - 1..], 5, "in_b");
}

#[test]
fn wrong_messages_are_refused_and_the_server_goes_on() {
    let project = Project::with_include(RED);
    let mut editor = Editor::new(&project);
    assert_eq!(editor.request("textDocument/moniker", json!({}))["error"]["code"], -32601);
    assert_eq!(editor.request("textDocument/hover", json!({ "position": 3 }))["error"]["code"], -32602);
    editor.notify("textDocument/didOpen", json!(7));
    let untitled = json!({ "uri": "untitled:1", "languageId": "wgsl", "version": 1, "text": "?" });
    editor.notify("textDocument/didOpen", json!({ "textDocument": untitled }));
    editor.open(COLOUR_FILE);
    let range = json!({ "start": { "line": 99, "character": 99 }, "end": { "line": 0, "character": 0 } });
    assert!(!editor.change(COLOUR_FILE, json!([{ "range": range, "text": "?" }])).is_empty());
    editor.request("shutdown", Value::Null);
    editor.notify("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
}

#[test]
fn an_edit_that_is_undone_at_once_still_gets_its_diagnostics() {
    let project = Project::with_include(RED);
    let (mut editor, saved) = (Editor::new(&project), project.read(COLOUR_FILE));
    editor.open(COLOUR_FILE);
    for _ in 0..20 {
        let document = json!({ "uri": editor.uri(COLOUR_FILE), "version": 0 });
        let change = json!({ "textDocument": document, "contentChanges": [{ "text": BROKEN }] });
        editor.notify("textDocument/didChange", change);
        assert_eq!(editor.write(COLOUR_FILE, &saved), [] as [Value; 0]);
    }
}
