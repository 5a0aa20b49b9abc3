//! References and renaming.

use std::collections::BTreeSet;

use serde_json::json;

use super::session::Editor;
use crate::harness::*;

/// In these projects `$` is the name to rename, and `name` is anything else that is spelt the same.
const GLSL: [(&str, &str); 4] = [
    (
        "a.frag",
        "#include \"lib.glsl\"\n// name\nstruct S { int name; } s;\nvoid main() { ‸$(s.name); float name; name; }",
    ),
    ("lib.glsl", "void $(int a);\nvoid $(int name) { name; }\n#define CALL $(1)"),
    ("deep/b.frag", "#include \"../lib.glsl\"\nvoid main() { /* 🎨 */ $(2); }"),
    ("other.frag", "void name() {}\nvoid main() { name(); }"),
];
const UNIFORM: [(&str, &str); 6] = [
    ("a.frag", "uniform float $;\nvoid main() { gl_FragColor = vec4(‸$); }"),
    ("a.vert", "uniform float $; attribute vec4 a_Position;\nvoid main() { gl_Position = a_Position * $; }"),
    ("a.effect.toml", "vertex = \"a.vert\"\nfragment = \"a.frag\"\n[uniforms]\n$ = 1"),
    ("other.frag", "uniform float name;\nvoid main() { gl_FragColor = vec4(name); }"),
    ("unused.frag", "uniform float name;"),
    (
        "reglow.toml",
        "[[node]]\nname = \"name\"\nmesh = \"cube\"\neffect = \"a.effect.toml\"\nuniforms = { \"$\" = 2 }\n\
         [[node]]\nmesh = \"cube\"\neffect = \"other.frag\"\nuniforms.name = 3",
    ),
];
const MEMBER: [(&str, &str); 2] = [
    (
        "a.wgsl",
        "struct A { $: vec4f } struct B { name: f32 } var<uniform> a: array<A, 1>; alias V = vec4f;\n\
         @fragment fn fs() -> @location(0) V { let name = a[0]; return V(name.‸$ + B().name); }",
    ),
    ("reglow.toml", "[[pass]]\neffect = \"a.wgsl\"\nuniforms = { \"a[0].$\" = [1, 1, 1, 1] }"),
];
const WESL: [(&str, &str); 3] = [
    ("lib/a.wesl", "fn ‸$() {}"),
    ("lib/b.wesl", "import super::a::$;\nfn f() { $(); }"),
    ("main.wesl", "import package::lib::a::$ as g;\nfn name() { g(); package::lib::a::$(); }"),
];
const FROM_A_KEY: [(&str, &str); 2] = [
    ("reglow.toml", "[[pass]]\neffect = \"a.frag\"\nuniforms = { ‸$ = 1 }"),
    ("a.frag", "uniform float $;\nvoid main() { gl_FragColor = vec4($); }"),
];
const IN_COMMENTS: [(&str, &str); 1] = [(
    "a.wgsl",
    "struct U { ‸$: f32 }\n// @default u.$ = 2\nvar<uniform> u: U;\nfn f(name: f32) { // name\n// @assert u.$ > name\n}",
)];
const LOCAL_IN_MACRO: [(&str, &str); 1] = [(
    "a.frag",
    "#define OWN sin($)\n#define SHARED name\nvoid f(float ‸$) { OWN; SHARED; }\nvoid g(float name) { SHARED; }",
)];
const MEMBER_IN_MACRO: [(&str, &str); 1] = [("a.frag", "struct S { int ‸$; };\n#define OF(s) s.$ + name")];
const ISF: [(&str, &str); 2] = [
    (
        "a.fs",
        r#"/*{ "INPUTS": [{ "NAME": "$", "LABEL": "name", "TYPE": "float" }] }*/
           void main() { gl_FragColor = vec4(‸$); }"#,
    ),
    ("reglow.toml", "[[pass]]\neffect = \"a.fs\"\nuniforms.$ = 1"),
];
const DIRECTIVE: [(&str, &str); 1] =
    [("a.glsl", "#iUniform float $ = 1.0\nvoid mainImage(out vec4 o, vec2 p) { o = vec4(‸$); }")];
const STORAGE: [(&str, &str); 1] = [(
    "a.wgsl",
    "#storage $ array<f32, 4>\n@compute @workgroup_size(1) fn main() { textureStore(screen, vec2u(), vec4f(‸$[0])); }",
)];

#[test]
fn a_rename_reaches_every_use_and_nothing_else() {
    let unusual = [&FROM_A_KEY[..], &IN_COMMENTS, &LOCAL_IN_MACRO, &MEMBER_IN_MACRO, &ISF, &DIRECTIVE, &STORAGE];
    for files in [&GLSL[..], &UNIFORM, &MEMBER, &WESL].into_iter().chain(unusual) {
        let (project, mut expected) = (Project::empty(), BTreeSet::new());
        for (name, text) in files {
            project.write(name, text.replace('‸', "").replace('$', "name"));
        }
        let mut editor = Editor::new(&project);
        for (name, text) in files.iter().map(|(name, text)| (name, text.replace('‸', ""))) {
            for before in text.match_indices('$').map(|(at, _)| text[..at].replace('$', "name")) {
                let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
                expected.insert((project.path(name), before.matches('\n').count() as u64, character as u64));
            }
        }
        let (name, text) = (files[0].0, files[0].1.replace('$', "name"));
        editor.open(name);
        let response = editor.ask_with("rename", name, &text, json!({ "newName": "new" }));
        let changes = response["result"]["changes"].as_object().unwrap_or_else(|| panic!("{response}"));
        let found = changes.iter().flat_map(|(uri, edits)| {
            let file = files.iter().map(|(name, _)| name).find(|name| editor.uri(name) == *uri).unwrap();
            let starts = edits.as_array().unwrap().iter().map(|edit| &edit["range"]["start"]);
            starts.map(|it| (project.path(file), it["line"].as_u64().unwrap(), it["character"].as_u64().unwrap()))
        });
        assert_eq!(BTreeSet::from_iter(found), expected, "{text}");
        let params = json!({ "context": { "includeDeclaration": true } });
        assert_eq!(
            editor.ask_with("references", name, &text, params)["result"].as_array().unwrap().len(),
            expected.len()
        );
    }
}

#[test]
fn a_rename_that_would_change_the_shader_is_refused() {
    let project = Project::new(&[("a.frag", ""), ("a.wgsl", "")]);
    let mut editor = Editor::new(&project);
    for (name, text, new_name, words) in [
        ("a.frag", "float ‸a; void f() { float b; b = a; }", "b", "already means"),
        ("a.frag", "float b; void f() { float ‸a; b = a; }", "b", "already means"),
        ("a.frag", "struct S { int ‸a, b; };", "b", "already means"),
        ("a.frag", "float ‸a;", "mix", "already means"),
        ("a.frag", "float ‸a;", "2x", "cannot be a name"),
        ("a.frag", "float a = ‸sin(1.);", "b", "not declared in your files"),
        ("a.frag", "void mainImage(out vec4 o, vec2 p) { ‸iTime; }", "b", "not declared in your files"),
        ("a.wgsl", "#include <reglow/shade.wgsl>\nfn f() { ‸make_surface", "b", "not declared in your files"),
    ] {
        editor.open(name);
        let response = editor.ask_with("rename", name, text, json!({ "newName": new_name }));
        assert!(response["error"]["message"].as_str().is_some_and(|it| it.contains(words)), "{text}: {response}");
    }
}

#[test]
#[cfg(any(windows, target_os = "macos"))]
fn an_include_in_another_case_is_the_open_file() {
    let main = "#include \"LIB.glsl\"\nvoid main() { gl_FragColor = vec4(‸unsaved); }";
    let project = Project::new(&[("a.frag", ""), ("lib.glsl", "")]);
    let mut editor = Editor::new(&project);
    editor.open_as("lib.glsl", "const float unsaved = 1.0;");
    editor.open("a.frag");
    assert_eq!(editor.ask("definition", "a.frag", main)[0]["uri"], editor.uri("lib.glsl"));
    assert_eq!(editor.write("lib.glsl", "const float unsaved = nope;").len(), 1);
}

#[test]
fn a_name_is_highlighted_in_its_own_scope() {
    let project = Project::new(&[("a.frag", "")]);
    let mut editor = Editor::new(&project);
    editor.open("a.frag");
    let found = editor.ask("documentHighlight", "a.frag", "int a;\nvoid f(int a) {\n‸a++; }");
    assert_eq!(Vec::from_iter(found.as_array().unwrap().iter().map(|it| &it["range"]["start"]["line"])), [1, 2]);
}
