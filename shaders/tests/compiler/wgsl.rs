//! Valid WGSL that naga alone would refuse. What it computes is checked by drawing, in the end-to-end tests.

use crate::fixture::*;

fn function(body: &str) -> Fixture {
    let declarations = "struct S { rgb: vec3f, ab: array<f32, 2> } const c = vec2f();";
    wgsl(&format!("{declarations}\nfn f(p: vec2f) -> f32 {{ var v = p.xyxy;\n{body} }}\n{}", returning("vec4f(f(uv))")))
}

#[test]
fn a_function_may_end_where_nothing_gets_to() {
    for body in [
        "loop { if v.x > 1 { return 1; } v.x += 1; }",
        "if v.x > 0 { loop { for (;;) { break; } return 1; } } else { return 2; }",
        "switch 1 { case 1, 2 { loop { switch 1 { default { break; } } return 1; } } default { return 2; } }",
        "return 1; v.x = 2;",
    ] {
        function(body).compiled();
    }
    for body in ["loop { if v.x > 1 { break; } return 1; }", "loop { continuing { break if v.x > 1; } }"] {
        assert_error(&function(body).error(), "a.wgsl:2", "must return `f32`");
    }
}

#[test]
fn every_form_of_swizzle_can_be_assigned() {
    for statements in [
        "v.zx = p; v.rgb *= 2; v.xy *= mat2x2f(p, p); (v.xy) = vec2(1, 2);",
        "v.wzy.xy.y = 1; v.wz[0] += 1; let q = &v; q.xy = p; (*q).zw -= p;",
        "var u = vec3u(); for (u.xy = vec2(1); u.x < 9; u.xy <<= vec2(1)) { v.xy += p; }",
        "var s = array<S, 2>(); s[i32(p.x)].rgb.gb = p; s[0].rgb = v.xyz; s[0].ab = array(1, 2); s[0].ab[1] = 1;",
    ] {
        function(&format!("{statements} return dot(v, v);")).compiled();
    }
}

#[test]
fn a_missing_brace_is_named() {
    assert_error(&function("if true { return 1;").error(), "a.wgsl:4:1", "a `}` is missing");
}

#[test]
fn a_wrong_assignment_is_an_error_at_its_place() {
    for (statement, place, words) in [
        ("v.xx = p;", "3:1", "twice"),
        ("v.xyz = p;", "3:1", "cannot assign `vec2<f32>` to `vec3<f32>`"),
        ("p.xy = p;", "3:1", "only a `var`"),
        ("let w = v; w.xy += p;", "3:12", "only a `var`"),
        ("c.xy = vec2(1);", "3:1", "only a `var`"),
        ("v.xy *= 2; v.zw = nope;", "3:19", "`nope`"),
        ("v.xy *= 2; v.x = p;", "3:12", "cannot assign"),
    ] {
        assert_error(&function(&format!("{statement} return 1;")).error(), &format!("a.wgsl:{place}"), words);
    }
}
