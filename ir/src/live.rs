//! Which parts of a function have an effect.

use naga::{Expression, Function, Statement};

use crate::visit::root;
use crate::{Id, operands, statement_operands, walk};

/// The name of each local variable that holds the condition of an assertion. It counts as read.
pub const ASSERTION: &str = "reglow_assert";

/// What a rewrite keeps of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// Only what bears on the shader's results.
    Effects,
    /// Also each local variable that has a name, though nothing may read it.
    NamedVariables,
}

/// For each expression of a function, whether it bears on the shader's results.
pub fn live_expressions(function: &mut Function) -> Vec<bool> {
    Live::of(function, Keep::Effects).expressions
}

pub(crate) struct Live {
    pub expressions: Vec<bool>,
    /// For each local variable that is ever read, an expression that points to it.
    pub locals: Vec<Option<Id>>,
}

impl Live {
    /// A store to a local variable counts only if something that counts reads the variable.
    pub fn of(function: &mut Function, keep: Keep) -> Self {
        let Function { expressions, local_variables, body, .. } = function;
        let mut live = Self { expressions: vec![false; expressions.len()], locals: vec![None; local_variables.len()] };
        let mut stored = vec![Vec::new(); local_variables.len()];
        let mut pending = Vec::new();
        let is_kept = |name: &str| keep == Keep::NamedVariables || name == ASSERTION;
        walk(body, &mut |statement| {
            if let Statement::Store { pointer, value } = *statement
                && let Expression::LocalVariable(local) = expressions[root(expressions, pointer)]
                && !local_variables[local].name.as_deref().is_some_and(is_kept)
            {
                stored[local.index()].extend([pointer, value]);
            } else {
                statement_operands(statement, |operand| pending.push(*operand));
            }
        });
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut live.expressions[id.index()], true) {
                continue;
            }
            if let Expression::LocalVariable(local) = expressions[id] {
                live.locals[local.index()] = Some(id);
                pending.append(&mut stored[local.index()]);
            }
            operands(&mut expressions[id], |operand| pending.push(*operand));
        }
        live
    }
}
