//! A limit on the work that one invocation may do in loops, so that no loop can hang the device.
//!
//! Each turn takes its cost from what the invocation has left. One that runs out leaves its loops, writes the loop to
//! blame into a report buffer, and draws nothing. Invocations that start after that see the report, and stop at once.

use naga::BinaryOperator::{Add, Equal, Greater, Less, LogicalAnd, LogicalOr, NotEqual, Subtract};
use naga::proc::TypeResolution;
use naga::{
    AddressSpace, Block, DerivativeAxis, DerivativeControl, Expression, Function, GlobalVariable, Handle, Literal,
    MathFunction, Module, ResourceBinding, Scalar, ScalarKind, ShaderStage, Span, Statement, StorageAccess, TypeInner,
    UnaryOperator,
};

use crate::analysis::{LOOP_COST, expression_costs, loops};
use crate::edit::{add_global, edit_function, scalar_type, type_handle};
use crate::flow::{Sketch, emit, repair, when};
use crate::visit::{all_functions, blocks, blocks_mut};
use crate::{Id, functions};

/// What an invocation starts with. Costs are scaled to it.
const ALLOWANCE: i32 = 1 << 30;

/// The name of the variable that holds what is left of it, in a module that counts its turns.
const TURNS_LEFT: &str = "turns_left";

/// A counted loop that takes less than this share of the budget is charged all at once, so that it can be unrolled.
const SMALL_SHARE: f64 = 1e-3;

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// The operations that one invocation may run in loops.
    pub operations: f64,
    /// For a driver that silently ends loops after some number of turns: a number a little below that.
    pub turns: Option<f64>,
    /// Where to bind the report, which is one `u32`. Without it, loops end and nobody is told.
    pub report: Option<ResourceBinding>,
    /// What names this module in a report.
    pub tag: u16,
}

/// The content of a report buffer after an invocation has run out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overrun {
    pub tag: u16,
    /// The loop's index in the module, in the order of [`functions`](crate::functions) and their statements.
    pub loop_index: usize,
}

impl Overrun {
    /// What a report buffer must hold for loops to run. It is not zero, which is what some invocations read from any buffer.
    pub const NONE: u32 = 1;

    pub fn from_word(word: u32) -> Option<Self> {
        Some(Self { tag: (word >> 16) as u16, loop_index: (word as u16).checked_sub(2)?.into() })
    }

    fn word(self) -> u32 {
        u32::from(self.tag) << 16 | (self.loop_index + 2).min(0xffff) as u32
    }
}

/// Makes every loop of a canonical module end within the budget. Returns false, and changes nothing, if its own code proves
/// that they do.
pub fn limit_loops(module: &mut Module, budget: Budget) -> bool {
    let turns: Vec<Vec<_>> =
        all_functions(module).map(|it| loops(it).iter().map(|facts| facts.turns).collect()).collect();
    if turns.iter().all(Vec::is_empty) {
        return false;
    }
    let costs: Vec<_> = all_functions(module).map(|function| expression_costs(module, function)).collect();
    let may_be_endless = turns.iter().flatten().any(Option::is_none);
    let least = budget.turns.filter(|_| may_be_endless).map_or(0.0, |turns| budget.operations / turns);
    let mut meter = Meter { least, small: budget.operations * SMALL_SHARE, functions: Vec::new(), charges: Vec::new() };
    for (index, function) in all_functions(module).enumerate() {
        let cost = meter.block(&function.body, &costs[index], &mut turns[index].iter().copied());
        meter.functions.push(cost);
    }
    if meter.functions.last().is_some_and(|entry| entry.most <= budget.operations) {
        return false;
    }

    let mut private = |scalar| {
        let ty = scalar_type(module, scalar);
        add_global(module, AddressSpace::Private, None, ty)
    };
    let [left, blame, is_settled] = [Scalar::I32, Scalar::U32, Scalar::BOOL].map(&mut private);
    module.global_variables[left].name = (least > 0.0).then(|| TURNS_LEFT.into());
    let report = budget.report.map(|binding| {
        let ty = type_handle(module, TypeResolution::Value(TypeInner::Atomic(Scalar::U32)));
        add_global(
            module,
            AddressSpace::Storage { access: StorageAccess::LOAD | StorageAccess::STORE },
            Some(binding),
            ty,
        )
    });
    let (is_fragment, entry) = (module.entry_points[0].stage == ShaderStage::Fragment, module.functions.len());
    let mut charges = meter.charges.into_iter().enumerate();
    for index in 0..=entry {
        edit_function(module, index, |module, function| {
            let mut body = std::mem::take(&mut function.body);
            let [left, blame, is_settled] =
                [left, blame, is_settled].map(|it| function.add(Expression::GlobalVariable(it)));
            let is_entry = index == entry;
            let mut guard = Guard { function, budget, left, blame, is_settled, report, is_entry, is_fragment };
            if is_entry && !matches!(body.last(), Some(Statement::Return { .. })) && guard.function.result.is_none() {
                body.push(Statement::Return { value: None }, Span::UNDEFINED);
            }
            guard.block(&mut body, &mut charges);
            function.body = if is_entry { guard.start() } else { Block::new() };
            function.body.append(&mut body);
            repair(module, function);
        });
    }
    true
}

/// Has the loops that a later rewrite added count their turns too, if the module's own do. Their functions then need
/// [`repair`]. `turns` is as in [`Budget`].
pub(crate) fn charge_turns(module: &mut Module, turns: f64, is_added: impl Fn(&Statement, Span) -> bool) {
    fn charge(block: &mut Block, spend: &Statement, is_added: &impl Fn(&Statement, Span) -> bool) {
        for (statement, span) in block.span_iter_mut() {
            let is_charged = span.is_some_and(|span| is_added(statement, *span));
            blocks_mut(statement).for_each(|inner| charge(inner, spend, is_added));
            if let (Statement::Loop { body, .. }, true) = (statement, is_charged) {
                body.splice(..0, Block::from_vec(vec![spend.clone()]));
            }
        }
    }
    let Some(left) = module.global_variables.fetch_if(|global| global.name.as_deref() == Some(TURNS_LEFT)) else {
        return;
    };
    for function in functions(module) {
        let left = function.add(Expression::GlobalVariable(left));
        let spend = spend(function, left, turns.recip());
        charge(&mut function.body, &spend, &is_added);
    }
}

/// The statement that takes a share of the whole allowance from the variable at `left`.
fn spend(function: &mut Function, left: Id, share: f64) -> Statement {
    let scaled = (share * f64::from(ALLOWANCE)).ceil().clamp(1.0, ALLOWANCE.into());
    let arg = function.test(left, Subtract, Literal::I32(scaled as i32));
    let arg1 = Some(function.literal(Literal::I32(-1)));
    let value = function.add(Expression::Math { fun: MathFunction::Max, arg, arg1, arg2: None, arg3: None });
    Statement::Store { pointer: left, value }
}

#[derive(Clone, Copy, Default)]
struct Cost {
    /// The operations of one pass, with one turn of each loop.
    operations: f64,
    /// The loops that one pass meets, each of which a driver counts as a turn.
    loops: f64,
    /// The most that one pass can be charged. It is infinite unless all its loops are counted.
    most: f64,
}

#[derive(Clone, Copy)]
enum Charge {
    AtOnce(f64),
    EachTurn(f64),
}

struct Meter {
    /// The least that a turn costs.
    least: f64,
    /// The most that is charged at once.
    small: f64,
    functions: Vec<Cost>,
    /// That of each loop so far.
    charges: Vec<Charge>,
}

impl Meter {
    fn block(&mut self, block: &Block, costs: &[f64], turns: &mut impl Iterator<Item = Option<f64>>) -> Cost {
        let sum = |a: Cost, b: Cost| Cost {
            operations: a.operations + b.operations,
            loops: a.loops + b.loops,
            most: a.most + b.most,
        };
        let mut total = Cost::default();
        for statement in block {
            let at = self.charges.len();
            let count = matches!(statement, Statement::Loop { .. }).then(|| {
                self.charges.push(Charge::AtOnce(0.0));
                turns.next().flatten()
            });
            let inner = blocks(statement).map(|inner| self.block(inner, costs, turns)).fold(Cost::default(), sum);
            let cost = match (statement, count) {
                (Statement::Emit(range), _) => {
                    Cost { operations: range.clone().map(|id| costs[id.index()]).sum(), ..Cost::default() }
                }
                (Statement::Call { function, .. }, _) => self.functions[function.index()],
                (_, Some(count)) => {
                    let (operations, loops) = (inner.operations + LOOP_COST, inner.loops + 1.0);
                    let turn = operations.max(self.least * loops);
                    let most = count.map_or(f64::INFINITY, |count| count.max(1.0) * (turn + inner.most));
                    let is_small = count.filter(|_| most <= self.small);
                    self.charges[at] = is_small.map_or(Charge::EachTurn(turn), |count| Charge::AtOnce(count * turn));
                    Cost { operations, loops, most }
                }
                _ => inner,
            };
            total = sum(total, cost);
        }
        total
    }
}

/// Adds the checks to one function. The first three fields after `budget` point to private variables.
struct Guard<'a> {
    function: &'a mut Function,
    budget: Budget,
    /// What the invocation may still spend. It is negative once that has run out.
    left: Id,
    /// The word for the report, or zero.
    blame: Id,
    /// Whether no other loop is to be blamed.
    is_settled: Id,
    report: Option<Handle<GlobalVariable>>,
    is_entry: bool,
    is_fragment: bool,
}

impl Guard<'_> {
    fn block(&mut self, block: &mut Block, charges: &mut impl Iterator<Item = (usize, Charge)>) {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            let charge = matches!(statement, Statement::Loop { .. }).then(|| charges.next()).flatten();
            blocks_mut(&mut statement).for_each(|inner| self.block(inner, charges));
            let (mut before, mut after) = (Vec::new(), None);
            match (&mut statement, charge) {
                (_, Some((_, Charge::AtOnce(cost)))) => before.push(self.spend(cost)),
                (Statement::Loop { continuing, break_if, .. }, Some((loop_index, Charge::EachTurn(cost)))) => {
                    let at_start = self.function.load(self.left);
                    before.push(emit(at_start));
                    continuing.push(self.spend(cost), Span::UNDEFINED);
                    let is_out = self.function.test(self.left, Less, Literal::I32(0));
                    *break_if = Some(break_if.map_or(is_out, |own| self.function.binary(own, LogicalOr, is_out)));
                    after = Some(self.take_blame(loop_index, at_start, is_out));
                }
                (Statement::Kill, _) => before.extend(self.write_report()),
                (Statement::Return { .. }, _) if self.is_entry => before = self.finish(),
                _ => {}
            }
            block.append(&mut Block::from_vec(before));
            block.push(statement, span);
            block.extend(after.map(|after| (after, Span::UNDEFINED)));
        }
    }

    fn spend(&mut self, cost: f64) -> Statement {
        spend(self.function, self.left, cost / self.budget.operations)
    }

    /// An endless loop mostly runs out inside some innocent inner one. So the blame passes outwards, until it gets to a loop
    /// that spent half of the allowance in one go.
    fn take_blame(&mut self, loop_index: usize, at_start: Id, is_out: Id) -> Statement {
        let half = self.function.literal(Literal::I32(ALLOWANCE / 2));
        let value = self.function.binary(at_start, Greater, half);
        let word = Literal::U32(Overrun { tag: self.budget.tag, loop_index }.word());
        let take = vec![self.function.store(self.blame, word), Statement::Store { pointer: self.is_settled, value }];
        let is_settled = self.function.load(self.is_settled);
        let is_open = self.not(is_settled);
        when(self.function.binary(is_out, LogicalAnd, is_open), Block::from_vec(take))
    }

    fn start(&mut self) -> Block {
        let Some(report) = self.report else {
            return Block::from_vec(vec![self.function.store(self.left, Literal::I32(ALLOWANCE))]);
        };
        let report = self.function.add(Expression::GlobalVariable(report));
        let mut may_run = self.function.test(report, Equal, Literal::U32(Overrun::NONE));
        let mut block = vec![emit(may_run)];
        if self.is_fragment {
            // An invocation beside a triangle's edge cannot read the report, so it does as its neighbours in the quad do.
            let mut votes =
                self.function.add(Expression::As { expr: may_run, kind: ScalarKind::Float, convert: Some(4) });
            for axis in [DerivativeAxis::X, DerivativeAxis::Y] {
                let slope =
                    self.function.add(Expression::Derivative { axis, ctrl: DerivativeControl::Fine, expr: votes });
                let slope = self.abs(slope);
                votes = self.function.binary(votes, Add, slope);
                block.push(emit(votes));
            }
            let half = self.function.literal(Literal::F32(0.5));
            may_run = self.function.binary(votes, Greater, half);
        }
        let [accept, reject] = [ALLOWANCE, -1].map(|left| self.function.literal(Literal::I32(left)));
        let value = self.function.add(Expression::Select { condition: may_run, accept, reject });
        block.push(Statement::Store { pointer: self.left, value });
        block.push(Statement::Store { pointer: self.is_settled, value: self.not(may_run) });
        Block::from_vec(block)
    }

    fn finish(&mut self) -> Vec<Statement> {
        let mut statements = Vec::from_iter(self.write_report());
        if self.is_fragment {
            let has_blame = self.function.test(self.blame, NotEqual, Literal::U32(0));
            let is_settled = self.function.load(self.is_settled);
            let was_cut_short = self.function.binary(has_blame, LogicalOr, is_settled);
            statements.push(when(was_cut_short, Block::from_vec(vec![Statement::Kill])));
        }
        statements
    }

    fn write_report(&mut self) -> Option<Statement> {
        let pointer = self.function.add(Expression::GlobalVariable(self.report?));
        let write = Statement::Store { pointer, value: self.function.load(self.blame) };
        Some(when(self.function.test(self.blame, NotEqual, Literal::U32(0)), Block::from_vec(vec![write])))
    }

    fn not(&mut self, expr: Id) -> Id {
        self.function.add(Expression::Unary { op: UnaryOperator::LogicalNot, expr })
    }

    fn abs(&mut self, arg: Id) -> Id {
        self.function.add(Expression::Math { fun: MathFunction::Abs, arg, arg1: None, arg2: None, arg3: None })
    }
}
