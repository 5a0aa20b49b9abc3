//! How far code that recurses over a module has to go, and how large a driver makes it.

use naga::{AddressSpace, Expression, Function, Module, Statement, TypeInner};

use crate::statements;
use crate::visit::all_functions;

/// The most levels of blocks and calls around any statement, or of arrays and structs around any type.
pub fn depth(module: &Module) -> usize {
    let mut types: Vec<usize> = Vec::with_capacity(module.types.len());
    for (_, ty) in module.types.iter() {
        let inner = match &ty.inner {
            TypeInner::Array { base, .. } => types.get(base.index()),
            TypeInner::Struct { members, .. } => members.iter().filter_map(|member| types.get(member.ty.index())).max(),
            _ => None,
        };
        types.push(inner.map_or(0, |depth| depth + 1));
    }

    let mut functions: Vec<usize> = Vec::with_capacity(module.functions.len());
    for Function { body, .. } in all_functions(module) {
        let levels = statements(body).map(|(statement, level)| match statement {
            Statement::Call { function, .. } => level + functions.get(function.index()).map_or(0, |depth| depth + 1),
            _ => level,
        });
        functions.push(levels.max().unwrap_or(0));
    }
    types.into_iter().chain(functions).max().unwrap_or(0)
}

/// About how many expressions and statements the largest entry point has once every call is inlined, as drivers do.
pub fn inlined_size(module: &Module) -> u64 {
    let mut sizes: Vec<u64> = Vec::with_capacity(module.functions.len());
    for Function { body, expressions, .. } in all_functions(module) {
        let parts = statements(body).map(|(statement, _)| match statement {
            Statement::Call { function, .. } => sizes.get(function.index()).copied().unwrap_or(0),
            _ => 1,
        });
        sizes.push(parts.fold(expressions.len() as u64, u64::saturating_add));
    }
    sizes.split_off(module.functions.len()).into_iter().max().unwrap_or(0)
}

/// The bytes of the largest variable or value that is in no buffer.
pub fn largest_value(module: &Module) -> u32 {
    let locals = all_functions(module).flat_map(|function| function.local_variables.iter()).map(|(_, local)| local.ty);
    let globals = module.global_variables.iter().map(|(_, global)| global);
    let globals = globals.filter(|global| matches!(global.space, AddressSpace::Private | AddressSpace::WorkGroup));
    let expressions = all_functions(module).map(|function| &function.expressions).chain([&module.global_expressions]);
    let values = expressions.flat_map(|arena| arena.iter()).filter_map(|(_, expression)| match *expression {
        Expression::ZeroValue(ty) | Expression::Compose { ty, .. } => Some(ty),
        _ => None,
    });
    let types = locals.chain(globals.map(|global| global.ty)).chain(values);
    types.map(|ty| module.types[ty].inner.try_size(module.to_ctx()).unwrap_or(u32::MAX)).max().unwrap_or(0)
}
