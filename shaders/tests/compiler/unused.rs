//! A large library's unused functions are left out of a compile, which nobody must be able to tell.

use reglow_shaders::Compiler;

use crate::fixture::*;

/// Enough unused code to be worth leaving out.
fn ballast(function: &str) -> String {
    (0..60).map(|at| format!("{}\n", function.replace('$', &at.to_string()))).collect()
}

#[test]
fn what_is_reached_in_any_way_stays() {
    // An overload of `max` that went missing would leave a shader that compiles, and draws something else.
    let own = "float max(float a, int b) { return a * 3.0; }\n";
    for rest in [
        "void main() { gl_FragColor = vec4(max(gl_FragCoord.x, 1)); }",
        "#define M(x) max(x, 1)\nvoid main() { gl_FragColor = vec4(M(gl_FragCoord.x)); }",
        "#define J(a, b) a ## b\nvoid main() { gl_FragColor = vec4(J(m, ax)(gl_FragCoord.x, 1)); }",
        "uniform float k; float g = max(k, 1);\nvoid main() { gl_FragColor = vec4(g); }",
        "float f();\nvoid main() { gl_FragColor = vec4(f()); }\nfloat f() { return max(gl_FragCoord.x, 1); }",
        "void idle() {\n#define M max\n}\nvoid main() { gl_FragColor = vec4(M(gl_FragCoord.x, 1)); }",
        "#define START main\nvoid START() { gl_FragColor = vec4(max(gl_FragCoord.x, 1)); }",
        "#define K(n) uniform float n;\nK(k) void idle() {}\nvoid main() { gl_FragColor = vec4(max(k, 1)); }",
        "#define END ; }\nvoid main() { gl_FragColor = vec4(max(gl_FragCoord.x, 1)) END",
    ] {
        let program =
            |unused: &str| project(&[("a.frag", &format!("#version 120\n{own}{unused}{rest}"))]).compiled().program;
        assert!(program("").has_same_code(&program(&ballast("float idle$(float x) { return x; }"))), "{rest}");
    }
}

#[test]
fn a_compiler_for_diagnostics_says_the_same_of_less_code() {
    let source = "uniform float a, b; uniform sampler2D t; float g; struct S { float x; };
        #define READ b
        float pure(float x) { for (int i = 0; i < 9; i++) x = sin(x) * cos(x); return x; }
        S outer(float x) { return S(pure(x) + pure(x * x) + 1.0 + 2.0); }
        float reads(float x) { return x * READ * pure(1.0) * pure(2.0); }
        float kept(float x) { return x * g * pure(1.0) * pure(2.0); }
        vec4 looks(sampler2D s) { return texture2D(s, vec2(0.25, 0.75)); }
        float idle(float x) { return noise1(x) + noise1(x * x) + 1.0; }
        void main() { g = a; gl_FragColor = looks(t) * outer(1.5).x * reads(2.0) * kept(3.0); }";
    let (compiler, mut is_shorter) = (Compiler::for_diagnostics(), false);
    for (old, new) in [
        ("", ""),
        ("1.5", "2.5"),
        ("sin(x)", "nope"),
        ("sin(x)", "outer(x).x"),
        ("sin(x)", "gl_FragCoord.x"),
        ("* reads(2.0)", ""),
        ("* kept(3.0)", "* idle(3.0)"),
        ("float x; }", "float y; }"),
        ("READ b", "READ a"),
        ("float pure(float x)", "float pure(vec2 x)"),
    ] {
        let fixture = project(&[("a.frag", &source.replace(old, new))]);
        let (quick, full) = (compiler.compile(&fixture.files, &fixture.spec), fixture.outcome());
        assert_eq!(quick.diagnostics, full.diagnostics, "{new}");
        if let (Some(quick), Some(full)) = (quick.value, full.value) {
            assert_eq!((&quick.declarations, &quick.unused), (&full.declarations, &full.unused), "{new}");
            assert_eq!(last(&quick).resources, last(&full).resources, "{new}");
            is_shorter |= last(&quick).module.bytes().len() < last(&full).module.bytes().len();
        }
    }
    assert!(is_shorter);
}

#[test]
fn an_error_in_unused_code_is_found_whatever_causes_it() {
    let in_wgsl = format!(
        "{}const A = B; const B = 1.0; alias T = S; struct S {{ x: f32 }} var<uniform> s: T;
        fn used() -> T {{ let idle = 1.0; return T(); }} fn other() {{}}
        fn idle() -> f32 {{ return A * used().x * s.x; }}\n@fragment fn fs() {{ _ = used(); }}",
        ballast("fn idle$(x: f32) -> f32 { return x; }"),
    );
    let in_glsl = format!(
        "{}#define A B\nconst float B = 1.0; uniform U {{ float y, z; }};\nfloat used() {{ return 1.0; }}
        float idle() {{ return A * used() * z; }}\nout vec4 o; void main() {{ o = vec4(used()); }}",
        ballast("float idle$(float x) { return x; }"),
    );
    let wgsl_edits = [
        ("* s.x", "* s.y"),
        ("B = 1.0", "B = true"),
        ("x: f32 }", "y: f32 }"),
        ("s: T", "s: f32"),
        ("fn other", "fn idle7"),
        ("fn other() {}", "const idle7 = 1;"),
    ];
    let glsl_edits = [
        ("* z", "* w"),
        ("A B", "A C"),
        ("float B = 1.0", "bool B = true"),
        ("y, z", "y, w"),
        ("float used() { return 1.0; }", "vec4 used() { return vec4(1); }"),
        ("out vec4 o;", "out vec4 o; float idle7(float x) { return x; }"),
    ];
    let languages = [(wgsl as fn(&str) -> Fixture, in_wgsl, wgsl_edits), (glsl, in_glsl, glsl_edits)];
    for (fixture, source, edits) in languages {
        let (compiler, sound) = (Compiler::default(), fixture(&source));
        assert_eq!(compiler.compile(&sound.files, &sound.spec).diagnostics, []);
        for (old, new) in edits {
            let broken = fixture(&source.replace(old, new));
            let warm = compiler.compile(&broken.files, &broken.spec);
            assert!(warm.has_errors(), "{new}");
            assert_eq!(warm.diagnostics, broken.outcome().diagnostics);
        }
    }
}
