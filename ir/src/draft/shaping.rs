//! Giving the loops that stay in a draft the shape that costs least.

use std::collections::BTreeSet;

use naga::{
    BinaryOperator, Block, Expression, Function, GlobalVariable, Handle, Module, Span, Statement, UnaryOperator,
};
use rustc_hash::FxHashMap;

use super::survey::{Repeats, Scope, Survey};
use crate::analysis::{MAX_UNROLLED, exit_test};
use crate::edit::edit_function;
use crate::flow::{Sketch, when};
use crate::visit::{all_functions, blocks, blocks_mut};
use crate::{Id, operands};

/// LLVM, on which many drivers are built, can take twice as long for each further loop in a row. A longer row
/// than this is broken up.
const MAX_IN_A_ROW: usize = 2;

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
fn alone(statement: &mut Statement, span: Span) -> Block {
    let mut block = Block::new();
    block.push(std::mem::replace(statement, Statement::Break), span);
    block
}

/// Puts the first loop of a long row into another that takes one turn, which ends LLVM's analysis of the row. `never`
/// is always false. Gives the index of the function that it changes.
pub(super) fn break_row(module: &mut Module, survey: &Survey, never: Handle<GlobalVariable>) -> Option<usize> {
    let (mut rows, callees) = (Vec::new(), &survey.profiles(module, &[]));
    for (index, function) in all_functions(module).enumerate() {
        rows.push(Row::of(&function.body, Scope { index, function, callees, tracked: &[] }, survey, &rows));
    }
    let (index, first) = rows.pop().filter(|row| row.length > MAX_IN_A_ROW)?.first?;
    edit_function(module, index, |_, function| {
        let never = function.add(Expression::GlobalVariable(never));
        let expr = function.load(never);
        let always = function.add(Expression::Unary { op: UnaryOperator::LogicalNot, expr });
        nest(&mut function.body, first, always);
    });
    Some(index)
}

fn nest(block: &mut Block, wanted: Span, always: Id) {
    for (statement, span) in block.span_iter_mut() {
        match (&*statement, span) {
            (Statement::Loop { .. }, Some(span)) if *span == wanted => {
                let body = alone(statement, std::mem::take(span));
                *statement = Statement::Loop { body, continuing: Block::new(), break_if: Some(always) };
            }
            _ => blocks_mut(statement).for_each(|inner| nest(inner, wanted, always)),
        }
    }
}

/// The loops that some code starts with once it is inlined, up to the first that has another inside it.
#[derive(Clone, Copy, Default)]
struct Row {
    length: usize,
    /// The first that has no barrier in it, by its function's index and its span.
    first: Option<(usize, Span)>,
    has_ended: bool,
}

impl Row {
    fn of(block: &Block, scope: Scope, survey: &Survey, callees: &[Self]) -> Self {
        let mut row = Self::default();
        for (statement, &span) in block.span_iter() {
            let inner = blocks(statement).map(|inner| Self::of(inner, scope, survey, callees));
            let inner = inner.fold(Self::default(), Self::then);
            let copies = survey.repeats_inside(statement, span).copies as usize;
            row = row.then(match (statement, survey.notes(statement, span)) {
                (Statement::Call { function, .. }, _) => callees[function.index()],
                (_, Some(notes)) if notes.is_counted && copies > 1 => {
                    Self { length: inner.length.saturating_mul(copies), ..inner }
                }
                (_, Some(_)) if inner.length > 0 || inner.has_ended => Self { has_ended: true, ..Self::default() },
                (_, Some(_)) => {
                    let can_nest = blocks(statement).all(|inner| !survey.block(scope, inner).needs_group);
                    Self { length: 1, first: can_nest.then_some((scope.index, span)), has_ended: false }
                }
                _ => inner,
            });
        }
        row
    }

    fn then(self, next: Self) -> Self {
        let length = self.length.saturating_add(next.length);
        if self.has_ended { self } else { Self { length, first: self.first.or(next.first), ..next } }
    }
}
