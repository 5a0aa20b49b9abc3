//! Which parts of a function have an effect.

use naga::{Expression, Function, Statement};

use crate::visit::root;
use crate::{Id, operands, statement_operands, walk};

pub(crate) struct Live {
    pub expressions: Vec<bool>,
    /// For each local variable that is ever read, an expression that points to it.
    pub locals: Vec<Option<Id>>,
}

impl Live {
    /// A store to a local variable counts only if something that counts reads the variable.
    pub fn of(function: &mut Function) -> Self {
        let Function { expressions, local_variables, body, .. } = function;
        let mut live = Self { expressions: vec![false; expressions.len()], locals: vec![None; local_variables.len()] };
        let mut stored = vec![Vec::new(); local_variables.len()];
        let mut pending = Vec::new();
        walk(body, &mut |statement| {
            if let Statement::Store { pointer, value } = *statement
                && let Expression::LocalVariable(local) = expressions[root(expressions, pointer)]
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
