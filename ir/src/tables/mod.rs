//! Moving large constant arrays to a buffer.
//!
//! Drivers keep an array that a variable indexes in each invocation's own memory, and fill it one number at a time. Their
//! compile time grows with the square of its length.

mod reader;
mod stores;

use naga::proc::TypeResolution;
use naga::{
    AddressSpace, Arena, Block, Expression, Function, GlobalVariable, Handle, Literal, Module, ResourceBinding, Scalar,
    Statement, TypeInner,
};
use rustc_hash::FxHashMap;

use self::reader::{Reader, View};
use self::stores::{leading_stores, opening_stores};
use crate::analysis::scalars;
use crate::edit::{add_words, edit_function, pad_words};
use crate::visit::{all_functions, root};
use crate::{Id, functions, rewrite, statements, walk};

/// A value of more numbers than this is a table. A smaller one costs a driver little.
const MAX_PLAIN: u32 = 64;

/// A variable, by its function's index and its own, or by its handle.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Local(usize, usize),
    Global(Handle<GlobalVariable>),
}

#[derive(Default)]
struct Tables {
    words: Vec<u32>,
    /// Where each distinct table starts.
    starts: FxHashMap<Vec<u32>, u32>,
    /// The variables that hold one table whenever they are read.
    variables: FxHashMap<Variable, Vec<u32>>,
}

/// Has a canonical module read its tables from a buffer at `binding`, and gives that buffer's content, or `None` if the
/// module has no table. The buffer is a uniform if it fits [`MAX_BLOCK_BYTES`](crate::MAX_BLOCK_BYTES), and else storage.
pub fn move_tables(module: &mut Module, binding: ResourceBinding) -> Option<Vec<u32>> {
    module.types.iter().find(|(_, ty)| is_table(module, &ty.inner))?;
    let mut tables = Tables::default();
    tables.find_variables(module);
    // The buffer's type depends on its length, so the tables are gathered before they are replaced.
    let mut roots = FxHashMap::default();
    for (index, function) in all_functions(module).enumerate() {
        let ids = function.expressions.iter().map(|(id, _)| id);
        roots.extend(ids.filter_map(|id| Some(((index, id), tables.view(module, index, function, id)?))));
    }
    if roots.is_empty() {
        return None;
    }
    pad_words(&mut tables.words);
    let buffer = add_words(module, binding, tables.words.len());
    for index in 0..=module.functions.len() {
        edit_function(module, index, |module, function| {
            let mut reader = Reader { module, buffer, views: FxHashMap::default() };
            rewrite(function, |builder, old, expression| reader.replace(builder, expression, roots.get(&(index, old))));
            rewrite(function, |builder, _, expression| builder.add(expression));
        });
    }
    tables.drop_unread_stores(module);
    naga::compact::compact(module, naga::compact::KeepUnused::No);
    Some(tables.words)
}

fn is_table(module: &Module, ty: &TypeInner) -> bool {
    matches!(ty, TypeInner::Array { .. } | TypeInner::Struct { .. }) && scalars(&module.types, ty) > MAX_PLAIN
}

fn variable(index: usize, expression: &Expression) -> Option<Variable> {
    match *expression {
        Expression::LocalVariable(local) => Some(Variable::Local(index, local.index())),
        Expression::GlobalVariable(global) => Some(Variable::Global(global)),
        _ => None,
    }
}

impl Tables {
    /// Finds the variables whose only value is a table, given by an initialiser or by a store that comes before all reads.
    fn find_variables(&mut self, module: &Module) {
        let mut writes = FxHashMap::<Variable, u32>::default();
        for (index, Function { expressions, body, .. }) in all_functions(module).enumerate() {
            for (statement, _) in statements(body) {
                let pointers = match statement {
                    Statement::Store { pointer, .. } => std::slice::from_ref(pointer),
                    Statement::Call { arguments, .. } => arguments,
                    _ => &[],
                };
                let written = pointers.iter().filter_map(|&it| variable(index, &expressions[root(expressions, it)]));
                written.for_each(|variable| *writes.entry(variable).or_default() += 1);
            }
        }
        for (handle, global) in module.global_variables.iter() {
            let init = global.init.filter(|_| !writes.contains_key(&Variable::Global(handle)));
            let content = init.and_then(|init| self.content(module, None, &module.global_expressions, init));
            self.variables.extend(content.map(|content| (Variable::Global(handle), content)));
        }
        let functions: Vec<_> = all_functions(module).collect();
        let mut stores = Vec::new();
        opening_stores(&functions, functions.len() - 1, &mut Vec::new(), &mut stores);
        for (index, function) in functions.iter().enumerate() {
            stores.extend(leading_stores(function).into_iter().map(|store| (index, store)));
        }
        for (index, [pointer, value]) in stores {
            let expressions = &functions[index].expressions;
            let variable = variable(index, &expressions[pointer]).filter(|variable| writes[variable] == 1);
            let variable = variable.filter(|variable| match *variable {
                Variable::Global(global) => module.global_variables[global].space == AddressSpace::Private,
                Variable::Local(..) => true,
            });
            let content = variable.and_then(|_| self.content(module, Some(index), expressions, value));
            self.variables.extend(variable.zip(content.filter(|content| content.len() > MAX_PLAIN as usize)));
        }
    }

    /// The words of a constant value, if all its numbers have 32 bits.
    fn content(&self, module: &Module, function: Option<usize>, arena: &Arena<Expression>, id: Id) -> Option<Vec<u32>> {
        let of = |id| self.content(module, function, arena, id);
        Some(match arena[id] {
            Expression::Literal(Literal::F32(value)) => vec![value.to_bits()],
            Expression::Literal(Literal::I32(value)) => vec![value.cast_unsigned()],
            Expression::Literal(Literal::U32(value)) => vec![value],
            Expression::Literal(Literal::Bool(value)) => vec![value.into()],
            Expression::ZeroValue(ty) if has_words(module, &module.types[ty].inner) => {
                vec![0; scalars(&module.types, &module.types[ty].inner) as usize]
            }
            Expression::Splat { size, value } => of(value)?.repeat(size as usize),
            Expression::Compose { ref components, .. } => {
                components.iter().map(|&part| of(part)).collect::<Option<Vec<_>>>()?.concat()
            }
            Expression::Constant(constant) => {
                self.content(module, None, &module.global_expressions, module.constants[constant].init)?
            }
            Expression::Load { pointer } => self.variables.get(&variable(function?, &arena[pointer])?)?.clone(),
            _ => return None,
        })
    }

    /// The whole table that an expression is, or points to.
    fn view(&mut self, module: &Module, index: usize, function: &Function, id: Id) -> Option<View> {
        let expression = &function.expressions[id];
        let ty = match *expression {
            Expression::Compose { ty, .. } => ty,
            Expression::Constant(constant) => module.constants[constant].ty,
            Expression::LocalVariable(local) => function.local_variables[local].ty,
            Expression::GlobalVariable(global) => module.global_variables[global].ty,
            _ => return None,
        };
        let variable = is_table(module, &module.types[ty].inner).then(|| variable(index, expression))?;
        let content = match variable {
            Some(variable) => self.variables.get(&variable)?.clone(),
            None => self.content(module, Some(index), &function.expressions, id)?,
        };
        let start = *self.starts.entry(content).or_insert_with_key(|content| {
            self.words.extend(content);
            (self.words.len() - content.len()) as u32
        });
        Some(View { ty: TypeResolution::Handle(ty), start, offset: None, is_pointer: variable.is_some() })
    }

    /// Removes the store to each global table that nothing reads any more. [`rewrite`] does that for local ones.
    fn drop_unread_stores(&self, module: &mut Module) {
        let mut mentions = FxHashMap::<Variable, u32>::default();
        for (_, expression) in all_functions(module).flat_map(|function| function.expressions.iter()) {
            if let Expression::GlobalVariable(global) = *expression {
                *mentions.entry(Variable::Global(global)).or_default() += 1;
            }
        }
        for function in functions(module) {
            let is_unread = |it: Variable| self.variables.contains_key(&it) && mentions.get(&it) == Some(&1);
            walk(&mut function.body, &mut |statement| {
                if matches!(*statement, Statement::Store { pointer, .. } if variable(0, &function.expressions[pointer]).is_some_and(is_unread))
                {
                    *statement = Statement::Block(Block::new());
                }
            });
            rewrite(function, |builder, _, expression| builder.add(expression));
        }
    }
}

fn has_words(module: &Module, ty: &TypeInner) -> bool {
    match ty {
        TypeInner::Array { base, .. } => has_words(module, &module.types[*base].inner),
        TypeInner::Struct { members, .. } => members.iter().all(|it| has_words(module, &module.types[it.ty].inner)),
        _ => ty.scalar().is_some_and(|scalar| scalar.width == 4 || scalar == Scalar::BOOL),
    }
}
