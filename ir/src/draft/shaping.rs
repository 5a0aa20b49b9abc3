//! Giving the loops that stay in a draft the shape that costs least.

use std::collections::BTreeSet;

use naga::{BinaryOperator, Block, Expression, Function, Module, Span, Statement, UnaryOperator};
use rustc_hash::FxHashMap;

use super::survey::{Repeats, Survey};
use crate::analysis::{MAX_UNROLLED, exit_test};
use crate::edit::edit_function;
use crate::flow::{Sketch, when};
use crate::visit::blocks_mut;
use crate::{Id, operands};

/// Moves the test of each short loop to its end. A device that runs invocations in step may otherwise go through the body
/// once more, with none of them active. Gives the indices of the functions that it changes.
pub(super) fn test_at_the_end(module: &mut Module, survey: &Survey) -> BTreeSet<usize> {
    let rotate = |&index: &usize| {
        edit_function(module, index, |_, function| {
            let mut body = std::mem::take(&mut function.body);
            let has_changed = rotate_all(function, &mut body, survey);
            function.body = body;
            has_changed
        })
    };
    (0..survey.costs.len()).filter(|&index| !survey.pinned.is_unrolled[index]).filter(rotate).collect()
}

fn rotate_all(function: &mut Function, block: &mut Block, survey: &Survey) -> bool {
    let mut has_changed = false;
    for (statement, span) in block.span_iter_mut() {
        blocks_mut(statement).for_each(|inner| has_changed |= rotate_all(function, inner, survey));
        let Some(span) = span else { continue };
        let Repeats { copies, runs } = survey.repeats_inside(statement, *span);
        let notes = survey.notes(statement, *span);
        if notes.is_some_and(|notes| !notes.is_added && (copies == 1.0 || !notes.is_counted) && runs <= MAX_UNROLLED) {
            has_changed |= rotate(function, statement, *span, notes.is_some_and(|it| it.is_entered)).is_some();
        }
    }
    has_changed
}

fn rotate(function: &mut Function, statement: &mut Statement, span: Span, is_entered: bool) -> Option<()> {
    let Statement::Loop { body, break_if, .. } = statement else { return None };
    let at = body.iter().position(|statement| !matches!(statement, Statement::Emit(_)))?;
    let (condition, leaves_if) = exit_test(&body[at])?;
    let header = body[..at].iter().filter_map(|statement| match statement {
        Statement::Emit(range) => Some(range.clone()),
        _ => None,
    });
    let test = detach(function, condition, &header.flatten().collect::<Vec<_>>(), &mut FxHashMap::default());
    let opposite = function.add(Expression::Unary { op: UnaryOperator::LogicalNot, expr: test });
    let (leaves, goes_on) = if leaves_if { (test, opposite) } else { (opposite, test) };
    body.cull(at..=at);
    *break_if = Some(break_if.map_or(leaves, |own| function.binary(own, BinaryOperator::LogicalOr, leaves)));
    if !is_entered {
        *statement = when(goes_on, alone(statement, span));
    }
    Some(())
}

/// What stands for `id` if the expressions of `header` are to be evaluated anew at each use. `copies` has those so far.
fn detach(function: &mut Function, id: Id, header: &[Id], copies: &mut FxHashMap<Id, Id>) -> Id {
    if header.first().is_none_or(|first| id < *first) {
        return id;
    }
    if let Some(&known) = copies.get(&id) {
        return known;
    }
    let mut expression = function.expressions[id].clone();
    operands(&mut expression, |operand| *operand = detach(function, *operand, header, copies));
    let is_new = header.contains(&id) || expression != function.expressions[id];
    let copy = if is_new { function.add(expression) } else { id };
    copies.insert(id, copy);
    copy
}

/// Takes a statement out of its place, into a block of its own.
pub(super) fn alone(statement: &mut Statement, span: Span) -> Block {
    let mut block = Block::new();
    block.push(std::mem::replace(statement, Statement::Break), span);
    block
}
