//! Laying deeply nested code end to end.
//!
//! Each `else if` is one more level to a compiler, and so is the code after each early `return` or `continue`. Lavapipe
//! draws a wrong picture past 80 levels, and Metal refuses more than 256.

use naga::{Block, Function, Handle, Module, Span, Statement};

use super::{Graph, Policy, repair};
use crate::edit::edit_function;
use crate::visit::{all_functions, blocks, blocks_mut, contains};

/// A module that nests no deeper than this stays as it was written.
const MAX_DEPTH: usize = 60;

/// In any other module, the body of a function or a loop is laid out anew if it is deeper than this.
const MAX_BODY_DEPTH: usize = 24;

/// A function is not inlined into one that has this many expressions already.
const MAX_EXPRESSIONS: usize = 100_000;

/// Keeps the nesting of a valid module within what every driver handles, if it is past that. No result changes.
pub fn flatten(module: &mut Module) {
    let mut depths = Vec::new();
    for function in all_functions(module) {
        depths.push(depth(&function.body, &depths).0);
    }
    if depths.iter().all(|&depth| depth <= MAX_DEPTH) {
        return;
    }
    for index in 0..depths.len() {
        if depths[index] > MAX_BODY_DEPTH {
            edit_function(module, index, |module, function| {
                let mut body = std::mem::take(&mut function.body);
                flatten_body(module, function, &mut body, &depths);
                depths[index] = depth(&body, &depths).0;
                function.body = body;
                repair(module, function);
            });
        }
    }
}

fn flatten_body(module: &mut Module, function: &mut Function, body: &mut Block, depths: &[usize]) {
    flatten_loops(module, function, body, depths);
    if depth(body, depths).0 <= MAX_BODY_DEPTH {
        return;
    }
    let has_room = function.expressions.len() < MAX_EXPRESSIONS;
    let inlines = |callee: Handle<Function>| has_room && depths[callee.index()] > MAX_BODY_DEPTH / 2;
    let nests = |inner: &Statement| match *inner {
        Statement::Call { function, .. } => inlines(function),
        _ => blocks(inner).next().is_some(),
    };
    let opens = |statement: &Statement| {
        !matches!(statement, Statement::Loop { .. }) && blocks(statement).flatten().any(|inner| contains(inner, &nests))
    };
    let policy = Policy { opens: &opens, inlines: &inlines };
    *body = Graph::new(module, function, std::mem::take(body), policy, None).lay_out(1, Span::UNDEFINED, None);
}

fn flatten_loops(module: &mut Module, function: &mut Function, block: &mut Block, depths: &[usize]) {
    for statement in block.iter_mut() {
        match statement {
            Statement::Loop { body, .. } => flatten_body(module, function, body, depths),
            _ => blocks_mut(statement).for_each(|inner| flatten_loops(module, function, inner, depths)),
        }
    }
}

/// How deep `block` nests in a driver, and how many levels its early exits add to whatever follows it.
fn depth(block: &Block, functions: &[usize]) -> (usize, usize) {
    let (mut deepest, mut exits) = (0, 0);
    for statement in block {
        let mut inner_exits = 0;
        for inner in blocks(statement) {
            let (depth, more) = depth(inner, functions);
            let own_level = usize::from(!matches!(statement, Statement::Block(_)));
            let earlier_cases = if matches!(statement, Statement::Switch { .. }) { inner_exits } else { 0 };
            deepest = deepest.max(exits + earlier_cases + own_level + depth);
            inner_exits += more;
        }
        match statement {
            Statement::Call { function, .. } => deepest = deepest.max(exits + functions[function.index()]),
            Statement::Return { .. } | Statement::Continue => return (deepest.max(exits), 1),
            Statement::Block(_) => exits += inner_exits,
            _ => exits += inner_exits.min(1),
        }
    }
    (deepest, exits)
}
