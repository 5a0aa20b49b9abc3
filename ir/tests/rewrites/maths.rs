//! Guarded functions give what the processor does.

use reglow_ir::guard_maths;

use crate::device::draw;
use crate::{compile, stage};

/// What an expression of `x` and `y` should give.
type Expected<'a> = &'a dyn Fn(f32, f32) -> f32;

#[test]
fn guarded_functions_are_right_at_their_edges_as_scalars_and_vectors() {
    let smoothstep =
        |x: f32| ((x - 2.0) / -4.0).clamp(0.0, 1.0).powi(2) * (3.0 - 2.0 * ((x - 2.0) / -4.0).clamp(0.0, 1.0));
    let cases: [(&str, Expected); 7] = [
        ("tanh(x * x * x * y)", &|x, y| (x * x * x * y).tanh()),
        ("asinh(x * 1e4)", &|x, _| (x * 1e4).asinh()),
        ("atan2(y, x)", &|x, y| y.atan2(x)),
        ("pow(x, T(2.0))", &|x, _| x * x),
        ("pow(x, T(3.0))", &|x, _| x * x * x),
        ("pow(abs(x), T(2.5))", &|x, _| x.abs().powf(2.5)),
        ("smoothstep(T(2.0), T(-2.0), x)", &|x, _| smoothstep(x)),
    ];
    for (formula, expected) in cases {
        for (ty, part) in [("f32", ""), ("vec3f", ".y")] {
            let body = format!(
                "let x = T(f32(n % 64u) - 32.0); let y = T(f32(n / 64u) - 4.0); out = bitcast<u32>(({formula}){part});"
            );
            let mut module = compile(&stage(&format!("alias T = {ty};"), &body));
            guard_maths(&mut module);
            for (n, bits) in draw(&module).into_iter().enumerate() {
                let (x, y) = ((n % 64) as f32 - 32.0, (n / 64) as f32 - 4.0);
                let (found, wanted) = (f32::from_bits(bits), expected(x, y));
                assert!((found - wanted).abs() <= 1e-3 * wanted.abs().max(1.0), "{formula} at {x}, {y}: {found}");
            }
        }
    }
}
