//! Estimates of how large each part of a module is to a driver, and of how often it runs.

use naga::{Block, Expression, Function, Module, SampleLevel, Span, Statement};

use crate::analysis::{BRANCH_COST, LOOP_COST, LoopFacts, MAX_UNROLLED, Pinned, expression_costs, loops};
use crate::visit::{all_functions, blocks, blocks_mut, contains};
use crate::{functions, position, span_at, statements};

/// The guess for a loop whose bound is no literal.
const USUAL_TURNS: f64 = 8.0;

/// How many copies of some code a driver compiles, and how often one invocation runs it.
#[derive(Clone, Copy, Default)]
pub(super) struct Repeats {
    pub copies: f64,
    pub runs: f64,
}

impl Repeats {
    pub const ONCE: Self = Self { copies: 1.0, runs: 1.0 };

    pub fn times(self, other: Self) -> Self {
        Self { copies: self.copies * other.copies, runs: self.runs * other.runs }
    }

    pub fn add(&mut self, other: Self) {
        (self.copies, self.runs) = (self.copies + other.copies, self.runs + other.runs);
    }
}

/// The calls of one function within some code, direct or not.
#[derive(Clone, Copy, Default)]
pub(super) struct Calls {
    pub repeats: Repeats,
    /// Whether invocations may differ in which of them they make.
    pub diverge: bool,
    /// Whether some are made by a function that must stay as it is.
    pub are_pinned: bool,
    /// How often one pass makes a call outside any loop, or enters an innermost loop that makes them.
    pub phases: f64,
    pub in_loops: LoopCode,
}

/// The code beside some calls in the innermost loops that make them.
#[derive(Clone, Copy, Default)]
pub(super) struct LoopCode {
    pub exists: bool,
    /// As it is compiled, as it would be if no loop were unrolled, and as one pass runs it.
    pub size: f64,
    pub rolled_size: f64,
    pub work: f64,
}

#[derive(Clone, Default)]
pub(super) struct Profile {
    /// The operations that a driver compiles, and those that one pass through the code runs.
    pub size: f64,
    pub work: f64,
    /// The part of `size` that indexes by a variable, not counting callees.
    pub indexing: f64,
    /// For each of the functions that are being tracked, or empty if none of them is called.
    pub calls: Vec<Calls>,
    /// Whether neighbouring pixels must get here together, as derivatives need.
    pub needs_quad: bool,
    /// Whether a whole workgroup or subgroup must.
    pub needs_group: bool,
    /// Whether it hands on a constant that a driver must be able to follow, not counting callees.
    pub is_pinned: bool,
}

impl Profile {
    pub fn add(&mut self, other: &Self, times: Repeats) {
        self.size += other.size * times.copies;
        self.work += other.work * times.runs;
        self.indexing += other.indexing * times.copies;
        self.calls.resize(self.calls.len().max(other.calls.len()), Calls::default());
        for (calls, more) in self.calls.iter_mut().zip(&other.calls) {
            calls.repeats.add(more.repeats.times(times));
            calls.phases += more.phases * times.runs;
            calls.in_loops.exists |= more.in_loops.exists;
            calls.in_loops.size += more.in_loops.size * times.copies;
            calls.in_loops.rolled_size += more.in_loops.rolled_size;
            calls.in_loops.work += more.in_loops.work * times.runs;
            calls.diverge |= more.diverge;
            calls.are_pinned |= more.are_pinned;
        }
        self.needs_quad |= other.needs_quad;
        self.needs_group |= other.needs_group;
        self.is_pinned |= other.is_pinned;
    }

    fn made_calls(&mut self) -> impl Iterator<Item = &mut Calls> {
        self.calls.iter_mut().filter(|calls| calls.repeats.copies > 0.0)
    }
}

pub(super) struct Survey {
    pub runs_per_compile: f64,
    pub pinned: Pinned,
    /// For each function, the cost of each expression.
    pub costs: Vec<Vec<f64>>,
    /// A loop's span holds its index here, and so follows it when it is moved or copied.
    loops: Vec<LoopNotes>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct LoopNotes {
    /// Those of its body.
    pub repeats: Repeats,
    /// Whether its own code tells how many turns it takes. If not, `repeats` is a guess.
    pub is_counted: bool,
    /// Whether it is sure to get past its first test.
    pub is_entered: bool,
    /// Whether the original lacks it.
    pub is_added: bool,
}

/// The function that is being measured, with what is known of the others.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub index: usize,
    pub function: &'a Function,
    pub callees: &'a [Profile],
    /// The functions whose calls are counted.
    pub tracked: &'a [usize],
}

impl Survey {
    pub fn of(module: &mut Module, original: Option<&Module>, runs_per_compile: f64) -> Self {
        let costs = all_functions(module).map(|function| expression_costs(module, function)).collect();
        let mut survey = Self { runs_per_compile, pinned: Pinned::of(module), costs, loops: Vec::new() };
        let mut written = original.into_iter().flat_map(all_functions).flat_map(loops);
        for function in functions(module) {
            let mut facts = loops(function).into_iter().map(|seen| (written.next().unwrap_or(seen.clone()), seen));
            survey.number_loops(&mut function.body, &mut facts);
        }
        survey
    }

    /// `facts` has each loop as it was written, and as a driver sees it.
    fn number_loops(&mut self, block: &mut Block, facts: &mut impl Iterator<Item = (LoopFacts, LoopFacts)>) {
        for (statement, span) in block.span_iter_mut() {
            if let (Statement::Loop { body, .. }, Some(span)) = (&*statement, span) {
                let (written, seen) = facts.next().expect("each loop has its facts");
                let turns = written.turns.or(written.hint).unwrap_or(USUAL_TURNS).max(1.0);
                let turns = if written.is_capped { turns.min(USUAL_TURNS) } else { turns };
                let is_exit =
                    |(inner, _): &(&Statement, _)| matches!(inner, Statement::Break | Statement::Return { .. });
                // A march that can end early mostly does.
                let ends_early = statements(body).filter(is_exit).count() > 1;
                let runs = if ends_early { turns.min((USUAL_TURNS * 2.0 * turns).sqrt()) } else { turns };
                let is_unrolled = written.bound.is_some() == seen.bound.is_some() && turns <= MAX_UNROLLED;
                *span = self.add_loop(LoopNotes {
                    repeats: Repeats { copies: if is_unrolled { turns } else { 1.0 }, runs },
                    is_counted: seen.turns.is_some() && !seen.is_capped,
                    is_entered: seen.is_entered,
                    is_added: false,
                });
            }
            blocks_mut(statement).for_each(|inner| self.number_loops(inner, facts));
        }
    }

    pub fn add_loop(&mut self, notes: LoopNotes) -> Span {
        self.loops.push(notes);
        span_at(self.loops.len() as u32 - 1)
    }

    /// `None` unless the statement is a loop.
    pub fn notes(&self, statement: &Statement, span: Span) -> Option<LoopNotes> {
        let index = position(span).filter(|_| matches!(statement, Statement::Loop { .. }))?;
        Some(self.loops[index as usize])
    }

    /// How the blocks of a statement repeat each time that it does.
    pub fn repeats_inside(&self, statement: &Statement, span: Span) -> Repeats {
        self.notes(statement, span).map_or(Repeats::ONCE, |notes| notes.repeats)
    }

    /// The repeats of each function in the whole module.
    pub fn function_repeats(&self, module: &Module) -> Vec<Repeats> {
        let functions: Vec<_> = all_functions(module).collect();
        let mut repeats = vec![Repeats::default(); module.functions.len()];
        repeats.push(Repeats::ONCE);
        for (index, function) in functions.iter().enumerate().rev() {
            self.count_calls(&function.body, repeats[index], &mut repeats);
        }
        repeats
    }

    fn count_calls(&self, block: &Block, times: Repeats, repeats: &mut [Repeats]) {
        for (statement, &span) in block.span_iter() {
            if let Statement::Call { function, .. } = statement {
                repeats[function.index()].add(times);
            }
            let times = times.times(self.repeats_inside(statement, span));
            blocks(statement).for_each(|inner| self.count_calls(inner, times, repeats));
        }
    }

    /// The profile of each function, as its callers see it.
    pub fn profiles(&self, module: &Module, tracked: &[usize]) -> Vec<Profile> {
        let mut profiles = Vec::new();
        for (index, function) in all_functions(module).enumerate() {
            profiles.push(self.function(Scope { index, function, callees: &profiles, tracked }, &function.body));
        }
        profiles
    }

    pub fn function(&self, scope: Scope, body: &Block) -> Profile {
        let mut profile = self.block(scope, body);
        let is_return = |statement: &Statement| matches!(statement, Statement::Return { .. });
        let returns_early = body.iter().any(|statement| !is_return(statement) && contains(statement, &is_return));
        let is_pinned = std::mem::take(&mut profile.is_pinned) || self.pinned.is_unrolled[scope.index];
        for calls in profile.made_calls() {
            calls.diverge |= returns_early;
            calls.are_pinned |= is_pinned;
        }
        Profile { indexing: 0.0, ..profile }
    }

    pub fn block(&self, scope: Scope, block: &Block) -> Profile {
        let mut profile = Profile::default();
        for (statement, &span) in block.span_iter() {
            let inner = blocks(statement).map(|inner| self.block(scope, inner));
            profile.add(&self.statement(scope, statement, span, inner), Repeats::ONCE);
        }
        profile
    }

    /// `inner` are the profiles of the statement's blocks.
    pub fn statement(
        &self,
        scope: Scope,
        statement: &Statement,
        span: Span,
        inner: impl Iterator<Item = Profile>,
    ) -> Profile {
        let repeats = self.repeats_inside(statement, span);
        let mut profile = Profile::default();
        inner.for_each(|inner| profile.add(&inner, repeats));
        let is_pinned = |&id| self.pinned.is_in_exponent(scope.index, id);
        let own = match statement {
            Statement::Emit(range) => {
                for id in range.clone() {
                    let cost = self.costs[scope.index].get(id.index()).copied().unwrap_or(0.0);
                    (profile.size, profile.work) = (profile.size + cost, profile.work + cost);
                    match scope.function.expressions[id] {
                        Expression::Access { .. } => profile.indexing += cost,
                        Expression::Derivative { .. }
                        | Expression::ImageSample { level: SampleLevel::Auto | SampleLevel::Bias(_), .. } => {
                            profile.needs_quad = true;
                        }
                        _ => {}
                    }
                }
                0.0
            }
            Statement::Call { function, arguments, .. } => {
                profile = scope.callees[function.index()].clone();
                if let Some(at) = scope.tracked.iter().position(|&tracked| tracked == function.index()) {
                    profile.calls.resize(scope.tracked.len(), Calls::default());
                    (profile.calls[at].repeats, profile.calls[at].phases) = (Repeats::ONCE, 1.0);
                }
                profile.is_pinned = arguments.iter().any(is_pinned);
                0.0
            }
            Statement::Store { value, .. } | Statement::Return { value: Some(value) } => {
                profile.is_pinned = is_pinned(value);
                0.0
            }
            Statement::If { .. } | Statement::Switch { .. } => {
                profile.made_calls().for_each(|calls| calls.diverge = true);
                BRANCH_COST
            }
            Statement::Loop { .. } => {
                profile.made_calls().for_each(|calls| calls.diverge = true);
                let made = profile.calls.iter_mut().zip(scope.tracked);
                for (calls, &callee) in made.filter(|(calls, _)| calls.repeats.copies > 0.0 && !calls.in_loops.exists) {
                    let size = (profile.size - calls.repeats.copies * scope.callees[callee].size).max(0.0);
                    let rolled_size = size / repeats.copies;
                    calls.in_loops = LoopCode { exists: true, size, rolled_size, work: rolled_size * repeats.runs };
                    calls.phases = 1.0;
                }
                if repeats.copies > 1.0 {
                    // The counter and its test are gone, and so is any index that it gave.
                    let gone = (std::mem::take(&mut profile.indexing) + repeats.copies * BRANCH_COST).min(profile.size);
                    (profile.size, profile.work) = (profile.size - gone, (profile.work - gone).max(0.0));
                    return profile;
                }
                profile.work += LOOP_COST * (repeats.runs - 1.0);
                LOOP_COST
            }
            Statement::Block(_) | Statement::Break | Statement::Continue | Statement::Return { .. } => 0.0,
            Statement::Kill | Statement::Atomic { .. } | Statement::ImageStore { .. } => LOOP_COST,
            _ => {
                profile.needs_group = true;
                LOOP_COST
            }
        };
        Profile { size: profile.size + own, work: profile.work + own, ..profile }
    }

    /// The net gain of a change to code that repeats so, in the time that it takes to compile one operation.
    pub fn gain(&self, repeats: Repeats, size_saved: f64, work_added: f64) -> f64 {
        repeats.copies * size_saved - repeats.runs * work_added / self.runs_per_compile
    }
}
