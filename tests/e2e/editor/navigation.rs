//! Definitions, hover and completion.

use serde_json::{Value, json};

use super::session::{Editor, uri};
use crate::harness::*;

const GLSL: &str = "// Half of it.\nfloat halve(float x) { return x / 2.0; }\n#define STEPS 4\nstruct Lamp { vec3 tint; float power; };\nuniform Lamp lamps[2], spare;\nuniform Fog { float depth; } fog;\nuniform Sun { float angle; };\n";
const WGSL: &str = "// Half of it.\n@must_use\nfn halve(x: f32) -> f32 { return x / 2.0; }\nstruct Lamp { tint: vec3f, power: f32 }\n@group(0) @binding(0) var<uniform> lamp: Lamp;\nfn make() -> Lamp { return Lamp(); }\n";
const MAIN: &str =
    "uniform float gain;\nuniform mat4 u_MMatrix;\nvoid main() { gl_FragColor = u_MMatrix[0] * gain; }\n";

fn project() -> Project {
    Project::new(&[
        ("reglow.toml", "include_dirs = [\"lib\"]\n[params]\nknob = 1\n[[pass]]\neffect = \"main.frag\"\n"),
        ("main.frag", MAIN),
        ("a.frag", ""),
        ("a.wgsl", ""),
        ("lib/l.glsl", GLSL),
        ("lib/l.wgsl", WGSL),
        ("lib/picture.png", ""),
    ])
}

fn editor(project: &Project) -> Editor<'_> {
    let mut editor = Editor::new(project);
    ["a.frag", "a.wgsl", "reglow.toml"].into_iter().for_each(|name| drop(editor.open(name)));
    editor
}

pub fn labels(items: &Value) -> Vec<&str> {
    items.as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap()).collect()
}

#[test]
fn definitions_are_found_in_code_that_does_not_compile() {
    let project = project();
    let mut editor = editor(&project);
    let (glsl, wgsl) = (("a.frag", "#include <l.glsl>\n"), ("a.wgsl", "#include \"lib/l.wgsl\"\n"));
    for ((name, include), code, file, line, character) in [
        (glsl, "void main() { /* 🎨 */ hal‸ve(", "lib/l.glsl", 1, 6),
        (glsl, "int n = STEPS‸", "lib/l.glsl", 2, 8),
        (glsl, "‸Lamp a", "lib/l.glsl", 3, 7),
        (glsl, "float a = lamps[1].po‸wer", "lib/l.glsl", 3, 31),
        (glsl, "float a = sp‸are", "lib/l.glsl", 4, 23),
        (glsl, "float a = fog.de‸pth", "lib/l.glsl", 5, 20),
        (glsl, "float a = an‸gle", "lib/l.glsl", 6, 20),
        (glsl, "void f(float angle) { return an‸gle; }", "a.frag", 1, 13),
        (glsl, "void f() { float angle; }\nfloat a = an‸gle;", "lib/l.glsl", 6, 20),
        (glsl, "void f() { for (int i = 0; i < 2; i++) { g(‸i); } }", "a.frag", 1, 20),
        (glsl, "#if 0\n#include \"lib/l.‸wgsl\"\n#endif", "lib/l.wgsl", 0, 0),
        (wgsl, "fn f() { hal‸ve(", "lib/l.wgsl", 2, 3),
        (wgsl, "fn f() { let a = la‸mp", "lib/l.wgsl", 4, 35),
        (wgsl, "fn f() { let a = make(); a.ti‸nt", "lib/l.wgsl", 3, 14),
        (wgsl, "fn f(@location(0) lamp: f32) { return la‸mp; }", "a.wgsl", 1, 18),
        (("reglow.toml", "[[pass]]\n"), "effect = \"main‸.frag\"", "main.frag", 0, 0),
        (("reglow.toml", "[[pass]]\n"), "effect = \"main.frag\"\nuniforms = { ga‸in = 1 }", "main.frag", 0, 14),
    ] {
        let found = editor.ask("definition", name, &format!("{include}{code}"));
        assert_eq!(found[0]["uri"], uri(&project.path(file)), "{code}");
        assert_eq!(found[0]["range"]["start"], json!({ "line": line, "character": character }), "{code}");
    }
}

#[test]
fn the_built_in_library_can_be_read() {
    let project = project();
    let found = editor(&project).ask("hover", "a.wgsl", "#include <reglow/shade.wgsl>\nfn f() { make_‸surface");
    assert!(found["contents"]["value"].as_str().unwrap().contains("fn make_surface("), "{found}");
}

#[test]
fn an_include_sees_its_includer() {
    let project = Project::with_include(RED);
    let mut editor = Editor::new(&project);
    editor.open(COLOUR_FILE);
    assert_eq!(editor.ask("definition", COLOUR_FILE, "fn f() { f‸s(); }")[0]["uri"], editor.uri("main.wgsl"));
}

#[test]
fn hover_tells_what_a_name_is() {
    let project = project();
    let mut editor = editor(&project);
    for (name, text, expected) in [
        ("a.frag", "uniform mat4 u_MVP‸Matrix;", "projection · view · model"),
        ("a.frag", "in vec4 a_Color‸1;", "colour set 1"),
        ("a.frag", "uniform sampler2D u_Normal‸Texture;", "Normal texture"),
        ("a.frag", "#include <l.glsl>\nfloat a = hal‸ve(", "float halve(float x)\n```\nHalf of it."),
        ("a.wgsl", "#include <l.wgsl>\nconst a = hal‸ve(", "fn halve(x: f32) -> f32\n```\nHalf of it."),
        ("reglow.toml", "[params]\na = { builtin = \"ti‸me\" }", "seconds"),
    ] {
        let found = editor.ask("hover", name, text);
        assert!(found["contents"]["value"].as_str().is_some_and(|it| it.contains(expected)), "{text}: {found}");
    }
    assert_eq!(editor.ask("hover", "a.frag", "float a = no‸thing;"), Value::Null);
}

#[test]
fn completion_offers_what_fits() {
    let project = project();
    let mut editor = editor(&project);
    let pass = "include_dirs = [\"lib\"]\n[params]\nknob = 1\n[[pass]]\neffect = \"main.frag\"\n";
    for (name, text, offered, withheld) in [
        ("a.frag", "#include \"‸", &["lib/", "l.glsl", "main.frag"][..], "reglow.toml"),
        ("a.frag", "#include \"lib/l‸\"", &["l.glsl"], "picture.png"),
        ("a.wgsl", "#include <reglow/‸>", &["material.wgsl"], "l.wgsl"),
        ("a.frag", "uniform float u_ti‸;", &["u_time", "a_Position", "v_texcoord", "u_BaseColorFactor"], "u_ti"),
        ("a.frag", "#include <l.glsl>\nvoid f(int n) { ‸", &["halve", "STEPS", "n", "angle"], "x"),
        ("a.wgsl", "#include <l.wgsl>\nfn f() { lamp.‸", &["tint", "power"], "u_time"),
        ("reglow.toml", &format!("{pass}[pass.uniforms]\ng‸"), &["gain"], "u_MMatrix"),
        ("reglow.toml", &format!("{pass}uniforms = {{ ‸"), &["gain"], "knob"),
        ("reglow.toml", &format!("{pass}uniforms = {{ gain = {{ link = \"‸"), &["knob"], "gain"),
        ("reglow.toml", &format!("{pass}uniforms = {{ gain = {{ builtin = \"‸\" }} }}"), &["time"], "knob"),
        ("reglow.toml", &format!("{pass}uniforms = {{ gain = \"lib/‸\" }}"), &["picture.png"], "main.frag"),
    ] {
        let found = editor.ask("completion", name, text);
        let found = labels(&found);
        assert!(offered.iter().all(|label| found.contains(label)) && !found.contains(&withheld), "{text}: {found:?}");
    }
}

#[test]
fn a_toml_file_is_read_by_its_structure() {
    let project = project();
    let mut editor = editor(&project);
    for text in [
        "pass = [{ effect = 'main.frag', uniforms = { ga‸in = 1 } }]",
        "[[pass]] # [params]\nuniforms.\"ga‸in\" = 1\neffect = \"./main.frag\"",
        "[[pass]]\nname = \"a = 'b\"\neffect = \"main.frag\"\n[ pass . uniforms ]\nga‸in = [\n1]",
    ] {
        assert_eq!(editor.ask("definition", "reglow.toml", text)[0]["uri"], editor.uri("main.frag"), "{text}");
    }
    assert_eq!(editor.ask("completion", "reglow.toml", "# effect = \"‸"), json!([]));
}

#[test]
fn no_text_and_no_position_stops_the_server() {
    let project = project();
    let (mut editor, mut random) = (editor(&project), fastrand::Rng::with_seed(9));
    let pieces = Vec::from_iter(r#"#include #define " < > / /* */ // { } ( ) [ ] ; , . = : ' é 🎨 a lamp fn struct var uniforms link builtin float -> :: import package vec3"#.split(' '));
    for round in 0..300 {
        let mut piece =
            || format!("{}{}", random.choice(&pieces).unwrap(), random.choice(["", "", " ", "\n", "\r\n"]).unwrap());
        let text = String::from_iter((0..12).map(|index| if index == round % 12 { "‸".into() } else { piece() }));
        let name = ["a.frag", "a.wgsl", "reglow.toml"][round / 12 % 3];
        assert!(editor.ask("completion", name, &text).is_array(), "{text}");
        assert!(editor.ask("definition", name, &text).is_array(), "{text}");
        for question in ["hover", "signatureHelp", "references", "documentSymbol", "documentColor", "codeAction"] {
            let params = json!({ "context": { "includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false } });
            assert_eq!(editor.ask_with(question, name, &text, params)["error"], Value::Null, "{question}: {text}");
        }
    }
}
