//! Short ways to write the code that a probe adds.

use std::cell::RefCell;

use naga::{
    AtomicFunction, BinaryOperator, Block, Expression, Function, GlobalVariable, Handle, Literal, MathFunction, Module,
    RelationalFunction, Scalar, ScalarKind, Span, Statement, Type, TypeInner, UniqueArena, VectorSize,
};

use crate::{Builder, Id};

pub(super) type Global = Handle<GlobalVariable>;

/// A scalar expression with its type.
pub(super) type Number = (Id, Scalar);

/// The types of the values that probes keep.
#[derive(Clone, Copy)]
pub(super) struct Types {
    pub word: Handle<Type>,
    /// Four words.
    pub row: Handle<Type>,
    pub colour: Handle<Type>,
}

impl Types {
    pub fn add_to(module: &mut Module) -> Self {
        let vector = |scalar| TypeInner::Vector { size: VectorSize::Quad, scalar };
        let inner = [TypeInner::Scalar(Scalar::U32), vector(Scalar::U32), vector(Scalar::F32)];
        let [word, row, colour] = inner.map(|inner| add_type(module, inner));
        Self { word, row, colour }
    }
}

pub(super) fn add_type(module: &mut Module, inner: TypeInner) -> Handle<Type> {
    module.types.insert(Type { name: None, inner }, Span::UNDEFINED)
}

/// A function that code is being added to. The cell lets expressions be written as nested calls.
pub(super) struct Code {
    pub builder: RefCell<Builder>,
    pub types: Types,
}

impl Code {
    pub fn new(function: Function, types: Types) -> Self {
        Self { builder: RefCell::new(Builder::new(function)), types }
    }

    pub fn finish(self) -> Function {
        self.builder.into_inner().finish()
    }

    pub fn add(&self, expression: Expression) -> Id {
        self.builder.borrow_mut().add(expression)
    }

    pub fn push(&self, statement: Statement) {
        self.builder.borrow_mut().push(statement);
    }

    /// Collects the statements that `write` pushes.
    pub fn block(&self, write: impl FnOnce()) -> Block {
        let outer = self.builder.borrow_mut().swap(Block::new());
        write();
        self.builder.borrow_mut().swap(outer)
    }

    pub fn when(&self, condition: Id, write: impl FnOnce()) {
        self.push(Statement::If { condition, accept: self.block(write), reject: Block::new() });
    }

    pub fn uint(&self, value: u32) -> Id {
        self.add(Expression::Literal(Literal::U32(value)))
    }

    pub fn float(&self, value: f32) -> Id {
        self.add(Expression::Literal(Literal::F32(value)))
    }

    /// A vector of this size, or else the scalar itself.
    pub fn splat(&self, value: Id, size: Option<VectorSize>) -> Id {
        size.map_or(value, |size| self.add(Expression::Splat { size, value }))
    }

    /// Up to four words, filled up with zeros.
    pub fn row(&self, words: &[Id]) -> Id {
        let components = (0..4).map(|index| words.get(index).copied().unwrap_or_else(|| self.uint(0))).collect();
        self.add(Expression::Compose { ty: self.types.row, components })
    }

    pub fn colour(&self, [red, green, blue]: [Id; 3]) -> Id {
        self.add(Expression::Compose { ty: self.types.colour, components: vec![red, green, blue, self.float(1.0)] })
    }

    pub fn part(&self, base: Id, index: u32) -> Id {
        self.add(Expression::AccessIndex { base, index })
    }

    pub fn binary(&self, left: Id, op: BinaryOperator, right: Id) -> Id {
        self.add(Expression::Binary { op, left, right })
    }

    pub fn equals(&self, left: Id, right: u32) -> Id {
        self.binary(left, BinaryOperator::Equal, self.uint(right))
    }

    pub fn differs(&self, left: Id, right: u32) -> Id {
        self.binary(left, BinaryOperator::NotEqual, self.uint(right))
    }

    /// Whether any component of a vector of this size is true, or else a scalar itself.
    pub fn any(&self, argument: Id, size: Option<VectorSize>) -> Id {
        size.map_or(argument, |_| self.add(Expression::Relational { fun: RelationalFunction::Any, argument }))
    }

    pub fn select(&self, condition: Id, accept: Id, reject: Id) -> Id {
        self.add(Expression::Select { condition, accept, reject })
    }

    pub fn math(&self, fun: MathFunction, arguments: &[Id]) -> Id {
        let [arg1, arg2] = [1, 2].map(|index| arguments.get(index).copied());
        self.add(Expression::Math { fun, arg: arguments[0], arg1, arg2, arg3: None })
    }

    /// Converts to 32 bits of this kind.
    pub fn convert(&self, expr: Id, kind: ScalarKind) -> Id {
        self.add(Expression::As { expr, kind, convert: Some(4) })
    }

    /// The bits of a scalar or a vector as `u32`s, after a conversion to 32 bits.
    pub fn bits(&self, (value, scalar): Number) -> Id {
        let value = match scalar.kind {
            ScalarKind::Bool => return self.convert(value, ScalarKind::Uint),
            kind if scalar.width != 4 => self.convert(value, kind),
            _ => value,
        };
        self.add(Expression::As { expr: value, kind: ScalarKind::Uint, convert: None })
    }

    /// The scalars in a value, in order.
    pub fn numbers(&self, value: Id, ty: &TypeInner, types: &UniqueArena<Type>) -> Vec<Number> {
        if let TypeInner::Scalar(scalar) = *ty {
            return vec![(value, scalar)];
        }
        let parts = (0..ty.components().unwrap_or(0)).filter_map(|at| Some((at, ty.component_type(at as usize)?)));
        parts.flat_map(|(at, part)| self.numbers(self.part(value, at), part.inner_with(types), types)).collect()
    }

    pub fn pointer(&self, global: Global) -> Id {
        self.add(Expression::GlobalVariable(global))
    }

    pub fn load(&self, pointer: Id) -> Id {
        self.add(Expression::Load { pointer })
    }

    pub fn get(&self, global: Global) -> Id {
        self.load(self.pointer(global))
    }

    pub fn set(&self, global: Global, value: Id) {
        self.push(Statement::Store { pointer: self.pointer(global), value });
    }

    /// Gives the word that was there before.
    pub fn atomic(&self, pointer: Id, fun: AtomicFunction, value: Id) -> Id {
        let result = self.add(Expression::AtomicResult { ty: self.types.word, comparison: false });
        self.push(Statement::Atomic { pointer, fun, value, result: Some(result) });
        result
    }
}
