//! Making a function without minding its `Emit` statements.

use naga::{Binding, Block, Expression, Function, Interpolation, Sampling, Span, Statement};

use crate::Id;

pub struct Builder {
    /// Its body is the block being built.
    pub function: Function,
    /// Given to whatever is added.
    pub span: Span,
    /// How many expressions need no further `Emit`.
    emitted: usize,
}

impl Builder {
    /// Goes on from the end of `function`'s body.
    pub fn new(function: Function) -> Self {
        Self { emitted: function.expressions.len(), function, span: Span::UNDEFINED }
    }

    /// Evaluates `expression` here.
    pub fn add(&mut self, expression: Expression) -> Id {
        if expression.needs_pre_emit() || is_result(&expression) {
            self.emit();
            self.emitted += 1;
        }
        self.function.expressions.append(expression, self.span)
    }

    pub fn push(&mut self, statement: Statement) {
        self.emit();
        self.function.body.push(statement, self.span);
    }

    /// Builds on `block` from now on, and gives back the block so far.
    pub fn swap(&mut self, block: Block) -> Block {
        self.emit();
        std::mem::replace(&mut self.function.body, block)
    }

    pub fn finish(mut self) -> Function {
        self.emit();
        self.function
    }

    fn emit(&mut self) {
        let Function { expressions, body, .. } = &mut self.function;
        if self.emitted < expressions.len() {
            body.push(Statement::Emit(expressions.range_from(self.emitted)), self.span);
            self.emitted = expressions.len();
        }
    }
}

/// Whether a statement, and not an `Emit`, gives `expression` its value.
pub(crate) fn is_result(expression: &Expression) -> bool {
    use Expression::*;
    matches!(
        expression,
        CallResult(_)
            | AtomicResult { .. }
            | WorkGroupUniformLoadResult { .. }
            | RayQueryProceedResult
            | SubgroupBallotResult
            | SubgroupOperationResult { .. }
    )
}

/// The binding of a colour, or of a varying with the usual interpolation.
pub fn smooth_location(location: u32) -> Binding {
    let (interpolation, sampling) = (Some(Interpolation::Perspective), Some(Sampling::Center));
    Binding::Location { location, interpolation, sampling, blend_src: None, per_primitive: false }
}
