//! A draft draws what its module draws.

use naga::{Module, Statement};
use reglow_ir::{draft, inlined_size, statements};

use crate::device::draw;
use crate::programs::program;
use crate::{assert_valid, compile, stage};

/// As for a device so fast that only the compile counts.
const FAST: f64 = 1e9;

const HEAVY: &str =
    "fn heavy(x: f32) -> f32 { return sin(x) + cos(x) * tan(x * 0.001) + exp(sin(x * 0.3)) + atan(x); }";

fn drafted(module: &Module, runs_per_compile: f64) -> Module {
    let mut module = module.clone();
    draft(&mut module, runs_per_compile);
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
