//! WESL's imports and conditional attributes.

use reglow_protocol::FileName;

use crate::fixture::*;

const FS: &str = "@fragment fn fs() -> @location(0) vec4f";

/// The joined text with single spaces. It must also compile.
#[track_caller]
fn joined(fixture: &Fixture) -> String {
    fixture.compiled();
    fixture.expand().value.unwrap().text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn every_form_of_path_finds_its_item() {
    let library = [
        ("lib/tint.wesl", "fn colour() -> vec4f { return vec4f(super::unit::ONE); }\nfn idle() { nope(); }"),
        ("lib/unit.wgsl", "const ONE = package::HALF * 2;"),
        ("package.wesl", "const HALF = 0.5;"),
    ];
    for (imports, call) in [
        ("import package::lib::tint::colour;", "colour"),
        ("import super::lib::{unit, tint::{colour as c,},};", "c"),
        ("import package::lib;\nimport package::missing::unused;", "lib::tint::colour"),
        ("", "package::lib::tint::colour"),
    ] {
        let main = format!("{imports}\n{FS} {{ return {call}(); }}");
        let text = joined(&project(&[&[("main.wesl", main.as_str())], &library[..]].concat()));
        let rest = "fn colour() -> vec4f { return vec4f(ONE); } const ONE = HALF * 2; const HALF = 0.5;";
        assert_eq!(text, format!("{FS} {{ return colour(); }} {rest}"));
    }
}

#[test]
fn names_stay_apart_and_inputs_stay_one() {
    let main = format!(
        "import package::a::{{f as g, max as most}};\nvar<uniform> u_time: f32;\nfn base() -> f32 {{ return u_time; }}\n\
         {FS} {{ let f = 1.0; return vec4f(g(), base(), most(), max(f, 2)); }}"
    );
    let module = "@group(1) @binding(0) var<uniform> u_time: f32;\nstruct S { base: f32 }\n\
        fn base() -> S { return S(u_time); }\nfn f() -> f32 { return base().base; }\nfn max() -> f32 { return 1; }";
    let text = joined(&project(&[("main.wesl", &main), ("a.wesl", module)]));
    assert!(text.contains("vec4f(f_2(), base(), max_2(), max(f, 2))") && text.contains("base_2().base"), "{text}");
    assert_eq!(text.matches("var<uniform> u_time").count(), 1);
}

#[test]
fn modules_may_import_each_other_and_bring_their_directives() {
    let main = format!("import package::a::f;\nconst K = 1;\n{FS} {{ return vec4f(f()); }}");
    let module = "import package::main::K;\nenable f16;\nconst_assert K == 1;\nfn f() -> f32 { return f32(f16(K)); }";
    let text = project(&[("main.wesl", &main), ("a.wesl", module)]).expand().value.unwrap().text;
    assert!(text.starts_with("enable f16;") && text.contains("const_assert K == 1;"), "{text}");
    let error = project(&[("main.wesl", &main.replace("= 1", "= 2")), ("a.wesl", module)]).error();
    assert_error(&error, "a.wesl:3", "const_assert");
}

#[test]
fn a_manifest_gives_the_root_and_other_packages() {
    let main = format!("{FS} {{ return vec4f(package::a::A + tools::b::B); }}");
    let manifest =
        "\u{feff}[package]\r\nedition = \"2026_pre\"\r\nroot = \"src\"\r\n[dependencies]\r\ntools = { path = \"t\" }";
    let mut files = vec![
        ("src/deep/main.wesl", main.as_str()),
        ("src/a.wesl", "const A = 1;"),
        ("t/wesl.toml", ""),
        ("t/shaders/a.wesl", "const A = 2;"),
        ("t/shaders/b.wesl", "const B = package::a::A;"),
        ("wesl.toml", manifest),
    ];
    assert!(joined(&project(&files)).ends_with("const A = 1; const B = A_2; const A_2 = 2;"));
    files[5].1 = "[package]\nroot = 3";
    assert_error(&project(&files).error(), "wesl.toml:2:8", "expected a string");
}

#[test]
fn conditions_remove_every_kind_of_piece() {
    for (source, expected) in [
        ("@compute @if(off) fn f() { if a { } }\n@if(on && !off) @vertex fn on() {}", "@vertex fn on() {}"),
        ("@if(off) import a::{b, c};\n@elif(false) const a = 1;\n@else const b = 2;", "const b = 2;"),
        ("@if(on) const a = 1;\n@elif(on) const b = 1;\n@else const c = 2;", "const a = 1;"),
        ("struct S { @if(off) a: array<f32, 2>, b: f32, @if(unset) c: f32 }", "struct S { b: f32, }"),
        ("fn f(@if(off) a: f32, @if(on,) b: f32) {}", "fn f( b: f32) {}"),
        ("fn f() { @if(off) if a { } else if b { } else { } @else (x)++; }", "fn f() { (x)++; }"),
        ("fn f() { @if(off) for (var i = 0; i < 2; i++) { } @if(off) { a(); } b(); }", "fn f() { b(); }"),
        (
            "fn f() { switch a { @if(off) case 1, 2: { } @if(on) default: { } } }",
            "fn f() { switch a { default: { } } }",
        ),
    ] {
        let outcome = project(&[("a.wesl", source)]).define("on", "true").define("off", "false").expand();
        assert_eq!(outcome.diagnostics, []);
        assert_eq!(outcome.value.unwrap().text.split_whitespace().collect::<Vec<_>>().join(" "), expected);
    }
}

#[test]
fn errors_are_at_the_module_s_own_line() {
    let module = "// é\r\nfn wave() -> f32 { return 1; }\r\nfn broken() -> f32 { return hidden(); }";
    for (import, place, words) in [
        ("import package::a::broken as f;", "a.wesl:3:29", "`hidden`"),
        ("import package::a::wvae as f;", "main.wesl:1:20", "`a.wesl` declares no `wvae`"),
        ("import package::b::f;", "main.wesl:1:17", "cannot find the module `b`"),
        ("import a::f;", "main.wesl:1:8", "cannot find the package `a`"),
        ("import super::super::f;", "main.wesl:1:8", "out of the package"),
        ("import package::a::wave as f; const f = 1;", "main.wesl:1:28", "both imported and declared"),
        ("import bevy_pbr::forward_io::f;", "main.wesl:1:8", "Bevy"),
        ("#import bevy_pbr::forward_io::f", "main.wesl:1:1", "Bevy"),
        ("@else const f = 1;", "main.wesl:1:1", "no `@if`"),
    ] {
        let main = format!("{import}\nfn hidden() -> f32 {{ return 0; }}\n{FS} {{ return vec4f(f()); }}");
        assert_error(&project(&[("main.wesl", &main), ("a.wesl", module)]).error(), place, words);
    }
}

#[test]
fn a_module_counts_as_included_even_if_it_is_broken() {
    let outcome = project(&[("main.wesl", "const a = package::a::A;"), ("a.wesl", "#error")]).expand();
    assert!(outcome.has_errors());
    assert!(outcome.value.unwrap().includes().map(|(_, file)| file).eq([&FileName::new("a.wesl")]));
}
