//! Copies one entry point out of a module, in a form that does not depend on what else the source holds.

use std::num::NonZeroU32;

use naga::proc::IndexableLength;
use naga::{
    AddressSpace, Arena, ArraySize, Block, Constant, EntryPoint, Expression, Function, GlobalVariable, Handle, Literal,
    Module, Span, Statement, Type, TypeInner,
};

use crate::{ASSERTION, Builder, Id, Keep, operands, rewrite_keeping, statements, walk};

/// A constant of more scalars than this is a table, which stays in one place.
const MAX_INLINE_SCALARS: u32 = 64;

/// How much of the source a copy still shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Only what has an effect, without names. Pipelines are made from this form.
    Anonymous,
    /// The same with the user's names, for people to read.
    Named,
    /// Also the named variables that nothing reads, for a debugger.
    Annotated,
}

/// [`canonical_as`] in the anonymous form.
pub fn canonical(module: &Module, entry: &EntryPoint) -> (Module, Vec<Handle<GlobalVariable>>) {
    canonical_as(Form::Anonymous, module, entry)
}

/// Copies what an entry point uses, in the order of first use. The module is valid, and its overrides are resolved. Also
/// gives the old handle of each global variable.
///
/// Each use of a small constant is spelt out in literals of its own, so that front ends' merging of equal values leaves
/// no trace: two modules that differ in a number then differ in nothing else.
pub fn canonical_as(form: Form, module: &Module, entry: &EntryPoint) -> (Module, Vec<Handle<GlobalVariable>>) {
    let mut copier = Copier {
        form,
        old: module,
        new: Module::default(),
        types: vec![None; module.types.len()],
        constants: vec![None; module.constants.len()],
        globals: vec![None; module.global_variables.len()],
        functions: vec![None; module.functions.len()],
        origins: Vec::new(),
        initial: Vec::new(),
    };
    let mut entry = entry.clone();
    entry.name = "main".into();
    copier.function(&mut entry.function);

    let mut builder = Builder::new(entry.function);
    let mut body = builder.swap(Block::new());
    for (global, value) in std::mem::take(&mut copier.initial) {
        let value = copier.spell(&mut builder, value);
        let pointer = builder.add(Expression::GlobalVariable(global));
        builder.push(Statement::Store { pointer, value });
    }
    entry.function = builder.finish();
    entry.function.body.append(&mut body);

    let Copier { mut new, origins, .. } = copier;
    // Functions point into these.
    new.diagnostic_filters = module.diagnostic_filters.clone();
    new.diagnostic_filter_leaf = module.diagnostic_filter_leaf;
    new.entry_points.push(entry);
    (new, origins)
}

struct Copier<'a> {
    form: Form,
    old: &'a Module,
    new: Module,
    types: Vec<Option<Handle<Type>>>,
    constants: Vec<Option<Handle<Constant>>>,
    globals: Vec<Option<Handle<GlobalVariable>>>,
    functions: Vec<Option<Handle<Function>>>,
    origins: Vec<Handle<GlobalVariable>>,
    /// New private variables, and the old initialisers that the entry point is to store in them.
    initial: Vec<(Handle<GlobalVariable>, Id)>,
}

impl Copier<'_> {
    fn function(&mut self, function: &mut Function) {
        for (statement, _) in statements(&function.body) {
            if let Statement::Call { function: callee, .. } = *statement
                && self.functions[callee.index()].is_none()
            {
                let mut copy = self.old.functions[callee].clone();
                self.function(&mut copy);
                let span = self.old.functions.get_span(callee);
                self.functions[callee.index()] = Some(self.new.functions.append(copy, span));
            }
        }
        self.anonymise(&mut function.name);
        for argument in &mut function.arguments {
            argument.ty = self.ty(argument.ty);
            self.anonymise(&mut argument.name);
        }
        function.result.iter_mut().for_each(|result| result.ty = self.ty(result.ty));

        let (mut locals, mut kept) = (vec![None; function.local_variables.len()], Arena::new());
        let keep = if self.form == Form::Annotated { Keep::NamedVariables } else { Keep::Effects };
        rewrite_keeping(keep, function, |builder, _, expression| match expression {
            Expression::LocalVariable(old) => {
                let local = *locals[old.index()].get_or_insert_with(|| {
                    let mut local = builder.function.local_variables[old].clone();
                    local.ty = self.ty(local.ty);
                    self.anonymise(&mut local.name);
                    kept.append(local, Span::UNDEFINED)
                });
                builder.add(Expression::LocalVariable(local))
            }
            expression => self.expression(builder, expression),
        });
        function.local_variables = kept;
        walk(&mut function.body, &mut |statement| {
            if let Statement::Call { function, .. } = statement {
                *function = self.callee(*function);
            }
        });
    }

    fn anonymise(&self, name: &mut Option<String>) {
        name.take_if(|name| self.form == Form::Anonymous && name != ASSERTION);
    }

    fn callee(&self, old: Handle<Function>) -> Handle<Function> {
        self.functions[old.index()].expect("callees are copied first")
    }

    /// Adds an expression whose operands are new, and whose other handles are old.
    fn expression(&mut self, builder: &mut Builder, mut expression: Expression) -> Id {
        match expression {
            Expression::Constant(constant) if self.is_small(self.old.constants[constant].ty) => {
                return self.spell(builder, self.old.constants[constant].init);
            }
            Expression::ZeroValue(ty) if self.is_small(ty) => {
                return self.zero(builder, self.old.types[ty].inner.clone(), Some(ty));
            }
            Expression::Splat { size, value } => {
                if let Expression::Literal(literal) = builder.function.expressions[value] {
                    let ty = self.plain(TypeInner::Vector { size, scalar: literal.scalar() });
                    let copies = (1..size as u8).map(|_| builder.add(Expression::Literal(literal)));
                    expression = Expression::Compose { ty, components: [value].into_iter().chain(copies).collect() };
                }
            }
            Expression::Constant(ref mut constant) => *constant = self.table(*constant),
            Expression::GlobalVariable(ref mut global) => *global = self.global(*global),
            Expression::CallResult(ref mut function) => *function = self.callee(*function),
            Expression::Math { fun: naga::MathFunction::Modf | naga::MathFunction::Frexp, .. } => self.predeclare(),
            _ => self.retype(&mut expression),
        }
        builder.add(expression)
    }

    fn retype(&mut self, expression: &mut Expression) {
        if let Expression::ZeroValue(ty)
        | Expression::Compose { ty, .. }
        | Expression::AtomicResult { ty, .. }
        | Expression::WorkGroupUniformLoadResult { ty }
        | Expression::SubgroupOperationResult { ty } = expression
        {
            *ty = self.ty(*ty);
        }
    }

    /// Adds an old global expression to a function.
    fn spell(&mut self, builder: &mut Builder, old: Id) -> Id {
        let mut expression = self.old.global_expressions[old].clone();
        operands(&mut expression, |operand| *operand = self.spell(builder, *operand));
        self.expression(builder, expression)
    }

    /// Spells the zero of an old type, which has no handle if it is part of a vector or matrix.
    fn zero(&mut self, builder: &mut Builder, inner: TypeInner, old: Option<Handle<Type>>) -> Id {
        if let TypeInner::Scalar(scalar) = inner {
            return builder.add(Expression::Literal(Literal::zero(scalar).expect("every concrete scalar has a zero")));
        }
        let part = |index| {
            let part = inner.component_type(index as usize).expect("the index is in range");
            self.zero(builder, part.inner_with(&self.old.types).clone(), part.handle())
        };
        let components = (0..inner.components().unwrap_or(0)).map(part).collect();
        let ty = if let Some(old) = old { self.ty(old) } else { self.plain(inner) };
        builder.add(Expression::Compose { ty, components })
    }

    fn is_small(&self, ty: Handle<Type>) -> bool {
        let inner = &self.old.types[ty].inner;
        let has_length = !matches!(inner, TypeInner::Array { size: ArraySize::Pending(_) | ArraySize::Dynamic, .. });
        has_length && inner.try_size(self.old.to_ctx()).is_some_and(|bytes| bytes <= 4 * MAX_INLINE_SCALARS)
    }

    fn table(&mut self, old: Handle<Constant>) -> Handle<Constant> {
        if let Some(new) = self.constants[old.index()] {
            return new;
        }
        let Constant { ty, init, .. } = self.old.constants[old];
        let name = Some(format!("table{}", self.new.constants.len()));
        let constant = Constant { name, ty: self.ty(ty), init: self.global_expression(init) };
        *self.constants[old.index()].insert(self.new.constants.append(constant, Span::UNDEFINED))
    }

    fn global_expression(&mut self, old: Id) -> Id {
        let mut expression = self.old.global_expressions[old].clone();
        if let Expression::Constant(constant) = expression {
            return self.global_expression(self.old.constants[constant].init);
        }
        operands(&mut expression, |operand| *operand = self.global_expression(*operand));
        self.retype(&mut expression);
        self.new.global_expressions.append(expression, Span::UNDEFINED)
    }

    fn global(&mut self, old: Handle<GlobalVariable>) -> Handle<GlobalVariable> {
        if let Some(new) = self.globals[old.index()] {
            return new;
        }
        let mut global = self.old.global_variables[old].clone();
        let stored = global.init.take_if(|_| global.space == AddressSpace::Private && self.is_small(global.ty));
        global.ty = self.ty(global.ty);
        self.anonymise(&mut global.name);
        global.init = global.init.map(|init| self.global_expression(init));
        let new = self.new.global_variables.append(global, Span::UNDEFINED);
        self.origins.push(old);
        self.initial.extend(stored.map(|value| (new, value)));
        *self.globals[old.index()].insert(new)
    }

    fn ty(&mut self, old: Handle<Type>) -> Handle<Type> {
        if let Some(new) = self.types[old.index()] {
            return new;
        }
        let mut ty = self.old.types[old].clone();
        match &mut ty.inner {
            TypeInner::Struct { members, .. } => members.iter_mut().for_each(|member| member.ty = self.ty(member.ty)),
            TypeInner::Pointer { base, .. } | TypeInner::Array { base, .. } | TypeInner::BindingArray { base, .. } => {
                *base = self.ty(*base);
            }
            _ => {}
        }
        // A length that an override gave.
        if let TypeInner::Array { size, .. } = &mut ty.inner
            && let Ok(IndexableLength::Known(length)) = size.resolve(self.old.to_ctx())
        {
            *size = NonZeroU32::new(length).map_or(*size, ArraySize::Constant);
        }
        // Writers of source text know the structs of `modf` and the like by their names.
        let predeclared = self.old.special_types.predeclared_types.iter().find(|(_, ty)| **ty == old);
        match &mut ty.inner {
            TypeInner::Struct { .. } if predeclared.is_some() => {}
            TypeInner::Struct { members, .. } => {
                members.iter_mut().for_each(|member| self.anonymise(&mut member.name));
                self.anonymise(&mut ty.name);
            }
            _ => ty.name = None,
        }
        let new = self.new.types.insert(ty, Span::UNDEFINED);
        self.new.special_types.predeclared_types.extend(predeclared.map(|(key, _)| (key.clone(), new)));
        *self.types[old.index()].insert(new)
    }

    fn plain(&mut self, inner: TypeInner) -> Handle<Type> {
        self.new.types.insert(Type { name: None, inner }, Span::UNDEFINED)
    }

    /// `modf` and `frexp` give structs that no expression names.
    fn predeclare(&mut self) {
        for &ty in self.old.special_types.predeclared_types.values() {
            self.ty(ty);
        }
    }
}
