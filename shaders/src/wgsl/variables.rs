//! Gives a store to each value that the user named, so that a debugger finds the name.
//!
//! In naga's module a `let` is only a label on an expression, and a constant first value of a `var` is set where its
//! function starts. Here each of those, and each input of an entry point, is also stored in a variable of that name,
//! at the place of its declaration. Nothing reads these variables, so the module that draws has none of them.

use std::collections::BTreeMap;
use std::ops::Range;

use naga::proc::TypeResolution;
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{Block, Expression, Function, Handle, LocalVariable, Module, Span, Statement, Type, TypeInner, UniqueArena};
use reglow_ir::{blocks_mut, position, span_at};
use reglow_syntax::{Declaration, DeclarationKind, Outline};
use rustc_hash::FxHashMap;

type Value = Handle<Expression>;

pub(super) fn store_named_values(module: &mut Module, info: &ModuleInfo, outline: &Outline) {
    let functions = outline.declarations.iter().filter(|it| it.kind == DeclarationKind::Function);
    let declarations: FxHashMap<_, _> = functions.map(|function| (outline.text(&function.name), function)).collect();
    let called = module.functions.iter_mut().map(|(handle, function)| (function, &info[handle], false));
    let entries = module.entry_points.iter_mut().enumerate();
    let entries = entries.map(|(index, entry)| (&mut entry.function, info.get_entry_point(index), true));
    for (function, info, is_entry) in called.chain(entries) {
        let Some(declaration) = function.name.as_deref().and_then(|name| declarations.get(name)) else { continue };
        let mut body = std::mem::take(&mut function.body);
        let (after_value, before_offset) = Default::default();
        let mut stores = Stores { function, info, types: &mut module.types, after_value, before_offset };
        stores.collect(outline, declaration);
        stores.insert(&mut body);
        let mut inputs = if is_entry { stores.inputs() } else { Block::new() };
        inputs.append(&mut body);
        function.body = inputs;
    }
}

/// The stores that one function is yet to get.
struct Stores<'a> {
    function: &'a mut Function,
    info: &'a FunctionInfo,
    types: &'a mut UniqueArena<Type>,
    /// Those that follow the statement which computes their value.
    after_value: BTreeMap<usize, (Statement, Span)>,
    /// Those whose value no statement of theirs computes. Each precedes the first statement after an offset, unless its
    /// scope has ended by then.
    before_offset: BTreeMap<usize, (Range<usize>, Statement, Span)>,
}

impl Stores<'_> {
    fn collect(&mut self, outline: &Outline, function: &Declaration) {
        let (expressions, locals) = (&self.function.expressions, &self.function.local_variables);
        let labelled = self.function.named_expressions.keys().map(|&value| (expressions.get_span(value), value));
        let initial = locals.iter().filter_map(|(handle, local)| Some((locals.get_span(handle), local.init?)));
        let by_start = |(span, value)| Some((position(span)? as usize, value));
        let (labelled, initial): (BTreeMap<_, _>, BTreeMap<_, _>) =
            (labelled.filter_map(by_start).collect(), initial.filter_map(by_start).collect());

        let mut earlier = FxHashMap::<&str, Vec<(&Declaration, Value)>>::default();
        for declaration in outline.children(function) {
            let (name, scope) = (outline.text(&declaration.name), declaration.scope.clone().unwrap_or_default());
            let within = |values: &BTreeMap<_, Value>| values.range(declaration.whole.clone()).next().map(|it| *it.1);
            // `let b = a;` makes no expression of its own.
            let copied = || {
                let others = earlier.get(outline.text(declaration.value.as_ref()?).trim())?;
                let is_visible = |other: &Declaration| other.scope.as_ref().is_some_and(|it| it.end >= scope.end);
                others.iter().rfind(|(other, _)| is_visible(other)).map(|&(_, value)| value)
            };
            let own = within(&labelled);
            let Some(value) = own.or_else(|| within(&initial)).or_else(copied) else { continue };
            if !outline.has_qualifier(declaration, "var") {
                earlier.entry(name).or_default().push((declaration, value));
            } else if own.is_none() && within(&initial).is_none() {
                // It has a store already.
                continue;
            }
            let ty = self.info[value].ty.clone();
            if declaration.kind != DeclarationKind::Variable || outline.has_qualifier(declaration, "const") {
                continue;
            }
            let Some(store) = self.store(name, value, ty) else { continue };
            let span = span_at(declaration.name.start as u32);
            if own.is_some() && !self.function.expressions[value].needs_pre_emit() {
                self.after_value.insert(value.index(), (store, span));
            } else {
                // The statement of a `for` starts before the declaration in its header.
                let before = outline.source()[..declaration.whole.start].trim_end();
                let header = before.strip_suffix('(').and_then(|before| before.rfind("for"));
                self.before_offset.insert(header.unwrap_or(declaration.whole.end), (0..scope.end, store, span));
            }
        }
    }

    /// A store to a new variable, unless no variable can hold the value.
    fn store(&mut self, name: &str, value: Value, ty: TypeResolution) -> Option<Statement> {
        if !matches!(
            ty.inner_with(self.types),
            TypeInner::Scalar(_)
                | TypeInner::Vector { .. }
                | TypeInner::Matrix { .. }
                | TypeInner::Array { .. }
                | TypeInner::Struct { .. }
        ) {
            return None;
        }
        let ty = match ty {
            TypeResolution::Handle(ty) => ty,
            TypeResolution::Value(inner) => self.types.insert(Type { name: None, inner }, Span::UNDEFINED),
        };
        let variable = LocalVariable { name: Some(name.into()), ty, init: None };
        let variable = self.function.local_variables.append(variable, Span::UNDEFINED);
        let pointer = self.function.expressions.append(Expression::LocalVariable(variable), Span::UNDEFINED);
        Some(Statement::Store { pointer, value })
    }

    fn insert(&mut self, block: &mut Block) {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            if let Some(start) = position(span).map(|start| start as usize) {
                while let Some(entry) = self.before_offset.first_entry().filter(|entry| *entry.key() <= start) {
                    let (scope, store, span) = entry.remove();
                    block.extend(scope.contains(&start).then_some((store, span)));
                }
            }
            blocks_mut(&mut statement).for_each(|inner| self.insert(inner));
            let computed = match statement {
                Statement::Emit(ref range) => range.index_range().start as usize..range.index_range().end as usize,
                Statement::Call { result: Some(result), .. }
                | Statement::Atomic { result: Some(result), .. }
                | Statement::WorkGroupUniformLoad { result, .. }
                | Statement::SubgroupBallot { result, .. }
                | Statement::SubgroupGather { result, .. }
                | Statement::SubgroupCollectiveOperation { result, .. } => result.index()..result.index() + 1,
                _ => 0..0,
            };
            block.push(statement, span);
            for (_, (store, span)) in self.after_value.extract_if(computed, |_, _| true) {
                block.push(store, span);
            }
        }
    }

    /// Stores an entry point's parameters. A struct goes member by member, since only those that are read are linked.
    fn inputs(&mut self) -> Block {
        let mut block = Block::new();
        let arguments = self.function.expressions.iter().filter_map(|(value, expression)| match *expression {
            Expression::FunctionArgument(index) => Some((value, self.function.arguments[index as usize].clone())),
            _ => None,
        });
        for (base, argument) in Vec::from_iter(arguments) {
            let (name, span) = (argument.name.unwrap_or_default(), self.function.expressions.get_span(base));
            let TypeInner::Struct { members, .. } = self.types[argument.ty].inner.clone() else {
                block.extend(self.store(&name, base, TypeResolution::Handle(argument.ty)).map(|store| (store, span)));
                continue;
            };
            for (member, index) in members.into_iter().zip(0..) {
                let value = self.function.expressions.append(Expression::AccessIndex { base, index }, span);
                block.push(Statement::Emit(naga::Range::new_from_bounds(value, value)), span);
                let name = format!("{name}.{}", member.name.unwrap_or_default());
                block.extend(self.store(&name, value, TypeResolution::Handle(member.ty)).map(|store| (store, span)));
            }
        }
        block
    }
}
