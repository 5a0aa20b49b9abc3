//! Tables read from a buffer give the numbers that were written.

use naga::Expression;
use reglow_ir::{functions, move_tables};

use crate::device::{draw, draw_with};
use crate::{BUFFER, compile, stage};

fn list(count: u32, item: impl Fn(u32) -> String) -> String {
    format!("array({})", (0..count).map(item).collect::<Vec<_>>().join(", "))
}

#[test]
fn each_way_to_write_a_table_is_moved() {
    let numbers = list(70, |i| format!("{}u", i * i));
    let floats = list(70, |i| format!("{i}.5"));
    let glyphs = list(12, |i| format!("Glyph({}, vec2f({i}, 2), array(-{i}, 7), mat2x2f(1, {i}, 3, 4))", i % 2 == 0));
    let glyph = "struct Glyph { on: bool, at: vec2f, rows: array<i32, 2>, turn: mat2x2f }";
    let uses = "let g = T[n % 12u]; out = u32(g.on) + u32((g.turn * g.at).y) + u32(T[n % 11u].rows[n % 2u] + 20);";
    for (declarations, body) in [
        (format!("const T = {numbers};"), "out = T[n % 70u];".to_string()),
        (format!("const T = {floats};"), "out = u32(2.0 * T[n % 70u]);".into()),
        (format!("var<private> t = {numbers};"), "out = t[i32(n) - 3];".into()),
        (format!("var<private> t: array<u32, 70>; fn set_up() {{ t = {numbers}; }}"), "set_up(); out = t[n];".into()),
        (String::new(), format!("if n > 2u {{ var t = {numbers}; out = t[n] + t[4]; }}")),
        (format!("{glyph} const T = {glyphs};"), uses.into()),
    ] {
        let written = compile(&stage(&declarations, &body));
        let mut moved = written.clone();
        let words = move_tables(&mut moved, BUFFER).unwrap();
        let is_literal = |(_, expression): &(_, &Expression)| matches!(expression, Expression::Literal(_));
        let literals: usize = functions(&mut moved).map(|it| it.expressions.iter().filter(is_literal).count()).sum();
        assert!(literals < 70 && moved.global_variables.len() == 1, "{body}");
        assert!(draw_with(&moved, &words).0 == draw(&written), "{body}");
    }
}

#[test]
fn a_table_past_a_uniform_buffer_goes_to_storage() {
    let mut module = compile(&stage(&format!("const T = {};", list(20_000, |i| format!("{i}u"))), "out = T[n * 39u];"));
    let words = move_tables(&mut module, BUFFER).unwrap();
    assert!(draw_with(&module, &words).0.into_iter().eq((0..512).map(|n| n * 39)));
}

#[test]
fn an_array_that_changes_keeps_its_values() {
    let numbers = list(70, |i| format!("{}u", i + 1));
    for body in [
        format!("var t = {numbers}; t[n % 5u] = 0u; out = t[n % 7u];"),
        format!("var t: array<u32, 70>; if n > 9u {{ t = {numbers}; }} out = t[n % 70u];"),
        format!("var t: array<u32, 70>; out = t[n % 70u]; t = {numbers}; out += t[n % 3u];"),
    ] {
        let written = compile(&stage("", &body));
        let mut moved = written.clone();
        let words = move_tables(&mut moved, BUFFER).unwrap_or(vec![0]);
        assert!(draw_with(&moved, &words).0 == draw(&written), "{body}");
    }
}
