//! Adds the store that a rewritten assignment stands for.

use std::ops::Range;

use naga::common::wgsl::TypeContext;
use naga::front::Typifier;
use naga::proc::{ResolveContext, TypeResolution};
use naga::{Block, Expression, Function, Handle, Module, Span, Statement, Type, TypeInner};
use rustc_hash::FxHashMap;

use super::each_block;

const NOT_ASSIGNABLE: &str = "this cannot be assigned to; only a `var` can change";

type Value = Handle<Expression>;

/// The bytes of a statement, and what is wrong with it.
type Error = (Range<usize>, String);

/// `statements` are the bytes of the rewritten assignments, in order. The module's spans must count the same bytes.
pub fn add_stores(module: &mut Module, statements: &[Range<usize>]) -> Result<(), Error> {
    let mut is_done = vec![false; statements.len()];
    // The function is taken out while it changes, since typing it needs the rest of the module.
    let mut mend = |module: &mut Module, place: &dyn Fn(&mut Module) -> &mut Function| {
        let (arguments, result) = (place(module).arguments.clone(), place(module).result.clone());
        let mut function = std::mem::replace(place(module), Function { arguments, result, ..Function::default() });
        let mended = mend_function(module, &mut function, statements, &mut is_done);
        *place(module) = function;
        mended
    };
    for handle in Vec::from_iter(module.functions.iter().map(|(handle, _)| handle)) {
        mend(module, &|module| module.functions.get_mut(handle))?;
    }
    for index in 0..module.entry_points.len() {
        mend(module, &|module| &mut module.entry_points[index].function)?;
    }
    // naga has evaluated what is left, so its target is a constant.
    let left = is_done.iter().position(|is_done| !is_done);
    left.map_or(Ok(()), |index| Err((statements[index].clone(), NOT_ASSIGNABLE.into())))
}

fn mend_function(
    module: &mut Module,
    function: &mut Function,
    statements: &[Range<usize>],
    is_done: &mut [bool],
) -> Result<(), Error> {
    let (mut stores, mut types) = (FxHashMap::default(), Typifier::new());
    for array in Vec::from_iter(function.named_expressions.keys().copied()) {
        let span = function.expressions.get_span(array);
        let start = span.to_range().map_or(usize::MAX, |range| range.start);
        let Ok(index) = statements.binary_search_by_key(&start, |statement| statement.start) else { continue };
        let Expression::Compose { components, .. } = &function.expressions[array] else { continue };
        let Some((target, value)) = operands(function, components) else { continue };
        let mut assignment = Assignment { module, function, types: &mut types, span };
        let store = assignment.store(target, value).map_err(|message| (statements[index].clone(), message))?;
        stores.insert(array, store);
        is_done[index] = true;
    }
    function.named_expressions.retain(|handle, _| !stores.contains_key(handle));
    each_block(&mut function.body, &mut |block| {
        for (statement, span) in std::mem::take(block).span_into_iter() {
            let last = if let Statement::Emit(range) = &statement { range.first_and_last() } else { None };
            block.push(statement, span);
            block.extend_block(last.and_then(|(_, last)| stores.remove(&last)).unwrap_or_default());
        }
    });
    Ok(())
}

/// What is assigned to, and its new value.
fn operands(function: &Function, items: &[Value]) -> Option<(Value, Value)> {
    match *items {
        [target, value] => Some((target, value)),
        [value] if let Expression::Binary { left, .. } = function.expressions[value] => Some((left, value)),
        _ => None,
    }
}

struct Assignment<'a> {
    module: &'a mut Module,
    function: &'a mut Function,
    types: &'a mut Typifier,
    span: Span,
}

impl Assignment<'_> {
    /// One store of the whole vector, so that the debugger shows one step.
    fn store(&mut self, target: Value, mut value: Value) -> Result<Block, String> {
        let (pointer, loaded, written) = self.destination(target).ok_or(NOT_ASSIGNABLE)?;
        let (expected, found) = (self.type_of(target)?, self.type_of(value)?);
        if !self.module.compare_types(&expected, &found) {
            let [expected, found] = [expected, found].map(|ty| self.module.to_ctx().type_resolution_to_string(&ty));
            return Err(format!("cannot assign `{found}` to `{expected}`"));
        }
        let mut block = Block::new();
        let whole = self.type_of(loaded)?.inner_with(&self.module.types).clone();
        if let (Some(written), TypeInner::Vector { size, .. }) = (written, &whole) {
            if written.iter().enumerate().any(|(at, component)| written[..at].contains(component)) {
                return Err("a swizzle that is assigned to cannot name a component twice".into());
            }
            let first = self.function.expressions.len();
            let mut append = |expression| self.function.expressions.append(expression, self.span);
            // The value may have called a function that changed the other components.
            let old = append(Expression::Load { pointer });
            let components = (0..*size as u32).map(|index| match written.iter().position(|&it| it == index) {
                Some(_) if written.len() == 1 => value,
                Some(at) => append(Expression::AccessIndex { base: value, index: at as u32 }),
                None => append(Expression::AccessIndex { base: old, index }),
            });
            let components = components.collect();
            let ty = self.module.types.insert(Type { name: None, inner: whole.clone() }, Span::UNDEFINED);
            value = append(Expression::Compose { ty, components });
            block.push(Statement::Emit(self.function.expressions.range_from(first)), self.span);
        }
        block.push(Statement::Store { pointer, value }, self.span);
        Ok(block)
    }

    /// The pointer behind a target, the load from it, and unless the target is all of that, the components written.
    fn destination(&self, mut target: Value) -> Option<(Value, Value, Option<Vec<u32>>)> {
        let mut written: Option<Vec<u32>> = None;
        // A `let` has a name, and is a value even if it was loaded from a variable.
        while !self.function.named_expressions.contains_key(&target) {
            (target, written) = match (&self.function.expressions[target], written) {
                (&Expression::Load { pointer }, written) => return Some((pointer, target, written)),
                (&Expression::AccessIndex { base, index }, None) => (base, Some(vec![index])),
                (&Expression::Swizzle { size, vector, pattern }, outer) => {
                    let outer = outer.unwrap_or_else(|| (0..size as u32).collect());
                    let component = |&index: &u32| Some(*pattern[..size as usize].get(index as usize)? as u32);
                    (vector, Some(outer.iter().map(component).collect::<Option<_>>()?))
                }
                _ => return None,
            };
        }
        None
    }

    fn type_of(&mut self, expression: Value) -> Result<TypeResolution, String> {
        let Function { local_variables, arguments, expressions, .. } = &*self.function;
        let context = ResolveContext::with_locals(self.module, local_variables, arguments);
        self.types.grow(expression, expressions, &context).map_err(|error| error.to_string())?;
        Ok(self.types[expression].clone())
    }
}
