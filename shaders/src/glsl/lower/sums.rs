//! Dot products, and what is made of them, summed in the order that Mesa's OpenGL uses.
//!
//! Its Vulkan driver sums the other way round. The last bit that this changes is a whole new picture once it has been
//! through `fract(sin(x) * 43758.5)`.

use naga::BinaryOperator::{Add, Multiply, Subtract};
use naga::{Expression, MathFunction, SwizzleComponent};
use rspirv::spirv::{GlslStd450Op, Op};

use super::spirv::Id;
use super::ty::{Ty, vector_size};
use super::writer::{Expr, Writer};

impl Writer<'_> {
    /// `None` for other instructions, and where two terms leave no order to choose.
    pub fn product(&self, op: Op, ty: &Ty, operands: &[Id]) -> Option<Expr> {
        let is_product = matches!(op, Op::Dot | Op::MatrixTimesVector | Op::VectorTimesMatrix | Op::MatrixTimesMatrix);
        let terms = is_product.then(|| self.ty(operands[0]).count()).filter(|&terms| terms > 2)?;
        let (left, right) = (self.value(operands[0]), self.value(operands[1]));
        let transform = |vector| {
            let term = |index| self.binary(self.part(left, index), Multiply, self.part(vector, index));
            (1..terms).fold(term(0), |sum, index| self.binary(sum, Add, term(index)))
        };
        let columns = (0..ty.count()).map(|index| self.part(right, index));
        Some(match op {
            Op::Dot => self.dot(left, right, terms),
            Op::MatrixTimesVector => transform(right),
            Op::VectorTimesMatrix => self.compose(ty, columns.map(|column| self.dot(left, column, terms))),
            _ => self.compose(ty, columns.map(transform)),
        })
    }

    /// `None` for other functions, and for scalars.
    pub fn geometry(&self, op: GlslStd450Op, arguments: &[Expr], size: u32) -> Option<Expr> {
        let (x, length) = (arguments[0], |vector| self.math(MathFunction::Length, &[self.reversed(vector, size)]));
        Some(match op {
            _ if size == 1 => return None,
            GlslStd450Op::Length => length(x),
            GlslStd450Op::Distance => length(self.binary(x, Subtract, arguments[1])),
            GlslStd450Op::Normalize => {
                self.binary(x, Multiply, self.math(MathFunction::InverseSqrt, &[self.dot(x, x, size)]))
            }
            GlslStd450Op::Reflect => {
                let along = self.binary(arguments[1], Multiply, self.dot(arguments[1], x, size));
                self.binary(x, Subtract, self.binary(along, Add, along))
            }
            _ => return None,
        })
    }

    fn dot(&self, left: Expr, right: Expr, size: u32) -> Expr {
        self.math(MathFunction::Dot, &[left, right].map(|vector| self.reversed(vector, size)))
    }

    fn reversed(&self, vector: Expr, size: u32) -> Expr {
        let pattern = std::array::from_fn(|index| SwizzleComponent::XYZW[(size as usize).saturating_sub(index + 1)]);
        if size > 2 { self.add(Expression::Swizzle { size: vector_size(size), vector, pattern }) } else { vector }
    }
}
