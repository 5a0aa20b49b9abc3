//! Keeping a driver from unrolling a loop, by hiding when the loop ends.

use std::collections::BTreeSet;

use naga::{BinaryOperator, Block, Expression, Function, GlobalVariable, Handle, Module, Statement};

use super::survey::{LoopNotes, Profile, Repeats, Scope, Survey};
use crate::edit::edit_function;
use crate::flow::Sketch;
use crate::visit::{blocks, blocks_mut};

/// What a driver spends on a loop beyond its operations.
const SETUP_COST: f64 = 30.0;

/// `never` is always false, though no driver can tell. Gives the indices of the functions that it changes.
pub(super) fn keep_loops_rolled(
    module: &mut Module,
    survey: &mut Survey,
    never: Handle<GlobalVariable>,
) -> BTreeSet<usize> {
    let (mut changed, mut profiles) = (BTreeSet::new(), Vec::new());
    for (index, repeats) in survey.function_repeats(module).into_iter().enumerate() {
        edit_function(module, index, |_, function| {
            let mut body = std::mem::take(&mut function.body);
            let mut roller = Roller { survey, index, function, callees: &profiles, never, has_changed: false };
            roller.block(&mut body, repeats);
            changed.extend(roller.has_changed.then_some(index));
            let profile = roller.survey.function(roller.scope(), &body);
            profiles.push(profile);
            function.body = body;
        });
    }
    changed
}

struct Roller<'a> {
    survey: &'a mut Survey,
    index: usize,
    function: &'a mut Function,
    callees: &'a [Profile],
    never: Handle<GlobalVariable>,
    has_changed: bool,
}

impl Roller<'_> {
    fn scope(&self) -> Scope<'_> {
        Scope { index: self.index, function: self.function, callees: self.callees, tracked: &[] }
    }

    fn block(&mut self, block: &mut Block, repeats: Repeats) {
        for (statement, span) in block.span_iter_mut() {
            let Some(span) = span else { continue };
            let turns = self.survey.repeats_inside(statement, *span);
            let rolled = Repeats { copies: 1.0, ..turns };
            blocks_mut(statement).for_each(|inner| self.block(inner, repeats.times(rolled)));
            if turns.copies <= 1.0 || self.survey.pinned.is_unrolled[self.index] {
                continue;
            }
            let notes = self.survey.notes(statement, *span).unwrap_or_default();
            let rolled = self.survey.add_loop(LoopNotes { repeats: rolled, ..notes });
            let inner: Vec<_> = blocks(statement).map(|inner| self.survey.block(self.scope(), inner)).collect();
            let [before, after] =
                [*span, rolled].map(|span| self.survey.statement(self.scope(), statement, span, inner.iter().cloned()));
            let pays = self.survey.gain(repeats, before.size - after.size - SETUP_COST, after.work - before.work) > 0.0;
            if pays && !after.needs_group && self.hide_end(statement).is_some() {
                (*span, self.has_changed) = (rolled, true);
            }
        }
    }

    fn hide_end(&mut self, statement: &mut Statement) -> Option<()> {
        let Statement::Loop { body, break_if, .. } = statement else { return None };
        let test = body.iter_mut().find_map(|statement| match statement {
            Statement::If { condition, accept, reject } => {
                [accept, reject].iter().any(|branch| matches!(branch[..], [Statement::Break])).then_some(condition)
            }
            _ => None,
        });
        let test = test.or(break_if.as_mut()).filter(|test| !self.survey.pinned.is_in_exponent(self.index, **test))?;
        let never = self.function.add(Expression::GlobalVariable(self.never));
        let never = self.function.load(never);
        *test = self.function.binary(*test, BinaryOperator::NotEqual, never);
        Some(())
    }
}
