//! Stores that come before every read of their variable.

use naga::{Block, Expression, Function, Statement};
use rustc_hash::FxHashMap;

use crate::visit::{blocks, root};
use crate::{Id, operands, statements};

/// Gathers the pointer and value of each store to a global variable that comes before the stage's first branch, and before
/// any read of that variable. Returns `None` once it meets a branch.
pub(super) fn opening_stores(
    functions: &[&Function],
    index: usize,
    read: &mut Vec<Expression>,
    stores: &mut Vec<(usize, [Id; 2])>,
) -> Option<()> {
    let expressions = &functions[index].expressions;
    for (statement, _) in statements(&functions[index].body) {
        match *statement {
            Statement::Emit(ref range) => read.extend(range.clone().filter_map(|id| match expressions[id] {
                Expression::Load { pointer } => Some(expressions[root(expressions, pointer)].clone()),
                _ => None,
            })),
            Statement::Store { pointer, value } => {
                let is_first = matches!(expressions[pointer], Expression::GlobalVariable(_));
                stores.extend((is_first && !read.contains(&expressions[pointer])).then_some((index, [pointer, value])));
            }
            Statement::Call { function, .. } => opening_stores(functions, function.index(), read, stores)?,
            Statement::Block(_) | Statement::Return { .. } => {}
            _ => return None,
        }
    }
    Some(())
}

/// The pointer and value of each store to a local variable whose other uses all follow it within its block.
pub(super) fn leading_stores(function: &Function) -> Vec<[Id; 2]> {
    // For each variable that has been used: its leading store, with the number of that store's block.
    let mut first = FxHashMap::<usize, Option<([Id; 2], usize)>>::default();
    let mut open = Vec::new();
    let local = |id| match function.expressions[id] {
        Expression::LocalVariable(local) => Some(local.index()),
        _ => None,
    };
    visit_blocks(&function.body, &mut open, &mut 0, &mut |statement, open| {
        let mut used = Vec::new();
        match statement {
            Statement::Emit(range) => {
                range.clone().for_each(|id| operands(&mut function.expressions[id].clone(), |it| used.push(*it)));
            }
            &Statement::Store { pointer, value } => {
                let block = open.last().copied().unwrap_or_default();
                local(pointer)
                    .into_iter()
                    .for_each(|local| _ = first.entry(local).or_insert(Some(([pointer, value], block))));
            }
            _ => {}
        }
        for local in used.into_iter().filter_map(local) {
            first.entry(local).or_default().take_if(|(_, block)| !open.contains(block));
        }
    });
    let mut stores: Vec<_> = first.into_values().flatten().map(|(store, _)| store).collect();
    stores.sort();
    stores
}

/// Visits each statement with the numbers of the blocks around it. `count` is how many have been numbered.
fn visit_blocks(block: &Block, open: &mut Vec<usize>, count: &mut usize, visit: &mut impl FnMut(&Statement, &[usize])) {
    *count += 1;
    open.push(*count);
    for statement in block {
        visit(statement, open);
        blocks(statement).for_each(|inner| visit_blocks(inner, open, count, visit));
    }
    open.pop();
}
