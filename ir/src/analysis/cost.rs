//! About how many scalar operations a driver makes of each expression. Its compile time follows their number, and a
//! frame's time follows how often they run.

use naga::{
    AddressSpace, ArraySize, BinaryOperator, Expression, Function, MathFunction, Module, ScalarKind, Type, TypeInner,
    UniqueArena,
};

use super::expression_types;
use crate::visit::root;
use crate::{Id, operands};

/// The operations around the body of an `if` or a `switch`, and those that each turn of a loop adds.
pub(crate) const BRANCH_COST: f64 = 8.0;
pub(crate) const LOOP_COST: f64 = 20.0;

/// The cost of reading one number from memory, which is also where an array goes once a variable indexes it.
const READ_COST: f64 = 30.0;

/// How many numbers a value holds. A pointer counts as what it points to.
pub(crate) fn scalars(types: &UniqueArena<Type>, ty: &TypeInner) -> u32 {
    match *ty {
        TypeInner::Vector { size, .. } | TypeInner::ValuePointer { size: Some(size), .. } => size as u32,
        TypeInner::Matrix { columns, rows, .. } => columns as u32 * rows as u32,
        TypeInner::Pointer { base, .. } => scalars(types, &types[base].inner),
        TypeInner::Array { base, size: ArraySize::Constant(length), .. } => {
            length.get().saturating_mul(scalars(types, &types[base].inner))
        }
        TypeInner::Struct { ref members, .. } => {
            members.iter().map(|member| scalars(types, &types[member.ty].inner)).fold(0, u32::saturating_add)
        }
        _ => 1,
    }
}

pub(crate) fn expression_costs(module: &Module, function: &Function) -> Vec<f64> {
    let types = expression_types(module, function);
    let ty = |id: Id| types[id.index()].inner_with(&module.types);
    let width = |id: Id| f64::from(scalars(&module.types, ty(id)));
    let mut is_constant = vec![false; types.len()];
    let cost = |(id, expression): (Id, &Expression)| {
        let (mut count, mut constants) = (0, 0);
        operands(&mut expression.clone(), |operand| {
            count += 1;
            constants += usize::from(is_constant[operand.index()]);
        });
        is_constant[id.index()] = matches!(expression, Expression::Literal(_)) || count > 0 && constants == count;
        match *expression {
            _ if is_constant[id.index()] => 0.0,
            Expression::Access { .. } => READ_COST * width(id).min(4.0),
            Expression::Load { pointer } => match function.expressions[root(&function.expressions, pointer)] {
                Expression::GlobalVariable(global) => match module.global_variables[global].space {
                    AddressSpace::Private | AddressSpace::Uniform => 0.0,
                    _ => READ_COST * width(id),
                },
                _ => 0.0,
            },
            Expression::Binary { op, left, right } => {
                let is_matrix = |id| matches!(ty(id), TypeInner::Matrix { .. });
                let each = match op {
                    BinaryOperator::Multiply if is_matrix(left) || is_matrix(right) => 2.0 * width(id).min(4.0) - 1.0,
                    BinaryOperator::Divide | BinaryOperator::Modulo => match ty(id).scalar_kind() {
                        Some(ScalarKind::Float) => 2.0,
                        _ => 20.0,
                    },
                    _ => 1.0,
                };
                each * width(id)
            }
            Expression::Math { fun, arg, .. } => function_cost(fun) * width(id).max(width(arg)),
            Expression::ImageSample { .. } => 400.0,
            Expression::ImageLoad { .. } => 100.0,
            Expression::Select { .. } | Expression::As { .. } | Expression::Derivative { .. } => 2.0 * width(id),
            Expression::Unary { .. } | Expression::Relational { .. } => width(id),
            _ => 0.0,
        }
    };
    function.expressions.iter().map(cost).collect()
}

/// The cost of a built-in function, for each component.
fn function_cost(function: MathFunction) -> f64 {
    use MathFunction::*;
    match function {
        Tan | Atan2 | Pow | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh => 55.0,
        Sin | Cos | Atan | Asin | Acos | Log | Log2 => 35.0,
        Exp | Exp2 => 22.0,
        SmoothStep | Refract => 10.0,
        Clamp | Saturate | Normalize | Reflect | Sign | Mix | Cross => 4.0,
        _ => 2.0,
    }
}
