//! Where each value of a module may come from, through variables and calls. The order of statements is ignored.

use naga::{Block, Expression, Function, Module, Statement};
use rustc_hash::FxHashMap;

use crate::visit::{all_functions, blocks, root};
use crate::{Id, operands};

/// Something that holds a value. A function goes by its index, with entry points last.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Holder {
    Expression(usize, Id),
    Local(usize, usize),
    Argument(usize, u32),
    /// What a function stores through an argument that is a pointer.
    Output(usize, u32),
    Result(usize),
    Global(usize),
}

pub(super) struct Sources<'a> {
    pub functions: Vec<&'a Function>,
    /// For each holder that is no expression, the holders whose values it may be given.
    assigned: FxHashMap<Holder, Vec<Holder>>,
    /// For the same holders, the conditions that decide which assignment comes last.
    pub conditions: FxHashMap<Holder, Vec<Holder>>,
}

impl<'a> Sources<'a> {
    pub fn of(module: &'a Module) -> Self {
        let (assigned, conditions) = Default::default();
        let mut sources = Self { functions: all_functions(module).collect(), assigned, conditions };
        for (index, function) in all_functions(module).enumerate() {
            sources.read(index, &function.body, &mut Vec::new());
        }
        sources
    }

    pub fn expression(&self, holder: Holder) -> Option<&'a Expression> {
        match holder {
            Holder::Expression(function, id) => Some(&self.functions[function].expressions[id]),
            _ => None,
        }
    }

    /// The holders whose numbers `holder` may have unchanged, or `None` if it computes new ones.
    pub fn copied(&self, holder: Holder) -> Option<Vec<Holder>> {
        let Holder::Expression(function, id) = holder else {
            return Some(self.assigned.get(&holder).cloned().unwrap_or_default());
        };
        let here = |id| Holder::Expression(function, id);
        Some(match self.functions[function].expressions[id] {
            Expression::Compose { ref components, .. } => components.iter().copied().map(here).collect(),
            Expression::Load { pointer: from }
            | Expression::Access { base: from, .. }
            | Expression::AccessIndex { base: from, .. }
            | Expression::Splat { value: from, .. }
            | Expression::Swizzle { vector: from, .. } => vec![here(from)],
            Expression::Select { accept, reject, .. } => vec![here(accept), here(reject)],
            Expression::LocalVariable(local) => vec![Holder::Local(function, local.index())],
            Expression::GlobalVariable(global) => vec![Holder::Global(global.index())],
            Expression::FunctionArgument(index) => {
                vec![Holder::Argument(function, index), Holder::Output(function, index)]
            }
            Expression::CallResult(callee) => vec![Holder::Result(callee.index())],
            _ => return None,
        })
    }

    /// Every holder that goes into the value of `holder`.
    pub fn inputs(&self, holder: Holder) -> Vec<Holder> {
        let mut inputs = Vec::new();
        if let Holder::Expression(function, id) = holder {
            let mut expression = self.functions[function].expressions[id].clone();
            operands(&mut expression, |operand| inputs.push(Holder::Expression(function, *operand)));
        }
        if inputs.is_empty() { self.copied(holder).unwrap_or_default() } else { inputs }
    }

    /// `conditions` are those that decide whether, or how often, `block` runs.
    fn read(&mut self, function: usize, block: &Block, conditions: &mut Vec<Holder>) {
        let here = |id| Holder::Expression(function, id);
        let outer = conditions.len();
        for statement in block {
            match *statement {
                Statement::Store { pointer, value } => {
                    self.assign(self.target(function, pointer), here(value), conditions);
                }
                Statement::Return { value: Some(value) } => {
                    self.assign(Some(Holder::Result(function)), here(value), conditions);
                }
                Statement::Call { function: callee, ref arguments, .. } => {
                    for (at, &value) in (0..).zip(arguments) {
                        self.assign(Some(Holder::Argument(callee.index(), at)), here(value), &[]);
                        let output = Holder::Output(callee.index(), at);
                        if self.assigned.contains_key(&output) {
                            self.assign(self.target(function, value), output, conditions);
                        }
                    }
                }
                _ => {}
            }
            let before = conditions.len();
            match statement {
                Statement::If { condition, .. } | Statement::Switch { selector: condition, .. } => {
                    conditions.push(here(*condition));
                }
                Statement::Loop { body, break_if, .. } => {
                    let tests = body.iter().filter_map(|statement| match statement {
                        Statement::If { condition, .. } => Some(*condition),
                        _ => None,
                    });
                    conditions.extend(tests.take(1).chain(*break_if).map(here));
                }
                _ => {}
            }
            blocks(statement).for_each(|inner| self.read(function, inner, conditions));
            conditions.truncate(before);
        }
        conditions.truncate(outer);
    }

    fn target(&self, function: usize, pointer: Id) -> Option<Holder> {
        let expressions = &self.functions[function].expressions;
        match expressions[root(expressions, pointer)] {
            Expression::LocalVariable(local) => Some(Holder::Local(function, local.index())),
            Expression::GlobalVariable(global) => Some(Holder::Global(global.index())),
            Expression::FunctionArgument(index) => Some(Holder::Output(function, index)),
            _ => None,
        }
    }

    fn assign(&mut self, to: Option<Holder>, from: Holder, conditions: &[Holder]) {
        let Some(to) = to else { return };
        self.assigned.entry(to).or_default().push(from);
        if !conditions.is_empty() {
            self.conditions.entry(to).or_default().extend(conditions);
        }
    }
}
