//! The type of each expression.

use naga::proc::{ResolveContext, TypeResolution};
use naga::{Arena, Expression, Function, Module};

use crate::{Id, operands};

/// Unlike naga's `Typifier`, this accepts operands that stand later in the arena than their users.
pub(crate) fn expression_types(module: &Module, function: &Function) -> Vec<TypeResolution> {
    let context = ResolveContext::with_locals(module, &function.local_variables, &function.arguments);
    let mut types = vec![None; function.expressions.len()];
    for (id, _) in function.expressions.iter() {
        resolve(&context, &function.expressions, id, &mut types);
    }
    types.into_iter().flatten().collect()
}

fn resolve(context: &ResolveContext, expressions: &Arena<Expression>, id: Id, types: &mut [Option<TypeResolution>]) {
    if types[id.index()].is_none() {
        operands(&mut expressions[id].clone(), |operand| resolve(context, expressions, *operand, types));
        let known = |operand: Id| Ok(types[operand.index()].as_ref().expect("operands are resolved first"));
        types[id.index()] = Some(context.resolve(&expressions[id], known).expect("the module is valid"));
    }
}
