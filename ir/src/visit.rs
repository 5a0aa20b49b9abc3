//! Ways to reach every part of a function.

use naga::{
    AtomicFunction, Block, Expression, Function, GatherMode, ImageQuery, Module, RayPipelineFunction, RayQueryFunction,
    SampleLevel, Statement,
};

use crate::Id;

/// Every function, with callees before their callers and entry points last. Rewrites know a function by its index here.
pub fn functions(module: &mut Module) -> impl Iterator<Item = &mut Function> {
    let entries = module.entry_points.iter_mut().map(|entry| &mut entry.function);
    module.functions.iter_mut().map(|(_, function)| function).chain(entries)
}

/// The functions in the order of [`functions`], to read.
pub(crate) fn all_functions(module: &Module) -> impl Iterator<Item = &Function> {
    module.functions.iter().map(|(_, function)| function).chain(module.entry_points.iter().map(|entry| &entry.function))
}

/// The blocks directly inside a statement.
pub(crate) fn blocks(statement: &Statement) -> impl DoubleEndedIterator<Item = &Block> {
    let (pair, cases) = match statement {
        Statement::Block(block) => ([Some(block), None], &[][..]),
        Statement::If { accept: first, reject: second, .. }
        | Statement::Loop { body: first, continuing: second, .. } => ([Some(first), Some(second)], &[][..]),
        Statement::Switch { cases, .. } => ([None, None], &cases[..]),
        _ => ([None, None], &[][..]),
    };
    pair.into_iter().flatten().chain(cases.iter().map(|case| &case.body))
}

/// The blocks directly inside a statement, to change.
pub fn blocks_mut(statement: &mut Statement) -> impl Iterator<Item = &mut Block> {
    let (pair, cases) = match statement {
        Statement::Block(block) => ([Some(block), None], &mut [][..]),
        Statement::If { accept: first, reject: second, .. }
        | Statement::Loop { body: first, continuing: second, .. } => ([Some(first), Some(second)], &mut [][..]),
        Statement::Switch { cases, .. } => ([None, None], &mut cases[..]),
        _ => ([None, None], &mut [][..]),
    };
    pair.into_iter().flatten().chain(cases.iter_mut().map(|case| &mut case.body))
}

/// Visits each statement before those inside it.
pub fn walk(block: &mut Block, visit: &mut impl FnMut(&mut Statement)) {
    for statement in block.iter_mut() {
        visit(statement);
        blocks_mut(statement).for_each(|inner| walk(inner, visit));
    }
}

/// Whether `test` holds for `statement`, or for any statement inside it.
pub(crate) fn contains(statement: &Statement, test: &impl Fn(&Statement) -> bool) -> bool {
    test(statement) || blocks(statement).flatten().any(|inner| contains(inner, test))
}

/// Every statement in source order, with the number of blocks between it and `block`.
pub fn statements(block: &Block) -> impl Iterator<Item = (&Statement, usize)> {
    let mut pending = vec![(block.iter(), 0)];
    std::iter::from_fn(move || {
        loop {
            let (rest, level) = pending.last_mut()?;
            let level = *level;
            let Some(statement) = rest.next() else {
                pending.pop();
                continue;
            };
            pending.extend(blocks(statement).rev().map(|inner| (inner.iter(), level + 1)));
            return Some((statement, level));
        }
    })
}

/// Visits the expressions that `expression` is made from.
pub fn operands(expression: &mut Expression, mut visit: impl FnMut(&mut Id)) {
    use Expression::*;
    match expression {
        Literal(_) | Constant(_) | Override(_) | ZeroValue(_) => {}
        FunctionArgument(_) | GlobalVariable(_) | LocalVariable(_) => {}
        CallResult(_) | AtomicResult { .. } | WorkGroupUniformLoadResult { .. } | RayQueryProceedResult => {}
        SubgroupBallotResult | SubgroupOperationResult { .. } => {}
        Compose { components, .. } => components.iter_mut().for_each(visit),
        AccessIndex { base: only, .. }
        | Splat { value: only, .. }
        | Swizzle { vector: only, .. }
        | Load { pointer: only }
        | Unary { expr: only, .. }
        | Derivative { expr: only, .. }
        | Relational { argument: only, .. }
        | As { expr: only, .. }
        | ArrayLength(only)
        | RayQueryVertexPositions { query: only, .. }
        | RayQueryGetIntersection { query: only, .. } => visit(only),
        Access { base: a, index: b } | Binary { left: a, right: b, .. } => [a, b].into_iter().for_each(visit),
        Select { condition: a, accept: b, reject: c } | CooperativeMultiplyAdd { a, b, c } => {
            [a, b, c].into_iter().for_each(visit);
        }
        Math { arg, arg1, arg2, arg3, .. } => [arg].into_iter().chain(arg1).chain(arg2).chain(arg3).for_each(visit),
        ImageSample { image, sampler, coordinate, array_index, offset, level, depth_ref, .. } => {
            let given = [image, sampler, coordinate].into_iter().chain(array_index).chain(offset).chain(depth_ref);
            given.for_each(&mut visit);
            match level {
                SampleLevel::Auto | SampleLevel::Zero => {}
                SampleLevel::Exact(level) | SampleLevel::Bias(level) => visit(level),
                SampleLevel::Gradient { x, y } => [x, y].into_iter().for_each(visit),
            }
        }
        ImageLoad { image, coordinate, array_index, sample, level } => {
            [image, coordinate].into_iter().chain(array_index).chain(sample).chain(level).for_each(visit);
        }
        Expression::ImageQuery { image, query } => {
            visit(image);
            if let self::ImageQuery::Size { level: Some(level) } = query {
                visit(level);
            }
        }
        CooperativeLoad { data, .. } => [&mut data.pointer, &mut data.stride].into_iter().for_each(visit),
    }
}

/// Visits the expressions that `statement` itself reads, and then its result.
pub fn statement_operands(statement: &mut Statement, mut visit: impl FnMut(&mut Id)) {
    use Statement::*;
    match statement {
        Emit(_) | Block(_) | Break | Continue | Kill | ControlBarrier(_) | MemoryBarrier(_) => {}
        If { condition: only, .. } | Switch { selector: only, .. } => visit(only),
        Loop { break_if: value, .. } | Return { value } => value.iter_mut().for_each(visit),
        Store { pointer: a, value: b }
        | WorkGroupUniformLoad { pointer: a, result: b }
        | SubgroupCollectiveOperation { argument: a, result: b, .. } => [a, b].into_iter().for_each(visit),
        ImageStore { image, coordinate, array_index, value }
        | ImageAtomic { image, coordinate, array_index, value, .. } => {
            [image, coordinate, value].into_iter().chain(array_index).for_each(visit);
        }
        Atomic { pointer, fun, value, result } => {
            if let AtomicFunction::Exchange { compare: Some(compare) } = fun {
                visit(compare);
            }
            [pointer, value].into_iter().chain(result).for_each(visit);
        }
        Call { arguments, result, .. } => arguments.iter_mut().chain(result).for_each(visit),
        SubgroupBallot { result, predicate } => predicate.iter_mut().chain([result]).for_each(visit),
        SubgroupGather { mode, argument, result } => {
            match mode {
                GatherMode::BroadcastFirst | GatherMode::QuadSwap(_) => {}
                GatherMode::Broadcast(lane)
                | GatherMode::Shuffle(lane)
                | GatherMode::ShuffleDown(lane)
                | GatherMode::ShuffleUp(lane)
                | GatherMode::ShuffleXor(lane)
                | GatherMode::QuadBroadcast(lane) => visit(lane),
            }
            [argument, result].into_iter().for_each(visit);
        }
        RayQuery { query, fun } => {
            visit(query);
            match fun {
                RayQueryFunction::Initialize { acceleration_structure, descriptor } => {
                    [acceleration_structure, descriptor].into_iter().for_each(visit);
                }
                RayQueryFunction::Proceed { result: only } | RayQueryFunction::GenerateIntersection { hit_t: only } => {
                    visit(only);
                }
                RayQueryFunction::ConfirmIntersection | RayQueryFunction::Terminate => {}
            }
        }
        Statement::RayPipelineFunction(self::RayPipelineFunction::TraceRay {
            acceleration_structure,
            descriptor,
            payload,
        }) => [acceleration_structure, descriptor, payload].into_iter().for_each(visit),
        CooperativeStore { target, data } => [target, &mut data.pointer, &mut data.stride].into_iter().for_each(visit),
    }
}

/// The variable or value that `pointer` leads into.
pub fn root(expressions: &naga::Arena<Expression>, mut pointer: Id) -> Id {
    while let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } = expressions[pointer] {
        pointer = base;
    }
    pointer
}
