//! The first operation that goes wrong.

use serde_json::json;

use super::Traced;

#[test]
fn each_kind_is_found_though_later_code_hides_it() {
    let cases = [
        ("pow(-x, 2.0)", "`pow` of a negative number"),
        ("sqrt(vec2(1, -x)).x", "`sqrt` of a negative number"),
        ("log(zero)", "logarithm of zero or less (0.0)"),
        ("1.0 / zero", "division by zero"),
        ("mod(x, zero)", "division by zero"),
        ("float(7 / int(zero))", "division by zero"),
        ("normalize(vec3(zero)).x", "`normalize` of a vector of length zero"),
        ("acos(x)", "`acos` of a number beyond -1 to 1 (10.5)"),
        ("atan(zero, zero)", "zero over zero"),
        ("smoothstep(x, x, 1.0)", "equal edges"),
        ("min(exp(x * 10.0), 1.0)", "an infinity"),
        ("clamp(x * 1e20 * x * 1e20 - x, 0.0, 1.0)", "an infinity"),
        ("list[int(x)]", "the index 10 is outside 0 to 2"),
        ("list[-int(x)]", "the index -10 is outside 0 to 2"),
        ("texelFetch(image, ivec2(x * 1e3), 0).x", "outside the texture"),
    ];
    let branches = cases.iter().enumerate().map(|(at, (code, _))| format!("if (which == {at}) bad = {code};\n"));
    let source = format!(
        "#version 330\nuniform sampler2D image; uniform int which;
        void main() {{ float x = gl_FragCoord.x, zero = floor(x * .01), bad = 0., list[3] = float[](x, 2., 3.);
        {}gl_FragColor = vec4(bad > 0.0); }}",
        String::from_iter(branches)
    );
    let project = crate::harness::Project::new(&[("a.frag", &source)]);
    let fault = |which: usize| {
        Traced::of(&project, &["a.frag", "--pixel", "10,20", "--set", &format!("which={which}")]).0["first_fault"]
            .take()
    };
    for (which, (code, message)) in cases.into_iter().enumerate() {
        let fault = fault(which);
        assert!(fault["line"] == 4 + which && fault["message"].as_str().unwrap().contains(message), "{code}: {fault}");
    }
    assert_eq!(fault(cases.len()), json!(null));
}

#[test]
fn only_the_first_counts_and_it_names_the_next_step() {
    let source = "fn shade(n: vec3f) -> f32 {
            let unit = normalize(n);
            return 1.0 / n.x + unit.y;
        }
        @fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
            let fine = shade(p.xyz);
            let far = 1.0 / floor(p.x * 0.01);
            return vec4f(shade(p.xyz * 0.0) + fine + far);
        }";
    let trace = Traced::shader("a.wgsl", source);
    let fault = &trace.0["first_fault"];
    assert_eq!((&fault["line"], &fault["function"]), (&json!(7), &json!("main")));
    assert_eq!(trace.steps()[fault["step"].as_u64().unwrap() as usize]["name"], "far");
}

#[test]
fn values_that_are_no_numbers_are_words() {
    let source = "#version 330
        void main() { vec3 odd = uintBitsToFloat(uvec3(0x7fc00000u, 0x7f800000u, 0xff800000u) + uint(gl_FragCoord.x * .01));
        gl_FragColor = odd.xyzz; }";
    assert_eq!(Traced::shader("a.frag", source).values("odd"), json!([["NaN", "inf", "-inf"]]));
}
