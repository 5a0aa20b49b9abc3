use reglow_syntax::Language::{Glsl, Wgsl};
use reglow_syntax::{Declaration, Language, Outline, Resolver, Target};

const GLSL: &str = "#include <lib/a.glsl>\n#define TWICE(x) (x * k)\nprecision highp float;\n\
    layout(std140) uniform Camera { mat4 view; } camera;\nuniform Open { float k; };\n\
    struct Lamp { vec3 colour, at[2]; };\nuniform highp Lamp lamps[2];\nconst float[2] t = { 1., 2. }, u = f(1, 2);\n\
    invariant gl_Position;\nMAKE(thing)\nfloat f(in float, int n);\n\
    void main() { float k = k; for (int i = 0; i < 2; i++) if (k > 0.) k += i; else k -= i; i; lamps[0].k; }\n";

const WGSL: &str = "import package::a::{b, c::{d as e}, };\nenable f16;\n\
    struct Lamp { @location(0) colour: vec3f, at: array<vec2<f32>, 2> }\n@group(0) var<uniform> lamps: array<Lamp, 2>;\n\
    alias V = vec3f;\n@fragment fn f(@builtin(position) Lamp: Lamp, @location(1) uv: vec2f) -> @location(0) Lamp {\n\
    let uv = uv * 2; for (var i = 0; i < 2; i++) { b::g(i); } return Lamp.at[i]; }\n";

fn declared(text: &str, language: Language) -> Vec<String> {
    let outline = Outline::new(text, language);
    let describe = |it: &Declaration| {
        let [name, ty, array] = [&it.name, &it.ty, &it.array].map(|range| outline.text(range));
        format!("{:?} {name}{array} {ty}", it.kind).trim().to_owned()
    };
    outline.declarations.iter().map(describe).collect()
}

/// For each use of `name`, what it refers to: the text of a local's declaration, or the kind of target.
fn targets(text: &str, language: Language, name: &str) -> Vec<String> {
    let outline = Outline::new(text, language);
    let uses = outline.uses.iter().filter(|it| outline.text(&it.name) == name);
    Vec::from_iter(uses.map(|it| match it.target {
        Target::Local(index) => outline.text(&outline.declarations[index].whole).into(),
        other => format!("{other:?}"),
    }))
}

#[test]
fn glsl_declarations() {
    let expected = "Block { has_instance: true } Camera|Member view mat4|Variable camera Camera|\
        Block { has_instance: false } Open|Member k float|Struct Lamp|Member colour vec3|Member at[2] vec3|\
        Variable lamps[2] Lamp|Variable t float[2]|Variable u float[2]|Function f float|Parameter n int|\
        Function main void|Variable k float|Variable i int|Macro TWICE|Parameter x";
    assert_eq!(declared(GLSL, Glsl).join("|"), expected);
    let outline = Outline::new(GLSL, Glsl);
    assert_eq!(outline.text(&outline.includes[0]), "<lib/a.glsl");
    assert_eq!(outline.text(outline.global("u").unwrap().value.as_ref().unwrap()), "f(1, 2)");
    assert!(outline.has_qualifier(outline.global("camera").unwrap(), "uniform"));
    assert!(outline.global("k").is_some() && outline.global("view").is_none());
    assert!(outline.uses_undeclared("i") && !outline.uses_undeclared("x"));
    assert_eq!(outline.text(&outline.find("lamps[1].at[0]").unwrap().whole), "vec3 colour, at[2]");
    assert_eq!(outline.unclosed, []);
}

#[test]
fn wgsl_declarations_and_imports() {
    let expected = "Struct Lamp|Member colour vec3f|Member at array<vec2<f32>, 2>|Variable lamps array<Lamp, 2>|\
        Alias V vec3f|Function f Lamp|Parameter Lamp Lamp|Parameter uv vec2f|Variable uv|Variable i";
    assert_eq!(declared(WGSL, Wgsl).join("|"), expected);
    let outline = Outline::new(WGSL, Wgsl);
    let imports = Vec::from_iter(outline.imports.iter().map(|import| {
        let path = Vec::from_iter(import.path.iter().map(|segment| outline.text(segment))).join("/");
        format!("{path} as {}", outline.text(&import.name))
    }));
    assert_eq!(imports, ["package/a/b as b", "package/a/c/d as e"]);
    assert_eq!(outline.text(&outline.find("uv").unwrap().whole), "@location(1) uv: vec2f");
    assert_eq!(outline.children(outline.global("Lamp").unwrap()).count(), 2);
}

#[test]
fn names_refer_to_the_innermost_declaration() {
    let local = "float k = k";
    assert_eq!(targets(GLSL, Glsl, "k"), ["Global", "Global", local, local, local, "Member"]);
    assert_eq!(targets(GLSL, Glsl, "i"), ["int i = 0", "int i = 0", "int i = 0", "int i = 0", "Global"]);
    assert_eq!(targets(WGSL, Wgsl, "Lamp"), ["Global", "Global", "Global", "@builtin(position) Lamp: Lamp"]);
    assert_eq!(targets(WGSL, Wgsl, "uv"), ["@location(1) uv: vec2f"]);
    assert_eq!(targets(WGSL, Wgsl, "g"), ["PathSegment"]);
    assert!(targets(WGSL, Wgsl, "position").is_empty() && targets(WGSL, Wgsl, "f16").is_empty());
}

#[test]
fn half_typed_code_hides_nothing_after_it() {
    let glsl = "void f() {\n if (a) {\n n.\n vec3 b = g(1,\n}\nvoid main() {}";
    assert_eq!(declared(glsl, Glsl), ["Function f void", "Variable b vec3", "Function main void"]);
    assert_eq!(Outline::new(glsl, Glsl).unclosed, std::slice::from_ref(&(9..glsl.find("void main").unwrap())));
    assert_eq!(declared("fn f() { n.\n let b = g(1,\nfn h(", Wgsl), ["Function f", "Variable b", "Function h"]);
}

#[test]
fn any_text_has_an_outline_within_it() {
    let pieces = Vec::from_iter([GLSL, WGSL].iter().flat_map(|text| text.split_inclusive([' ', '(', ')', ':', '\n'])));
    let mut rng = fastrand::Rng::with_seed(1);
    for language in [Glsl, Wgsl].repeat(1500) {
        let mut text = String::new();
        for _ in 0..rng.usize(..12) {
            text.extend(pieces.iter().copied().skip(rng.usize(..pieces.len())).take(rng.usize(..9)));
            text += rng.choice(["", "", "", "é", "{", "}", "/*", "\"", "\\", "#", "\r", "\u{a0}"]).unwrap();
        }
        let resolver = Resolver::of(Outline::new(text.as_str(), language));
        let outline = resolver.outline(0);
        for it in &outline.uses {
            resolver.resolve(0, &it.name).into_iter().for_each(|symbol| drop(resolver.type_of(symbol)));
            resolver.mismatch(0, &it.name);
        }
        for it in &outline.declarations {
            let ranges = [&it.name, &it.qualifiers, &it.ty, &it.array, &it.whole];
            let is_inside = |range: &std::ops::Range<usize>| text.get(range.clone()).is_some();
            assert!(ranges.into_iter().chain(&it.value).chain(&it.scope).all(is_inside), "{it:?} in {text:?}");
        }
    }
}
