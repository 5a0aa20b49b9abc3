//! Assignment to a swizzle, as in `color.rgb *= 2`, which WGSL has and naga does not.
//!
//! The text cannot tell a swizzle from a member, or which types are in play. So `text` turns each such statement into
//! one that only reads, naga types that, and `stores` then adds the write to the module.

mod stores;
mod text;

use naga::{Arena, Block, Function, Module, Statement, UniqueArena};

pub(super) use self::stores::add_stores;
pub(super) use self::text::Rewritten;

/// Makes every span count bytes of the text as it was before it was rewritten.
pub(super) fn restore_spans(module: &mut Module, rewritten: &Rewritten) {
    let mut types = UniqueArena::new();
    for (handle, ty) in module.types.iter() {
        types.insert(ty.clone(), rewritten.original(module.types.get_span(handle)));
    }
    module.types = types;
    in_arena(&mut module.constants, rewritten);
    in_arena(&mut module.overrides, rewritten);
    in_arena(&mut module.global_variables, rewritten);
    in_arena(&mut module.global_expressions, rewritten);
    in_arena(&mut module.functions, rewritten);
    for Function { local_variables, expressions, body, .. } in functions(module) {
        in_arena(local_variables, rewritten);
        in_arena(expressions, rewritten);
        each_block(body, &mut |block| {
            block.span_iter_mut().flat_map(|(_, span)| span).for_each(|span| *span = rewritten.original(*span));
        });
    }
}

fn in_arena<T>(arena: &mut Arena<T>, rewritten: &Rewritten) {
    for (_, item, span) in arena.take().drain() {
        arena.append(item, rewritten.original(span));
    }
}

pub(super) fn functions(module: &mut Module) -> impl Iterator<Item = &mut Function> {
    let entry_points = module.entry_points.iter_mut().map(|entry| &mut entry.function);
    module.functions.iter_mut().map(|(_, function)| function).chain(entry_points)
}

fn each_block(block: &mut Block, visit: &mut dyn FnMut(&mut Block)) {
    for statement in block.iter_mut() {
        match statement {
            Statement::Block(inner) => each_block(inner, visit),
            Statement::If { accept: one, reject: other, .. } | Statement::Loop { body: one, continuing: other, .. } => {
                each_block(one, visit);
                each_block(other, visit);
            }
            Statement::Switch { cases, .. } => cases.iter_mut().for_each(|case| each_block(&mut case.body, visit)),
            _ => {}
        }
    }
    visit(block);
}
