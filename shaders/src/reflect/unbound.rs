//! Variables that nothing reads, and whose values would need something that the stage is not given.
//!
//! A stage is given only the uniforms, textures, buffers and inputs that bear on what it does. A debugger must not show
//! a value that was computed from zeros in their place, so a variable that depends on any other loses its name here,
//! and is then dropped with the rest of the dead code.

use naga::{AddressSpace, Expression, Function, GlobalVariable, Handle, Module, Statement};
use reglow_ir::{functions, operands, root, statements};
use rustc_hash::FxHashMap;

use super::blocks::narrow;
use super::uses::{Use, Uses};
use crate::link::Ports;

/// `uses` are those of each function, with the entry point last.
pub(crate) fn forget_unbound_variables(module: &mut Module, uses: &[Uses], ports: &Ports) {
    if uses.iter().all(|uses| uses.dead.is_empty()) {
        return;
    }
    let bytes = |global: Handle<GlobalVariable>, path: &[u32]| match &module.global_variables[global] {
        variable if variable.space == AddressSpace::Uniform => narrow(module, variable.ty, path).1,
        _ => 0..0,
    };
    let mut bound = FxHashMap::<_, Vec<_>>::default();
    for Use { variable, path, .. } in uses.iter().flat_map(|uses| &uses.live) {
        if let Expression::GlobalVariable(global) = *variable {
            bound.entry(global).or_default().push(bytes(global, path));
        }
    }
    bound.values_mut().for_each(Vec::dedup);
    let is_given = |it: &Use, is_entry: bool| match it.variable {
        Expression::GlobalVariable(global) if module.global_variables[global].binding.is_some() => {
            let wanted = bytes(global, &it.path);
            bound.get(&global).into_iter().flatten().any(|given| given.start <= wanted.start && wanted.end <= given.end)
        }
        _ => !is_entry || ports.inputs.iter().all(|port| port.is_read || !port.is_taken_by(it)),
    };
    let missing = uses.iter().enumerate().map(|(index, own)| {
        let missing = own.dead.iter().filter(|it| !is_given(it, index + 1 == uses.len()));
        Vec::from_iter(missing.map(|it| it.part.index()))
    });
    let missing = Vec::from_iter(missing);
    for ((function, uses), missing) in functions(module).zip(uses).zip(missing).filter(|(_, it)| !it.is_empty()) {
        forget_dependants(function, &uses.is_live, &missing);
    }
}

/// Takes the name of each local variable whose value depends on one of the `missing` expressions.
fn forget_dependants(function: &mut Function, is_live: &[bool], missing: &[usize]) {
    let Function { expressions, local_variables, body, .. } = function;
    let (mut is_missing, mut is_forgotten) = (vec![false; expressions.len()], vec![false; local_variables.len()]);
    missing.iter().for_each(|&index| is_missing[index] = true);
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (handle, expression) in expressions.iter_mut().filter(|(handle, _)| !is_live[handle.index()]) {
            let mut depends = matches!(*expression, Expression::LocalVariable(local) if is_forgotten[local.index()]);
            operands(expression, |operand| depends |= is_missing[operand.index()]);
            is_missing[handle.index()] |= depends;
        }
        for (statement, _) in statements(body) {
            if let Statement::Store { pointer, value } = *statement
                && (is_missing[pointer.index()] || is_missing[value.index()])
                && let Expression::LocalVariable(local) = expressions[root(expressions, pointer)]
            {
                has_changed |= !std::mem::replace(&mut is_forgotten[local.index()], true);
                local_variables[local].name = None;
            }
        }
    }
}
