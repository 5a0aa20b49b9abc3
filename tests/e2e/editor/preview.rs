//! Unsaved text in running daemons.

use serde_json::json;

use super::session::Editor;
use crate::harness::*;

fn typing<'a>(project: &'a Project, text: &str) -> Editor<'a> {
    let mut editor = Editor::new(project);
    editor.open(COLOUR_FILE);
    editor.write(COLOUR_FILE, text);
    editor
}

#[test]
fn unsaved_text_shows_until_it_is_closed_or_the_editor_dies() {
    let project = Project::with_include(RED);
    let window = project.watch();
    window.shows(RED);
    let mut editor = typing(&project, &colour_function(GREEN));
    window.shows(GREEN);
    editor.tell("didClose", COLOUR_FILE);
    window.shows(RED);
    editor.open_as(COLOUR_FILE, &colour_function(BLUE));
    window.shows(BLUE);
    drop(editor);
    window.shows(RED);
    assert_eq!(project.read(COLOUR_FILE), colour_function(RED));
}

#[track_caller]
fn until_error(daemon: &mut Process, word: &str) {
    daemon.next("built", |event| event.errors().iter().any(|error| error.message.contains(word)));
}

fn naming(word: &str) -> String {
    format!("fn colour() -> vec3f {{ return {word}; }}\n")
}

#[test]
fn daemons_that_start_later_or_again_are_found() {
    let project = Project::with_include(RED);
    let _editor = typing(&project, &naming("typed"));
    for _ in 0..2 {
        let mut daemons = [&["daemon", "--json"][..], &["daemon", "--json", "main.wgsl"]].map(|it| project.start(it));
        daemons.iter_mut().for_each(|daemon| until_error(daemon, "typed"));
    }
}

#[test]
fn a_daemon_at_a_socket_of_its_own_is_named() {
    let project = Project::with_include(RED);
    let mut daemon = project.daemon(&["--socket", "../own.sock"]);
    let mut editor = Editor::with(&project, &["--socket", "../own.sock"], json!({}));
    editor.open_as(COLOUR_FILE, &naming("typed"));
    until_error(&mut daemon, "typed");
}

#[test]
fn a_saved_buffer_hides_no_later_change_on_the_disk() {
    let project = Project::with_include(RED);
    let mut daemon = project.daemon(&[]);
    let mut editor = typing(&project, &naming("typed"));
    until_error(&mut daemon, "typed");
    project.write(COLOUR_FILE, naming("typed"));
    editor.tell("didSave", COLOUR_FILE);
    project.write(COLOUR_FILE, naming("checked_out"));
    until_error(&mut daemon, "checked_out");
}

#[test]
fn a_setting_turns_it_off_and_on() {
    let project = Project::with_include(RED);
    let mut daemon = project.daemon(&[]);
    let mut editor = Editor::with(&project, &[], json!({ "initializationOptions": { "showUnsaved": false } }));
    assert!(!editor.open_as(COLOUR_FILE, &naming("typed")).is_empty());
    project.write(COLOUR_FILE, naming("saved"));
    assert!(daemon.built().errors()[0].message.contains("saved"));
    for (is_on, word) in [(true, "typed"), (false, "saved")] {
        editor
            .notify("workspace/didChangeConfiguration", json!({ "settings": { "reglow": { "showUnsaved": is_on } } }));
        until_error(&mut daemon, word);
    }
}
