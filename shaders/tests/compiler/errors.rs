use reglow_protocol::FileName;
use reglow_shaders::{Compiler, ProgramSpec, Usage};

use crate::fixture::*;

#[test]
fn an_error_names_the_included_line_and_the_way_there() {
    let inner = "#define LONG 100000.0\r\n/* 🎨 */ fn f() -> f32 { return LONG + nope; }\r\n";
    let error = project(&[("a.wgsl", "\n\n#include \"lib/b\""), ("lib/b", "#include \"c\""), ("lib/c", inner)]).error();
    assert_error(&error, "lib/c:2:39", "`nope`");
    assert_eq!(error.place.length, 4);
    let trace: Vec<_> = error.trace.iter().map(|(_, place)| (place.file.as_str(), place.line)).collect();
    assert_eq!(trace, [("lib/b", 1), ("a.wgsl", 3)]);
}

#[test]
fn an_error_within_a_macro_is_at_its_use() {
    let error = wgsl("#define F(x) x + nope\nconst a = F(1);").error();
    assert_error(&error, "a.wgsl:2:11", "`nope`");
    assert_eq!(error.place.length, 4);
}

#[test]
fn a_slip_of_a_name_suggests_the_nearest() {
    let hint = |name: &str| wgsl(&format!("fn f(direction: f32) -> f32 {{ return {name}; }}")).error().hint;
    assert_eq!(hint("directon").as_deref(), Some("did you mean `direction`?"));
    assert_eq!(hint("elsewhere"), None);
}

#[test]
fn an_everyday_mistake_is_told_its_cure() {
    for (statement, words, hint) in [
        ("_ = pow(v, 0.45);", "no function `pow` takes (vec3f, f32)", "`pow(vec3f, vec3f)`"),
        ("_ = clamp(v, 0.0, 1.0);", "no function `clamp` takes", "are `clamp(vec3f, vec3f, vec3f)` and"),
        ("_ = atan(v.y, v.x);", "`atan` takes one argument", "`atan2`"),
        ("_ = v.w;", "`vec3f` has no `.w`", "`xyz`"),
        ("float a = 1.0;", "the type comes after the name", "`a: f32`"),
        ("_ = v.x > 0 ? 1 : 0;", "no `?:`", "`select("),
        ("if (v.x > 0) discard;", "expected `{`", "braces"),
        ("_ = v\n return;", "expected `;` after this", ""),
    ] {
        let error = wgsl(&format!("fn f(v: vec3f) {{ {statement} }}")).error();
        assert_error(&error, "a.wgsl:1:", words);
        assert!(error.hint.as_deref().unwrap_or_default().contains(hint), "{error:#?}");
    }
}

#[test]
fn indentation_tells_which_brace_is_open() {
    for rest in ["", "fn g() {}"] {
        let error = wgsl(&format!("fn f() {{\n  if true {{\n    loop {{ break; }}\n}}\n{rest}")).error();
        assert_eq!(error.trace[0].1.line, 2, "{error:#?}");
    }
}

#[test]
fn type_errors_name_the_types() {
    for (source, column, words) in [
        ("fn f(a: vec3f) -> vec4f { return a; }", 27, "`f` must return `vec4<f32>`, but returns `vec3<f32>`"),
        ("fn f() -> f32 { }", 1, "`f` must return `f32`, but returns nothing"),
        ("fn f(a: vec3f, b: vec2f) { let c = a * b; }", 36, "no `*` for `vec3<f32>` and `vec2<f32>`"),
        ("fn f(a: f32) { var b = vec2f(); b = a; }", 33, "cannot assign `f32` to `vec2<f32>`"),
        ("fn f(a: f32) { if a { } }", 16, "must be `bool`, not `f32`"),
        ("fn g(a: f32) {} fn f(b: i32) { g(b); }", 32, "argument 1 of `g` must be `f32`, not `i32`"),
        ("fn g(a: f32) {} fn f() { g(); }", 26, "`g` takes 1 arguments"),
        ("fn f(a: vec2f) { let b = vec4f(a, 1.0); }", 26, "cannot make `vec4<f32>` from `vec2<f32>`, `f32`"),
        ("var t: texture_2d<f32>; fn f(a: vec2f) { _ = textureLoad(t, a, 0); }", 46, "`vec2<f32>` is no coordinate"),
        ("var<uniform> k: f32; fn f() { k = 1.0; }", 31, "cannot be assigned to"),
        ("var<uniform> b: bool;", 1, "`b` cannot hold `bool`"),
        ("@vertex fn f() -> @builtin(position) vec4f { return dpdx(vec4f()); }", 12, "another stage"),
        ("var<uniform> w: array<f32, 4>;", 1, "stride"),
        ("@fragment fn fs(a: f32) {}", 14, "binding"),
    ] {
        assert_error(&wgsl(source).error(), &format!("a.wgsl:1:{column}"), words);
    }
}

#[test]
fn entry_points() {
    let two = format!("{}{}", returning("vec4f(1)"), returning("vec4f(0)").replace("fs", "other"));
    assert_error(&wgsl(&two).error(), "a.wgsl", "several fragment entry points: `fs`, `other`");
    assert_error(&wgsl("fn f() {}").error(), "a.wgsl", "no fragment stage");
    assert_error(&wgsl(&two).on(Usage::Compute).error(), "a.wgsl", "no compute stage");
    assert_error(&wgsl(&returning("vec4f()")).on(Usage::Vertices).error(), "a.wgsl", "no vertex stage");
    assert_error(&project(&[("a.geom", "void main() {}")]).error(), "a.geom", "no geometry");

    let chosen = |name: &str| {
        let mut fixture = wgsl(&two);
        fixture.spec.entries.fragment = Some(name.into());
        fixture
    };
    assert!(chosen("fs").compiled().program.has_same_code(&wgsl(&returning("vec4f(1)")).compiled().program));
    assert_error(&chosen("third").error(), "a.wgsl", "no fragment entry point `third`");
}

#[test]
fn an_override_needs_a_value_only_where_it_is_used() {
    let declared = "\noverride gain: f32;\n";
    wgsl(&format!("{declared}{}", returning("vec4f(1)"))).compiled();
    let used = format!("{declared}{}", returning("vec4f(gain)"));
    assert_error(&wgsl(&used).error(), "a.wgsl:2:10", "`gain` needs a default");
    assert_error(&wgsl(&used).define("gain", "true").error(), "a.wgsl:2:10", "f32");
}

#[test]
fn a_library_is_checked_alone() {
    for (name, source, line) in [
        ("a.glsl", "float f() { return 1.; }", None),
        ("a.glsl", "float f() {\n return nope; }", Some(2)),
        ("a.wgsl", "fn f() {}", None),
        ("a.wgsl", "\n\nfn f() { nope(); }", Some(3)),
        ("a.vert", "void main() { gl_Position = vec4(0); }", None),
    ] {
        let files = project(&[(name, source)]).files;
        let found = Compiler::default().check_file(&files, &FileName::new(name), &ProgramSpec::default());
        assert_eq!(found.first().map(|error| error.place.line), line, "{found:?}");
    }
}
