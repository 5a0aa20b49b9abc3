//! A window's pinned values and clicks in the editor. A client of the daemon stands in for the window.

use std::sync::{Arc, mpsc};

use reglow_protocol::net::{Address, Interest, Pinned, PinnedFile, PinnedValue, Relayed, Variable, connect};
use reglow_protocol::{FileName, Place, Request};
use serde_json::json;

use super::session::Editor;
use crate::harness::*;

const SHADER: &str =
    "void main() {\n    float d = 0.0;\n    for (int i = 0; i < 3; i++) d += 0.5;\n    gl_FragColor = vec4(d);\n}\n";

fn hints(editor: &mut Editor) -> Vec<String> {
    let everything =
        json!({ "range": { "start": { "line": 0, "character": 0 }, "end": { "line": 99, "character": 0 } } });
    let hints = editor.about("inlayHint", "a.frag", everything)["result"].take();
    let describe =
        |hint: &serde_json::Value| format!("{}: {}", hint["position"]["line"], hint["label"].as_str().unwrap());
    hints.as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn values_follow_the_text_and_a_variable_is_painted() {
    let project = Project::new(&[("a.frag", SHADER)]);
    let _daemon = project.daemon(&["--socket", "../own.sock"]);
    let (window, mut snapshots) = connect(&Address::at(&project.path("../own.sock")), Interest::Everything).unwrap();
    let (sender, relayed) = mpsc::channel();
    snapshots.on_relayed(move |it| _ = sender.send(it));
    std::thread::spawn(move || while snapshots.next_snapshot().is_ok() {});
    let capabilities = json!({ "capabilities": { "workspace": { "inlayHint": { "refreshSupport": true } } } });
    let mut editor = Editor::with(&project, &["--socket", "../own.sock"], capabilities);
    editor.open("a.frag");

    let value = |line, latest: &[&str]| {
        let latest = Vec::from_iter(latest.iter().map(|it| it.to_string()));
        PinnedValue { line, name: "d".into(), count: latest.len() as u32, latest }
    };
    let values = vec![value(2, &["0.0"]), value(3, &["0.5", "1.0", "1.5"])];
    let file =
        PinnedFile { name: FileName::new("a.frag"), text: SHADER.into(), values, fault: Some((4, "NaN".into())) };
    window.send(&Request::Pinned(Some(Arc::new(Pinned { subject: "pixel 1,2".into(), files: vec![file] }))));
    editor.is_asked("workspace/inlayHint/refresh");
    assert_eq!(hints(&mut editor), ["1: d = 0.0", "2: d = 1.5 ×3", "3: ⚠ NaN"]);

    // The window is behind: a line has been added, and another changed.
    let typed = format!("// New.\n{}", SHADER.replace("0.0", "0.").replace("vec4(d", "vec4(‸d"));
    let hover = editor.ask("hover", "a.frag", &typed)["contents"]["value"].take();
    assert!(
        hover.as_str().unwrap().ends_with("pixel 1,2, on line 4, all 3 times:\n```\n0.5\n1.0\n1.5\n```"),
        "{hover}"
    );
    assert_eq!(hints(&mut editor), ["3: d = 1.5 ×3", "4: ⚠ NaN"]);

    let variable = Variable { file: FileName::new("a.frag"), line: 4, name: "d".into() };
    for (index, expected) in [Some(variable), None].into_iter().enumerate() {
        let mut actions = editor.ask_with("codeAction", "a.frag", &typed, json!({ "context": { "diagnostics": [] } }));
        editor.request("workspace/executeCommand", actions["result"][index].take());
        assert_eq!(relayed.recv().unwrap(), Relayed::Paint(expected));
    }

    window.send(&Request::Pinned(None));
    editor.is_asked("workspace/inlayHint/refresh");
    assert!(hints(&mut editor).is_empty());
}

#[test]
fn a_click_in_the_window_opens_the_line() {
    let (main, library) = ("#include \"b.glsl\"\nvoid main() {}", "\n/* 🎨 */ float a;");
    let project = Project::new(&[("a.frag", main), ("b.glsl", library)]);
    let _daemon = project.daemon(&["--socket", "../own.sock"]);
    let (window, _snapshots) = connect(&Address::at(&project.path("../own.sock")), Interest::Everything).unwrap();
    let capabilities = json!({ "workspace": { "inlayHint": { "refreshSupport": true } }, "window": { "showDocument": { "support": true } } });
    let mut editor = Editor::with(&project, &["--socket", "../own.sock"], json!({ "capabilities": capabilities }));
    editor.open("a.frag");
    // A pin is kept for clients that come later, so this one tells when the server has connected.
    window.send(&Request::Pinned(Some(Arc::default())));
    editor.is_asked("workspace/inlayHint/refresh");

    let start = library.find("float").unwrap();
    window.send(&Request::Reveal(Place::new(&FileName::new("b.glsl"), library, start..start + 1)));
    let shown = editor.is_asked("window/showDocument");
    assert_eq!(shown["uri"], editor.uri("b.glsl"));
    assert_eq!(shown["selection"]["start"], json!({ "line": 1, "character": 9 }));
}
