//! Source positions, which naga keeps as spans and leaves out when it serialises a module.
//!
//! A front end's spans count bytes of the preprocessed text. Those of a decoded [`SourceMap`] count its code lines.

use naga::{Arena, Block, Function, Module, Span, Statement};
use reglow_protocol::{Blob, SourceMap};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::visit::{blocks, blocks_mut};

/// The span that stands for one byte, or for one code line.
pub fn span_at(position: u32) -> Span {
    Span::new(position, position + 1)
}

/// The byte or code line at which a span starts.
pub fn position(span: Span) -> Option<u32> {
    span.to_range().map(|range| range.start as u32)
}

/// Visits each statement with its span, before those inside it.
pub fn walk_spans(block: &Block, visit: &mut impl FnMut(&Statement, Span)) {
    for (statement, &span) in block.span_iter() {
        visit(statement, span);
        blocks(statement).for_each(|inner| walk_spans(inner, visit));
    }
}

/// Each function with its span. Entry points come last, and have none.
fn functions(module: &Module) -> impl Iterator<Item = (&Function, Span)> {
    let called = module.functions.iter().map(|(handle, function)| (function, module.functions.get_span(handle)));
    called.chain(module.entry_points.iter().map(|entry| (&entry.function, Span::UNDEFINED)))
}

/// The span of each loop, in the order of the functions and their statements.
pub fn loop_spans(module: &Module) -> Vec<Span> {
    let mut spans = Vec::new();
    for (function, _) in functions(module) {
        walk_spans(&function.body, &mut |statement, span| {
            spans.extend(matches!(statement, Statement::Loop { .. }).then_some(span));
        });
    }
    spans
}

/// The position of each function, and of its expressions and statements, plus one. Zero stands for none.
fn positions(module: &Module, mut convert: impl FnMut(u32) -> Option<u32>) -> Vec<u32> {
    let mut positions = Vec::new();
    let mut push = |span| positions.push(position(span).and_then(&mut convert).map_or(0, |position| position + 1));
    for (function, span) in functions(module) {
        push(span);
        function.expressions.iter().for_each(|(handle, _)| push(function.expressions.get_span(handle)));
        walk_spans(&function.body, &mut |_, span| push(span));
    }
    positions
}

/// Undoes [`positions`], for those that are to be kept.
fn restore(module: &mut Module, positions: Vec<u32>, is_kept: impl Fn(u32) -> bool) {
    fn restore_block(block: &mut Block, next: &mut impl FnMut() -> Span) {
        for (statement, span) in block.span_iter_mut() {
            let restored = next();
            span.into_iter().for_each(|span| *span = restored);
            blocks_mut(statement).for_each(|inner| restore_block(inner, next));
        }
    }
    let mut positions = positions.into_iter().map(|stored| stored.checked_sub(1).filter(|&at| is_kept(at)));
    let mut next = || positions.next().flatten().map_or(Span::UNDEFINED, span_at);
    let mut restore_function = |function: &mut Function| {
        let span = next();
        for expression in function.expressions.take().into_inner() {
            function.expressions.append(expression, next());
        }
        restore_block(&mut function.body, &mut next);
        span
    };
    for mut function in std::mem::replace(&mut module.functions, Arena::new()).into_inner() {
        let span = restore_function(&mut function);
        module.functions.append(function, span);
    }
    module.entry_points.iter_mut().for_each(|entry| _ = restore_function(&mut entry.function));
}

/// Makes [`SourceMap::annotated`]. `code_line` gives the code line of a byte of the preprocessed text.
pub fn encode_annotated(module: &Module, code_line: impl FnMut(u32) -> Option<u32>) -> Blob {
    Blob::new(postcard::to_stdvec(&(module, positions(module, code_line))).expect("naga's arenas have known lengths"))
}

/// Reads [`SourceMap::annotated`]. Only the code that the user wrote has spans.
pub fn decode_annotated(source: &SourceMap) -> postcard::Result<Module> {
    let (mut module, positions) = postcard::from_bytes(source.annotated.bytes())?;
    restore(&mut module, positions, |code_line| source.line(code_line).is_some());
    Ok(module)
}

/// For `#[serde(with = "…")]` on a module whose spans must keep their starts.
pub mod with_spans {
    use super::*;

    pub fn serialize<S: Serializer>(module: &Module, serializer: S) -> Result<S::Ok, S::Error> {
        (module, positions(module, Some)).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Module, D::Error> {
        let (mut module, positions) = Deserialize::deserialize(deserializer)?;
        restore(&mut module, positions, |_| true);
        Ok(module)
    }
}
