//! What must leave a module's digest alone, and what a warm compiler must not change.

use reglow_shaders::Compiler;

use crate::fixture::*;

const WGSL: &str = "ABOVE
var<uniform> k: f32;
const HALF = 0.5;
fn a(x: f32) -> f32 { return x * HALF; }
fn b(p: vec2f) -> vec2f { return p * k; }
@fragment fn fs(@location(0) uv: vec2f) -> @location(0) vec4f { INSIDE return vec4f(a(uv.x), b(uv), 1.0); }";

const GLSL: &str = "ABOVE
uniform float k;
const float HALF = 0.5;
float a(float x) { return x * HALF; }
vec2 b(vec2 p) { return p * k; }
in vec2 v_texcoord; out vec4 o;
void main() { INSIDE o = vec4(a(v_texcoord.x), b(v_texcoord), 1.0); }";

#[test]
fn comments_and_unused_code_change_nothing() {
    let in_wgsl = [
        ("// note\n\n/* more */", "/* here */\n"),
        ("fn idle(m: mat3x3f) -> vec2f { return b(m[0].xy) * a(1.0); }", ""),
        ("const IDLE: vec3f = vec3f(0.5); struct Idle { i: vec4i }", ""),
        ("var<uniform> idle: vec4f; var picture: texture_2d<f32>; var<private> count = 1;", ""),
        ("@compute @workgroup_size(1) fn cs() { let x = b(vec2f(modf(k).whole)); }", ""),
        ("var<uniform> spare: f32;", "let early = k * spare; let late = k;"),
        ("", "let idle = sin(uv) * 0.5; var more = idle; more.x += 1.0;"),
    ];
    let in_glsl = [
        ("// note\n\n/* more */", "/* here */\n"),
        ("vec3 idle(mat3 m) { return m[0] * 0.5; }", ""),
        ("const vec3 IDLE = vec3(0.5); struct Idle { ivec4 i; };", ""),
        ("uniform vec4 idle; uniform sampler2D picture; in vec3 v_normal;", ""),
        ("", "vec2 idle = sin(v_texcoord) * 0.5;"),
    ];
    let languages = [(wgsl as fn(&str) -> Fixture, WGSL, &in_wgsl[..]), (glsl, GLSL, &in_glsl)];
    for (fixture, template, edits) in languages {
        let program =
            |above, inside| fixture(&template.replace("ABOVE", above).replace("INSIDE", inside)).compiled().program;
        let plain = program("", "");
        for (above, inside) in edits {
            assert!(program(above, inside).has_same_code(&plain), "{above}{inside}");
        }
    }
}

#[test]
fn new_names_change_no_module() {
    let wgsl_source = "struct Hit { depth: f32 } var<private> total: f32; var<uniform> gain: f32;
        fn shade(light: f32) -> Hit { var first = light * gain; let second = first + total; return Hit(second); }
        @fragment fn paint(@location(0) uv: vec2f) -> @location(0) vec4f { return vec4f(shade(uv.x).depth); }";
    let glsl_source = "struct Hit { float depth; }; float total; uniform float gain; out vec4 paint;
        Hit shade(float light) { float first = light * gain, second = first + total; return Hit(second); }
        void main() { paint = vec4(shade(gl_FragCoord.x).depth); }";
    for (fixture, source) in [(wgsl as fn(&str) -> Fixture, wgsl_source), (glsl, glsl_source)] {
        let module = |source: &str| last(&fixture(source).compiled()).module.clone();
        for name in ["Hit", "depth", "total", "gain", "shade", "light", "first", "second", "paint"] {
            assert_eq!(module(&source.replace(name, "another")), module(source), "{name}");
        }
    }
}

#[test]
fn an_edit_of_one_stage_keeps_the_other() {
    let vertex = "@vertex fn vs(@location(0) a_Position: vec4f) -> @builtin(position) vec4f { return a_Position; }";
    let stages = |colour| {
        let source =
            format!("var<uniform> m: mat2x2f; @fragment fn fs() -> @location(0) vec4f {{ return {colour}; }}{vertex}");
        wgsl(&source).compiled().program.stages().cloned().collect::<Vec<_>>()
    };
    let (before, after) = (stages("vec4f(1)"), stages("m[0].xyxy"));
    assert!(before[0].module == after[0].module && before[1].module != after[1].module);
}

#[test]
fn a_warm_compiler_agrees_with_a_cold_one() {
    let compiler = Compiler::default();
    let main = format!("#include \"lib\"\n{}", returning("vec4f(k * GAIN)"));
    for (library, gain) in [
        ("var<uniform> k: f32; // 0..1", "1"),
        ("var<uniform> k: f32; // 0..2", "1"),
        ("\n\n  var<uniform> k: f32;", "1"),
        ("var<uniform> k: f32;", "2"),
        ("var<uniform> k: f33;", "2"),
        ("\nvar<uniform> k: f33;", "2"),
        ("override k: f32;", "2"),
        ("\n override k: f32;", "2"),
    ] {
        let fixture = project(&[("a.wgsl", &main), ("lib", library)]).define("GAIN", gain);
        let (warm, cold) = (compiler.compile(&fixture.files, &fixture.spec), fixture.outcome());
        assert_eq!((warm.value, warm.diagnostics), (cold.value, cold.diagnostics));
    }
}

#[test]
fn no_break_spaces_are_spaces() {
    let source = " #define K 0.5\nout vec4 o; void main() { o = vec4(K); }";
    assert!(glsl(&source.replace(' ', "\u{a0}")).compiled().program.has_same_code(&glsl(source).compiled().program));
}
