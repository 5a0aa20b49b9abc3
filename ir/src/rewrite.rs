//! Replacing a function's expressions with any number of others.

use naga::{Arena, Block, Expression, Function, Span, Statement};

use crate::builder::is_result;
use crate::live::{Keep, Live};
use crate::{Builder, Id, operands, statement_operands};

/// Metal's compiler refuses brackets more than 256 deep, and naga's writers recurse into them.
const MAX_INLINE_DEPTH: u8 = 48;

/// Builds `function` anew, in the order of its statements.
///
/// `replace` gets each expression under its old handle, with its operands already new, and adds what stands for it.
/// Those that need no `Emit`, such as literals and variables, come once for each use. Initialisers of local variables
/// become stores, and whatever has no effect is left out.
pub fn rewrite(function: &mut Function, replace: impl FnMut(&mut Builder, Id, Expression) -> Id) {
    rewrite_keeping(Keep::Effects, function, replace);
}

/// As [`rewrite`], with a choice of what is left out.
pub fn rewrite_keeping(keep: Keep, function: &mut Function, replace: impl FnMut(&mut Builder, Id, Expression) -> Id) {
    let live = Live::of(function, keep);
    let (old, body) = (function.expressions.take(), std::mem::take(&mut function.body));
    function.named_expressions.clear();
    let locals = function.local_variables.iter_mut().zip(&live.locals);
    let initial: Vec<_> = locals.filter_map(|((_, local), pointer)| pointer.zip(local.init.take())).collect();

    let builder = Builder::new(std::mem::take(function));
    let mut rewriter = Rewriter { new: vec![None; old.len()], old, live: live.expressions, builder, replace };
    for (pointer, value) in initial {
        let (pointer, value) = (rewriter.operand(pointer), rewriter.operand(value));
        rewriter.builder.span = Span::UNDEFINED;
        rewriter.builder.push(Statement::Store { pointer, value });
    }
    rewriter.statements(body);
    *function = rewriter.builder.finish();
    name_deep_expressions(function);
}

struct Rewriter<F> {
    old: Arena<Expression>,
    new: Vec<Option<Id>>,
    live: Vec<bool>,
    builder: Builder,
    replace: F,
}

impl<F: FnMut(&mut Builder, Id, Expression) -> Id> Rewriter<F> {
    fn operand(&mut self, old: Id) -> Id {
        if let Some(new) = self.new[old.index()] {
            return new;
        }
        let mut expression = self.old[old].clone();
        operands(&mut expression, |operand| *operand = self.operand(*operand));
        let once = is_result(&expression);
        self.builder.span = self.old.get_span(old);
        let new = (self.replace)(&mut self.builder, old, expression);
        self.new[old.index()] = once.then_some(new);
        new
    }

    fn statements(&mut self, block: Block) {
        for (mut statement, span) in block.span_into_iter() {
            match statement {
                Statement::Emit(range) => {
                    for old in range {
                        if self.live[old.index()] {
                            self.new[old.index()] = Some(self.operand(old));
                        }
                    }
                    continue;
                }
                Statement::Store { pointer, .. } if !self.live[pointer.index()] => continue,
                // Its condition is evaluated at the end of `continuing`.
                Statement::Loop { .. } => {}
                _ => statement_operands(&mut statement, |operand| *operand = self.operand(*operand)),
            }
            match &mut statement {
                Statement::Block(block) => self.nested(block, None),
                Statement::If { accept, reject, .. } => {
                    self.nested(accept, None);
                    self.nested(reject, None);
                }
                Statement::Loop { body, continuing, break_if } => {
                    self.nested(body, None);
                    self.nested(continuing, break_if.as_mut());
                }
                Statement::Switch { cases, .. } => cases.iter_mut().for_each(|case| self.nested(&mut case.body, None)),
                _ => {}
            }
            self.builder.span = span;
            self.builder.push(statement);
        }
    }

    fn nested(&mut self, block: &mut Block, last: Option<&mut Id>) {
        let outer = self.builder.swap(Block::new());
        self.statements(std::mem::take(block));
        if let Some(last) = last {
            *last = self.operand(*last);
        }
        *block = self.builder.swap(outer);
    }
}

/// Writers of source text give a named expression a variable, which cuts long chains short.
fn name_deep_expressions(function: &mut Function) {
    let mut depths: Vec<u8> = Vec::with_capacity(function.expressions.len());
    for (id, expression) in function.expressions.iter_mut() {
        let mut depth = 0;
        operands(expression, |operand| depth = depth.max(depths[operand.index()].saturating_add(1)));
        // An access may be a pointer, which no variable can hold.
        if depth >= MAX_INLINE_DEPTH
            && !matches!(expression, Expression::Access { .. } | Expression::AccessIndex { .. })
        {
            function.named_expressions.insert(id, "part".into());
            depth = 0;
        }
        depths.push(depth);
    }
}
