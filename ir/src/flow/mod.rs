//! Rebuilding control flow. A run of statements becomes a [`Graph`] of straight pieces, and is then laid out again with
//! a variable that says which piece runs next.
//!
//! These steps move statements with no regard for scope, and add expressions without an `Emit`: such an expression is
//! evaluated wherever it is used. [`repair`] makes a valid function of the result.

mod flatten;
mod graph;
mod inline;
mod layout;
mod repair;

use naga::{BinaryOperator, Expression, Function, Handle, Literal, LocalVariable, Span, Statement, Type};

pub use flatten::flatten;
pub(crate) use graph::{Graph, Policy, SharedCall};
pub use inline::inline_many_calls;
pub(crate) use inline::{inline_short, is_short};
pub(crate) use repair::repair;

use crate::Id;

/// Ways to add expressions that are evaluated where they are used.
pub(crate) trait Sketch {
    fn add(&mut self, expression: Expression) -> Id;

    /// A pointer to a new variable.
    fn local(&mut self, ty: Handle<Type>) -> Id;

    fn load(&mut self, pointer: Id) -> Id {
        self.add(Expression::Load { pointer })
    }

    fn literal(&mut self, literal: Literal) -> Id {
        self.add(Expression::Literal(literal))
    }

    fn binary(&mut self, left: Id, op: BinaryOperator, right: Id) -> Id {
        self.add(Expression::Binary { op, left, right })
    }

    fn store(&mut self, pointer: Id, literal: Literal) -> Statement {
        Statement::Store { pointer, value: self.literal(literal) }
    }

    /// Compares the variable at `pointer` with a literal.
    fn test(&mut self, pointer: Id, op: BinaryOperator, literal: Literal) -> Id {
        let (left, right) = (self.load(pointer), self.literal(literal));
        self.binary(left, op, right)
    }
}

impl Sketch for Function {
    fn add(&mut self, expression: Expression) -> Id {
        self.expressions.append(expression, Span::UNDEFINED)
    }

    fn local(&mut self, ty: Handle<Type>) -> Id {
        let local = self.local_variables.append(LocalVariable { name: None, ty, init: None }, Span::UNDEFINED);
        self.add(Expression::LocalVariable(local))
    }
}

/// An `if` without an `else`.
pub(crate) fn when(condition: Id, accept: naga::Block) -> Statement {
    Statement::If { condition, accept, reject: naga::Block::new() }
}

/// The statement that evaluates one expression.
pub(crate) fn emit(id: Id) -> Statement {
    Statement::Emit(naga::Range::new_from_bounds(id, id))
}
