//! A loop that does not end is reported, and one that does is left to.

use reglow_ir::{Budget, Device, Overrun, draft, limit_loops};

use crate::device::{draw, draw_with};
use crate::programs::program;
use crate::{BUFFER, compile, stage};

const BUDGET: Budget = Budget { operations: 1e6, turns: Some(20_000.0), report: Some(BUFFER), tag: 7 };

#[test]
fn the_loop_that_does_not_end_is_blamed() {
    let inner =
        "fn sum(end: u32, step: u32) -> u32 { var s = 0u; for (var j = 0u; j < end; j += step) { s += j; } return s; }";
    for (body, blamed) in [
        ("out = sum(5u, 0u) + 1u;", 0),
        ("for (var i = 0; i < 4; i++) { out += sum(5u, n / 1000u) + 1u; }", 0),
        ("for (var i = 0; i < 4; i += 0) { out += sum(n % 50u, 1u) + 1u; }", 1),
        ("for (var i = 9u; i >= 0u; i--) { out += sum(2u, 1u); }", 1),
        ("for (var i = 0; i < 4; i--) { out += sum(2u, 1u); }", 1),
        ("for (var x = 0.0; x < 1e9; x += 1.0) { out += sum(2u, 1u); }", 1),
        ("for (var i = 0; i < 4; i++) { i = 0; out += sum(2u, 1u); }", 1),
        ("for (var i = 0; i < 4; i++) { out += sum(2u, 1u); } while out > 0u { if n < 999u { continue; } break; }", 2),
        ("loop { out += sum(2u, 1u); continuing { break if n > 999u; } } if out > 0u { discard; }", 1),
    ] {
        let mut module = compile(&stage(inner, body));
        assert!(limit_loops(&mut module, BUDGET), "{body}");
        let (pixels, report) = draw_with(&module, &[Overrun::NONE]);
        assert_eq!(Overrun::from_word(report), Some(Overrun { tag: 7, loop_index: blamed }), "{body}");
        assert!(pixels.iter().all(|&pixel| pixel == 0), "{body}");
    }
}

#[test]
fn counted_loops_need_no_check_unless_they_are_huge() {
    let nested = |end| {
        let body =
            format!("for (var i = 0; i < {end}; i++) {{ for (var x = 9.0; x >= 0.0; x -= 0.5) {{ out += n; }} }}");
        limit_loops(&mut compile(&stage("", &body)), BUDGET)
    };
    assert_eq!([100, 100_000].map(nested), [false, true]);
}

#[test]
fn a_report_stops_every_invocation() {
    let mut module = compile(&stage("", "for (var i = 0u; i <= n; i++) { out += 1u; }"));
    limit_loops(&mut module, BUDGET);
    assert!(draw_with(&module, &[Overrun::NONE]) == ((1..=512).collect(), Overrun::NONE));
    assert!(draw_with(&module, &[0x0003_0002]) == (vec![0; 512], 0x0003_0002));
}

#[test]
fn programs_within_the_budget_draw_the_same() {
    let mut limited = 0;
    for exact in (100..).map(|seed| compile(&program(seed))).filter(|it| reglow_ir::inlined_size(it) < 2500).take(12) {
        let mut module = exact.clone();
        if limit_loops(&mut module, BUDGET) {
            limited += 1;
            draft(&mut module, Device { runs_per_compile: 20.0, turns: BUDGET.turns });
            assert!(draw_with(&module, &[Overrun::NONE]) == (draw(&exact), Overrun::NONE));
        }
    }
    assert!(limited > 2);
}

#[test]
fn the_turns_that_a_draft_adds_count_too() {
    let heavy = "fn heavy(x: f32) -> f32 { return sin(x) + cos(x) * tan(x) + exp(sin(x)); }";
    let calls = "x = heavy(heavy(heavy(heavy(heavy(heavy(x))))));";
    let mut module = compile(&stage(heavy, &format!("var x = f32(n); while n < 999u {{ {calls} }} out = u32(x);")));
    let budget = Budget { operations: 1e8, turns: Some(60_000.0), ..BUDGET };
    limit_loops(&mut module, budget);
    assert!(draft(&mut module, Device { runs_per_compile: 1e9, turns: budget.turns }));
    assert_eq!(Overrun::from_word(draw_with(&module, &[Overrun::NONE]).1), Some(Overrun { tag: 7, loop_index: 0 }));
}

#[test]
fn a_cap_or_a_growing_counter_proves_that_a_loop_ends() {
    for (head, ends) in [
        ("var i = 0u; i < min(n, 40u); i++", true),
        ("var i = 0u; i < max(n, 40u); i++", false),
        ("var i = 50u; i > min(n, 40u); i--", false),
        ("var x = 1.0; x < 7.0; x *= 1.55", true),
        ("var x = 0.0; x < 7.0; x *= 1.55", false),
        ("var x = 1.0; x < 7.0; x *= 0.5", false),
        ("var x = 1.0; x > -7.0; x *= 0.5", false),
    ] {
        let mut module = compile(&stage("", &format!("for ({head}) {{ out += n; }}")));
        assert_eq!(limit_loops(&mut module, BUDGET), !ends, "{head}");
    }
}
