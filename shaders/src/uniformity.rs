//! Finds barriers that only some invocations of a workgroup reach.
//!
//! naga accepts them, but a browser refuses them and a GPU may hang on them. As in WGSL's own analysis, a value varies
//! if it comes from an invocation's id or from shared memory, and control varies after a branch on such a value. Unlike
//! there, a variable varies everywhere once anything that varies is stored in it.

use naga::{
    AddressSpace, Binding, Block, BuiltIn, Expression, Function, Handle, Module, Span, Statement, StorageAccess,
    TypeInner,
};
use reglow_protocol::{Diagnostic, Severity};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::entry::Fault;
use crate::select::Chosen;

pub(crate) fn check_barriers(chosen: &Chosen) -> Option<Diagnostic> {
    let (module, code) = (&chosen.prepared().module, &chosen.loaded.code);
    let entry = &module.entry_points[0].function;
    let functions = module.functions.iter().map(|(_, function)| function).chain([entry]);
    functions
        .flat_map(|function| reglow_ir::statements(&function.body))
        .find(|(statement, _)| is_barrier(statement))?;

    let mut analysis = Analysis { module, globals: FxHashSet::default(), calls: FxHashMap::default(), barrier: None };
    let arguments = Vec::from_iter(entry.arguments.iter().map(|argument| varies(&argument.binding)));
    let mut known = usize::MAX;
    while std::mem::replace(&mut known, analysis.globals.len()) != analysis.globals.len() {
        analysis.calls.clear();
        analysis.function(entry, &arguments, false);
    }
    let line = reglow_ir::position(analysis.barrier?).and_then(|offset| code.parsed.lines.at(offset));
    let message =
        "only some invocations of a workgroup may reach this barrier, so browsers refuse it and a GPU may hang";
    let found = match line.and_then(|line| code.lines.start(line)) {
        Some(start) => chosen.loaded.source.error(start..start + 1, message),
        None => chosen.loaded.locate(&Fault::whole(message.into())),
    };
    let hint = "move it out of the branch or loop, and above any `return` that depends on the invocation";
    Some(Diagnostic { severity: Severity::Warning, ..found.with_hint(hint) })
}

fn is_barrier(statement: &Statement) -> bool {
    matches!(statement, Statement::ControlBarrier(_) | Statement::WorkGroupUniformLoad { .. })
}

fn varies(input: &Option<Binding>) -> bool {
    !matches!(
        input,
        Some(Binding::BuiltIn(
            BuiltIn::WorkGroupId | BuiltIn::NumWorkGroups | BuiltIn::SubgroupSize | BuiltIn::NumSubgroups
        ))
    )
}

struct Analysis<'a> {
    module: &'a Module,
    /// The private variables that vary.
    globals: FxHashSet<Handle<naga::GlobalVariable>>,
    /// By a function, which arguments vary and whether control does: what a call gives back.
    calls: FxHashMap<(Handle<Function>, Vec<bool>, bool), Effects>,
    barrier: Option<Span>,
}

/// Whether a function's result varies, and what each of its pointer arguments points to afterwards.
type Effects = (bool, Vec<bool>);

/// Whether control varies because some invocations have left by `return`, by `break` or by `continue`.
#[derive(Clone, Copy, Default)]
struct Exits {
    function: bool,
    of_loop: bool,
    turn: bool,
}

struct Frame<'a> {
    function: &'a Function,
    /// The expressions that vary. A variable's or an argument's is there if its content does.
    varying: FxHashSet<Handle<Expression>>,
    arguments: Vec<bool>,
    locals: FxHashSet<Handle<naga::LocalVariable>>,
    result: bool,
}

impl<'a> Analysis<'a> {
    fn function(&mut self, function: &'a Function, arguments: &[bool], is_divergent: bool) -> Effects {
        let (varying, locals) = Default::default();
        let mut frame = Frame { function, varying, arguments: arguments.to_vec(), locals, result: false };
        let mut known = usize::MAX;
        while std::mem::replace(&mut known, frame.varying.len() + frame.locals.len())
            != frame.varying.len() + frame.locals.len()
        {
            for (handle, expression) in function.expressions.iter() {
                if self.varies(&frame, expression) {
                    frame.varying.insert(handle);
                }
            }
            self.block(&mut frame, &function.body, is_divergent);
        }
        (frame.result, frame.arguments)
    }

    fn varies(&self, frame: &Frame, expression: &Expression) -> bool {
        match *expression {
            Expression::FunctionArgument(index) => frame.arguments[index as usize],
            Expression::LocalVariable(local) => frame.locals.contains(&local),
            Expression::GlobalVariable(global) => match self.module.global_variables[global].space {
                AddressSpace::WorkGroup => true,
                AddressSpace::Storage { access } => access.contains(StorageAccess::STORE),
                _ => self.globals.contains(&global),
            },
            Expression::AtomicResult { .. }
            | Expression::SubgroupBallotResult
            | Expression::SubgroupOperationResult { .. } => true,
            Expression::ArrayLength(_) => false,
            // The entry point's inputs may be the members of a struct.
            Expression::AccessIndex { base, index }
                if let Expression::FunctionArgument(at) = frame.function.expressions[base]
                    && let TypeInner::Struct { members, .. } =
                        &self.module.types[frame.function.arguments[at as usize].ty].inner
                    && !varies(&members[index as usize].binding) =>
            {
                false
            }
            _ => {
                let mut any = false;
                reglow_ir::operands(&mut expression.clone(), |operand| any |= frame.varying.contains(operand));
                any
            }
        }
    }

    fn taint(&mut self, frame: &mut Frame, pointer: Handle<Expression>) {
        match frame.function.expressions[reglow_ir::root(&frame.function.expressions, pointer)] {
            Expression::LocalVariable(local) => drop(frame.locals.insert(local)),
            Expression::GlobalVariable(global) => drop(self.globals.insert(global)),
            Expression::FunctionArgument(index) => frame.arguments[index as usize] = true,
            _ => {}
        }
    }

    fn block(&mut self, frame: &mut Frame<'a>, block: &Block, is_divergent: bool) -> Exits {
        let mut exits = Exits::default();
        for (statement, span) in block.span_iter() {
            let is_divergent = is_divergent || exits.function || exits.of_loop || exits.turn;
            let mut inner = Vec::new();
            match statement {
                _ if is_barrier(statement) && is_divergent => drop(self.barrier.get_or_insert(*span)),
                Statement::Block(block) => inner.push(self.block(frame, block, is_divergent)),
                Statement::If { condition, accept, reject } => {
                    let splits = is_divergent || frame.varying.contains(condition);
                    inner.extend([accept, reject].map(|block| self.block(frame, block, splits)));
                }
                Statement::Switch { selector, cases } => {
                    let splits = is_divergent || frame.varying.contains(selector);
                    // A `break` here leaves only the switch.
                    inner.extend(
                        cases.iter().map(|case| Exits { of_loop: false, ..self.block(frame, &case.body, splits) }),
                    );
                }
                Statement::Loop { body, continuing, break_if } => {
                    let first = self.block(frame, body, is_divergent);
                    let splits =
                        first.function || first.of_loop || break_if.is_some_and(|it| frame.varying.contains(&it));
                    if splits && !is_divergent {
                        self.block(frame, body, true);
                    }
                    self.block(frame, continuing, is_divergent || splits);
                    exits.function |= first.function;
                }
                Statement::Break => exits.of_loop |= is_divergent,
                Statement::Continue => exits.turn |= is_divergent,
                Statement::Return { value } => {
                    exits.function |= is_divergent;
                    frame.result |= is_divergent || value.is_some_and(|value| frame.varying.contains(&value));
                }
                &Statement::Store { pointer, value } if is_divergent || frame.varying.contains(&value) => {
                    self.taint(frame, pointer)
                }
                Statement::Call { function, arguments, result } => {
                    let key = (
                        *function,
                        Vec::from_iter(arguments.iter().map(|it| frame.varying.contains(it))),
                        is_divergent,
                    );
                    let known = self.calls.get(&key).cloned();
                    let effects =
                        known.unwrap_or_else(|| self.function(&self.module.functions[*function], &key.1, is_divergent));
                    frame.varying.extend(result.filter(|_| effects.0));
                    for ((&argument, before), after) in arguments.iter().zip(&key.1).zip(&effects.1) {
                        if after != before {
                            self.taint(frame, argument);
                        }
                    }
                    self.calls.insert(key, effects);
                }
                _ => {}
            }
            for Exits { function, of_loop, turn } in inner {
                exits = Exits {
                    function: exits.function | function,
                    of_loop: exits.of_loop | of_loop,
                    turn: exits.turn | turn,
                };
            }
        }
        exits
    }
}
