//! A promoted module, given another module's numbers, is that other module.

use fastrand::Rng;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{Expression, Literal, Module};
use reglow_ir::{Selection, Tunable, canonical, functions, rewrite};
use reglow_protocol::Digest;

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

fn assert_valid(module: &Module) {
    Validator::new(ValidationFlags::all(), Capabilities::default()).validate(module).unwrap();
}

fn compile(template: &str, numbers: &[f32]) -> Module {
    let pieces = template.split('$').zip(numbers.iter().map(|number| format!("({number:?})")).chain([String::new()]));
    let module =
        naga::front::wgsl::parse_str(&pieces.map(|(text, number)| text.to_owned() + &number).collect::<String>());
    let module = compact(&module.unwrap());
    assert_valid(&module);
    module
}

fn compact(module: &Module) -> Module {
    canonical(module, &module.entry_points[0]).0
}

/// Puts literals in place of each read of the buffer.
fn fill(mut module: Module, values: &[[f32; 4]]) -> Module {
    let (block, _) = module.global_variables.iter().find(|(_, global)| global.binding.is_some()).unwrap();
    for function in functions(&mut module) {
        rewrite(function, |builder, _, expression| {
            let made = &builder.function.expressions;
            if let Expression::AccessIndex { base, index: component } = expression
                && let Expression::Load { pointer } = made[base]
                && let Expression::AccessIndex { base, index } = made[pointer]
                && made[base] == Expression::GlobalVariable(block)
            {
                return builder.add(Expression::Literal(Literal::F32(values[index as usize][component as usize])));
            }
            builder.add(expression)
        });
    }
    compact(&module)
}

#[test]
fn promotion_loses_nothing() {
    let mut edits_seen = 0;
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let template = template(&mut rng);
        let number = |rng: &mut Rng| *rng.choice(&[0.0, 1.0, 0.5, -0.25, 3.0]).unwrap();
        let mut numbers: Vec<_> = template.matches('$').map(|_| number(&mut rng)).collect();
        let before = Tunable::of(&compile(&template, &numbers));
        for _ in 0..3 {
            let at = rng.usize(..numbers.len());
            numbers[at] = number(&mut rng);
        }
        let cold = compile(&template, &numbers);
        let after = Tunable::of(&cold);
        assert_eq!(before.shape, after.shape, "seed {seed}");

        let edited = before.differing(&after);
        edits_seen += usize::from(!edited.is_empty());
        let wider = before.around(&edited).unwrap();
        assert!(wider.contains(&edited) && wider == wider.union(&edited));
        for selection in [edited, wider] {
            let promoted = before.promote(&selection, 2, 0);
            assert_valid(&promoted);
            assert!(
                Digest::of(&fill(promoted, &after.values(&selection))) == Digest::of(&compact(&cold)),
                "seed {seed}"
            );
        }
    }
    assert!(edits_seen > 100);
}

#[test]
fn only_the_edited_function_is_selected() {
    let many = format!("fn many(x: f32) -> f32 {{ return x{}; }}", " * 1.5 + x".repeat(200));
    let template = format!("{many} @fragment fn fs(@location(0) x: f32) -> @location(0) f32 {{ return many(x) * $; }}");
    let [before, after] = [2.0, 3.0].map(|number| Tunable::of(&compile(&template, &[number])));
    let selection = before.around(&before.differing(&after)).unwrap();
    assert_eq!(after.values(&selection), [[3.0, 0.0, 0.0, 0.0]]);
    assert_eq!(after.values(&Selection::default()), [[0.0; 4]]);
}

#[test]
fn too_many_numbers_are_not_promoted() {
    let body = "y = y * $ + 0.5;".repeat(9000);
    let template =
        format!("@fragment fn fs(@location(0) x: f32) -> @location(0) f32 {{ var y = x; {body} return y; }}");
    let [before, after] = [2.0, 3.0].map(|number| Tunable::of(&compile(&template, &[number; 9000])));
    assert_eq!(before.around(&before.differing(&after)), None);
}
