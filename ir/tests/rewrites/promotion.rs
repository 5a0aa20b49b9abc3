//! A promoted module, given another module's numbers, is that other module.

use fastrand::Rng;
use naga::{Expression, Literal, Module};
use reglow_ir::{Selection, Tunable, functions, hoist_uniforms, rewrite};
use reglow_protocol::Digest;

use crate::device::{draw, draw_with};
use crate::{BUFFER, assert_valid, canonical, stage};

/// A limit that no module here gets near.
const ALL: usize = 6000;

/// An `f32` made from `x`, with `$` for each number. It may call the first `callees` functions.
fn expression(rng: &mut Rng, callees: usize, depth: u32) -> String {
    if depth == 0 {
        return rng.choice(["x", "$", "K", "g", "V.y", "T[u32(x)]"]).unwrap().into();
    }
    let [a, b] = [(); 2].map(|()| expression(rng, callees, depth - 1));
    match rng.u8(..8) {
        0 => format!("({a} + {b})"),
        1 => format!("({a} * x - {b})"),
        2 => format!("dot(vec3f($), vec3f({a}, x, {b}))"),
        3 => format!("(mat2x2f($, $, $, $) * vec2f(x, {a})).y"),
        4 => format!("select({a}, {b}, x > $)"),
        5 => format!("length(V * x + vec2f() + {a})"),
        6 if callees > 0 => format!("call{}({a})", rng.usize(..callees)),
        _ => format!("pow(x + {a}, 2.0)"),
    }
}

fn statement(rng: &mut Rng, callees: usize, depth: u32) -> String {
    let value = expression(rng, callees, 2);
    let mut inner = || statement(rng, callees, depth - 1);
    let [a, b] = if depth == 0 { Default::default() } else { [inner(), inner()] };
    match rng.u8(..6) {
        0 => format!("if x < {value} {{ {a} }} else {{ {b} }}"),
        1 => format!("loop {{ {a} continuing {{ x += $; break if x > {value}; }} }}"),
        2 => format!("switch i32(x) {{ case 1: {{ {a} }} default: {{ {b} x *= $; }} }}"),
        3 => format!("{{ var y = $; {a} y += {value}; x = y; }}"),
        4 => format!("g = {value}; {a}"),
        _ => format!("x = {value};"),
    }
}

fn template(rng: &mut Rng) -> String {
    let count = rng.usize(1..5);
    let function = |at| format!("fn call{at}(a: f32) -> f32 {{ var x = a; {} return x; }}\n", statement(rng, at, 2));
    format!(
        "const K = $; const V: vec2f = vec2f($, $); const T = array($, $, $); var<private> g = $;\n{}\
         @fragment fn fs(@location(0) x: f32) -> @location(0) vec4f {{ return vec4f(call{}(x), $, $, 1.0); }}",
        (0..count).map(function).collect::<String>(),
        count - 1,
    )
}

fn compile(template: &str, numbers: &[f32]) -> Module {
    let pieces = template.split('$').zip(numbers.iter().map(|number| format!("({number:?})")).chain([String::new()]));
    crate::compile(&pieces.map(|(text, number)| text.to_owned() + &number).collect::<String>())
}

/// Puts literals in place of each read of the buffer.
fn fill(mut module: Module, values: &[u32]) -> Module {
    let (block, _) = module.global_variables.iter().find(|(_, global)| global.binding.is_some()).unwrap();
    for function in functions(&mut module) {
        rewrite(function, |builder, _, expression| {
            let made = &builder.function.expressions;
            let filled = match expression {
                Expression::Load { pointer }
                    if let Expression::AccessIndex { base: pointer, index: component } = made[pointer]
                        && let Expression::AccessIndex { base, index } = made[pointer]
                        && made[base] == Expression::GlobalVariable(block) =>
                {
                    Expression::Literal(Literal::U32(values[(4 * index + component) as usize]))
                }
                Expression::As { expr, convert: None, .. }
                    if let Expression::Literal(Literal::U32(bits)) = made[expr] =>
                {
                    Expression::Literal(Literal::F32(f32::from_bits(bits)))
                }
                other => other,
            };
            builder.add(filled)
        });
    }
    canonical(&module)
}

#[test]
fn promotion_loses_nothing() {
    let mut edits_seen = 0;
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let template = template(&mut rng);
        let number = |rng: &mut Rng| *rng.choice(&[1.0, 0.5, -0.25, 3.0]).unwrap();
        let mut numbers: Vec<_> = template.matches('$').map(|_| number(&mut rng)).collect();
        let before = Tunable::of(compile(&template, &numbers));
        for _ in 0..3 {
            let at = rng.usize(..numbers.len());
            numbers[at] = number(&mut rng);
        }
        let cold = compile(&template, &numbers);
        let after = Tunable::of(cold.clone());
        assert_eq!(before.shape, after.shape, "seed {seed}");

        let edited = before.differing(&after);
        edits_seen += usize::from(!edited.is_empty());
        assert!(before.around(&edited).contains(&edited) && before.likely(ALL).contains(&edited));
        for selection in [before.around(&edited), before.likely(ALL), edited] {
            let promoted = before.promote(&selection, BUFFER);
            assert_valid(&promoted);
            let filled = fill(promoted, &after.values(&selection));
            assert!(Digest::of(&filled) == Digest::of(&canonical(&cold)), "seed {seed}");
        }
    }
    assert!(edits_seen > 100);
}

#[test]
fn an_edit_promotes_few_numbers() {
    let many = format!("fn many(x: f32) -> f32 {{ return x{}; }}", " * 1.5 + x".repeat(150));
    let template = format!("{many} @fragment fn fs(@location(0) x: f32) -> @location(0) f32 {{ return many(x) * $; }}");
    let [before, after] = [2.0, 3.0].map(|number| Tunable::of(compile(&template, &[number])));
    let values = after.values(&before.around(&before.differing(&after)));
    assert_eq!((values.len(), values.last()), (32, Some(&3f32.to_bits())));
    assert_eq!(after.values(&Selection::default()), [0; 4]);
}

#[test]
fn too_many_numbers_are_not_promoted() {
    let body = "y = y * $ + $;".repeat(9000);
    let template =
        format!("@fragment fn fs(@location(0) x: f32) -> @location(0) f32 {{ var y = x; {body} return y; }}");
    let [before, after] = [2.0, 3.0].map(|number| Tunable::of(compile(&template, &[number; 18_000])));
    assert!(!before.differing(&after).fits());
    assert_eq!(before.values(&before.likely(100)).len(), 52);
}

#[test]
fn integers_and_loop_bounds_are_tuned() {
    let module =
        |end: u32| crate::compile(&stage("", &format!("for (var i = 0; i < {end}; i++) {{ out += n + {end}u; }}")));
    let [before, after] = [3, 5].map(|end| Tunable::of(module(end)));
    assert_eq!(before.shape, after.shape);
    let mut promoted = before.promote(&before.likely(ALL), BUFFER);
    hoist_uniforms(&mut promoted);
    assert!(draw_with(&promoted, &after.values(&before.likely(ALL))).0.into_iter().eq((0..512).map(|n| 5 * (n + 5))));
}

/// What these give depends on the driver seeing a constant. `x` is negative, and `nan` is not a number.
#[test]
fn a_tuned_module_draws_what_the_exact_one_does() {
    let functions = "fn twice(x: f32, n: f32) -> f32 { return pow(x, 2.0 * n); }
        fn pick(mode: i32) -> f32 { var e = 3.5; if mode == 1 { e = 2.0; } return e; }
        fn set_to(e: ptr<function, f32>) { *e = 4.0; }
        fn scaled(v: f32, by: f32) -> f32 { return v * by; }";
    for value in [
        "var y = twice(x, 1.0);",
        "var k = 1.5; var y = pow(x, k + 0.5);",
        "var k = 2; var y = pow(x, f32(k));",
        "var k = 2.7; var y = pow(x, floor(k));",
        "var y = pow(x, pick(1));",
        "var e: f32; set_to(&e); var y = pow(x, e);",
        "var y = 0.0; for (var i = 1; i < 3; i++) { y += pow(x, f32(2 * i)); }",
        "var y = 3.0 + nan * 0.0;",
        "var y = 3.0 + scaled(nan, 0.0);",
        "var y = mix(3.0 - x, nan, 0.0);",
    ] {
        let body = format!("let x = -1.0 - f32(n % 4u); let nan = sqrt(x); {value} out = u32(y + 0.5) + 1u;");
        let exact = crate::compile(&stage(functions, &body));
        let tunable = Tunable::of(exact.clone());
        let tuned = tunable.promote(&tunable.likely(ALL), BUFFER);
        assert!(draw_with(&tuned, &tunable.values(&tunable.likely(ALL))).0 == draw(&exact), "{value}");
    }
}

#[test]
fn an_exponent_that_is_no_whole_number_is_tuned() {
    let module = |gamma| compile(&stage("", "var gamma = $; out = u32(pow(at.x - 9.0, 1.0 / gamma));"), &[gamma]);
    let [a, b, whole] = [2.2, 2.4, 0.5].map(|gamma| Tunable::of(module(gamma)).shape);
    assert!(a == b && a != whole);
}
