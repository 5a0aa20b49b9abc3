//! Built-in functions, respelt so that every driver gives what Mesa does.
//!
//! wgpu compiles for Metal with fast maths, whose functions are the schoolbook formulas. Several Vulkan and Direct3D
//! drivers use the same ones.

use std::f32::consts::{FRAC_PI_2, PI};

use naga::BinaryOperator::{Divide, Equal, Less, Multiply, Subtract};
use naga::MathFunction::{Abs, Asinh, Atan2, Clamp, Pow, Saturate, Sign, SmoothStep, Tanh};
use naga::{Arena, BinaryOperator, Expression, Function, Literal, MathFunction, Module, Scalar, VectorSize};

use crate::analysis::expression_types;
use crate::edit::edit_function;
use crate::visit::all_functions;
use crate::{Builder, Id, rewrite};

/// Keeps functions from giving NaN, or an undefined result, for arguments that shaders commonly pass.
///
/// | Function | Where a fast one fails |
/// |---|---|
/// | `tanh(x)` | Above 44, where `exp(2x)` overflows |
/// | `asinh(x)` | Far below zero, where `x + sqrt(x² + 1)` cancels out |
/// | `atan2(y, x)` | On either axis |
/// | `pow(x, 2.0)`, also with 1, 3 and 4 | For a negative `x` |
/// | `smoothstep(a, b, x)` | If `a` is above `b` |
pub fn guard_maths(module: &mut Module) {
    let is_fragile =
        |it: &Expression| matches!(it, Expression::Math { fun: Tanh | Asinh | Atan2 | Pow | SmoothStep, .. });
    let has_fragile = |(_, function): &(usize, &Function)| function.expressions.iter().any(|(_, it)| is_fragile(it));
    for index in all_functions(module).enumerate().filter(has_fragile).map(|(index, _)| index).collect::<Vec<_>>() {
        edit_function(module, index, |module, function| {
            let types = expression_types(module, function);
            rewrite(function, |builder, old, expression| {
                match types[old.index()].inner_with(&module.types).vector_size_and_scalar() {
                    Some((size, scalar)) if is_fragile(&expression) => {
                        Formula { builder, size, scalar }.guard(expression)
                    }
                    _ => builder.add(expression),
                }
            });
        });
    }
}

/// Writes expressions whose operands are all of one type.
struct Formula<'a> {
    builder: &'a mut Builder,
    size: Option<VectorSize>,
    scalar: Scalar,
}

impl Formula<'_> {
    fn guard(&mut self, call: Expression) -> Id {
        match call {
            Expression::Math { fun: Tanh, arg, .. } => {
                // Past these the result rounds to 1, and within them nothing overflows.
                let limit = if self.scalar == Scalar::F16 { 5.0 } else { 10.0 };
                let [low, high] = [-limit, limit].map(|value| self.number(value));
                let clamped = self.math(Clamp, &[arg, low, high]);
                self.math(Tanh, &[clamped])
            }
            Expression::Math { fun: Asinh, arg, .. } => {
                let [sign, magnitude] = [Sign, Abs].map(|function| self.math(function, &[arg]));
                let result = self.math(Asinh, &[magnitude]);
                self.binary(sign, Multiply, result)
            }
            Expression::Math { fun: Atan2, arg: y, arg1: Some(x), .. } => {
                let [zero, half_turn, quarter_turn] = [0.0, PI, FRAC_PI_2].map(|value| self.number(value));
                let (angle, sign) = (self.builder.add(call), self.math(Sign, &[y]));
                let vertical = self.binary(sign, Multiply, quarter_turn);
                let horizontal = self.choose((x, Less, zero), half_turn, zero);
                let angle = self.choose((x, Equal, zero), vertical, angle);
                self.choose((y, Equal, zero), horizontal, angle)
            }
            Expression::Math { fun: Pow, arg, arg1: Some(exponent), .. } => {
                match constant(&self.builder.function.expressions, exponent) {
                    Some(count @ (1.0 | 2.0 | 3.0 | 4.0)) => {
                        (1..count as u32).fold(arg, |product, _| self.binary(product, Multiply, arg))
                    }
                    _ => self.builder.add(call),
                }
            }
            Expression::Math { fun: SmoothStep, arg: from, arg1: Some(to), arg2: Some(x), .. } => {
                let [two, three] = [2.0, 3.0].map(|value| self.number(value));
                let [offset, width] = [x, to].map(|end| self.binary(end, Subtract, from));
                let share = self.binary(offset, Divide, width);
                let share = self.math(Saturate, &[share]);
                let [square, twice] = [share, two].map(|factor| self.binary(factor, Multiply, share));
                let rest = self.binary(three, Subtract, twice);
                self.binary(square, Multiply, rest)
            }
            other => self.builder.add(other),
        }
    }

    fn number(&mut self, number: f32) -> Id {
        let mut value = self.builder.add(Expression::Literal(Literal::F32(number)));
        if self.scalar != Scalar::F32 {
            let Scalar { kind, width } = self.scalar;
            value = self.builder.add(Expression::As { expr: value, kind, convert: Some(width) });
        }
        self.size.map_or(value, |size| self.builder.add(Expression::Splat { size, value }))
    }

    fn math(&mut self, fun: MathFunction, arguments: &[Id]) -> Id {
        let [arg1, arg2] = [1, 2].map(|index| arguments.get(index).copied());
        self.builder.add(Expression::Math { fun, arg: arguments[0], arg1, arg2, arg3: None })
    }

    fn binary(&mut self, left: Id, op: BinaryOperator, right: Id) -> Id {
        self.builder.add(Expression::Binary { op, left, right })
    }

    fn choose(&mut self, (left, test, right): (Id, BinaryOperator, Id), accept: Id, reject: Id) -> Id {
        let condition = self.binary(left, test, right);
        self.builder.add(Expression::Select { condition, accept, reject })
    }
}

/// The value of a literal, or of a vector that has one literal's value throughout.
fn constant(expressions: &Arena<Expression>, id: Id) -> Option<f32> {
    match &expressions[id] {
        Expression::Literal(Literal::F32(value)) => Some(*value),
        Expression::Splat { value, .. } => constant(expressions, *value),
        Expression::Compose { components, .. } => {
            let first = constant(expressions, *components.first()?);
            first.filter(|_| components.iter().all(|&component| constant(expressions, component) == first))
        }
        _ => None,
    }
}
