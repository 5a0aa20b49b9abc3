//! Accepts a function whose end cannot be reached, such as one that ends in a `loop` which returns.
//!
//! naga adds a `return;` after whatever statement comes last, and then refuses it for having no value.

use naga::{Block, Expression, Function, Span, Statement};

/// The ways in which control can leave a block, other than by returning.
#[derive(Clone, Copy, Default)]
struct Exits {
    reaches_end: bool,
    breaks: bool,
}

/// Gives a zero value to each added `return;` that is never reached.
pub(super) fn mend(function: &mut Function) {
    let Some(result) = &function.result else { return };
    let (ty, expressions) = (result.ty, &mut function.expressions);
    exits(&mut function.body, true, &mut |statement| {
        *statement = Statement::Return { value: Some(expressions.append(Expression::ZeroValue(ty), Span::UNDEFINED)) };
    });
}

fn exits(block: &mut Block, is_reached: bool, mend: &mut dyn FnMut(&mut Statement)) -> Exits {
    let mut all = Exits { reaches_end: is_reached, breaks: false };
    for (statement, span) in block.span_iter_mut() {
        let is_reached = all.reaches_end;
        let own = match statement {
            Statement::Return { value: None } if !is_reached && span.is_none_or(|span| !span.is_defined()) => {
                mend(statement);
                Exits::default()
            }
            Statement::Return { .. } | Statement::Continue => Exits::default(),
            Statement::Break => Exits { reaches_end: false, breaks: is_reached },
            Statement::Block(inner) => exits(inner, is_reached, mend),
            Statement::If { accept, reject, .. } => {
                let (one, other) = (exits(accept, is_reached, mend), exits(reject, is_reached, mend));
                Exits { reaches_end: one.reaches_end || other.reaches_end, breaks: one.breaks || other.breaks }
            }
            Statement::Switch { cases, .. } => {
                // A clause with several selectors is an empty case that falls through for each but the last.
                let bodies = cases.iter_mut().filter(|case| !case.fall_through);
                let cases = Vec::from_iter(bodies.map(|case| exits(&mut case.body, is_reached, mend)));
                Exits { reaches_end: cases.iter().any(|case| case.reaches_end || case.breaks), breaks: false }
            }
            Statement::Loop { body, break_if, .. } => {
                let breaks = exits(body, is_reached, mend).breaks;
                Exits { reaches_end: breaks || (is_reached && break_if.is_some()), breaks: false }
            }
            _ => Exits { reaches_end: is_reached, breaks: false },
        };
        all = Exits { reaches_end: own.reaches_end, breaks: all.breaks || own.breaks };
    }
    all
}
