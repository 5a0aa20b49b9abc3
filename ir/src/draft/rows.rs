//! Breaking up a row of loops. LLVM, on which many drivers are built, can take twice as long for each further loop in one.

use naga::{Block, Expression, GlobalVariable, Handle, Module, Span, Statement, UnaryOperator};

use super::shaping::alone;
use super::survey::{Scope, Survey};
use crate::Id;
use crate::edit::{add_opaque_false, edit_function};
use crate::flow::{Sketch, repair};
use crate::visit::{all_functions, blocks, blocks_mut};

/// The longest row that a draft keeps.
const MAX_IN_A_DRAFT: usize = 2;

/// A row of this many loops compiles in a tenth of a second, and one of 20 takes minutes.
const MAX_IN_ANY_MODULE: usize = 8;

/// Breaks up a row of loops that would stall a driver, if the module has one. The module loses its loops' positions.
pub fn break_long_row(module: &mut Module) {
    let survey = Survey::of(module, None, 0.0);
    if let Some(first) = first_of_row(module, &survey, MAX_IN_ANY_MODULE) {
        let never = add_opaque_false(module);
        let index = break_at(module, first, never);
        edit_function(module, index, repair);
    }
}

/// Breaks up a draft's row. `never` is always false. Gives the index of the function that it changes.
pub(super) fn break_row(module: &mut Module, survey: &Survey, never: Handle<GlobalVariable>) -> Option<usize> {
    first_of_row(module, survey, MAX_IN_A_DRAFT).map(|first| break_at(module, first, never))
}

/// A loop, by its function's index and its span.
type Place = (usize, Span);

/// `None` unless the entry point's row is longer than `most`.
fn first_of_row(module: &Module, survey: &Survey, most: usize) -> Option<Place> {
    let (mut rows, callees) = (Vec::new(), &survey.profiles(module, &[]));
    for (index, function) in all_functions(module).enumerate() {
        rows.push(Row::of(&function.body, Scope { index, function, callees, tracked: &[] }, survey, &rows));
    }
    rows.pop().filter(|row| row.length > most)?.first
}

/// Puts a loop into another that takes one turn, which ends LLVM's analysis of the row. Gives the index of its function.
fn break_at(module: &mut Module, (index, span): Place, never: Handle<GlobalVariable>) -> usize {
    edit_function(module, index, |_, function| {
        let never = function.add(Expression::GlobalVariable(never));
        let expr = function.load(never);
        let always = function.add(Expression::Unary { op: UnaryOperator::LogicalNot, expr });
        nest(&mut function.body, span, always);
    });
    index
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
    /// The first that has no barrier in it.
    first: Option<Place>,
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
