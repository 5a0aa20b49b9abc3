//! Which edits keep a module's shape, so that the viewer can show them without a compile.

use reglow_ir::Tunable;

use crate::fixture::*;

fn tunable(fixture: &Fixture) -> Tunable {
    Tunable::of(last(&fixture.compiled()).decode_module().unwrap())
}

/// `$` is the number that is edited.
fn both(in_wgsl: (&str, &str), in_glsl: (&str, &str), number: &str) -> [Tunable; 2] {
    let main = format!("in vec2 v_texcoord; out vec4 o; void main() {{ vec2 uv = v_texcoord; o = {}; }}", in_glsl.1);
    [
        tunable(&wgsl(&format!("{}\n{}", in_wgsl.0, returning(in_wgsl.1)).replace('$', number))),
        tunable(&glsl(&format!("{}\n{main}", in_glsl.0).replace('$', number))),
    ]
}

#[test]
fn an_edit_of_a_number_keeps_the_shape() {
    for (in_wgsl, in_glsl) in [
        (("", "vec4f(0.5, $, 0.5, 0.5)"), ("", "vec4(0.5, $, 0.5, 0.5)")),
        (("", "vec4f(0.0, $, 0.0, 0.0) + uv.x"), ("", "vec4(0.0, $, 0.0, 0.0) + uv.x")),
        (("", "vec4f($) * uv.x + 0.5"), ("", "vec4($) * uv.x + 0.5")),
        (("", "vec4f(uv * 2.0 * $, uv / (4.0 + $))"), ("", "vec4(uv * 2.0 * $, uv / (4.0 + $))")),
        (("const K = $;", "vec4f(uv * K, K, 1.0)"), ("const float K = $;", "vec4(uv * K, K, 1.0)")),
        (("const K: vec2f = vec2f($, 1);", "vec4f(K, uv)"), ("const vec2 K = vec2($, 1);", "vec4(K, uv)")),
        (("#define K $", "vec4f(K * uv.x)"), ("#define K $", "vec4(K * uv.x)")),
        (("override K = $;", "vec4f(K * uv.x)"), ("float K = $;", "vec4(K * uv.x)")),
        (("var<private> k = $;", "vec4f(k)"), ("vec2 k = vec2($, 0);", "k.xyxy")),
        (
            ("fn f() -> f32 { var x = $; x += 1.0; return x; }", "vec4f(f())"),
            ("float f() { float x = $; return ++x; }", "vec4(f())"),
        ),
        (
            ("const T = array(0.5, $);", "vec4f(T[i32(uv.x)])"),
            ("const float T[2] = float[](0.5, $);", "vec4(T[int(uv.x)])"),
        ),
        (("", "(mat2x2f(1, $, 0, 1) * uv).xyxy"), ("", "(mat2(1, $, 0, 1) * uv).xyxy")),
        (("", "vec4f(pow(max(uv.x, 0.0), 2.0 + $))"), ("", "vec4(pow(max(uv.x, 0.0), 2.0 + $))")),
    ] {
        let before = both(in_wgsl, in_glsl, "0.5");
        for number in ["0.6", "0.0", "1.0", "-1.0"] {
            for (before, after) in before.iter().zip(both(in_wgsl, in_glsl, number)) {
                assert_eq!(before.shape, after.shape, "{number} in {in_wgsl:?} or {in_glsl:?}");
                assert!(!before.differing(&after).is_empty());
            }
        }
    }
}

#[test]
fn whole_exponents_are_part_of_the_shape() {
    for (in_wgsl, in_glsl) in [
        (("", "vec4f(pow(uv.x, $))"), ("", "vec4(pow(uv.x, $))")),
        (("", "pow(uv.xyxy, vec4f($))"), ("", "pow(uv.xyxy, vec4($))")),
        (
            ("fn f(x: f32, e: f32) -> f32 { return pow(x, e); }", "vec4f(f(uv.x, $))"),
            ("float f(float x, float e) { return pow(x, e); }", "vec4(f(uv.x, $))"),
        ),
        (
            ("fn f(x: f32, n: f32) -> f32 { return pow(x, 2.0 * n); }", "vec4f(f(uv.x, $))"),
            ("float f(float x, float n) { return pow(x, 2.0 * n); }", "vec4(f(uv.x, $))"),
        ),
    ] {
        for (before, after) in both(in_wgsl, in_glsl, "2.0").iter().zip(both(in_wgsl, in_glsl, "3.0")) {
            assert_ne!(before.shape, after.shape, "{in_wgsl:?} or {in_glsl:?}");
        }
    }
}
