//! Which parts of its variables a function reads.

use naga::{Expression, Function};
use reglow_ir::{operands, statement_operands, walk};

/// Each use of a global variable or an argument, with the constant indices that narrow it: `u.lamps[2]` is `u`, 0, 2.
/// The function has no dead code.
pub(crate) fn uses(function: &mut Function) -> Vec<(Expression, Vec<u32>)> {
    let mut whole = vec![false; function.expressions.len()];
    walk(&mut function.body, &mut |statement| statement_operands(statement, |id| whole[id.index()] = true));
    for (_, expression) in function.expressions.iter_mut() {
        if !matches!(expression, Expression::AccessIndex { .. }) {
            operands(expression, |id| whole[id.index()] = true);
        }
    }
    let used = function.expressions.iter().filter(|(id, _)| whole[id.index()]);
    used.filter_map(|(_, mut expression)| {
        let mut path = Vec::new();
        while let Expression::AccessIndex { base, index } = *expression {
            path.push(index);
            expression = &function.expressions[base];
        }
        path.reverse();
        let is_variable = matches!(expression, Expression::GlobalVariable(_) | Expression::FunctionArgument(_));
        is_variable.then(|| (expression.clone(), path))
    })
    .collect()
}
