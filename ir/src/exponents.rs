//! Literals that must stay literals.
//!
//! `pow(x, 2.0)` is undefined for a negative `x`. Drivers turn it into `x * x` when they can see the exponent, and
//! shaders lean on that, so an exponent read from a buffer would draw something else.

use naga::{Arena, Expression, Function, Literal, MathFunction, Module, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::visit::{all_functions, root};
use crate::{Id, statements};

/// No driver is known to multiply out a higher power.
const MAX_EXPANDED: f32 = 16.0;

/// Something that holds a value. A function goes by its index, with entry points last.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Expression(usize, Id),
    Local(usize, usize),
    Argument(usize, u32),
    Result(usize),
    Global(usize),
}

/// The small whole numbers that reach the exponent of a `pow` unchanged, through variables and calls too.
pub(crate) fn whole_exponents(module: &Module) -> FxHashSet<(usize, Id)> {
    let functions: Vec<_> = all_functions(module).collect();
    let mut pending = Vec::new();
    for (index, Function { expressions, .. }) in functions.iter().enumerate() {
        for (_, expression) in expressions.iter() {
            if let Expression::Math { fun: MathFunction::Pow, arg, arg1: Some(exponent), .. } = *expression
                && (!is_never_negative(expressions, arg) || literal(expressions, exponent) == Some(0.0))
            {
                pending.push(Holder::Expression(index, exponent));
            }
        }
    }

    let mut sources = if pending.is_empty() { FxHashMap::default() } else { sources(&functions) };
    let mut found = FxHashSet::default();
    while let Some(holder) = pending.pop() {
        pending.extend(sources.remove(&holder).unwrap_or_default());
        if let Holder::Expression(function, id) = holder
            && let Some(value) = literal(&functions[function].expressions, id)
            && value.fract() == 0.0
            && value.abs() <= MAX_EXPANDED
        {
            found.insert((function, id));
        }
    }
    found
}

fn literal(expressions: &Arena<Expression>, id: Id) -> Option<f32> {
    match expressions[id] {
        Expression::Literal(Literal::F32(value)) => Some(value),
        _ => None,
    }
}

fn is_never_negative(expressions: &Arena<Expression>, id: Id) -> bool {
    use MathFunction::*;
    let is_floor = |id| literal(expressions, id).is_some_and(|value| value >= 0.0);
    match expressions[id] {
        Expression::Math { fun: Abs | Saturate | Length | Distance | SmoothStep | Fract | Exp, .. } => true,
        Expression::Math { fun: Max, arg, arg1: Some(other), .. } => is_floor(arg) || is_floor(other),
        Expression::Math { fun: Clamp, arg1: Some(low), .. } => is_floor(low),
        _ => false,
    }
}

/// Where each holder may get a copy of its value from.
fn sources(functions: &[&Function]) -> FxHashMap<Holder, Vec<Holder>> {
    let mut sources: FxHashMap<Holder, Vec<Holder>> = FxHashMap::default();
    let mut copy = |to, from| sources.entry(to).or_default().push(from);
    for (index, function) in functions.iter().enumerate() {
        let here = |id| Holder::Expression(index, id);
        let holder = |id| match function.expressions[id] {
            Expression::LocalVariable(local) => Holder::Local(index, local.index()),
            Expression::GlobalVariable(global) => Holder::Global(global.index()),
            Expression::FunctionArgument(argument) => Holder::Argument(index, argument),
            Expression::CallResult(callee) => Holder::Result(callee.index()),
            _ => here(id),
        };
        for (id, expression) in function.expressions.iter() {
            match *expression {
                Expression::Compose { ref components, .. } => {
                    components.iter().for_each(|&part| copy(here(id), here(part)))
                }
                Expression::Load { pointer: from }
                | Expression::Access { base: from, .. }
                | Expression::AccessIndex { base: from, .. }
                | Expression::Splat { value: from, .. }
                | Expression::Swizzle { vector: from, .. }
                | Expression::Unary { expr: from, .. } => copy(here(id), here(from)),
                _ => copy(here(id), holder(id)),
            }
        }
        for (local, variable) in function.local_variables.iter() {
            variable.init.into_iter().for_each(|value| copy(Holder::Local(index, local.index()), here(value)));
        }
        for (statement, _) in statements(&function.body) {
            match *statement {
                Statement::Store { pointer, value } => copy(holder(root(&function.expressions, pointer)), here(value)),
                Statement::Return { value: Some(value) } => copy(Holder::Result(index), here(value)),
                Statement::Call { function: callee, ref arguments, .. } => {
                    (0..)
                        .zip(arguments)
                        .for_each(|(at, &value)| copy(Holder::Argument(callee.index(), at), here(value)));
                }
                _ => {}
            }
        }
    }
    sources
}
