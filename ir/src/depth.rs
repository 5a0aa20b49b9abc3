//! How far code that recurses over a module has to go, and how large a driver makes it.

use naga::{Function, Module, Statement, TypeInner};

use crate::statements;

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
    let entries = module.entry_points.iter().map(|entry| &entry.function);
    for Function { body, .. } in module.functions.iter().map(|(_, function)| function).chain(entries) {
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
    let entries = module.entry_points.iter().map(|entry| &entry.function);
    for Function { body, expressions, .. } in module.functions.iter().map(|(_, function)| function).chain(entries) {
        let parts = statements(body).map(|(statement, _)| match statement {
            Statement::Call { function, .. } => sizes.get(function.index()).copied().unwrap_or(0),
            _ => 1,
        });
        sizes.push(parts.fold(expressions.len() as u64, u64::saturating_add));
    }
    sizes.split_off(module.functions.len()).into_iter().max().unwrap_or(0)
}
