//! Statements taken apart into straight pieces and the jumps between them.

use naga::{Block, Expression, Function, Handle, Literal, Module, Scalar, Span, Statement, SwitchValue, TypeInner};

use super::inline::copy_body;
use super::{Sketch, emit, when};
use crate::Id;
use crate::edit::scalar_type;
use crate::visit::{blocks, blocks_mut, contains};

/// The first pieces of every graph are the ways out of its statements. They are followed by the way in.
pub(super) const END: usize = 0;
pub(super) const BREAK: usize = 1;
pub(super) const CONTINUE: usize = 2;
pub(super) const RETURN: usize = 3;
pub(super) const START: usize = 4;

#[derive(Default)]
pub(super) struct Piece {
    pub body: Block,
    pub exit: Exit,
    /// Whether it was part of a loop that had no other opened loop inside it.
    pub is_innermost: bool,
}

#[derive(Default)]
pub(super) enum Exit {
    /// Control leaves the graph, or never gets here.
    #[default]
    None,
    Jump(usize),
    Branch(Id, [usize; 2], Span),
    Switch(Id, Vec<(SwitchValue, usize)>, Span),
    /// Makes the shared call, and then goes to this piece.
    Call(usize),
}

/// What to take apart. An `if` or a `switch` that a jump leaves is taken apart in any case.
pub(crate) struct Policy<'a> {
    pub opens: &'a dyn Fn(&Statement) -> bool,
    pub inlines: &'a dyn Fn(Handle<Function>) -> bool,
}

/// One call that stands for all the calls of a function. Its arguments and its result pass through variables.
pub(crate) struct SharedCall {
    pub(super) callee: Handle<Function>,
    /// Each argument's variable, and whether the callee takes a pointer to it.
    pub(super) arguments: Vec<(Id, bool)>,
    pub(super) result: Option<Id>,
}

impl SharedCall {
    pub fn new(module: &Module, caller: &mut Function, callee: Handle<Function>) -> Self {
        let Function { arguments, result, .. } = &module.functions[callee];
        let arguments = arguments.iter().map(|argument| match module.types[argument.ty].inner {
            TypeInner::Pointer { base, .. } => (caller.local(base), true),
            _ => (caller.local(argument.ty), false),
        });
        Self { callee, arguments: arguments.collect(), result: result.as_ref().map(|result| caller.local(result.ty)) }
    }
}

/// Where each kind of jump goes, and the variable that takes a returned value.
#[derive(Clone, Copy)]
struct Targets {
    on_break: usize,
    on_continue: usize,
    on_return: usize,
    result: Option<Id>,
}

pub(crate) struct Graph<'a> {
    pub(super) module: &'a mut Module,
    pub(super) function: &'a mut Function,
    pub(super) shared: Option<SharedCall>,
    pub(super) pieces: Vec<Piece>,
    /// The functions whose expressions were appended to those of `function`, each with the index of its first.
    pub inlined: Vec<(Handle<Function>, usize)>,
    policy: Policy<'a>,
    /// The piece that is being filled.
    current: usize,
}

impl<'a> Graph<'a> {
    /// `block` is part of `function`, which has been taken out of `module`.
    pub fn new(
        module: &'a mut Module,
        function: &'a mut Function,
        block: Block,
        policy: Policy<'a>,
        shared: Option<SharedCall>,
    ) -> Self {
        let result = function.result.as_ref().map(|result| result.ty).map(|ty| function.local(ty));
        let leave = Statement::Return { value: result.map(|pointer| function.load(pointer)) };
        let bodies = [vec![], vec![Statement::Break], vec![Statement::Continue], vec![leave], vec![]];
        let pieces = bodies.map(|body| Piece { body: Block::from_vec(body), ..Piece::default() }).into();
        let mut graph = Self { module, function, shared, pieces, inlined: Vec::new(), policy, current: START };
        graph.read(block, Targets { on_break: BREAK, on_continue: CONTINUE, on_return: RETURN, result });
        graph.pieces[graph.current].exit = Exit::Jump(END);
        graph
    }

    fn piece(&mut self) -> usize {
        self.pieces.push(Piece::default());
        self.pieces.len() - 1
    }

    fn push(&mut self, statement: Statement, span: Span) {
        self.pieces[self.current].body.push(statement, span);
    }

    /// Ends the current piece, and goes on with `next`.
    fn close(&mut self, exit: Exit, next: usize) {
        self.pieces[self.current].exit = exit;
        self.current = next;
    }

    fn jump(&mut self, target: usize) {
        let unreachable = self.piece();
        self.close(Exit::Jump(target), unreachable);
    }

    fn read(&mut self, block: Block, targets: Targets) {
        for (statement, span) in block.span_into_iter() {
            let is_opened = (self.policy.opens)(&statement);
            match statement {
                Statement::Break => self.jump(targets.on_break),
                Statement::Continue => self.jump(targets.on_continue),
                Statement::Return { value } => {
                    if let Some((pointer, value)) = targets.result.zip(value) {
                        self.push(Statement::Store { pointer, value }, span);
                    }
                    self.jump(targets.on_return);
                }
                Statement::Call { function, arguments, result } => self.call(function, arguments, result, span),
                Statement::Block(block) => self.read(block, targets),
                Statement::Loop { .. } if !is_opened => self.whole_loop(statement, span, targets),
                _ if !is_opened && !jumps_out(&statement, false) => self.push(statement, span),
                Statement::If { condition, accept, reject } => {
                    let [yes, no, after] = [(); 3].map(|()| self.piece());
                    self.close(Exit::Branch(condition, [yes, no], span), yes);
                    self.read(accept, targets);
                    self.close(Exit::Jump(after), no);
                    self.read(reject, targets);
                    self.close(Exit::Jump(after), after);
                }
                Statement::Switch { selector, cases } => {
                    let starts: Vec<_> = (0..=cases.len()).map(|_| self.piece()).collect();
                    let (after, values) = (starts[cases.len()], cases.iter().map(|case| case.value));
                    self.close(Exit::Switch(selector, values.zip(starts.clone()).collect(), span), starts[0]);
                    for (case, &next) in cases.into_iter().zip(&starts[1..]) {
                        self.read(case.body, Targets { on_break: after, ..targets });
                        self.close(Exit::Jump(if case.fall_through { next } else { after }), next);
                    }
                }
                Statement::Loop { body, continuing, break_if } => {
                    let [head, on_continue, on_break] = [(); 3].map(|()| self.piece());
                    self.close(Exit::Jump(head), head);
                    self.read(body, Targets { on_break, on_continue, ..targets });
                    self.close(Exit::Jump(on_continue), on_continue);
                    self.read(continuing, targets);
                    let exit = break_if.map(|condition| Exit::Branch(condition, [on_break, head], Span::UNDEFINED));
                    self.close(exit.unwrap_or(Exit::Jump(head)), on_break);
                    if self.pieces[head..].iter().all(|piece| !piece.is_innermost) {
                        self.pieces[head..].iter_mut().for_each(|piece| piece.is_innermost = true);
                        self.pieces[on_break].is_innermost = false;
                    }
                }
                other => self.push(other, span),
            }
        }
    }

    fn call(&mut self, callee: Handle<Function>, arguments: Vec<Id>, result: Option<Id>, span: Span) {
        let variable = if let Some(shared) = self.shared.as_ref().filter(|shared| shared.callee == callee) {
            let (variables, variable) = (shared.arguments.clone(), shared.result);
            for (&(pointer, is_pointer), &argument) in variables.iter().zip(&arguments) {
                let value = if is_pointer { self.function.load(argument) } else { argument };
                self.push(Statement::Store { pointer, value }, span);
            }
            let after = self.piece();
            self.close(Exit::Call(after), after);
            for (&(variable, _), &pointer) in
                variables.iter().zip(&arguments).filter(|((_, is_pointer), _)| *is_pointer)
            {
                let value = self.function.load(variable);
                self.push(Statement::Store { pointer, value }, span);
            }
            variable
        } else if (self.policy.inlines)(callee) {
            self.inlined.push((callee, self.function.expressions.len()));
            let body = copy_body(self.function, &self.module.functions[callee], &arguments);
            let variable = self.module.functions[callee].result.as_ref().map(|result| self.function.local(result.ty));
            let after = self.piece();
            self.read(body, Targets { on_break: after, on_continue: after, on_return: after, result: variable });
            self.close(Exit::Jump(after), after);
            variable
        } else {
            return self.push(Statement::Call { function: callee, arguments, result }, span);
        };
        if let Some((result, pointer)) = result.zip(variable) {
            self.function.expressions[result] = Expression::Load { pointer };
            self.push(emit(result), span);
        }
    }

    /// Adds a loop as it is, except that a `return` in it breaks out, and then jumps.
    fn whole_loop(&mut self, mut statement: Statement, span: Span, targets: Targets) {
        if !returns(&statement) {
            return self.push(statement, span);
        }
        let flag = self.function.local(scalar_type(self.module, Scalar::BOOL));
        blocks_mut(&mut statement).for_each(|block| self.break_instead(block, flag, targets.result));
        let reset = self.function.store(flag, Literal::Bool(false));
        self.push(reset, Span::UNDEFINED);
        self.push(statement, span);
        let (has_returned, after) = (self.function.load(flag), self.piece());
        self.close(Exit::Branch(has_returned, [targets.on_return, after], Span::UNDEFINED), after);
    }

    fn break_instead(&mut self, block: &mut Block, flag: Id, result: Option<Id>) {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            if let Statement::Return { value } = statement {
                block.extend(result.zip(value).map(|(pointer, value)| (Statement::Store { pointer, value }, span)));
                block.push(self.function.store(flag, Literal::Bool(true)), Span::UNDEFINED);
                return block.push(Statement::Break, span);
            }
            let swallows =
                matches!(statement, Statement::Loop { .. } | Statement::Switch { .. }) && returns(&statement);
            blocks_mut(&mut statement).for_each(|inner| self.break_instead(inner, flag, result));
            block.push(statement, span);
            if swallows {
                block.push(when(self.function.load(flag), Block::from_vec(vec![Statement::Break])), Span::UNDEFINED);
            }
        }
    }
}

fn returns(statement: &Statement) -> bool {
    contains(statement, &|inner| matches!(inner, Statement::Return { .. }))
}

/// Whether a jump may leave `statement`. In a `switch`, a `break` only ends that.
fn jumps_out(statement: &Statement, is_in_switch: bool) -> bool {
    match statement {
        Statement::Break => !is_in_switch,
        Statement::Continue | Statement::Return { .. } => true,
        Statement::Loop { .. } => returns(statement),
        _ => {
            let is_in_switch = is_in_switch || matches!(statement, Statement::Switch { .. });
            blocks(statement).flatten().any(|inner| jumps_out(inner, is_in_switch))
        }
    }
}
