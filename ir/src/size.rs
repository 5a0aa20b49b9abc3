//! How far code that recurses over a module has to go, and how large a driver makes it.

use naga::{AddressSpace, Expression, Function, Module, Statement, TypeInner};

use crate::statements;
use crate::visit::all_functions;

/// The name of a function, variable or type, if it has one, with a measure of it.
type Measure<'a, T> = (Option<&'a str>, T);

/// For each type, the most levels of arrays and structs in it. Then for each function, callees first, the most levels
/// of blocks and calls around any statement.
pub fn depths(module: &Module) -> impl Iterator<Item = Measure<'_, usize>> {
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
    let type_names = module.types.iter().map(|(_, ty)| ty.name.as_deref());
    type_names.zip(types).chain(all_functions(module).map(|function| function.name.as_deref()).zip(functions))
}

/// For each function, callees first, about how many expressions and statements it has once every call is inlined, as
/// drivers do.
pub fn inlined_sizes(module: &Module) -> impl Iterator<Item = Measure<'_, u64>> {
    let mut sizes: Vec<u64> = Vec::with_capacity(module.functions.len());
    for Function { body, expressions, .. } in all_functions(module) {
        let parts = statements(body).map(|(statement, _)| match statement {
            Statement::Call { function, .. } => sizes.get(function.index()).copied().unwrap_or(0),
            _ => 1,
        });
        sizes.push(parts.fold(expressions.len() as u64, u64::saturating_add));
    }
    all_functions(module).map(|function| function.name.as_deref()).zip(sizes)
}

/// The inlined size of the largest entry point.
pub fn inlined_size(module: &Module) -> u64 {
    inlined_sizes(module).skip(module.functions.len()).map(|(_, size)| size).max().unwrap_or(0)
}

/// The bytes of each variable that is in no buffer, and then those of each value, under the name of its function.
pub fn value_sizes(module: &Module) -> impl Iterator<Item = Measure<'_, u32>> {
    let locals = all_functions(module).flat_map(|function| function.local_variables.iter());
    let locals = locals.map(|(_, local)| (local.name.as_deref(), local.ty));
    let globals = module.global_variables.iter().map(|(_, global)| global);
    let globals = globals.filter(|global| matches!(global.space, AddressSpace::Private | AddressSpace::WorkGroup));
    let arenas = all_functions(module).map(|function| (function.name.as_deref(), &function.expressions));
    let values = arenas.chain([(None, &module.global_expressions)]).flat_map(|(name, arena)| {
        arena.iter().filter_map(move |(_, expression)| match *expression {
            Expression::ZeroValue(ty) | Expression::Compose { ty, .. } => Some((name, ty)),
            _ => None,
        })
    });
    let types = locals.chain(globals.map(|global| (global.name.as_deref(), global.ty))).chain(values);
    types.map(|(name, ty)| (name, module.types[ty].inner.try_size(module.to_ctx()).unwrap_or(u32::MAX)))
}
