//! Just inside each limit a shader compiles without overflowing a stack, and past it the error names the limit.

use crate::fixture::*;

fn else_ifs(count: usize) -> String {
    let chain: String = (0..count).map(|at| format!("if x == {at}.0 {{ return {at}.5; }} else ")).collect();
    format!("fn f(x: f32) -> f32 {{ {chain} {{ return 0.0; }} }}\n{}", returning("vec4f(f(uv.x))"))
}

fn calls(count: usize) -> String {
    let chain: String = (0..count).map(|at| format!("fn g{at}() -> f32 {{ return g{}(); }}\n", at + 1)).collect();
    format!("{chain}fn g{count}() -> f32 {{ return 1.0; }}\n{}", returning("vec4f(g0())"))
}

fn doubling_calls(count: usize) -> String {
    let chain: String =
        (0..count).map(|at| format!("fn g{at}() -> f32 {{ return g{0}() + g{0}(); }}\n", at + 1)).collect();
    format!("{chain}fn g{count}() -> f32 {{ return 1.0; }}\n{}", returning("vec4f(g0())"))
}

fn sum(count: usize) -> String {
    format!("var<uniform> k: f32;\n{}", returning(&format!("vec4f(k{})", "+k".repeat(count))))
}

fn brackets(count: usize) -> String {
    returning(&format!("vec4f({}uv.x{})", "(".repeat(count), ")".repeat(count)))
}

fn constants(count: usize) -> String {
    let chain: String = (0..count).map(|at| format!("const c{at} = c{};\n", at + 1)).collect();
    format!("{chain}const c{count} = 1.0;\n{}", returning("vec4f(c0)"))
}

fn macros(count: usize) -> String {
    let chain: String = (0..count).map(|at| format!("#define M{at} M{}\n", at + 1)).collect();
    format!("{chain}#define M{count} 1.0\n{}", returning("vec4f(M0)"))
}

fn block(count: usize) -> String {
    format!("var<uniform> big: array<vec4f, {count}>;\n{}", returning("big[1]"))
}

fn variable(count: usize) -> String {
    format!("var<private> big: array<vec4f, {count}>;\n{}", returning("big[i32(uv.x)]"))
}

#[test]
fn chains() {
    let cases = [
        (else_ifs as fn(usize) -> String, 1000, 20_000, "1024"),
        (calls, 1000, 20_000, "1024"),
        (doubling_calls, 18, 100, "8000000"),
        (sum, 4050, 100_000, "4096"),
        (brackets, 191, 5000, "192"),
        (constants, 39_990, 40_010, "40000"),
        (macros, 120, 5000, "128"),
        (variable, 65_536, 50_000_000, "1 MiB"),
        (block, 4096, 1_000_000, "64 KiB"),
    ];
    for (shader, inside, outside, limit) in cases {
        assert_error(&wgsl(&shader(outside)).error(), "a.wgsl", &format!("limit of {limit}"));
        let outcome = wgsl(&shader(inside)).outcome();
        assert!(outcome.value.is_some(), "{limit}: {:?}", outcome.diagnostics[0].message);
    }
}

#[test]
fn long_chains_translate() {
    // The fixture decodes modules, for which a viewer has a stack of this size.
    let thread = std::thread::Builder::new().stack_size(reglow_protocol::SHADER_STACK_BYTES);
    thread.spawn(|| [else_ifs(1000), sum(4050)].map(|source| wgsl(&source).compiled())).unwrap().join().unwrap();
}

/// Each of `levels` files includes the next `times` times.
fn nested(levels: usize, times: usize, last: &str) -> Fixture {
    let mut files: Vec<_> =
        (0..levels).map(|at| (format!("{at}.glsl"), format!("#include \"{}.glsl\"\n", at + 1).repeat(times))).collect();
    files.push((format!("{levels}.glsl"), last.into()));
    project(&files.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>())
}

#[test]
fn includes() {
    assert_eq!(nested(64, 1, "").expand().diagnostics, []);
    assert_error(&nested(65, 1, "").error(), "64.glsl:1", "limit of 64");
    assert_error(&nested(40, 2, &"float f(float x);\n".repeat(50)).error(), "", "16 MiB");
    assert_error(&nested(60, 2, "").error(), "", "16 MiB");
    assert_error(&nested(2, 1, "#include \"1.glsl\"").error(), "", "1.glsl → 2.glsl → 1.glsl");
}

#[test]
fn macros_that_multiply() {
    let chain: String = (0..60).map(|at| format!("#define M{at} M{0} M{0}\n", at + 1)).collect();
    for name in ["a.wgsl", "a.frag"] {
        assert_error(
            &project(&[(name, &format!("{chain}#define M60\nM0"))]).error(),
            &format!("{name}:62:1"),
            "16 MiB",
        );
    }
}
