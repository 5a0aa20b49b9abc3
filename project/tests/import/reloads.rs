use reglow_protocol::{Effect, Source};

use crate::fixture::{Fixture, MODEL_DATA, fragment, image, model};

const PROJECT: &str = "\
[params]
gain = 1
[[node]]
name = 'a'
mesh = 'm.gltf'
effect = 'a.effect.toml'
uniforms = { k = { link = 'gain' }, t = 't.hdr' }
[[node]]
mesh = 'quad'
effect = 'b.wgsl'
uniforms = { k = 2 }
[[node]]
volume = { file = 'v.raw', size = [2, 1, 1], type = 'u8' }
effect = 'b.wgsl'
uniforms = { k = 3 }
[[pass]]
nodes = 'all'
target = 'scene'
[[pass]]
effect = 'post.wgsl'
uniforms = { t = { target = 'scene' }, cells = { buffer = 'cells' } }
[buffer.cells]
bytes = 16
";

/// [`image`] in base 64.
fn embedded(letter: char) -> String {
    const HEADER: &str = "Iz9SQURJQU5DRQpGT1JNQVQ9MzItYml0X3JsZV9yZ2JlCgotWSAxICtYIDEK";
    format!(r#"{{ "uri": "data:image/vnd.radiance;base64,{HEADER}mmm{letter}fg==" }}"#)
}

fn files() -> Vec<(&'static str, String)> {
    let texture = "var t: texture_2d<f32>;";
    vec![
        ("reglow.toml", PROJECT.into()),
        ("a.effect.toml", "shader = 'a.wgsl'\nstate = 14\ndefines.D = 1.0".into()),
        (
            "a.wgsl",
            fragment(
                &format!("#include \"lib.wgsl\"\nvar<uniform> k: f32;\n{texture}"),
                "D * k * f() * textureLoad(t, vec2(0), 0)",
            ),
        ),
        ("lib.wgsl", "fn f() -> f32 { return 0.5; }".into()),
        ("b.wgsl", fragment("var<uniform> k: f32;", "k")),
        (
            "post.wgsl",
            fragment(&format!("{texture}\nvar<storage> cells: vec4f;"), "cells + textureLoad(t, vec2(0), 0)"),
        ),
        ("m.gltf", model(&embedded('m'))),
        ("m.bin", MODEL_DATA.into()),
        ("t.hdr", image('a')),
        ("v.raw", "az".into()),
    ]
}

fn start() -> Fixture {
    let files = files();
    let fixture = Fixture::new(&files.iter().map(|(name, text)| (*name, text.as_str())).collect::<Vec<_>>());
    fixture.assert_problems(&[]);
    fixture
}

#[test]
fn an_edit_runs_only_what_it_changes() {
    let program = ["needs of a.effect.toml (mesh)", "program a.effect.toml (mesh)"];
    let mut fixture = start();
    assert_eq!(fixture.edit("lib.wgsl", "return 0.5", "\n\nreturn sin(0.25)").ran, program);
    let program = [&["host of a.wgsl"], &program[..]].concat();
    assert_eq!(fixture.edit("a.wgsl", "#include", "// moves every line\n#include").ran, program);
    let with_time = "var<uniform> u_time: f32;\n@fragment fn fs(@location(0) v_normal: vec3f)";
    fixture.edit("a.wgsl", "@fragment fn fs()", with_time);
    assert_eq!(fixture.edit("a.wgsl", "D * k", "u_time * v_normal.x * k").ran, program);
    for (old, new) in [("textureLoad(t, vec2(0), 0)", "vec4f(1)"), ("vec4f(1)", "textureLoad(t, vec2(0), 0)")] {
        assert!(!fixture.edit("a.wgsl", old, new).ran.contains(&"image t.hdr".into()));
    }
    assert_eq!(fixture.save("t.hdr", image('b')).ran, ["image t.hdr"]);
    for (file, old, new) in
        [("a.effect.toml", "14", "11"), ("reglow.toml", "[params]", "\n[params]"), ("reglow.toml", "k = 2", "k = 4")]
    {
        let ran = &fixture.edit(file, old, new).ran;
        let is_costly =
            |key: &&String| ["program", "image", "model", "volume"].iter().any(|kind| key.starts_with(kind));
        assert_eq!(ran.iter().find(is_costly), None, "{new}");
    }
    let ran = &fixture.edit("m.bin", "@@@@", "AAAA").ran;
    assert!(ran.contains(&"model m.gltf".into()) && !ran.iter().any(|key| key == "scene" || key.starts_with("image")));
    let before = fixture.snapshot().images;
    assert_ne!(fixture.save("m.gltf", model(&embedded('n'))).snapshot().images, before);
}

/// What is drawn, without the lines that it was written on.
fn drawn(fixture: &Fixture) -> impl PartialEq + std::fmt::Debug + use<> {
    let snapshot = fixture.snapshot();
    let effect = |it: &Effect| (snapshot.programs.get(&it.program).cloned(), it.bindings.clone(), it.state);
    let geometry = snapshot.scene.nodes.iter().map(|node| node.drawable.as_ref().map(|it| it.geometry.clone()));
    let buffers: Vec<_> = snapshot.scene.buffers.values().map(|buffer| buffer.bytes).collect();
    let has_target = snapshot.scene.targets.contains_key("scene");
    let effects: Vec<_> = snapshot.scene.effects().map(effect).collect();
    (effects, geometry.collect::<Vec<_>>(), buffers, has_target, snapshot.images.clone(), snapshot.models.clone())
}

#[test]
fn whatever_is_broken_keeps_its_last_good_version() {
    for (file, old, new) in [
        ("reglow.toml", "[params]", "[params"),
        ("reglow.toml", "gain = 1", "gian = 1"),
        ("reglow.toml", "k = 2", "k = [2, 2]"),
        ("reglow.toml", "'t.hdr'", "'absent.hdr'"),
        ("reglow.toml", "'m.gltf'", "'absent.gltf'"),
        ("reglow.toml", "'quad'", "'qaud'"),
        ("reglow.toml", "'a.effect.toml'", "'absent.effect.toml'"),
        ("reglow.toml", "'post.wgsl'", "'lib.wgsl'"),
        ("reglow.toml", "[2, 1, 1]", "[3, 1, 1]"),
        ("reglow.toml", "{ target = 'scene' }", "{ target = 'scen' }"),
        ("reglow.toml", "\ntarget = 'scene'", "\ntarget = 'scen'"),
        ("reglow.toml", "bytes = 16", "bytes = 8"),
        ("a.effect.toml", "state", "stat"),
        ("a.effect.toml", "'a.wgsl'", "'absent.wgsl'"),
        ("lib.wgsl", "0.5", "nope"),
        ("m.gltf", "\"POSITION\": 0", "\"POSITION\": 9"),
        ("m.gltf", "Iz9S", "ZZZZ"),
        ("t.hdr", "#?RADIANCE", "no image"),
    ] {
        let mut fixture = start();
        let before = drawn(&fixture);
        // A model is still drawn if one of its images is damaged.
        let severity = if new == "ZZZZ" { "warning" } else { "error" };
        assert!(fixture.edit(file, old, new).problems().iter().any(|problem| problem.contains(severity)), "{new}");
        assert!(drawn(&fixture) == before, "{new}");
        // It also outlasts the next run of the scene.
        assert!(drawn(fixture.edit("a.effect.toml", "defines", "\ndefines")) == before, "{new}");
        assert_eq!(
            fixture.edit(file, new, old).assert_problems(&[]).renumbered(),
            fixture.cold().renumbered(),
            "{new}"
        );
    }
}

#[test]
fn a_deleted_file_keeps_its_last_good_version() {
    for (name, _) in &files()[1..] {
        let mut fixture = start();
        let before = drawn(&fixture);
        assert!(fixture.delete(name).problems().iter().any(|problem| problem.contains(name)), "{name}");
        assert!(drawn(&fixture) == before, "{name}");
    }
}

#[test]
fn a_broken_node_holds_back_no_other() {
    let mut fixture = start();
    fixture.edit("reglow.toml", "k = 2", "k = [2, 2]").delete("t.hdr");
    fixture.edit("reglow.toml", "k = 3", "k = 4").edit("reglow.toml", "{ link = 'gain' }", "5");
    let k = |label| fixture.effect(label).bindings.uniforms["k"][0].source.clone();
    assert_eq!(["a", "quad", "v.raw"].map(k), [5.0, 2.0, 4.0].map(|number| Source::Value(vec![number])));
}

#[test]
fn any_history_ends_as_a_cold_build_does() {
    let swaps = [
        ("0.5", "0.75"),
        ("0.5", "nope"),
        ("D * k", "D"),
        ("k: f32", "k: vec4f"),
        ("14", "11"),
        ("D = 1.0", "D = 2.0"),
        ("'a.wgsl'", "'b.wgsl'"),
        ("'b.wgsl'", "'a.effect.toml'"),
        ("k = 2", "j = 2"),
        ("'quad'", "'m.gltf'"),
        ("'m.gltf'", "'cube'"),
        ("'t.hdr'", "{ target = 'scene' }"),
        ("\ntarget = 'scene'", ""),
        ("16", "8"),
        ("16", "64"),
        ("[2, 1, 1]", "[1, 2, 1]"),
        ("name = 'a'", "name = 'b'"),
        ("gain = 1", "gain = [1, 2]"),
        ("gain = 1", "gain = 0.5"),
        ("k: f32", "k: i32"),
        ("[[node]]\nname", "[[node]]\nmesh = 'quad'\n[[node]]\nname"),
        ("mesh = 'quad'", "mesh = 'quad'\nparent = 'a'"),
        ("[params]", "include_dirs = ['x']\n[params]"),
        ("mmmm", "mmmn"),
        ("@@@@", "AAAA"),
        ("aaa", "bbb"),
        ("az", "abc"),
        ("\n", "\n\n"),
        ("fs()", "fs(@location(0) v_tangent: vec4f)"),
    ];
    let (files, mut fixture, mut compared) = (files(), start(), 0);
    for _ in 0..150 {
        let mut touched = Vec::new();
        for _ in 0..fixture.random.usize(1..4) {
            let (old, new) = swaps[fixture.random.usize(..swaps.len())];
            let holders: Vec<_> = files.iter().filter(|(_, text)| text.contains(old)).collect();
            let (name, text) = fixture.random.choice(holders).unwrap();
            let is_deleted = *name != "reglow.toml" && fixture.random.u8(..8) == 0;
            fixture.change(name, (!is_deleted).then_some(text.replace(old, new).as_bytes()));
            touched.push((name, text));
        }
        let cold = fixture.build().cold();
        if !cold.problems().iter().any(|problem| problem.contains(": error: ")) {
            assert_eq!(fixture.problems(), cold.problems());
            assert!(fixture.renumbered() == cold.renumbered(), "after edits of {touched:?}");
            compared += 1;
        } else {
            files.iter().for_each(|(name, text)| _ = fixture.change(name, Some(text.as_bytes())));
        }
    }
    assert!(compared > 40, "{compared}");
}
