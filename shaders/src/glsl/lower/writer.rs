//! One function being built, and the expressions that everything else is made of.

use std::cell::RefCell;

use naga::{
    BinaryOperator, Binding, Block, Expression, FunctionArgument, Handle, Literal, LocalVariable, MathFunction,
    ScalarKind, Span, Statement, UnaryOperator,
};
use reglow_ir::Builder;
use rustc_hash::{FxHashMap, FxHashSet};

use super::memory::Reference;
use super::module::Lowering;
use super::spirv::{Constant, Id, Spirv};
use super::ty::{Ty, scalar, vector_size};

pub type Expr = Handle<Expression>;

pub struct Writer<'a> {
    pub lowering: &'a Lowering<'a>,
    pub spirv: &'a Spirv<'a>,
    /// SPIR-V's results: data in `values`, pointers and textures in `references`.
    pub values: RefCell<FxHashMap<Id, (Expr, Ty)>>,
    pub references: RefCell<FxHashMap<Id, Reference>>,
    /// The pointers that have been stored to.
    pub assigned: RefCell<FxHashSet<Id>>,
    builder: RefCell<Builder>,
}

impl<'a> Writer<'a> {
    pub fn new(lowering: &'a Lowering<'a>) -> Self {
        let (values, references, assigned) = Default::default();
        Self {
            lowering,
            spirv: lowering.spirv,
            values,
            references,
            assigned,
            builder: RefCell::new(Builder::new(naga::Function::default())),
        }
    }

    pub fn finish(self) -> naga::Function {
        self.builder.into_inner().finish()
    }

    /// Whatever is added from now on has this span.
    pub fn set_span(&self, span: Span) {
        self.builder.borrow_mut().span = span;
    }

    pub fn push(&self, statement: Statement) {
        self.builder.borrow_mut().push(statement);
    }

    pub fn has_returned(&self) -> bool {
        matches!(self.builder.borrow().function.body.last(), Some(Statement::Return { .. }))
    }

    /// Collects the statements that `write` pushes. The current span is the same afterwards.
    pub fn nested<T>(&self, write: impl FnOnce() -> T) -> (Block, T) {
        let span = self.builder.borrow().span;
        let outer = self.builder.borrow_mut().swap(Block::new());
        let result = write();
        self.set_span(span);
        (self.builder.borrow_mut().swap(outer), result)
    }

    pub fn add(&self, expression: Expression) -> Expr {
        self.builder.borrow_mut().add(expression)
    }

    pub fn argument(&self, name: &str, ty: Handle<naga::Type>, binding: Option<Binding>) -> Expr {
        let mut builder = self.builder.borrow_mut();
        let index = builder.function.arguments.len() as u32;
        builder.function.arguments.push(FunctionArgument {
            name: (!name.is_empty()).then(|| name.into()),
            ty,
            binding,
        });
        builder.add(Expression::FunctionArgument(index))
    }

    /// A pointer to a new variable, which starts as zero.
    pub fn local(&self, name: Option<&str>, ty: &Ty) -> Expr {
        let variable = LocalVariable { name: name.map(Into::into), ty: self.lowering.naga_type(ty), init: None };
        let variable = self.builder.borrow_mut().function.local_variables.append(variable, Span::UNDEFINED);
        self.add(Expression::LocalVariable(variable))
    }

    pub fn ty(&self, id: Id) -> Ty {
        self.spirv.constants.get(&id).map_or_else(|| self.values.borrow()[&id].1.clone(), |(ty, _)| ty.clone())
    }

    pub fn value(&self, id: Id) -> Expr {
        match self.spirv.constants.get(&id) {
            None => self.values.borrow()[&id].0,
            // naga has no literal for infinity or NaN.
            Some((_, Constant::Scalar(Literal::F32(value)))) if !value.is_finite() => {
                let bits = self.hide(self.uint(value.to_bits()), &Ty::Vector(ScalarKind::Uint, 1));
                self.bitcast(bits, ScalarKind::Float)
            }
            Some((_, Constant::Scalar(literal))) => self.add(Expression::Literal(*literal)),
            Some((ty, Constant::List(parts))) => self.compose(ty, parts.iter().map(|&part| self.value(part))),
            Some((ty, Constant::Zero)) => self.zero(ty),
        }
    }

    /// The same value, but no longer a constant that a later compiler could refuse.
    pub fn hide(&self, value: Expr, ty: &Ty) -> Expr {
        let pointer = self.local(None, ty);
        self.push(Statement::Store { pointer, value });
        self.add(Expression::Load { pointer })
    }

    pub fn float(&self, value: f32) -> Expr {
        self.add(Expression::Literal(Literal::F32(value)))
    }

    pub fn int(&self, value: i32) -> Expr {
        self.add(Expression::Literal(Literal::I32(value)))
    }

    pub fn uint(&self, value: u32) -> Expr {
        self.add(Expression::Literal(Literal::U32(value)))
    }

    pub fn zero(&self, ty: &Ty) -> Expr {
        self.add(Expression::ZeroValue(self.lowering.naga_type(ty)))
    }

    pub fn splat(&self, value: Expr, size: u32) -> Expr {
        if size == 1 { value } else { self.add(Expression::Splat { size: vector_size(size), value }) }
    }

    pub fn compose(&self, ty: &Ty, parts: impl IntoIterator<Item = Expr>) -> Expr {
        let components: Vec<_> = parts.into_iter().collect();
        match ty {
            Ty::Vector(_, 1) => components[0],
            _ => self.add(Expression::Compose { ty: self.lowering.naga_type(ty), components }),
        }
    }

    pub fn part(&self, base: Expr, index: u32) -> Expr {
        self.add(Expression::AccessIndex { base, index })
    }

    /// The components of a vector of this size, or a scalar alone.
    pub fn components(&self, vector: Expr, size: u32) -> Vec<Expr> {
        if size == 1 { vec![vector] } else { (0..size).map(|index| self.part(vector, index)).collect() }
    }

    /// The first components of a vector, as many as `ty` has.
    pub fn truncate(&self, vector: Expr, ty: &Ty) -> Expr {
        match ty.count() {
            1 => self.part(vector, 0),
            size => {
                self.add(Expression::Swizzle { size: vector_size(size), vector, pattern: naga::SwizzleComponent::XYZW })
            }
        }
    }

    pub fn not(&self, expr: Expr) -> Expr {
        self.add(Expression::Unary { op: UnaryOperator::LogicalNot, expr })
    }

    pub fn negate(&self, expr: Expr) -> Expr {
        self.add(Expression::Unary { op: UnaryOperator::Negate, expr })
    }

    pub fn binary(&self, left: Expr, op: BinaryOperator, right: Expr) -> Expr {
        self.add(Expression::Binary { op, left, right })
    }

    pub fn select(&self, condition: Expr, accept: Expr, reject: Expr) -> Expr {
        self.add(Expression::Select { condition, accept, reject })
    }

    pub fn math(&self, fun: MathFunction, arguments: &[Expr]) -> Expr {
        let [arg1, arg2, arg3] = [1, 2, 3].map(|index| arguments.get(index).copied());
        self.add(Expression::Math { fun, arg: arguments[0], arg1, arg2, arg3 })
    }

    pub fn convert(&self, expr: Expr, kind: ScalarKind) -> Expr {
        self.add(Expression::As { expr, kind, convert: Some(scalar(kind).width) })
    }

    pub fn bitcast(&self, expr: Expr, kind: ScalarKind) -> Expr {
        self.add(Expression::As { expr, kind, convert: None })
    }

    /// A value with the same bits, and this kind of component.
    pub fn with_kind(&self, id: Id, kind: ScalarKind) -> Expr {
        if self.ty(id).kind() == kind { self.value(id) } else { self.bitcast(self.value(id), kind) }
    }
}
