use reglow_syntax::Language::{Glsl, Wgsl};
use reglow_syntax::{Language, Outline, Resolver, builtins};

const GLSL: &str = "#define UP vec3(0, 1, 0)\nstruct Lamp { vec3 at[2]; }; uniform Lamp lamps[2]; uniform mat3x2 m;\n\
    uniform samplerCube sky; float f(float x); ivec2 f(vec2 p);\nvoid main() { vec2 p; ";
const WGSL: &str = "struct Lamp { at: array<vec3<f32>, 2> } alias L = Lamp; var<uniform> lamps: array<L, 2>;\n\
    const K = 2; const A = B; const B = A;\nfn f(p: vec2f, q: ptr<function, vec4u>) { let n = K; let l = lamps[0]; ";

/// The resolver of a function that ends in `expression`, and where that starts.
fn ending_in(expression: &str, language: Language) -> (Resolver, usize) {
    let before = if language == Glsl { GLSL } else { WGSL };
    (Resolver::of(Outline::new(format!("{before}{expression}"), language)), before.len())
}

#[test]
fn expressions_have_types() {
    for (language, expression, expected) in [
        (Glsl, "lamps[1].at[0].zy", Some("vec2")),
        (Glsl, "-2. * (p + 1.).x", Some("float")),
        (Glsl, "m * UP", Some("vec2")),
        (Glsl, "p * m", Some("vec3")),
        (Glsl, "f(p).x << 2u", Some("int")),
        (Glsl, "smoothstep(0., 1., p)", Some("vec2")),
        (Glsl, "dot(p, p) > 1. ? texture(sky, UP) : gl_FragCoord", Some("vec4")),
        (Glsl, "lessThan(p, p)", Some("bvec2")),
        (Glsl, "p.x < 1.", Some("bool")),
        (Glsl, "p.z", None),
        (Glsl, "nope * 2.", None),
        (Wgsl, "l.at[n] * K", Some("vec3f")),
        (Wgsl, "vec3(p, 1)", Some("vec3f")),
        (Wgsl, "vec2<u32>(1) + (*q).xy", Some("vec2u")),
        (Wgsl, "p < p", Some("vec2<bool>")),
        (Wgsl, "bitcast<u32>(n)", Some("u32")),
        (Wgsl, "max(0, p.x)", Some("f32")),
        (Wgsl, "A", None),
    ] {
        let (resolver, start) = ending_in(expression, language);
        let found = resolver.expression_type(0, &(start..start + expression.len()));
        assert_eq!(found.map(|ty| ty.name(language)).as_deref(), expected, "{expression}");
    }
}

#[test]
fn a_wrong_call_is_told_the_nearest_forms() {
    for (call, given, hint) in [
        ("pow(UP, 0.45)", Some("(vec3, float)"), "the nearest are `pow(vec3, vec3)` and `pow(float, float)`"),
        ("texture(sky, p)", Some("(samplerCube, vec2)"), "`texture(samplerCube, vec3)`"),
        ("f(nope, 1)", None, "the nearest are `f(float)` and `f(vec2)`"),
    ] {
        let (resolver, start) = ending_in(call, Glsl);
        let mismatch = resolver.mismatch(0, &(start..start + call.find('(').unwrap()));
        assert_eq!(mismatch.given.as_deref(), given);
        assert!(mismatch.hint.as_ref().unwrap().contains(hint), "{:?}", mismatch.hint);
    }
}

#[test]
fn another_language_s_word_is_translated() {
    for (language, word, advice) in [
        (Glsl, "lerp", "GLSL has no `lerp`; did you mean `mix`?"),
        (Glsl, "saturate", "GLSL has no `saturate`; write `clamp(x, 0.0, 1.0)`"),
        (Glsl, "float3", "GLSL has no `float3`; did you mean `vec3`?"),
        (Glsl, "vec3f", "GLSL has no `vec3f`; did you mean `vec3`?"),
        (Wgsl, "dFdx", "WGSL has no `dFdx`; did you mean `dpdx`?"),
        (Wgsl, "mat4", "WGSL has no `mat4`; did you mean `mat4x4f`?"),
        (Wgsl, "smothstep", "did you mean `smoothstep`?"),
    ] {
        assert_eq!(Outline::new("", language).advice_for_unknown(word, 0).as_deref(), Some(advice));
    }
}

#[test]
fn every_builtin_is_listed_once_with_a_type_or_a_signature() {
    for language in [Glsl, Wgsl] {
        let all = builtins(language);
        for (index, builtin) in all.iter().enumerate() {
            assert!(all[..index].iter().all(|other| other.name != builtin.name), "{}", builtin.name);
            assert_eq!(builtin.name.starts_with("gl_"), builtin.overloads.is_empty(), "{}", builtin.name);
        }
    }
}
