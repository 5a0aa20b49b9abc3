//! Which parts of its variables a function reads.

use naga::{Expression, Function, Handle, Statement};
use reglow_ir::{live_expressions, operands, statement_operands, walk};

/// A use of a global variable or an argument.
pub(crate) struct Use {
    /// The expression of the variable or argument itself.
    pub variable: Expression,
    /// The constant indices that narrow it: those of `u.lamps[2]` may be 0, 2.
    pub path: Vec<u32>,
    /// The expression that `path` ends at.
    pub part: Handle<Expression>,
}

/// The uses in one function, in the order of its expressions.
pub(crate) struct Uses {
    /// Those that bear on what the shader does.
    pub live: Vec<Use>,
    /// Those that only lead to variables which nothing reads.
    pub dead: Vec<Use>,
    /// For each expression, whether it bears on what the shader does.
    pub is_live: Vec<bool>,
}

impl Uses {
    pub fn of(function: &mut Function) -> Self {
        let is_live = live_expressions(function);
        // For each expression: whether dead code takes it whole, and whether live code does.
        let mut taken = vec![[false; 2]; function.expressions.len()];
        walk(&mut function.body, &mut |statement| {
            let is_dead = matches!(*statement, Statement::Store { pointer, .. } if !is_live[pointer.index()]);
            statement_operands(statement, |operand| taken[operand.index()][usize::from(!is_dead)] = true);
        });
        for (handle, expression) in function.expressions.iter_mut() {
            if !matches!(expression, Expression::AccessIndex { .. }) {
                operands(expression, |operand| taken[operand.index()][usize::from(is_live[handle.index()])] = true);
            }
        }
        let (mut live, mut dead) = (Vec::new(), Vec::new());
        for (part, mut expression) in function.expressions.iter() {
            let uses = match taken[part.index()] {
                [_, true] => &mut live,
                [true, false] => &mut dead,
                [false, false] => continue,
            };
            let mut path = Vec::new();
            while let Expression::AccessIndex { base, index } = *expression {
                path.push(index);
                expression = &function.expressions[base];
            }
            if matches!(expression, Expression::GlobalVariable(_) | Expression::FunctionArgument(_)) {
                path.reverse();
                uses.push(Use { variable: expression.clone(), path, part });
            }
        }
        Self { live, dead, is_live }
    }
}
