//! Deep nesting gives the right picture once it is flattened.

use reglow_ir::{flatten, functions, inline_many_calls, statements};
use reglow_protocol::Digest;

use crate::device::draw;
use crate::programs::program;
use crate::{compile, stage};

const LEVELS: u32 = 120;

fn each(part: impl Fn(u32) -> String) -> String {
    (0..LEVELS).map(part).collect()
}

#[test]
fn every_kind_of_depth_is_drawn_right() {
    let chain = each(|i| format!("if n == {i}u {{ out = n * n + {i}u; }} else ")) + "{}";
    let returns = each(|i| format!("if n == {i}u {{ return n * n + {i}u; }}"));
    let continues = each(|i| format!("if n == {i}u {{ out = n * n + {i}u + k; continue; }}"));
    let nest = each(|i| format!("if n >= {i}u {{ let v{i} = n * n + {i}u; out = v{i};")) + &"}".repeat(LEVELS as usize);
    let calls =
        each(|i| format!("fn f{i}(n: u32) -> u32 {{ if n != {i}u {{ return f{}(n); }} return n * n + {i}u; }}", i + 1));
    for (declarations, body) in [
        (String::new(), chain.clone()),
        (String::new(), format!("for (var k = 0u; k <= n % 3u; k++) {{ {chain} }}")),
        (format!("fn pick(n: u32) -> u32 {{ {returns} return 0u; }}"), "out = pick(n);".into()),
        (String::new(), format!("for (var k = n % 3u; k < 9u; k--) {{ {continues} }}")),
        (String::new(), nest),
        (format!("{calls} fn f{LEVELS}(n: u32) -> u32 {{ return 0u; }}"), "out = f0(n);".into()),
    ] {
        let work = move || {
            let mut module = compile(&stage(&declarations, &body));
            flatten(&mut module);
            assert!(functions(&mut module).all(|it| statements(&it.body).all(|(_, level)| level < 32)));
            assert!((0..LEVELS).map(|n| n * n + n).eq(draw(&module).into_iter().take(LEVELS as usize)), "{body:.60}");
        };
        std::thread::Builder::new()
            .stack_size(reglow_protocol::SHADER_STACK_BYTES)
            .spawn(work)
            .unwrap()
            .join()
            .unwrap();
    }
}

#[test]
fn ordinary_code_stays_as_written() {
    let mut module = compile(&program(1));
    let before = Digest::of(&module);
    flatten(&mut module);
    assert_eq!(Digest::of(&module), before);
}

#[test]
fn hundreds_of_calls_in_one_function_are_inlined() {
    let steps: String = (0..600).map(|i| format!("fn step{i}(x: u32) -> u32 {{ return x * 3u + {i}u; }}")).collect();
    let calls: String = (0..600).map(|i| format!("out = step{i}(out);")).collect();
    let mut module = compile(&stage(&steps, &format!("out = n; {calls}")));
    inline_many_calls(&mut module);
    assert!(module.functions.is_empty());
    let expected = |n| (0..600).fold(n, |x: u32, i| x.wrapping_mul(3).wrapping_add(i));
    assert!((0..).zip(draw(&module)).all(|(n, pixel)| pixel == expected(n)));
}
