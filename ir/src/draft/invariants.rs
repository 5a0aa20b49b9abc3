//! Computing once, at the start, what depends only on uniforms and literals, such as `rotation(time)` in a distance function.
//!
//! A driver finds such values in code that it has unrolled and inlined. In a draft it would compute them in each turn.

use naga::{AddressSpace, Block, Expression, Function, Handle, Module, Span, Statement, TypeInner};
use rustc_hash::FxHashMap;

use crate::analysis::{expression_costs, expression_types};
use crate::edit::{add_global, edit_function, prepend, type_handle};
use crate::flow::{Sketch, emit, inline_short, is_short};
use crate::uniforms::repeats;
use crate::visit::blocks_mut;
use crate::{Builder, Id, operands, rewrite, statement_operands, statements};

/// A value that takes fewer operations than this is as quick to compute as to fetch.
const MIN_COST: f64 = 16.0;

/// What is known of a function that has been dealt with.
struct Callee {
    /// The cost of its own code, and whether its result depends only on its arguments and on uniforms.
    cost: f64,
    is_pure: bool,
    /// For a short function without branches, the cost of what each argument decides alone. Empty for any other.
    argument_costs: Vec<f64>,
}

/// The function that the entry point is to call first.
struct Prologue {
    builder: Builder,
    /// Its expressions, by their serialised form.
    known: FxHashMap<Vec<u8>, Id>,
    /// A pointer to the private variable in which it leaves each.
    variables: FxHashMap<Id, Expression>,
}

/// Returns whether there was anything to move. No loop is added, moved or removed.
pub(super) fn hoist_invariants(module: &mut Module) -> bool {
    let (known, variables) = Default::default();
    let mut prologue = Prologue { builder: Builder::new(Function::default()), known, variables };
    let mut callees = Vec::new();
    for (index, is_repeated) in repeats(module).functions.into_iter().enumerate() {
        edit_function(module, index, |module, function| {
            let (own_costs, is_pure) = (expression_costs(module, function), is_pure(module, function, &callees));
            let (cost, argument_costs) = (own_costs.iter().sum(), argument_costs(function, &own_costs));
            let (mut body, (costs, calls, moved)) = (std::mem::take(&mut function.body), Default::default());
            let size = function.expressions.len();
            let mut search = Search { module, function, callees: &callees, own_costs, costs, calls, moved };
            search.block(&mut body, is_repeated);
            search.move_to(&mut prologue);
            function.body = body;
            if function.expressions.len() > size {
                rewrite(function, |builder, _, expression| builder.add(expression));
            }
            callees.push(Callee { cost, is_pure, argument_costs });
        });
    }
    if prologue.variables.is_empty() {
        return false;
    }
    let function = module.functions.append(prologue.builder.finish(), Span::UNDEFINED);
    prepend(module, |builder| builder.push(Statement::Call { function, arguments: Vec::new(), result: None }));
    true
}

/// Whether an expression has the same value in every invocation, if its operands do.
fn follows_operands(module: &Module, expression: &Expression) -> bool {
    use Expression::*;
    match expression {
        GlobalVariable(global) => module.global_variables[*global].space == AddressSpace::Uniform,
        Literal(_) | Constant(_) | ZeroValue(_) | Compose { .. } | Splat { .. } | Swizzle { .. } | Load { .. } => true,
        Access { .. } | AccessIndex { .. } | Unary { .. } | Binary { .. } | Select { .. } => true,
        Relational { .. } | Math { .. } | As { .. } => true,
        _ => false,
    }
}

fn is_pure(module: &Module, function: &Function, callees: &[Callee]) -> bool {
    use Expression::{CallResult, FunctionArgument, LocalVariable};
    use Statement::*;
    let is_own = |it: &Expression| matches!(it, CallResult(_) | FunctionArgument(_) | LocalVariable(_));
    function.expressions.iter().all(|(_, expression)| is_own(expression) || follows_operands(module, expression))
        && function.arguments.iter().all(|it| !matches!(module.types[it.ty].inner, TypeInner::Pointer { .. }))
        && statements(&function.body).all(|(statement, _)| match statement {
            Call { function, .. } => callees[function.index()].is_pure,
            Emit(_) | Block(_) | If { .. } | Switch { .. } | Loop { .. } | Store { .. } => true,
            other => matches!(other, Break | Continue | Return { .. }),
        })
}

fn argument_costs(function: &Function, costs: &[f64]) -> Vec<f64> {
    if !is_short(function) {
        return Vec::new();
    }
    // For each expression that is made of literals and of at most one argument, that argument.
    let (mut sources, mut found) = (Vec::<Option<Option<u32>>>::new(), vec![0.0; function.arguments.len()]);
    for (id, expression) in function.expressions.iter() {
        let mut source = match *expression {
            Expression::FunctionArgument(index) => Some(Some(index)),
            Expression::GlobalVariable(_) | Expression::Load { .. } => None,
            _ => Some(None),
        };
        operands(&mut expression.clone(), |operand| {
            let both = source.zip(sources[operand.index()]);
            source = both.filter(|(a, b)| a.is_none() || b.is_none() || a == b).map(|(a, b)| a.or(b));
        });
        source.flatten().into_iter().for_each(|index| found[index as usize] += costs[id.index()]);
        sources.push(source);
    }
    found
}

struct Search<'a> {
    module: &'a mut Module,
    function: &'a mut Function,
    callees: &'a [Callee],
    own_costs: Vec<f64>,
    /// For each invariant that a statement evaluates, the part of its cost that is repeated, with that of its operands.
    costs: FxHashMap<Id, f64>,
    /// The callee and the arguments behind each call's result that is to move.
    calls: FxHashMap<Id, (Handle<Function>, Vec<Id>)>,
    moved: Vec<Id>,
}

impl Search<'_> {
    /// `None` unless the expression is an invariant.
    fn cost(&self, id: Id) -> Option<f64> {
        let expression = &self.function.expressions[id];
        match expression.needs_pre_emit() {
            true => follows_operands(self.module, expression).then_some(0.0),
            false => self.costs.get(&id).copied(),
        }
    }

    /// Takes note that something which stays uses `id`.
    fn consider(&mut self, id: Id) {
        if self.cost(id).is_some_and(|cost| cost >= MIN_COST) {
            self.moved.push(id);
        }
    }

    fn block(&mut self, block: &mut Block, is_repeated: bool) {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            let is_loop = matches!(statement, Statement::Loop { .. });
            blocks_mut(&mut statement).for_each(|inner| self.block(inner, is_repeated || is_loop));
            match &statement {
                Statement::Emit(range) => range.clone().for_each(|id| self.expression(id, is_repeated)),
                Statement::Call { function, arguments, result } if is_repeated => {
                    if let Some(mut instead) = self.call(*function, arguments, *result) {
                        block.append(&mut instead);
                        continue;
                    }
                }
                _ => {}
            }
            statement_operands(&mut statement, |operand| self.consider(*operand));
            block.push(statement, span);
        }
    }

    fn expression(&mut self, id: Id, is_repeated: bool) {
        let (mut expression, mut inputs) = (self.function.expressions[id].clone(), Vec::new());
        operands(&mut expression, |operand| inputs.push(*operand));
        let is_free = matches!(expression, Expression::As { convert: None, .. });
        let own = if is_free { 0.0 } else { self.own_costs.get(id.index()).copied().unwrap_or(0.0) };
        let cost = inputs.iter().map(|&input| self.cost(input)).sum::<Option<f64>>();
        match cost.filter(|_| follows_operands(self.module, &expression)) {
            Some(cost) => _ = self.costs.insert(id, if is_repeated { cost + own } else { 0.0 }),
            None => inputs.into_iter().for_each(|input| self.consider(input)),
        }
    }

    /// What replaces a call, if all or much of its work is invariant.
    fn call(&mut self, callee: Handle<Function>, arguments: &[Id], result: Option<Id>) -> Option<Block> {
        let Callee { cost, is_pure, argument_costs } = &self.callees[callee.index()];
        if let Some(result) = result.filter(|_| *is_pure && arguments.iter().all(|&it| self.cost(it).is_some())) {
            self.costs.insert(result, *cost);
            self.calls.insert(result, (callee, arguments.to_vec()));
            self.moved.push(result);
            return Some(Block::from_vec(vec![emit(result)]));
        }
        let invariant = arguments.iter().zip(argument_costs).filter(|(argument, _)| self.cost(**argument).is_some());
        if invariant.map(|(_, cost)| cost).sum::<f64>() < 2.0 * MIN_COST {
            return None;
        }
        let callee = &self.module.functions[callee];
        self.own_costs.resize(self.function.expressions.len(), 0.0);
        self.own_costs.extend(expression_costs(self.module, callee));
        let mut body = inline_short(self.function, callee, arguments, result);
        self.block(&mut body, true);
        Some(body)
    }

    fn move_to(mut self, prologue: &mut Prologue) {
        if self.moved.is_empty() {
            return;
        }
        let (types, mut copies) = (expression_types(self.module, self.function), FxHashMap::default());
        for id in std::mem::take(&mut self.moved) {
            if types[id.index()].inner_with(&self.module.types).pointer_space().is_some() {
                continue;
            }
            let value = self.copy(id, prologue, &mut copies);
            let variable = prologue.variables.entry(value).or_insert_with(|| {
                let ty = type_handle(self.module, types[id.index()].clone());
                let variable = Expression::GlobalVariable(add_global(self.module, AddressSpace::Private, None, ty));
                let pointer = prologue.builder.add(variable.clone());
                prologue.builder.push(Statement::Store { pointer, value });
                variable
            });
            self.function.expressions[id] = Expression::Load { pointer: self.function.add(variable.clone()) };
        }
    }

    /// The prologue's expression for an invariant. `copies` has those so far.
    fn copy(&self, id: Id, prologue: &mut Prologue, copies: &mut FxHashMap<Id, Id>) -> Id {
        if let Some(&copy) = copies.get(&id) {
            return copy;
        }
        let (mut expression, mut call) = (self.function.expressions[id].clone(), self.calls.get(&id).cloned());
        operands(&mut expression, |operand| *operand = self.copy(*operand, prologue, copies));
        call.iter_mut().flat_map(|(_, arguments)| arguments).for_each(|it| *it = self.copy(*it, prologue, copies));
        let key = postcard::to_stdvec(&(&expression, &call)).expect("expressions have known lengths");
        let copy = *prologue.known.entry(key).or_insert_with(|| {
            let copy = prologue.builder.add(expression);
            if let Some((function, arguments)) = call {
                prologue.builder.push(Statement::Call { function, arguments, result: Some(copy) });
            }
            copy
        });
        copies.insert(id, copy);
        copy
    }
}
