//! Operators, conversions and constructors.

use naga::BinaryOperator::{self, *};
use naga::ScalarKind::{Float, Sint, Uint};
use naga::{
    DerivativeAxis, DerivativeControl, Expression, MathFunction, RelationalFunction, Statement, SwizzleComponent,
    UnaryOperator,
};
use rspirv::spirv::Op;

use super::spirv::Id;
use super::ty::{Ty, vector_size};
use super::writer::{Expr, Writer};

fn operator(op: Op) -> Option<BinaryOperator> {
    Some(match op {
        Op::IAdd | Op::FAdd => Add,
        Op::ISub | Op::FSub => Subtract,
        Op::IMul | Op::FMul | Op::VectorTimesScalar => Multiply,
        Op::MatrixTimesScalar | Op::VectorTimesMatrix | Op::MatrixTimesVector | Op::MatrixTimesMatrix => Multiply,
        Op::FDiv => Divide,
        Op::IEqual | Op::FOrdEqual | Op::LogicalEqual => Equal,
        Op::INotEqual | Op::LogicalNotEqual => NotEqual,
        Op::ULessThan | Op::SLessThan | Op::FOrdLessThan => Less,
        Op::ULessThanEqual | Op::SLessThanEqual | Op::FOrdLessThanEqual => LessEqual,
        Op::UGreaterThan | Op::SGreaterThan | Op::FOrdGreaterThan => Greater,
        Op::UGreaterThanEqual | Op::SGreaterThanEqual | Op::FOrdGreaterThanEqual => GreaterEqual,
        Op::BitwiseAnd | Op::LogicalAnd => And,
        Op::BitwiseOr | Op::LogicalOr => InclusiveOr,
        Op::BitwiseXor => ExclusiveOr,
        _ => return None,
    })
}

impl Writer<'_> {
    pub fn arithmetic(&self, op: Op, ty: &Ty, operands: &[u32]) -> Option<Expr> {
        let value = |index: usize| self.value(operands[index]);
        if let Some(product) = self.product(op, ty, operands) {
            return Some(product);
        }
        if let Some(operator) = operator(op) {
            // glslang adds a signed 1 for `++` on a `uint`.
            return Some(self.binary(value(0), operator, self.with_kind(operands[1], self.ty(operands[0]).kind())));
        }
        let relation = |fun| self.add(Expression::Relational { fun, argument: value(0) });
        Some(match op {
            Op::Undef => self.zero(ty),
            Op::CopyObject | Op::FConvert => value(0),
            Op::CompositeConstruct => self.compose(ty, (0..operands.len()).map(value)),
            Op::CompositeExtract => operands[1..].iter().fold(value(0), |whole, &index| self.part(whole, index)),
            Op::CompositeInsert => self.insert(value(1), ty, &operands[2..], value(0)),
            Op::VectorExtractDynamic => self.follow(value(0), &[self.step(operands[1])]),
            Op::VectorShuffle => self.shuffle(ty, operands),
            Op::Select if !matches!(ty, Ty::Vector(..)) => {
                let result = self.local_reference(None, ty.clone());
                let [accept, reject] = [1, 2].map(|index| self.nested(|| self.store(&result, value(index))).0);
                self.push(Statement::If { condition: value(0), accept, reject });
                self.load(&result)
            }
            Op::Select => self.select(value(0), value(1), value(2)),

            Op::SNegate if ty.kind() == Uint => self.binary(self.zero(ty), Subtract, value(0)),
            Op::SNegate | Op::FNegate => self.negate(value(0)),
            Op::Not => self.add(Expression::Unary { op: UnaryOperator::BitwiseNot, expr: value(0) }),
            Op::LogicalNot => self.not(value(0)),
            // Unlike naga's, GLSL's `!=` is true of NaN.
            Op::FUnordNotEqual => self.not(self.binary(value(0), Equal, value(1))),
            Op::SDiv | Op::UDiv => self.binary(value(0), Divide, self.divisor(operands[1])),
            Op::UMod => self.binary(value(0), Modulo, self.divisor(operands[1])),
            // GLSL leaves negative operands open, and Mesa takes their bits as unsigned.
            Op::SMod => {
                let [dividend, divisor] = [value(0), self.divisor(operands[1])].map(|int| self.bitcast(int, Uint));
                self.bitcast(self.binary(dividend, Modulo, divisor), Sint)
            }
            Op::FMod => {
                let (x, y) = (value(0), value(1));
                let times = self.math(MathFunction::Floor, &[self.binary(x, Divide, y)]);
                self.binary(x, Subtract, self.binary(y, Multiply, times))
            }
            Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic => {
                let bits = self.binary(self.with_kind(operands[1], Uint), And, self.splat(self.uint(31), ty.count()));
                self.binary(value(0), if op == Op::ShiftLeftLogical { ShiftLeft } else { ShiftRight }, bits)
            }

            Op::Bitcast => self.bitcast(value(0), ty.kind()),
            Op::ConvertFToS | Op::ConvertSToF | Op::ConvertUToF => self.convert(value(0), ty.kind()),
            // Hashes of positions count on negative numbers wrapping around, where naga would clamp them.
            Op::ConvertFToU => {
                let x = value(0);
                let negative = self.binary(x, Less, self.zero(&Ty::Vector(Float, ty.count())));
                self.select(negative, self.bitcast(self.convert(x, Sint), Uint), self.convert(x, Uint))
            }

            Op::Any => relation(RelationalFunction::Any),
            Op::All => relation(RelationalFunction::All),
            // On the bits, because WGSL has no such tests and Metal's fast arithmetic drops them.
            Op::IsNan | Op::IsInf => {
                let bits = |bits| self.splat(self.uint(bits), ty.count());
                let magnitude = self.binary(self.bitcast(value(0), Uint), And, bits(!0 >> 1));
                self.binary(magnitude, if op == Op::IsNan { Greater } else { Equal }, bits(f32::INFINITY.to_bits()))
            }
            _ => return self.derivative(op, operands).or_else(|| self.core_function(op, ty, operands)),
        })
    }

    /// naga refuses to divide by a literal zero, even in a branch that is never taken.
    fn divisor(&self, id: Id) -> Expr {
        let numbers = self.spirv.numbers(id, &[]);
        // A vector that is no constant may still be made of one.
        if numbers.contains(&0.0) || numbers.is_empty() && self.ty(id).count() > 1 {
            self.hide(self.value(id), &self.ty(id))
        } else {
            self.value(id)
        }
    }

    fn insert(&self, whole: Expr, ty: &Ty, path: &[u32], value: Expr) -> Expr {
        let Some((&at, rest)) = path.split_first() else { return value };
        let part = |index| match self.part(whole, index) {
            old if index == at => self.insert(old, &ty.part(at), rest, value),
            old => old,
        };
        self.compose(ty, (0..ty.count()).map(part))
    }

    fn shuffle(&self, ty: &Ty, operands: &[u32]) -> Expr {
        let (vector, size, picks) = (self.value(operands[0]), self.ty(operands[0]).count(), &operands[2..]);
        if picks.iter().all(|&pick| pick < size) {
            let pattern = std::array::from_fn(|at| SwizzleComponent::XYZW[*picks.get(at).unwrap_or(&0) as usize]);
            return self.add(Expression::Swizzle { size: vector_size(ty.count()), vector, pattern });
        }
        let second = self.value(operands[1]);
        let pick = |&pick: &u32| if pick < size { self.part(vector, pick) } else { self.part(second, pick - size) };
        self.compose(ty, picks.iter().map(pick))
    }

    fn derivative(&self, op: Op, operands: &[u32]) -> Option<Expr> {
        let axis = match op {
            Op::DPdx | Op::DPdxFine | Op::DPdxCoarse => DerivativeAxis::X,
            Op::DPdy | Op::DPdyFine | Op::DPdyCoarse => DerivativeAxis::Y,
            Op::Fwidth | Op::FwidthFine | Op::FwidthCoarse => DerivativeAxis::Width,
            _ => return None,
        };
        let ctrl = match op {
            Op::DPdxFine | Op::DPdyFine | Op::FwidthFine => DerivativeControl::Fine,
            Op::DPdxCoarse | Op::DPdyCoarse | Op::FwidthCoarse => DerivativeControl::Coarse,
            _ => DerivativeControl::None,
        };
        Some(self.slope(self.value(operands[0]), axis, ctrl))
    }

    /// Rows run down the target, but OpenGL's Y runs up.
    pub fn slope(&self, expr: Expr, axis: DerivativeAxis, ctrl: DerivativeControl) -> Expr {
        let slope = self.add(Expression::Derivative { axis, ctrl, expr });
        if axis == DerivativeAxis::Y { self.negate(slope) } else { slope }
    }
}
