//! Copying a callee's code into its caller.

use naga::{Block, Expression, Function, Literal, Range, Span, Statement};

use super::Sketch;
use crate::{Id, operands, statement_operands, walk};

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
