//! Copying a callee's code into its caller.

use naga::compact::{KeepUnused, compact};
use naga::{Block, Expression, Function, Literal, Module, Range, Span, Statement};

use super::{Sketch, emit};
use crate::edit::edit_function;
use crate::visit::{all_functions, blocks_mut};
use crate::{Id, operands, rewrite, statement_operands, statements, walk};

/// Mesa's time to inline the calls of one function grows with the square of their number, which shows past this many.
const MANY_CALLS: usize = 500;

/// A function of more expressions than this is not short.
const MAX_SHORT: usize = 120;

/// Inlines the short callees of each function that makes very many calls, as generated code does. No loop moves.
pub fn inline_many_calls(module: &mut Module) {
    fn inline_all(module: &Module, caller: &mut Function, block: &mut Block) {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            blocks_mut(&mut statement).for_each(|inner| inline_all(module, caller, inner));
            match statement {
                Statement::Call { function, arguments, result } if is_short(&module.functions[function]) => {
                    block.append(&mut inline_short(caller, &module.functions[function], &arguments, result));
                }
                other => block.push(other, span),
            }
        }
    }
    let calls = |it: &Function| statements(&it.body).filter(|(it, _)| matches!(it, Statement::Call { .. })).count();
    let busy = all_functions(module).enumerate().filter(|(_, function)| calls(function) > MANY_CALLS);
    let busy: Vec<_> = busy.map(|(index, _)| index).collect();
    for &index in &busy {
        edit_function(module, index, |module, function| {
            let mut body = std::mem::take(&mut function.body);
            inline_all(module, function, &mut body);
            function.body = body;
            rewrite(function, |builder, _, expression| builder.add(expression));
        });
    }
    if !busy.is_empty() {
        compact(module, KeepUnused::No);
    }
}

/// Whether a function has few expressions, and neither branches nor calls.
pub(crate) fn is_short(function: &Function) -> bool {
    let mut rest = function.body.iter().skip_while(|it| matches!(it, Statement::Emit(_) | Statement::Store { .. }));
    function.expressions.len() <= MAX_SHORT
        && matches!((rest.next(), rest.next()), (None | Some(Statement::Return { .. }), None))
}

/// The statements that stand for a call of a short function. The caller then needs a [`rewrite`].
pub(crate) fn inline_short(caller: &mut Function, callee: &Function, arguments: &[Id], result: Option<Id>) -> Block {
    let mut body = copy_body(caller, callee, arguments);
    if let Some(&Statement::Return { value }) = body.last() {
        body.cull(body.len() - 1..);
        if let (Some(result), Some(value), Some(returned)) = (result, value, &callee.result) {
            let pointer = caller.local(returned.ty);
            caller.expressions[result] = Expression::Load { pointer };
            body.append(&mut Block::from_vec(vec![Statement::Store { pointer, value }, emit(result)]));
        }
    }
    body
}

/// Appends the expressions of `callee` to `caller`, in their order, and gives its body, whose `return`s still stand.
pub(super) fn copy_body(caller: &mut Function, callee: &Function, arguments: &[Id]) -> Block {
    let locals = callee.local_variables.iter();
    let locals: Vec<_> =
        locals.map(|(_, local)| caller.local_variables.append(local.clone(), Span::UNDEFINED)).collect();
    let mut copies = Vec::with_capacity(callee.expressions.len());
    let mut new = Vec::with_capacity(callee.expressions.len());
    for (id, expression) in callee.expressions.iter() {
        let copy = match *expression {
            // Nothing uses this copy. It keeps the others in step with the callee's.
            Expression::FunctionArgument(_) => Expression::Literal(Literal::Bool(false)),
            Expression::LocalVariable(local) => Expression::LocalVariable(locals[local.index()]),
            _ => expression.clone(),
        };
        let copy = caller.expressions.append(copy, callee.expressions.get_span(id));
        copies.push(copy);
        new.push(if let Expression::FunctionArgument(index) = *expression { arguments[index as usize] } else { copy });
    }
    for &copy in &copies {
        operands(&mut caller.expressions[copy], |operand| *operand = new[operand.index()]);
    }

    // Each call starts with fresh variables, also in a loop.
    let mut block = Block::new();
    for local in locals {
        let initial = caller.local_variables[local].init.take().map(|init| new[init.index()]);
        let value = initial.unwrap_or_else(|| caller.add(Expression::ZeroValue(caller.local_variables[local].ty)));
        block.push(Statement::Store { pointer: caller.add(Expression::LocalVariable(local)), value }, Span::UNDEFINED);
    }
    let mut body = callee.body.clone();
    walk(&mut body, &mut |statement| {
        statement_operands(statement, |operand| *operand = new[operand.index()]);
        if let Statement::Emit(range) = statement
            && let Some((first, last)) = range.first_and_last()
        {
            *range = Range::new_from_bounds(copies[first.index()], copies[last.index()]);
        }
    });
    block.append(&mut body);
    block
}
