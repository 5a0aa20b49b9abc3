use reglow_project::Scope;

use crate::fixture::{Fixture, fragment, image};

const COLOUR: &str = "fn colour() -> f32 { return 1.0; }";
const GLSL: &str = "varying float v; void main() { gl_FragColor = vec4(v); }";
const VERTEX: &str = "attribute vec4 a_Position; varying float v; void main() { v = 1.0; gl_Position = a_Position; }";

#[track_caller]
fn shown(fixture: &Fixture) -> String {
    let scene = fixture.assert_problems(&[]).snapshot().scene;
    scene.effects().map(|effect| effect.program.to_string()).collect()
}

#[test]
fn the_file_saved_last_is_shown() {
    let including = fragment("#include \"lib/c.inc\"", "colour()");
    let mut fixture = Fixture::new(&[
        ("lib/c.inc", COLOUR),
        ("a.wgsl", &including),
        ("b.vert", VERTEX),
        ("b.frag", GLSL),
        ("fx/c.effect.toml", "shader = 'c.wgsl'"),
        ("fx/c.wgsl", &fragment("", "1.0")),
        ("d.wgsl", &fragment("", "0.5")),
    ]);
    assert_eq!(shown(&fixture), "d.wgsl");
    assert_eq!(shown(fixture.edit("lib/c.inc", "1.0", "0.0")), "a.wgsl");
    assert_eq!(shown(fixture.edit("b.vert", "1.0", "0.0")), "b.vert + b.frag");
    assert_eq!(shown(fixture.edit("fx/c.wgsl", "1.0", "0.0")), "fx/c.effect.toml");
    for ignored in ["notes.txt", "unused.wgsl", "target/a.frag"] {
        assert_eq!(shown(fixture.save(ignored, COLOUR)), "fx/c.effect.toml");
    }
    assert!(shown(fixture.save("t.hdr", image('a'))).contains("image.wgsl"));
    assert_eq!(shown(fixture.save("reglow.toml", "[[pass]]\neffect = 'd.wgsl'")), "d.wgsl (pass)");
}

#[test]
fn a_check_covers_every_file() {
    let files = [
        ("a.wgsl", fragment("#include \"part.wgsl\"", "scaled()") + "const K = 1.0;"),
        ("part.wgsl", "fn scaled() -> f32 { return K; }".into()),
        ("b.wgsl", fragment("", "nope")),
        ("c.effect.toml", "shader = 'absent.wgsl'".into()),
        ("lone.wgsl", "fn f( {".into()),
        ("m.gltf", "{".into()),
        ("other/broken.wgsl", "fn (".into()),
        ("other/reglow.toml", String::new()),
        ("t.png", "no image".into()),
        ("u.wgsl", fragment("var<uniform> k: f32;", "k")),
        ("z.wgsl", fragment("", "1.0")),
    ];
    let files = files.each_ref().map(|(name, text)| (*name, text.as_str()));
    Fixture::new(&files).assert_problems(&[]);
    let problems = ["b.wgsl:2", "c.effect.toml:1", "lone.wgsl:1", "m.gltf:1", "t.png:1", "u.wgsl:1: warning"];
    Fixture::in_scope(Scope::Everything, &files).assert_problems(&problems);
    let open = ["part.wgsl", "lone.wgsl"].map(reglow_protocol::FileName::new);
    Fixture::in_scope(Scope::Files(open.into()), &files).assert_problems(&["lone.wgsl:1"]);
}

#[test]
fn an_empty_folder_says_what_it_lacks() {
    let mut fixture = Fixture::new(&[]);
    fixture.assert_problems(&["reglow.toml:1: error: this folder has no"]);
    assert_eq!(shown(fixture.save("a.wgsl", fragment("", "1.0"))), "a.wgsl");
}
