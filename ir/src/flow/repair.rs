//! Making a function valid again after its statements have been moved.

use naga::proc::TypeResolution;
use naga::{Block, Function, Module, Span, Statement};

use super::Sketch;
use crate::analysis::expression_types;
use crate::edit::type_handle;
use crate::visit::blocks_mut;
use crate::{Id, Keep, operands, rewrite_keeping, statement_operands};

/// Each value that is used outside its block now gets there through a variable. `function` is not in `module`.
pub(crate) fn repair(module: &mut Module, function: &mut Function) {
    let types = expression_types(module, function);
    let mut body = std::mem::take(&mut function.body);
    let (sight, variables) = (vec![Sight::Unevaluated; types.len()], vec![None; types.len()]);
    let mut repair = Repair { module, function, types, sight, variables, in_scope: Vec::new() };
    repair.mark_evaluated(&mut body);
    repair.mend_uses(&mut body);
    repair.add_stores(&mut body);
    function.body = body;
    rewrite_keeping(Keep::NamedVariables, function, |builder, _, expression| builder.add(expression));
}

#[derive(Clone, Copy, PartialEq)]
enum Sight {
    /// No statement evaluates it, so each use does.
    Unevaluated,
    InScope,
    OutOfScope,
}

struct Repair<'a> {
    module: &'a mut Module,
    function: &'a mut Function,
    types: Vec<TypeResolution>,
    sight: Vec<Sight>,
    /// The variable of each value that needs one.
    variables: Vec<Option<Id>>,
    in_scope: Vec<Id>,
}

impl Repair<'_> {
    /// The expressions that `statement` gives their values.
    fn evaluated(&self, statement: &mut Statement) -> Vec<Id> {
        let mut ids = Vec::new();
        match statement {
            Statement::Emit(range) => ids.extend(range.clone()),
            Statement::Call { result, .. } | Statement::Atomic { result, .. } => ids.extend(*result),
            Statement::WorkGroupUniformLoad { result, .. }
            | Statement::SubgroupBallot { result, .. }
            | Statement::SubgroupGather { result, .. }
            | Statement::SubgroupCollectiveOperation { result, .. } => ids.push(*result),
            _ => {}
        }
        ids
    }

    fn mark_evaluated(&mut self, block: &mut Block) {
        for statement in block.iter_mut() {
            self.evaluated(statement).into_iter().for_each(|id| self.sight[id.index()] = Sight::OutOfScope);
            blocks_mut(statement).for_each(|inner| self.mark_evaluated(inner));
        }
    }

    fn mend_uses(&mut self, block: &mut Block) {
        for statement in block.iter_mut() {
            for id in self.evaluated(statement) {
                let mut expression = self.function.expressions[id].clone();
                operands(&mut expression, |operand| *operand = self.reach(*operand));
                self.function.expressions[id] = expression;
                self.sight[id.index()] = Sight::InScope;
                self.in_scope.push(id);
            }
            let outer = self.in_scope.len();
            if let Statement::Loop { body, continuing, break_if } = statement {
                self.mend_uses(body);
                self.mend_uses(continuing);
                *break_if = break_if.map(|condition| self.reach(condition));
                self.leave(outer);
                continue;
            }
            statement_operands(statement, |operand| *operand = self.reach(*operand));
            for inner in blocks_mut(statement) {
                self.mend_uses(inner);
                self.leave(outer);
            }
        }
    }

    fn leave(&mut self, outer: usize) {
        self.in_scope.drain(outer..).for_each(|id| self.sight[id.index()] = Sight::OutOfScope);
    }

    /// An expression with the value of `id` that can be used here.
    fn reach(&mut self, id: Id) -> Id {
        // What this repair has added is a load of one of its variables, or a copy, and is evaluated at each use.
        let sight = self.sight.get(id.index()).copied().unwrap_or(Sight::Unevaluated);
        if sight == Sight::InScope || self.function.expressions[id].needs_pre_emit() {
            return id;
        }
        if sight == Sight::OutOfScope && !self.can_repeat(id) {
            let variable = *self.variables[id.index()]
                .get_or_insert_with(|| self.function.local(type_handle(self.module, self.types[id.index()].clone())));
            return self.function.load(variable);
        }
        let mut copy = self.function.expressions[id].clone();
        operands(&mut copy, |operand| *operand = self.reach(*operand));
        self.function.expressions.append(copy, self.function.expressions.get_span(id))
    }

    /// No variable can hold a pointer, and a constant must stay one.
    fn can_repeat(&self, id: Id) -> bool {
        self.types[id.index()].inner_with(&self.module.types).pointer_space().is_some() || self.is_constant(id)
    }

    fn is_constant(&self, id: Id) -> bool {
        match &self.function.expressions[id] {
            naga::Expression::Compose { components, .. } => components.iter().all(|&part| self.is_constant(part)),
            expression => matches!(expression, naga::Expression::Literal(_)),
        }
    }

    fn add_stores(&mut self, block: &mut Block) {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            blocks_mut(&mut statement).for_each(|inner| self.add_stores(inner));
            let values = self.evaluated(&mut statement);
            block.push(statement, span);
            for value in values {
                let store = self.variables[value.index()].map(|pointer| Statement::Store { pointer, value });
                block.extend(store.map(|store| (store, Span::UNDEFINED)));
            }
        }
    }
}
