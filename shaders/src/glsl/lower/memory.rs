//! Variables and their parts: loads, stores and the paths that lead to them.

use naga::{AddressSpace, Expression, ScalarKind, Span, Statement, StorageAccess};

use super::module::Key;
use super::spirv::{Class, Constant, Id};
use super::ty::Ty;
use super::writer::{Expr, Writer};

/// Smaller arrays stay in their functions, where their numbers can be tuned without a new pipeline.
const TABLE_NUMBERS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Root {
    Pointer(Expr),
    Variable(Id),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Step<Index = Expr> {
    Fixed(u32),
    /// An `int`.
    Variable(Index),
}

/// A part of a variable. It stays a path until it is used, since uniforms and textures are not stored as declared.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Reference<Index = Expr> {
    pub root: Root,
    pub path: Vec<Step<Index>>,
    pub ty: Ty,
}

impl<Index: Copy> Reference<Index> {
    pub fn new(root: Root, ty: Ty) -> Self {
        Self { root, path: Vec::new(), ty }
    }

    pub fn part(mut self, step: Step<Index>) -> Self {
        self.ty = self.ty.part(step.fixed().unwrap_or(0));
        self.path.push(step);
        self
    }

    pub fn map<New>(&self, mut change: impl FnMut(Index) -> New) -> Reference<New> {
        let path = self.path.iter().map(|step| match *step {
            Step::Fixed(index) => Step::Fixed(index),
            Step::Variable(index) => Step::Variable(change(index)),
        });
        Reference { root: self.root, path: path.collect(), ty: self.ty.clone() }
    }
}

impl<Index> Step<Index> {
    pub fn fixed(self) -> Option<u32> {
        match self {
            Self::Fixed(index) => Some(index),
            Self::Variable(_) => None,
        }
    }
}

impl Writer<'_> {
    pub fn local_reference(&self, name: Option<&str>, ty: Ty) -> Reference {
        Reference::new(Root::Pointer(self.local(name, &ty)), ty)
    }

    pub fn reference(&self, id: Id) -> Reference {
        match self.spirv.variables.get(&id) {
            Some(variable) => Reference::new(Root::Variable(id), variable.ty.clone()),
            None => self.references.borrow()[&id].clone(),
        }
    }

    pub fn step(&self, index: Id) -> Step {
        self.spirv.integer(index).map_or_else(|| Step::Variable(self.with_kind(index, ScalarKind::Sint)), Step::Fixed)
    }

    pub fn follow(&self, base: Expr, path: &[Step]) -> Expr {
        path.iter().fold(base, |base, step| match *step {
            Step::Fixed(index) => self.part(base, index),
            Step::Variable(index) => self.add(Expression::Access { base, index }),
        })
    }

    fn class(&self, reference: &Reference) -> Class {
        match reference.root {
            Root::Variable(id) => self.spirv.variables[&id].class,
            Root::Pointer(_) => Class::Private,
        }
    }

    pub fn pointer(&self, reference: &Reference) -> Expr {
        let base = match reference.root {
            Root::Pointer(pointer) => pointer,
            Root::Variable(id) => {
                let part = reference.path.first().and_then(|step| step.fixed());
                self.lowering.touched.borrow_mut().insert((id, part));
                self.add(Expression::GlobalVariable(self.lowering.variable(id)))
            }
        };
        self.follow(base, &reference.path)
    }

    /// A pointer through which `reference` may be written.
    pub fn writable(&self, reference: &Reference) -> Expr {
        if let (Root::Variable(id), Class::Buffer) = (reference.root, self.class(reference)) {
            let (global, access) = (self.lowering.variable(id), StorageAccess::LOAD | StorageAccess::STORE);
            self.lowering.unit.borrow_mut().module.global_variables[global].space = AddressSpace::Storage { access };
        }
        self.pointer(reference)
    }

    pub fn load(&self, reference: &Reference) -> Expr {
        let (class, ty) = (self.class(reference), &reference.ty);
        let stored = matches!(class, Class::Uniform | Class::Buffer | Class::Workgroup);
        if stored && ty.is_aggregate() {
            return self
                .compose(ty, (0..ty.count()).map(|index| self.load(&reference.clone().part(Step::Fixed(index)))));
        }
        let value = match (reference.root, class) {
            (Root::Variable(id), Class::Uniform) => self.uniform(id, &reference.path),
            _ => self.add(Expression::Load { pointer: self.pointer(reference) }),
        };
        if stored && ty.kind() == ScalarKind::Bool { self.convert(value, ScalarKind::Bool) } else { value }
    }

    pub fn store(&self, reference: &Reference, value: Expr) {
        let stored = matches!(self.class(reference), Class::Buffer | Class::Workgroup);
        if stored && reference.ty.is_aggregate() {
            for index in 0..reference.ty.count() {
                self.store(&reference.clone().part(Step::Fixed(index)), self.part(value, index));
            }
            return;
        }
        let bool = stored && reference.ty.kind() == ScalarKind::Bool;
        let value = if bool { self.convert(value, ScalarKind::Uint) } else { value };
        self.push(Statement::Store { pointer: self.writable(reference), value });
    }

    /// glslang copies a constant array each time that it is indexed. A global holds it once.
    pub fn write_store(&self, pointer: Id, value: Id) {
        self.assigned.borrow_mut().insert(pointer);
        let numbers = if self.spirv.name(pointer) == "indexable" { self.spirv.numbers(value, &[]) } else { Vec::new() };
        if numbers.len() < TABLE_NUMBERS || !numbers.iter().all(|number| number.is_finite()) {
            return self.store(&self.reference(pointer), self.value(value));
        }
        let ty = self.ty(value);
        let global = self.lowering.global(Key::Whole(value), || {
            let global = self.lowering.add_global("table", AddressSpace::Private, self.lowering.naga_type(&ty));
            let init = self.global_constant(value);
            self.lowering.unit.borrow_mut().module.global_variables[global].init = Some(init);
            global
        });
        let table = Reference::new(Root::Pointer(self.add(Expression::GlobalVariable(global))), ty);
        self.references.borrow_mut().insert(pointer, table);
    }

    fn global_constant(&self, id: Id) -> Expr {
        let expression = match &self.spirv.constants[&id] {
            (_, Constant::Scalar(literal)) => Expression::Literal(*literal),
            (ty, Constant::Zero) => Expression::ZeroValue(self.lowering.naga_type(ty)),
            (ty, Constant::List(parts)) => {
                let components = parts.iter().map(|&part| self.global_constant(part)).collect();
                Expression::Compose { ty: self.lowering.naga_type(ty), components }
            }
        };
        self.lowering.unit.borrow_mut().module.global_expressions.append(expression, Span::UNDEFINED)
    }
}
