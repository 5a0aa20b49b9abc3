//! Having several calls of a function share one copy of it.
//!
//! The statements from the first call to the last become a loop with one call in it, and a state variable picks the code
//! that runs between one turn's call and the next. Functions that lie between the statements and the callee are inlined.
//!
//! Where the calls come in phases, such as a march, a normal and a shadow, there are two loops. The inner one has only the
//! code of the phases' own loops, so the code between the phases does not weigh on each step.

use std::collections::BTreeSet;
use std::ops::Range;

use naga::{AddressSpace, Block, Expression, Function, Handle, Module, Statement, TypeInner};

use super::survey::{LoopNotes, Profile, Repeats, Scope, Survey};
use crate::analysis::{BRANCH_COST, LOOP_COST, scalars};
use crate::edit::edit_function;
use crate::flow::{Graph, Policy, SharedCall};
use crate::statements;
use crate::visit::{all_functions, blocks, blocks_mut, contains, root};

/// These bound the time that the search itself takes.
const MAX_ROUNDS: usize = 24;
const MAX_TRACKED: usize = 16;
const MAX_CALLS: usize = 32;

/// The deepest that the code between two calls nests.
const MAX_DEPTH: usize = 12;

/// What it costs to pass one number to or from a shared call, and by how much the code between the calls grows because its
/// values must last from turn to turn.
const PASSING_COST: f64 = 4.0;
const STATE_SHARE: f64 = 0.25;

/// What a driver spends on the loop around a shared call beyond its operations, mostly to find registers.
const SETUP_COST: f64 = 100.0;

/// The best way to share one callee within one block.
#[derive(Default)]
struct Choice {
    gain: f64,
    function: usize,
    /// The block's number in its function, counting each before those inside it.
    block: usize,
    /// An index among the tracked functions.
    callee: usize,
    /// Runs of statements that each get one call.
    ranges: Vec<(Range<usize>, Turns)>,
}

/// How often a shared call is made, and how many turns the outer loop takes if there are two.
#[derive(Clone, Copy)]
struct Turns {
    calls: f64,
    phases: Option<f64>,
}

/// Gives the indices of the functions that it changes.
pub(super) fn share_calls(module: &mut Module, survey: &mut Survey) -> BTreeSet<usize> {
    let (mut changed, shareable) = (BTreeSet::new(), shareable(module, survey));
    for _ in 0..MAX_ROUNDS {
        let (repeats, plain) = (survey.function_repeats(module), survey.profiles(module, &[]));
        let excess = |&index: &usize| (repeats[index].copies - 1.0) * (plain[index].size - LOOP_COST).max(0.0);
        let mut tracked: Vec<_> = (0..module.functions.len()).filter(|at| shareable[*at] && excess(at) > 0.0).collect();
        tracked.sort_by(|a, b| excess(b).total_cmp(&excess(a)));
        tracked.truncate(MAX_TRACKED);

        let callees: Vec<_> = module.functions.iter().collect();
        let traffic: Vec<_> = tracked.iter().map(|&index| traffic(module, callees[index].1)).collect();
        let profiles = survey.profiles(module, &tracked);
        let mut search = Search { survey, traffic: &traffic, blocks: 0, best: Choice::default() };
        for (index, function) in all_functions(module)
            .enumerate()
            .filter(|(index, _)| repeats[*index].copies > 0.0 && !survey.pinned.is_unrolled[*index])
        {
            search.blocks = 0;
            search.block(
                Scope { index, function, callees: &profiles, tracked: &tracked },
                &function.body,
                repeats[index],
                true,
            );
        }
        let choice = search.best;
        if choice.ranges.is_empty() {
            break;
        }
        let leads_there =
            |profile: &Profile| profile.calls.get(choice.callee).is_some_and(|it| it.repeats.copies > 0.0);
        let callers: Vec<_> = profiles.iter().map(leads_there).collect();
        changed.insert(choice.function);
        let callee = callees[tracked[choice.callee]].0;
        apply(module, survey, &choice, callee, &callers);
    }
    changed
}

/// Whether each function's arguments and result can pass through variables.
fn shareable(module: &Module, survey: &Survey) -> Vec<bool> {
    let can_share = |(handle, function): (Handle<Function>, &Function)| {
        let is_pinned = |id| survey.pinned.is_in_exponent(handle.index(), id);
        let takes_data = function.arguments.iter().all(|argument| match module.types[argument.ty].inner {
            TypeInner::Pointer { space, .. } => space == AddressSpace::Function,
            ref other => other.is_constructible(&module.types),
        });
        let is_argument = |expression: &Expression| matches!(expression, Expression::FunctionArgument(_));
        let returns_pinned =
            |(it, _): (&Statement, _)| matches!(*it, Statement::Return { value: Some(id) } if is_pinned(id));
        takes_data
            && !function.expressions.iter().any(|(id, expression)| is_argument(expression) && is_pinned(id))
            && !statements(&function.body).any(returns_pinned)
    };
    let mut shareable: Vec<_> = module.functions.iter().map(can_share).collect();
    // Two pointers into one variable would come apart when each gets a copy.
    for Function { expressions, body, .. } in all_functions(module) {
        for (statement, _) in statements(body) {
            let Statement::Call { function, arguments, .. } = statement else { continue };
            let is_pointer = |ty| matches!(module.types[ty].inner, TypeInner::Pointer { .. });
            let pointers =
                arguments.iter().zip(&module.functions[*function].arguments).filter(|(_, it)| is_pointer(it.ty));
            let roots: Vec<_> = pointers.map(|(&pointer, _)| &expressions[root(expressions, pointer)]).collect();
            shareable[function.index()] &= (0..roots.len()).all(|at| !roots[..at].contains(&roots[at]));
        }
    }
    shareable
}

/// How many numbers go into and out of a call.
fn traffic(module: &Module, function: &Function) -> f64 {
    let types = function.arguments.iter().map(|argument| argument.ty).chain(function.result.iter().map(|it| it.ty));
    types.map(|ty| f64::from(scalars(&module.types, &module.types[ty].inner))).sum()
}

struct Search<'a> {
    survey: &'a Survey,
    /// That of each tracked function.
    traffic: &'a [f64],
    /// How many blocks of the current function have been entered.
    blocks: usize,
    best: Choice,
}

impl Search<'_> {
    /// A loop's `continuing` block may hold no loop that a jump leaves, so it is not `open` to change.
    fn block(&mut self, scope: Scope, block: &Block, repeats: Repeats, is_open: bool) -> Profile {
        let number = self.blocks;
        self.blocks += 1;
        let (mut whole, mut parts) = (Profile::default(), Vec::with_capacity(block.len()));
        for (statement, &span) in block.span_iter() {
            let (survey, is_loop) = (self.survey, matches!(statement, Statement::Loop { .. }));
            let repeats = repeats.times(survey.repeats_inside(statement, span));
            let inner = blocks(statement).enumerate();
            let inner = inner.map(|(at, inner)| self.block(scope, inner, repeats, is_open && !(is_loop && at == 1)));
            let part = survey.statement(scope, statement, span, inner);
            whole.add(&part, Repeats::ONCE);
            parts.push(part);
        }
        for (callee, _) in whole.calls.iter().enumerate().filter(|(_, calls)| is_open && calls.repeats.copies >= 2.0) {
            let (gain, ranges) = self.divide(scope, &parts, callee, repeats);
            if gain > self.best.gain {
                self.best = Choice { gain, function: scope.index, block: number, callee, ranges };
            }
        }
        whole
    }

    /// Divides the statements with these profiles into the runs that gain most, by dynamic programming.
    fn divide(
        &self,
        scope: Scope,
        parts: &[Profile],
        callee: usize,
        repeats: Repeats,
    ) -> (f64, Vec<(Range<usize>, Turns)>) {
        let calls = |&at: &usize| parts[at].calls.get(callee).is_some_and(|calls| calls.repeats.copies > 0.0);
        let sites: Vec<_> = (0..parts.len()).filter(calls).collect();
        // For each count of leading sites: the best gain, and the site and turns of a run that ends with the last.
        let mut best = vec![(0.0, None)];
        for (last, &end) in sites.iter().enumerate() {
            let (mut run, mut start, mut choice) = (Profile::default(), end + 1, (best[last].0, None));
            for first in (last.saturating_sub(MAX_CALLS)..=last).rev() {
                parts[sites[first]..start].iter().for_each(|part| run.add(part, Repeats::ONCE));
                start = sites[first];
                let Some((gain, turns)) = self.gain(scope, &run, callee, repeats) else { break };
                if best[first].0 + gain > choice.0 {
                    choice = (best[first].0 + gain, Some((first, turns)));
                }
            }
            best.push(choice);
        }
        let (mut ranges, mut count) = (Vec::new(), sites.len());
        while count > 0 {
            ranges.extend(best[count].1.map(|(first, turns)| (sites[first]..sites[count - 1] + 1, turns)));
            count = best[count].1.map_or(count - 1, |(first, _)| first);
        }
        (best[sites.len()].0, ranges)
    }

    /// `None` if these statements may not share their calls.
    fn gain(&self, scope: Scope, run: &Profile, callee: usize, repeats: Repeats) -> Option<(f64, Turns)> {
        let (calls, shared) = (run.calls[callee], &scope.callees[scope.tracked[callee]]);
        let Repeats { copies, runs } = calls.repeats;
        if run.is_pinned || calls.are_pinned || run.needs_group || run.needs_quad && calls.diverge {
            return None;
        }
        let between = (run.size - copies * shared.size).max(0.0);
        let (inside, outside) = (calls.in_loops.rolled_size, (between - calls.in_loops.size).max(0.0));
        let branches = if calls.diverge { 3.0 } else { 1.0 } * BRANCH_COST;
        let overhead = LOOP_COST + copies * (branches + PASSING_COST * self.traffic[callee]) + STATE_SHARE * between;
        let (saved, own_work) = ((copies - 1.0) * shared.size - overhead - SETUP_COST, outside + calls.in_loops.work);
        // Some devices run both sides of each branch, and so all the code between the calls in each turn. On any device,
        // invocations that get to a loop between the calls in different turns run it one after the other.
        let mut work = runs * (inside + overhead) - own_work;
        if calls.diverge {
            work += shared.size + 2.0 * (run.work - runs * shared.work - own_work).max(0.0);
        }
        let in_one = self.survey.gain(repeats, saved, work + runs * outside);
        let phases = calls.phases + 1.0;
        let in_two = self.survey.gain(repeats, saved - 3.0 * LOOP_COST, work + phases * (outside + shared.size));
        let phases = (calls.in_loops.exists && in_two > in_one).then_some(phases);
        (copies <= 4.0 * MAX_CALLS as f64).then_some((phases.map_or(in_one, |_| in_two), Turns { calls: runs, phases }))
    }
}

/// `callers` says of each function whether it calls `callee`, directly or not.
fn apply(module: &mut Module, survey: &mut Survey, choice: &Choice, callee: Handle<Function>, callers: &[bool]) {
    let inlines = |function: Handle<Function>| callers[function.index()];
    let calls = |inner: &Statement| matches!(*inner, Statement::Call { function, .. } if function == callee || inlines(function));
    let opens = |statement: &Statement| contains(statement, &calls);
    edit_function(module, choice.function, |module, function| {
        let mut body = std::mem::take(&mut function.body);
        let block = nth_block(&mut body, &mut { choice.block }).expect("the search has seen the block");
        // The last run comes first, so the others keep their indices.
        for (range, turns) in &choice.ranges {
            let mut run = Block::new();
            for (statement, span) in block.span_iter_mut().take(range.end).skip(range.start) {
                run.push(std::mem::replace(statement, Statement::Break), span.copied().unwrap_or_default());
            }
            let (policy, shared) =
                (Policy { opens: &opens, inlines: &inlines }, SharedCall::new(module, function, callee));
            let mut graph = Graph::new(module, function, run, policy, Some(shared));
            let mut add_loop = |runs| {
                let repeats = Repeats { copies: 1.0, runs };
                survey.add_loop(LoopNotes { repeats, is_added: true, ..LoopNotes::default() })
            };
            let outer = add_loop(turns.phases.unwrap_or(turns.calls));
            let inner = turns.phases.map(|phases| add_loop(turns.calls / phases + 1.0));
            block.splice(range.clone(), graph.lay_out(MAX_DEPTH, outer, inner));
            for (inlined, first) in graph.inlined {
                let costs = survey.costs[inlined.index()].clone();
                survey.costs[choice.function].resize(first, 0.0);
                survey.costs[choice.function].extend(costs);
            }
        }
        function.body = body;
    });
}

fn nth_block<'a>(block: &'a mut Block, number: &mut usize) -> Option<&'a mut Block> {
    let Some(rest) = number.checked_sub(1) else { return Some(block) };
    *number = rest;
    block.iter_mut().flat_map(blocks_mut).find_map(|inner| nth_block(inner, number))
}
