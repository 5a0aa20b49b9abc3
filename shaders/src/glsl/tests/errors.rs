use super::{ES, compile};

/// Each diagnostic as the text that it marks, its message, its hint and the text that its notes mark.
fn report(source: &str) -> Vec<String> {
    let marked = |place: &reglow_protocol::Place| -> String {
        place.text.chars().skip(place.column as usize - 1).take(place.length as usize).collect()
    };
    let line = |diagnostic: reglow_protocol::Diagnostic| {
        let hint = diagnostic.hint.map(|hint| format!(" ({hint})")).unwrap_or_default();
        let notes: String =
            diagnostic.trace.iter().map(|(label, place)| format!(" [{label}: {}]", marked(place))).collect();
        format!("{} <{}> {}{hint}{notes}", diagnostic.place.line, marked(&diagnostic.place), diagnostic.message)
    };
    compile(&[("a.glsl", source)]).diagnostics.into_iter().map(line).collect()
}

#[track_caller]
fn check(prefix: &str, cases: &[(&str, &[&str])]) {
    let wrong = cases.iter().map(|&(source, expected)| (source, expected, report(&format!("{prefix}{source}"))));
    let wrong: Vec<_> =
        wrong.filter(|(_, expected, found)| found != expected).map(|(source, _, found)| (source, found)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn names() {
    check(
        ES,
        &[
            (
                "void main() { vec3 colour = vec3(1);\n o = vec4(color.rgb, 1);\n o.xy += color.zy; }",
                &["5 <color> cannot find `color` in this scope (did you mean `colour`?)"],
            ),
            (
                "void main() { o = vec4(a); \n o += b; }",
                &["4 <a> cannot find `a` in this scope", "5 <b> cannot find `b` in this scope"],
            ),
            (
                "#define TINT vec4(nope)\nvoid main() { o = TINT; }",
                &["5 <TINT> cannot find `nope` in this scope [in this macro: nope]"],
            ),
            ("void main() { /* größer */ o = nope; }", &["4 <nope> cannot find `nope` in this scope"]),
            ("void main() { vec3 a;\n vce3 b = a; }", &["5 <vce3> cannot find the type `vce3` (did you mean `vec3`?)"]),
            ("void f(out Material m) {}", &["4 <Material> cannot find the type `Material`"]),
            ("float3 a;", &["4 <float3> cannot find the type `float3` (GLSL has no `float3`; did you mean `vec3`?)"]),
            ("uniform Lihgt sun;\nvoid main() {}", &["4 <Lihgt> cannot find the type `Lihgt`"]),
            ("float k;\nfloat k;\nvoid main() {}", &["5 <k> `k` is defined twice [first named here: k]"]),
            (
                "float step;\nvoid main() { o = step; }",
                &["5 <=> mismatched types: expected `vec4`, found `float` (convert with `vec4(…)`)"],
            ),
            ("struct S { float a; } s;\nvoid main() { o.x = s.b; }", &["5 <b> `S` has no member `b` (it has `a`)"]),
            (
                "void main() { o.x = o.xy.z; }",
                &["4 <z> `vec2` has no `.z` (use up to four letters from one of `xy`, `rg`, `st`)"],
            ),
            (
                "void main() { o.x = u_time; }",
                &[
                    "4 <u_time> cannot find `u_time` in this scope (declare it as a uniform, and Reglow gives it its value)",
                ],
            ),
            ("void main() { o.x = norm; }", &["4 <norm> cannot find `norm` in this scope"]),
        ],
    );
}

#[test]
fn functions() {
    check(
        ES,
        &[
            (
                "float f(vec2 p) { return 1.; }\nvoid main() { o = vec4(f(1.)); }",
                &["5 <f> no function `f` takes (float) (the nearest is `f(vec2)`) [declared here: f]"],
            ),
            (
                "void main() { o = f(); }\nvec4 f() { return o; }",
                &["4 <f> the function `f` is called before it is declared [it is declared further down: f]"],
            ),
            (
                "void main() { o = mix(o, 1.); }",
                &[
                    "4 <mix> no function `mix` takes (vec4, float) (the nearest are `mix(vec4, vec4, vec4)` and `mix(float, float, float)`)",
                ],
            ),
            (
                "void main() { o = pow(o, 0.45); }",
                &[
                    "4 <pow> no function `pow` takes (vec4, float) (the nearest are `pow(vec4, vec4)` and `pow(float, float)`)",
                ],
            ),
            (
                "void main() { o = frac(o); }",
                &["4 <frac> cannot find a function `frac` for this call (GLSL has no `frac`; did you mean `fract`?)"],
            ),
            ("vec4 f();\nvoid main() { o = f(); }", &["4 <f> `f` is called but never defined"]),
            (
                "vec4 f() { return f(); }\nvoid main() { o = f(); }",
                &["4 <f> `f` leads to a call of itself, which GLSL forbids"],
            ),
            ("void f() {}\nvoid f() {}\nvoid main() {}", &["5 <f> `f` is defined twice [first named here: f]"]),
            ("void mian() {}", &["1 <> there is no `main`"]),
        ],
    );
}

#[test]
fn types() {
    check(
        ES,
        &[
            (
                "void main() { float x = 1; }",
                &[
                    "4 <=> mismatched types: expected `float`, found `int` (write `1.0` for `1`, or convert with `float(…)`)",
                ],
            ),
            (
                "void main() { o.x = o.y % 2.; }",
                &["4 <%> cannot apply `%` to `float` and `float` (for floats, write `mod(x, y)`)"],
            ),
            (
                "void main() { if (o.x) discard; }",
                &["4 <if> a condition must be a `bool` (compare the value, as in `x != 0.0`)"],
            ),
            (
                "void main() { ivec2 a[2]; mat2x3 m = a; }",
                &["4 <=> mismatched types: expected `mat2x3`, found `ivec2[2]`"],
            ),
            ("void main() { o = gl_FragCoord + vec2(1); }", &["4 <+> cannot apply `+` to `vec4` and `vec2`"]),
            (
                "void main() { o = vec4(1, 2); }",
                &["4 <vec4> cannot make a `vec4` from (int, int) (it needs 4 components, and these have 2)"],
            ),
            ("uniform float k;\nvoid main() { k = 1.; }", &["5 <k> cannot assign to `k`: cannot modify a uniform"]),
        ],
    );
}

#[test]
fn syntax() {
    check(
        ES,
        &[
            ("void main() {\n float x = 1.\n\n o = vec4(x); }", &["5 <1.> expected `;` after this, found `o`"]),
            (
                "void f() {\n if (true) {\n}\nvoid main() {}",
                &["7 <void main> a `}` is missing before this [this `{` is still open: {]"],
            ),
            ("void main() { o = vec4(1 +); }", &["4 <)> unexpected `)`"]),
            (
                "void main() { o = vec4(1);\n",
                &["4 <;> the file ends too early (a `}` is missing) [this `{` is still open: {]"],
            ),
            ("void main() { o = vec4(1) × 2.; }", &["4 <×> unexpected `×`"]),
            ("void main() { float input = 1.; }", &["4 <input> `input` is a reserved word in this version of GLSL"]),
        ],
    );
}

#[test]
fn dialects() {
    check(
        "",
        &[
            // The first dialect that is tried stops at the shift.
            (
                "void main() { int i = 1 << 2;\n gl_FragColor = vec2(i); }",
                &[
                    "2 <=> mismatched types: expected `vec4`, found `vec2` (add the missing components, as in `vec4(v, 0.0, 0.0)`)",
                ],
            ),
            (
                "precision highp float; uniform lowp float k; void main() { gl_FragColor = vec4(nope); }",
                &["1 <nope> cannot find `nope` in this scope"],
            ),
            ("#version 470\nvoid main() {}", &["1 <> GLSL has no such `#version`"]),
        ],
    );
}

#[test]
fn what_webgpu_lacks() {
    check(
        "#version 430\n",
        &[
            (
                "layout(points) in; layout(points, max_vertices = 1) out;\nvoid main() { EmitVertex(); }",
                &[
                    "3 <EmitVertex> this is a geometry shader, and WebGPU has no geometry or tessellation stage (make the vertices with instances or a compute pass)",
                ],
            ),
            (
                "uniform samplerBuffer data; out vec4 o;\nvoid main() {\n o = texelFetch(data, 0); }",
                &["4 <o> a buffer texture is not supported on WebGPU (use a `buffer` block)"],
            ),
            (
                "layout(binding = 0) uniform atomic_uint hits;\nvoid main() { atomicCounterIncrement(hits); }",
                &[
                    "2 <hits> an atomic counter is not supported on WebGPU (use `atomicAdd` on a `uint` in a `buffer` block)",
                ],
            ),
            (
                "out vec4 o;\nvoid main() { double x = gl_FragCoord.x; o = vec4(x); }",
                &["3 <double> WebGPU has no `double`, so this is computed as `float`"],
            ),
            (
                "float a[100000][1000];\nvoid main() {}",
                &["1 <> an array or struct of more than 16777216 numbers is not supported on WebGPU"],
            ),
        ],
    );
}

#[test]
fn an_error_in_an_include_shows_the_chain() {
    let main = format!("{ES}#include \"lib/a.glsl\"\nvoid main() {{ o = vec4(f()); }}");
    let files = [
        ("m.frag", &*main),
        ("lib/a.glsl", "\n#include \"b.glsl\""),
        ("lib/b.glsl", "float f() {\r\n\r\n\treturn nope;\r\n}"),
    ];
    let [error] = &compile(&files).diagnostics[..] else { panic!("not one error") };
    let places: Vec<_> = [&error.place].into_iter().chain(error.trace.iter().map(|(_, place)| place)).collect();
    let places: Vec<_> = places.iter().map(|place| (place.file.as_str(), place.line)).collect();
    assert_eq!((places, error.place.column), (vec![("lib/b.glsl", 3), ("lib/a.glsl", 2), ("m.frag", 4)], 9));
}
