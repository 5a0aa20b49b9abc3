//! What the server knows of the languages: their functions and types, hosts' names, and WESL's modules.

use serde_json::{Value, json};

use super::navigation::labels;
use super::session::Editor;
use crate::harness::*;

fn project() -> Project {
    Project::new(&[
        ("a.frag", ""),
        ("a.wesl", ""),
        (
            "lib/tint.wesl",
            "import package::lib::unit::ONE;\n// Warm.\nfn colour(k: f32) -> vec3f { return vec3f(ONE); }",
        ),
        ("lib/unit.wesl", "const ONE = 1.0;"),
    ])
}

fn editor(project: &Project) -> Editor<'_> {
    let mut editor = Editor::new(project);
    ["a.frag", "a.wesl"].into_iter().for_each(|name| drop(editor.open(name)));
    editor
}

#[test]
fn hover_has_types_and_the_languages_own_words() {
    let project = project();
    project.write("reglow.toml", "[[pass]]\neffect = \"a.frag\"");
    let mut editor = editor(&project);
    for (name, text, expected) in [
        ("a.frag", "float a = smooth‸step(", "F smoothstep(float low, float high, F x)"),
        ("a.frag", "void f(vec4 a) { a.z‸y", "```glsl\nvec2\n```"),
        ("a.frag", "uniform vec2 a, b‸[2]; // Two.", "uniform vec2 b[2]\n```\nTwo."),
        ("a.frag", "void mainImage(out vec4 o, vec2 p) { iResol‸ution }", "uniform vec3 iResolution"),
        ("a.frag", "uniform float ti‸me; void main() { gl_FragColor = vec4(time); }", "Reglow sets it"),
        ("a.wesl", "fn f(a: vec3f) { let b‸ = normalize(a).xy * 2; }", "let b: vec2f"),
        ("a.wesl", "fn f() { let b‸ = package::lib::tint::colour(1); }", "let b: vec3f"),
        ("a.wesl", "import package::lib::tint::colour as c;\nfn f() { c‸(", "fn colour(k: f32) -> vec3f\n```\nWarm."),
        ("a.wesl", "fn f(@builtin(front_‸facing) a: bool) {}", "faces the camera"),
        ("a.wesl", "const a = inverse‸Sqrt(", "fn inverseSqrt(x: F) -> F"),
    ] {
        let found = editor.ask("hover", name, text);
        assert!(found["contents"]["value"].as_str().is_some_and(|it| it.contains(expected)), "{text}: {found}");
    }
}

#[test]
fn completion_goes_by_type_language_and_host() {
    let project = project();
    let mut editor = editor(&project);
    for (name, text, offered, withheld) in [
        ("a.frag", "void f(vec3 n) { n.‸\n vec2 next; }", &["x", "xyz", "rgb", "st"][..], "w"),
        ("a.frag", "void f(mat2 m) { (m * m[0]).y‸", &["yx", "yy"], "yz"),
        ("a.frag", "float a = 1.‸", &[], "x"),
        ("a.frag", "void main() { ‸", &["mix", "vec3", "gl_FragCoord", "discard"], "iChannel0"),
        ("a.frag", "void mainImage(out vec4 o, vec2 p) { ‸", &["iChannel0", "p"], "reglow_color"),
        ("a.wesl", "fn f() { ‸", &["select", "vec3f"], "mod"),
        ("a.wesl", "@‸", &["fragment", "location"], "mix"),
        ("a.wesl", "fn f(@builtin(v‸", &["vertex_index"], "vertex"),
        ("a.wesl", "import package::‸", &["lib"], "mix"),
        ("a.wesl", "import package::lib::‸", &["tint", "unit"], "lib"),
        ("a.wesl", "import package::lib::tint;\nfn f() { tint::‸", &["colour"], "k"),
    ] {
        let found = editor.ask("completion", name, text);
        let found = labels(&found);
        assert!(offered.iter().all(|label| found.contains(label)) && !found.contains(&withheld), "{text}: {found:?}");
    }
}

#[test]
fn a_module_s_paths_count_from_the_shader_that_imports_it() {
    let project = project();
    project.write("a.wesl", "@fragment fn fs() -> @location(0) vec4f { return package::lib::tint::colour(1).xyzz; }");
    let mut editor = Editor::new(&project);
    assert_eq!(editor.open("lib/tint.wesl"), [] as [Value; 0]);
    for word in ["ONE)", "unit"] {
        let text = project.read("lib/tint.wesl").replace(word, &format!("‸{word}"));
        assert_eq!(editor.ask("definition", "lib/tint.wesl", &text)[0]["uri"], editor.uri("lib/unit.wesl"), "{word}");
    }
}

#[test]
fn signature_help_marks_the_argument() {
    let project = project();
    let mut editor = editor(&project);
    for (name, text, expected) in [
        ("a.frag", "float a = mix(f(1, 2), (3, ‸", "F y"),
        ("a.frag", "float a = texture(t, p, ‸)", "float bias"),
        ("a.frag", "void f(float a, out float a2);\nvoid g() { f(1., ‸", "out float a2"),
        ("a.frag", "struct S { int a, b; };\nS s = S(1, ‸", "int b"),
        ("a.frag", "#define F(x, y) x\nint a = F(‸", "x"),
        ("a.wesl", "fn f() { package::lib::tint::colour(‸", "k: f32"),
    ] {
        let help = editor.ask("signatureHelp", name, text);
        let index = |value: &Value| value.as_u64().unwrap_or_else(|| panic!("{text}: {help}")) as usize;
        let form = &help["signatures"][index(&help["activeSignature"])];
        let marked = &form["parameters"][index(&help["activeParameter"])]["label"];
        assert_eq!(&form["label"].as_str().unwrap()[index(&marked[0])..index(&marked[1])], expected, "{text}");
    }
}

#[test]
fn symbols_are_listed_for_a_document_and_the_workspace() {
    let project = project();
    let mut editor = editor(&project);
    let found = editor.ask("documentSymbol", "a.frag", "#define N 2\nstruct S { int a; };\nvoid f(int b) { int c; }‸");
    let names = |list: &Value| Vec::from_iter(list.as_array().unwrap().iter().map(|it| it["name"].clone()));
    assert_eq!(names(&found), ["N", "S", "f"]);
    assert_eq!((names(&found[1]["children"]), names(&found[2]["children"])), (vec![json!("a")], vec![]));
    let found = editor.request("workspace/symbol", json!({ "query": "CLR" }))["result"].take();
    assert_eq!(
        (names(&found), &found[0]["location"]["uri"]),
        (vec![json!("colour")], &json!(editor.uri("lib/tint.wesl")))
    );
}

#[test]
fn colours_have_swatches_and_directions_do_not() {
    let project = project();
    let mut editor = editor(&project);
    let found = editor.ask("documentColor", "a.frag", "vec3 up = vec3(0, 1, 0);\nvec3 tint = vec3(1., .5, 0);‸");
    let [swatch] = &found.as_array().unwrap()[..] else { panic!("{found}") };
    assert_eq!(swatch["color"], json!({ "red": 1.0, "green": 0.5, "blue": 0.0, "alpha": 1.0 }));
    let picked = json!({ "range": swatch["range"], "color": { "red": 0, "green": 0.12345, "blue": 1, "alpha": 0.5 } });
    assert_eq!(editor.about("colorPresentation", "a.frag", picked)["result"][0]["label"], "vec3(0.0, 0.123, 1.0)");
    let found = editor.ask("documentColor", "a.frag", "vec3 squared = vec3(.2);\nvec3 DARK_GREY = vec3(.25);‸");
    assert_eq!(Vec::from_iter(found.as_array().unwrap().iter().map(|it| &it["color"]["blue"])), [0.25]);
}

#[test]
fn a_suggested_name_is_a_quick_fix() {
    let project = project();
    project.write("reglow.toml", "[[pass]]\neffect = \"a.frag\"");
    let mut editor = editor(&project);
    for (name, text, wrong, right) in [
        ("a.wesl", "/* 🎨 */ const a = lerp(0.0, 1.0, 0.5);", "lerp", "mix"),
        ("a.wesl", "struct S { alpha: f32 } fn f(s: S) { _ = s.alpah; }", "alpah", "alpha"),
        ("a.wesl", "@fragmnet fn f() {}", "fragmnet", "fragment"),
        ("a.frag", "void main() { gl_FragColor = vec4(frac(0.5)); }", "frac", "fract"),
        ("a.frag", "uniform float u_tmie; void main() { gl_FragColor = vec4(u_tmie); }", "u_tmie", "u_time"),
    ] {
        let diagnostics = editor.write(name, text);
        let params = json!({ "range": diagnostics[0]["range"], "context": { "diagnostics": diagnostics } });
        let actions = editor.about("codeAction", name, params)["result"].take();
        let position = |at: usize| json!({ "line": 0, "character": text[..at].encode_utf16().count() });
        let edits = text.match_indices(wrong).map(|(at, _)| {
            json!({ "range": { "start": position(at), "end": position(at + wrong.len()) }, "newText": right })
        });
        assert_eq!(actions[0]["edit"]["changes"][editor.uri(name)], Value::from_iter(edits), "{text}: {diagnostics:?}");
    }
}
