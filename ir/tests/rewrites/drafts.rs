//! A draft draws what its module draws.

use naga::{Module, Statement};
use reglow_ir::{Device, break_long_row, draft, inlined_size, statements};

use crate::device::{draw, draw_with};
use crate::programs::program;
use crate::{assert_valid, compile, stage};

/// As for a device so fast that only the compile counts.
const FAST: f64 = 1e9;

const HEAVY: &str =
    "fn heavy(x: f32) -> f32 { return sin(x) + cos(x) * tan(x * 0.001) + exp(sin(x * 0.3)) + atan(x); }";

fn drafted(module: &Module, runs_per_compile: f64) -> Module {
    let mut module = module.clone();
    draft(&mut module, Device { runs_per_compile, turns: None });
    assert_valid(&module);
    module
}

fn calls(module: &Module) -> usize {
    statements(&module.entry_points[0].function.body).filter(|(it, _)| matches!(it, Statement::Call { .. })).count()
}

#[test]
fn random_programs_draw_the_same() {
    let seeds = std::env::var("REGLOW_FUZZ_BATCHES").map_or(1, |count| count.parse().unwrap()) * 24;
    let (mut drawn, mut smaller) = (0, 0);
    for seed in 0.. {
        let exact = compile(&program(seed));
        let draft = drafted(&exact, if seed % 2 == 0 { FAST } else { 20.0 });
        if inlined_size(&exact) < 3000 {
            assert!(draw(&draft) == draw(&exact), "seed {seed}:\n{}", program(seed));
            (drawn, smaller) = (drawn + 1, smaller + u32::from(inlined_size(&draft) < inlined_size(&exact)));
        }
        if drawn == seeds {
            break;
        }
    }
    assert!(2 * smaller > drawn, "only {smaller} drafts are smaller");
}

#[test]
fn calls_in_loops_and_branches_share_one_copy() {
    let body = "var t = f32(n); for (var i = 0; i < 50; i++) { t += heavy(t); if t > 90.0 { break; } }
        if n > 7u { t = heavy(t) - heavy(t + 1.0); } out = u32(abs(heavy(t)));";
    let exact = compile(&stage(HEAVY, body));
    assert_eq!((calls(&exact), calls(&drafted(&exact, FAST))), (4, 1));
    assert_eq!(calls(&drafted(&exact, 0.001)), 4, "on a slow device, the frame would take longer than the compile");
}

#[test]
fn derivatives_keep_their_neighbours() {
    let body = "var t = 0.0; for (var i = 0u; i < n % 5u; i++) { t += heavy(f32(i)); }
        let slope = fwidth(t); out = u32(100.0 * (slope + abs(heavy(t) + heavy(slope))));";
    let exact = compile(&stage(HEAVY, body));
    let draft = drafted(&exact, FAST);
    assert_eq!(calls(&draft), 2);
    assert!(draw(&draft).iter().zip(draw(&exact)).all(|(a, b)| a.abs_diff(b) <= 1));
}

#[test]
fn exponents_stay_constants() {
    let power =
        format!("{HEAVY} fn power(x: f32, e: f32) -> f32 {{ return pow(x, e) + 1e-9 * heavy(x) * heavy(-x); }}");
    for body in [
        "out = u32(0.5 + power(-f32(n), 2.0) + power(-3.0, 4.0));",
        "var sum = 0.5; for (var e = 2.0; e < 5.0; e += 2.0) { sum += power(-f32(n % 8u), e); } out = u32(sum);",
    ] {
        let exact = compile(&stage(&power, body));
        assert!(draw(&drafted(&exact, FAST)) == draw(&exact), "{body}");
    }
}

#[test]
fn loops_that_take_no_turn_and_long_rows_of_loops_draw_the_same() {
    let step = "out = out * 3u + out % 1013u + out / 7u + out % 517u + i;";
    let short = format!("for (var i = 0u; i < n % 3u; i++) {{ if i == 1u {{ continue; }} {step} }}");
    let counted = format!("for (var i = 0u; i < 5u; i++) {{ {step} }} for (var i = 5u; i < 5u; i++) {{ {step} }}");
    // A driver would take minutes over the row's draft, if that had its loops one after the other.
    for body in [format!("out = n; {short} {counted}"), format!("out = n; {}", counted.repeat(20))] {
        let exact = compile(&stage("", &body));
        assert!(draw(&drafted(&exact, FAST)) == draw(&exact), "{body}");
    }
}

#[test]
fn only_a_long_row_is_broken_outside_a_draft() {
    let one = "for (var i = 0u; i < n % 5u; i++) { out = out * 3u + i; if out % 11u == 0u { break; } }";
    for (length, added) in [(8, 0), (9, 1)] {
        let exact = compile(&stage("", &format!("out = n; {}", one.repeat(length))));
        let mut broken = exact.clone();
        break_long_row(&mut broken);
        assert_valid(&broken);
        let loops =
            statements(&broken.entry_points[0].function.body).filter(|(it, _)| matches!(it, Statement::Loop { .. }));
        assert_eq!(loops.count(), length + added);
        assert!(draw(&broken) == draw(&exact));
    }
}

#[test]
fn arguments_that_are_copied_and_those_that_come_back_draw_the_same() {
    let functions = format!(
        "{HEAVY} fn bump(p: ptr<function, vec2u>) -> u32 {{ (*p).x += 3u; return (*p).x + (*p).y; }}
        fn other(p: ptr<function, vec2u>) -> u32 {{ (*p).y *= 5u; return (*p).y; }}
        fn kept(p: ptr<function, u32>) -> u32 {{ *p += 1u; return *p; }}"
    );
    let body =
        "var a: vec2u; var b = vec2u(n, 2u); var c = n; a = vec2u(n, 1u); out = bump(&a) + other(&b); out += b.y;
        for (var i = 0; i < 9; i++) { out += kept(&c) + u32(heavy(f32(i)) > 99.0); }";
    let exact = compile(&stage(&functions, body));
    assert!(draw(&drafted(&exact, FAST)) == draw(&exact));
}

#[test]
fn a_march_and_its_shading_share_one_copy_without_shading_at_each_step() {
    let terms: String = (3..50).map(|by| format!(" + x % {by}u")).collect();
    let distance = format!("fn far(x: u32) -> u32 {{ return x{terms}; }}");
    let shade: String = (3..30).map(|by| format!("out = out * 7u + out % {by}u;")).collect();
    let march = "for (var i = 0; i < 90; i++) { out += far(out + n); if out % 23u == 0u { break; } }";
    let body = format!("{march} if n % 5u > 0u {{ {shade} out ^= far(out); {march} }} {shade} {march}");
    let exact = compile(&stage(&distance, &body));
    let draft = drafted(&exact, 200.0);
    let is_loop = |(statement, _): &(&Statement, _)| matches!(statement, Statement::Loop { .. });
    assert_eq!((calls(&draft), statements(&draft.entry_points[0].function.body).filter(is_loop).count()), (1, 2));
    assert!(draw(&draft) == draw(&exact));
}

#[test]
fn what_depends_only_on_uniforms_is_computed_before_the_loops() {
    let functions = "@group(0) @binding(0) var<uniform> u: vec4u;
        fn mixed(x: u32) -> u32 { return x % 1013u + x / 7u + x % 517u + u.y / 3u; }
        fn turn(p: ptr<function, u32>, by: u32) { *p = *p * (by % 77u + by / 5u) + 1u; }
        fn turned(p: u32, by: u32) -> u32 { return p * (by % 79u + by / 9u) + 1u; }";
    let body = "var x = n; for (var i = 0; i < 50; i++) {
        x += mixed(u.x) * mixed(9u) + u.z / 11u; turn(&x, u.w); x ^= turned(x, u.x + 1u); } out = x;";
    let exact = compile(&stage(functions, body));
    let draft = drafted(&exact, 0.001);
    assert_eq!(calls(&draft), 1, "only the call of the prologue is left");
    assert!(draw_with(&draft, &[5000, 6000, 7000, 8000]) == draw_with(&exact, &[5000, 6000, 7000, 8000]));
}

#[test]
fn a_long_chain_of_cheap_calls_is_not_cut_into_many_loops() {
    let grain = "fn grain(p: vec2f) -> f32 { return fract(sin(dot(p, vec2f(12.9, 78.2))) * 437.5); }";
    let chain: String = (2..152).map(|i| format!("x = grain(at.xy * {i}.0 + vec2f(x, at.y));")).collect();
    let exact = compile(&stage(grain, &format!("var x = at.x; {chain} out = u32(x * 9.0);")));
    assert_eq!(calls(&drafted(&exact, 17.0)), 150);
}
