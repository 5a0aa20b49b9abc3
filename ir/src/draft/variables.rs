//! Using values directly, where the code passes them through variables.
//!
//! GLSL copies each argument to a variable and passes a pointer. A driver removes such variables too, but only after it
//! has inlined them many times over.

use naga::{AddressSpace, Block, Expression, Function, Module, Span, Statement, TypeInner};

use crate::flow::{Sketch, emit};
use crate::visit::{blocks, blocks_mut, root};
use crate::{Id, functions, operands, rewrite, statement_operands, statements};

pub(super) fn bypass_variables(module: &mut Module) {
    pass_by_value(module);
    for function in functions(module) {
        let mut body = std::mem::take(&mut function.body);
        let mut held = vec![None; function.local_variables.len()];
        let same = function.expressions.iter().map(|(id, _)| id).collect();
        Forwarder { function, same }.block(&mut body, &mut held);
        function.body = body;
        rewrite(function, |builder, _, expression| builder.add(expression));
    }
}

/// The index of the local variable that `pointer` leads into.
fn local(function: &Function, pointer: Id) -> Option<usize> {
    match function.expressions[root(&function.expressions, pointer)] {
        Expression::LocalVariable(local) => Some(local.index()),
        _ => None,
    }
}

fn is_whole(function: &Function, pointer: Id) -> bool {
    matches!(function.expressions[pointer], Expression::LocalVariable(_))
}

/// Has each function take a value in place of a pointer, if every caller passes a copy that it never looks at again.
fn pass_by_value(module: &mut Module) {
    let pointee = |ty| match module.types[ty].inner {
        TypeInner::Pointer { base, space: AddressSpace::Function } => Some(base),
        _ => None,
    };
    let pointees = |function: &Function| function.arguments.iter().map(|argument| pointee(argument.ty)).collect();
    let mut values: Vec<Vec<_>> = module.functions.iter().map(|(_, function)| pointees(function)).collect();
    for function in functions(module) {
        let mut reads = vec![0; function.local_variables.len()];
        let loaded = function.expressions.iter().filter_map(|(_, expression)| match *expression {
            Expression::Load { pointer } => Some(pointer),
            _ => None,
        });
        let passed = statements(&function.body).flat_map(|(statement, _)| match statement {
            Statement::Call { arguments, .. } => &arguments[..],
            _ => &[],
        });
        loaded.chain(passed.copied()).filter_map(|it| local(function, it)).for_each(|local| reads[local] += 1);
        find_shared(function, &function.body, &reads, &mut |callee, at| values[callee][at] = None);
    }
    for (index, function) in functions(module).enumerate() {
        let mut body = Block::new();
        for (at, ty) in (0..).zip(values.get(index).into_iter().flatten()).filter_map(|(at, ty)| Some((at, (*ty)?))) {
            function.arguments[at as usize].ty = ty;
            let pointer = function.local(ty);
            let variable = function.expressions[pointer].clone();
            let uses = function.expressions.iter_mut().filter(|(_, it)| **it == Expression::FunctionArgument(at));
            uses.for_each(|(_, expression)| *expression = variable.clone());
            let value = function.add(Expression::FunctionArgument(at));
            body.push(Statement::Store { pointer, value }, Span::UNDEFINED);
        }
        body.append(&mut function.body);
        load_arguments(function, &mut body, &|callee, at| values[callee][at].is_some());
        function.body = body;
    }
}

/// Gives `found` the callee and the index of each argument that is no copy made for that one call.
fn find_shared(function: &Function, block: &Block, reads: &[u32], found: &mut impl FnMut(usize, usize)) {
    let mut filled = Vec::new();
    for statement in block {
        match statement {
            Statement::Store { pointer, .. } if is_whole(function, *pointer) => {
                filled.extend(local(function, *pointer))
            }
            Statement::Call { function: callee, arguments, .. } => {
                for (at, &argument) in arguments.iter().enumerate() {
                    let is_copy = |local| reads[local] == 1 && filled.iter().rev().any(|&it| it == local);
                    if !is_whole(function, argument) || !local(function, argument).is_some_and(is_copy) {
                        found(callee.index(), at);
                    }
                }
            }
            _ => blocks(statement).for_each(|inner| find_shared(function, inner, reads, found)),
        }
    }
}

fn load_arguments(function: &mut Function, block: &mut Block, is_value: &impl Fn(usize, usize) -> bool) {
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        blocks_mut(&mut statement).for_each(|inner| load_arguments(function, inner, is_value));
        if let Statement::Call { function: callee, arguments, .. } = &mut statement {
            for (_, argument) in arguments.iter_mut().enumerate().filter(|(at, _)| is_value(callee.index(), *at)) {
                *argument = function.load(*argument);
                block.push(emit(*argument), span);
            }
        }
        block.push(statement, span);
    }
}

/// Replaces each load of a local variable whose value is known by that value.
struct Forwarder<'a> {
    function: &'a mut Function,
    /// What stands for each expression.
    same: Vec<Id>,
}

impl Forwarder<'_> {
    /// `held` has the value of each local variable, where that is known.
    fn block(&mut self, block: &mut Block, held: &mut [Option<Id>]) {
        for statement in block.iter_mut() {
            if let Statement::Emit(range) = statement {
                range.clone().for_each(|id| self.expression(id, held));
                continue;
            }
            let mut before = blocks(statement).next().map(|_| held.to_vec());
            self.forget_written(statement, held);
            if let Statement::Loop { body, continuing, break_if } = statement {
                self.block(body, &mut held.to_vec());
                self.block(continuing, &mut held.to_vec());
                *break_if = break_if.map(|condition| self.same[condition.index()]);
                continue;
            }
            statement_operands(statement, |operand| *operand = self.same[operand.index()]);
            match *statement {
                Statement::Store { pointer, value } if is_whole(self.function, pointer) => {
                    local(self.function, pointer).into_iter().for_each(|local| held[local] = Some(value));
                }
                // One case may fall through to the next.
                Statement::Switch { .. } => before = Some(held.to_vec()),
                _ => {}
            }
            blocks_mut(statement).for_each(|inner| self.block(inner, &mut before.clone().unwrap_or_default()));
        }
    }

    fn forget_written(&self, statement: &Statement, held: &mut [Option<Id>]) {
        let pointers = match statement {
            Statement::Store { pointer, .. } => std::slice::from_ref(pointer),
            Statement::Call { arguments, .. } => arguments,
            _ => &[],
        };
        pointers.iter().filter_map(|&pointer| local(self.function, pointer)).for_each(|local| held[local] = None);
        blocks(statement).flatten().for_each(|inner| self.forget_written(inner, held));
    }

    fn expression(&mut self, id: Id, held: &[Option<Id>]) {
        operands(&mut self.function.expressions[id], |operand| *operand = self.same[operand.index()]);
        let Expression::Load { pointer } = self.function.expressions[id] else { return };
        match self.function.expressions[pointer] {
            Expression::LocalVariable(local) => self.same[id.index()] = held[local.index()].unwrap_or(id),
            Expression::AccessIndex { base, index } if is_whole(self.function, base) => {
                if let Some(base) = local(self.function, base).and_then(|local| held[local]) {
                    self.function.expressions[id] = Expression::AccessIndex { base, index };
                }
            }
            _ => {}
        }
    }
}
