//! Changes to the way that a stage reads its uniforms. No result changes.

use naga::proc::TypeResolution;
use naga::{
    AddressSpace, BinaryOperator, Expression, Function, GlobalVariable, Handle, Module, ShaderStage, Statement,
};
use rustc_hash::FxHashMap;

use crate::edit::{add_global, add_opaque_false, edit_function, prepend, type_handle};
use crate::visit::all_functions;
use crate::{Builder, Id, rewrite, statements};

/// Reads past this many stay where they are, so that a large array does not crowd a GPU's registers.
const MAX_HOISTED: usize = 1024;

/// A part of a uniform that a pointer leads to.
#[derive(Clone)]
struct Part {
    ty: TypeResolution,
    global: Handle<GlobalVariable>,
    /// The indices that lead to it, unless one of them is a variable.
    path: Option<Vec<u32>>,
}

/// Has the entry point read at its start each uniform that the code would read many times. A driver then has one load to
/// compile, in place of one in each inlined copy of a function, and no loop repeats it.
pub fn hoist_uniforms(module: &mut Module) {
    let (mut copies, mut in_order, repeated) = (FxHashMap::default(), Vec::new(), repeats(module).expressions);
    replace_loads(module, |module, builder, (function, id), part, load| {
        let key = part.path.clone().filter(|_| repeated[function][id.index()]).map(|path| (part.global, path));
        let Some(key) = key.filter(|key| copies.len() < MAX_HOISTED || copies.contains_key(key)) else {
            return builder.add(load);
        };
        let copy = *copies.entry(key.clone()).or_insert_with(|| {
            let ty = type_handle(module, part.ty.clone());
            let copy = add_global(module, AddressSpace::Private, None, ty);
            in_order.push((key, copy));
            copy
        });
        let pointer = builder.add(Expression::GlobalVariable(copy));
        builder.add(Expression::Load { pointer })
    });
    prepend(module, |builder| {
        for ((global, path), copy) in in_order {
            let whole = builder.add(Expression::GlobalVariable(global));
            let pointer =
                path.into_iter().fold(whole, |base, index| builder.add(Expression::AccessIndex { base, index }));
            let value = builder.add(Expression::Load { pointer });
            let pointer = builder.add(Expression::GlobalVariable(copy));
            builder.push(Statement::Store { pointer, value });
        }
    });
}

/// Whether one invocation may run each function more than once, and the same for each function's expressions.
pub(crate) struct Repeated {
    pub functions: Vec<bool>,
    expressions: Vec<Vec<bool>>,
}

pub(crate) fn repeats(module: &Module) -> Repeated {
    let functions: Vec<_> = all_functions(module).collect();
    let (mut calls, mut repeated) = (vec![0; functions.len()], vec![Vec::new(); functions.len()]);
    for (index, function) in functions.into_iter().enumerate().rev() {
        repeated[index] = vec![false; function.expressions.len()];
        let mut loop_level = None;
        for (statement, level) in statements(&function.body) {
            loop_level = loop_level.filter(|&outermost| level > outermost);
            let is_repeated = calls[index] > 1 || loop_level.is_some();
            match statement {
                Statement::Emit(range) => range.clone().for_each(|id| repeated[index][id.index()] = is_repeated),
                Statement::Call { function, .. } => calls[function.index()] += 1 + usize::from(is_repeated),
                Statement::Loop { .. } => loop_level = loop_level.or(Some(level)),
                _ => {}
            }
        }
    }
    Repeated { functions: calls.into_iter().map(|count| count > 1).collect(), expressions: repeated }
}

/// Has each uniform that a vertex or fragment stage reads seem to depend on an input.
///
/// Lavapipe compiles a stage that branches on uniforms alone again for each draw, with their values worked in, and
/// Mesa 22 never frees those compiles. Storage buffers are no way out: beside a triangle's edge they read as zero,
/// which spoils derivatives.
pub fn hide_uniforms(module: &mut Module) {
    let draws = matches!(module.entry_points[0].stage, ShaderStage::Vertex | ShaderStage::Fragment);
    let has_uniforms = module.global_variables.iter().any(|(_, global)| global.space == AddressSpace::Uniform);
    if !draws || !has_uniforms || !all_functions(module).any(branches) {
        return;
    }
    let never = add_opaque_false(module);
    replace_loads(module, |module, builder, _, part, load| {
        let value = builder.add(load);
        if part.ty.inner_with(&module.types).vector_size_and_scalar().is_none() {
            return value;
        }
        let pointer = builder.add(Expression::GlobalVariable(never));
        let condition = builder.add(Expression::Load { pointer });
        let other = builder.add(Expression::Binary { op: BinaryOperator::Add, left: value, right: value });
        builder.add(Expression::Select { condition, accept: other, reject: value })
    });
}

fn branches(function: &Function) -> bool {
    statements(&function.body).any(|(it, _)| matches!(it, Statement::If { .. } | Statement::Switch { .. }))
}

/// `replace` gets each load of a scalar, vector or matrix from a uniform, with its function and old handle, and adds what stands for it.
fn replace_loads(
    module: &mut Module,
    mut replace: impl FnMut(&mut Module, &mut Builder, (usize, Id), &Part, Expression) -> Id,
) {
    let is_uniform = |module: &Module, expression: &Expression| match *expression {
        Expression::GlobalVariable(global) => module.global_variables[global].space == AddressSpace::Uniform,
        _ => false,
    };
    let reads = |(_, function): &(usize, &Function)| function.expressions.iter().any(|(_, it)| is_uniform(module, it));
    for index in all_functions(module).enumerate().filter(reads).map(|(index, _)| index).collect::<Vec<_>>() {
        let mut parts = FxHashMap::<Id, Part>::default();
        edit_function(module, index, |module, function| {
            rewrite(function, |builder, old, expression| {
                let inside = |base, index: Option<u32>| {
                    let Part { ty, global, path } = parts.get(&base)?;
                    let ty = ty.inner_with(&module.types).component_type(index.unwrap_or(0) as usize)?;
                    let path = path.as_ref().zip(index).map(|(path, index)| [path, &[index][..]].concat());
                    Some(Part { ty, global: *global, path })
                };
                let part = match expression {
                    Expression::GlobalVariable(global) if is_uniform(module, &expression) => {
                        let ty = TypeResolution::Handle(module.global_variables[global].ty);
                        Some(Part { ty, global, path: Some(Vec::new()) })
                    }
                    Expression::AccessIndex { base, index } => inside(base, Some(index)),
                    Expression::Access { base, .. } => inside(base, None),
                    Expression::Load { pointer } => match parts.get(&pointer) {
                        Some(part) if part.ty.inner_with(&module.types).scalar().is_some() => {
                            return replace(module, builder, (index, old), part, expression);
                        }
                        _ => None,
                    },
                    _ => None,
                };
                let id = builder.add(expression);
                parts.extend(part.map(|part| (id, part)));
                id
            });
        });
    }
}
