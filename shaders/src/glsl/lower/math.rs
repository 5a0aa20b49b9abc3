//! Built-in functions. Those that some backend lacks are spelled out.

use naga::BinaryOperator::{Add, And, Divide, Equal, InclusiveOr, Less, Multiply, ShiftRight, Subtract};
use naga::ScalarKind::{Float, Sint, Uint};
use naga::{DerivativeAxis, DerivativeControl, MathFunction};
use rspirv::spirv::{GlslStd450Op, Op};

use super::Result;
use super::flow::unsupported;
use super::spirv::Id;
use super::ty::Ty;
use super::writer::{Expr, Writer};

fn function(op: GlslStd450Op) -> Option<MathFunction> {
    use {GlslStd450Op as Glsl, MathFunction as Naga};
    macro_rules! same_or {
        ($($same:ident)*; $($($glsl:ident)|+ => $naga:ident,)*) => {
            match op {
                $(Glsl::$same => Some(Naga::$same),)*
                $($(Glsl::$glsl)|+ => Some(Naga::$naga),)*
                _ => None,
            }
        };
    }
    same_or! {
        Trunc Floor Ceil Fract Radians Degrees Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Atan2 Pow Exp
        Log Exp2 Log2 Sqrt InverseSqrt Determinant Step SmoothStep Fma Ldexp Length Distance Cross FaceForward
        Reflect Refract;
        Round | RoundEven => Round,
        FAbs | SAbs => Abs,
        FSign | SSign => Sign,
        FMin | UMin | SMin | NMin => Min,
        FMax | UMax | SMax | NMax => Max,
        FClamp | UClamp | SClamp | NClamp => Clamp,
        FMix => Mix,
        FindILsb => FirstTrailingBit,
        FindSMsb | FindUMsb => FirstLeadingBit,
        PackSnorm4x8 => Pack4x8snorm,
        PackUnorm4x8 => Pack4x8unorm,
        PackSnorm2x16 => Pack2x16snorm,
        PackUnorm2x16 => Pack2x16unorm,
        PackHalf2x16 => Pack2x16float,
        UnpackSnorm4x8 => Unpack4x8snorm,
        UnpackUnorm4x8 => Unpack4x8unorm,
        UnpackSnorm2x16 => Unpack2x16snorm,
        UnpackUnorm2x16 => Unpack2x16unorm,
        UnpackHalf2x16 => Unpack2x16float,
    }
}

impl Writer<'_> {
    /// A function of the `GLSL.std.450` set.
    pub fn extended(&self, number: u32, ty: &Ty, operands: &[Id]) -> Result<Expr> {
        use GlslStd450Op::*;
        let op = GlslStd450Op::from_u32(number).ok_or_else(|| unsupported(number))?;
        if let InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset = op {
            let centre = self.load(&self.reference(operands[0]));
            return Ok(if op == InterpolateAtOffset { self.offset(centre, self.value(operands[1])) } else { centre });
        }
        let arguments: Vec<_> = operands.iter().map(|&id| self.value(id)).collect();
        if let Some(result) = self.geometry(op, &arguments, self.ty(operands[0]).count()) {
            return Ok(result);
        }
        let x = arguments[0];
        Ok(match (op, function(op)) {
            (Normalize, _) => self.math(MathFunction::Sign, &[x]),
            // naga has these for vectors alone.
            (FaceForward | Reflect | Refract, Some(function)) if ty.count() == 1 => {
                let pad = |(index, &argument)| match (op, index) {
                    (Refract, 2) => argument,
                    _ => self.compose(&Ty::Vector(Float, 2), [argument, self.float(0.0)]),
                };
                self.part(self.math(function, &arguments.iter().enumerate().map(pad).collect::<Vec<_>>()), 0)
            }
            (FindILsb | FindUMsb, Some(function)) => self.bitcast(self.math(function, &arguments), ty.kind()),
            (_, Some(function)) => self.math(function, &arguments),
            (MatrixInverse, _) => self.inverse(x, ty),
            (ModfStruct, _) => {
                let whole = self.math(MathFunction::Trunc, &[x]);
                self.compose(ty, [self.binary(x, Subtract, whole), whole])
            }
            (FrexpStruct, _) => self.frexp(x, ty),
            _ => return Err(unsupported(op)),
        })
    }

    /// A function that is an instruction of its own.
    pub fn core_function(&self, op: Op, ty: &Ty, operands: &[Id]) -> Option<Expr> {
        let value = |index: usize| self.value(operands[index]);
        let count = |index: usize| self.with_kind(operands[index], Uint);
        Some(match op {
            Op::Dot => self.math(MathFunction::Dot, &[value(0), value(1)]),
            Op::Transpose => self.math(MathFunction::Transpose, &[value(0)]),
            Op::OuterProduct => {
                let (column, row) = (value(0), value(1));
                self.compose(ty, (0..ty.count()).map(|index| self.binary(column, Multiply, self.part(row, index))))
            }
            Op::BitReverse => self.math(MathFunction::ReverseBits, &[value(0)]),
            Op::BitCount => self.bitcast(self.math(MathFunction::CountOneBits, &[value(0)]), ty.kind()),
            Op::BitFieldInsert => self.math(MathFunction::InsertBits, &[value(0), value(1), count(2), count(3)]),
            Op::BitFieldSExtract | Op::BitFieldUExtract => {
                self.math(MathFunction::ExtractBits, &[value(0), count(1), count(2)])
            }
            Op::IAddCarry => {
                let a = value(0);
                let sum = self.binary(a, Add, value(1));
                self.compose(ty, [sum, self.convert(self.binary(sum, Less, a), Uint)])
            }
            Op::ISubBorrow => {
                let (a, b) = (value(0), value(1));
                self.compose(ty, [self.binary(a, Subtract, b), self.convert(self.binary(a, Less, b), Uint)])
            }
            Op::UMulExtended | Op::SMulExtended => self.wide_product(count(0), count(1), ty),
            _ => return None,
        })
    }

    /// An input's value at an offset from the pixel's centre.
    fn offset(&self, centre: Expr, by: Expr) -> Expr {
        [DerivativeAxis::X, DerivativeAxis::Y].into_iter().zip(0..).fold(centre, |sum, (axis, index)| {
            let slope = self.slope(centre, axis, DerivativeControl::Fine);
            self.binary(sum, Add, self.binary(slope, Multiply, self.part(by, index)))
        })
    }

    /// The adjugate over the determinant.
    fn inverse(&self, matrix: Expr, ty: &Ty) -> Expr {
        let size = ty.count();
        let cells: Vec<_> = (0..size).map(|column| self.components(self.part(matrix, column), size)).collect();
        let minor_type = Ty::Matrix { columns: size - 1, rows: size - 1 };
        let cofactor = |column: u32, row: u32| {
            let without = |skipped| (0..size).filter(move |&index| index != skipped).map(|index| index as usize);
            let vector = |at: usize| self.compose(&minor_type.part(0), without(row).map(|row| cells[at][row]));
            let columns: Vec<_> = without(column).map(vector).collect();
            let minor = match columns[..] {
                [number] => number,
                _ => self.math(MathFunction::Determinant, &[self.compose(&minor_type, columns)]),
            };
            if (column + row).is_multiple_of(2) { minor } else { self.negate(minor) }
        };
        let columns = (0..size).map(|column| self.compose(&ty.part(0), (0..size).map(|row| cofactor(row, column))));
        let adjugate = self.compose(ty, columns);
        let determinant = self.math(MathFunction::Determinant, &[matrix]);
        self.binary(adjugate, Multiply, self.binary(self.float(1.0), Divide, determinant))
    }

    fn frexp(&self, x: Expr, ty: &Ty) -> Expr {
        let size = ty.part(0).count();
        let (bits, uint) = (self.bitcast(x, Uint), |value| self.splat(self.uint(value), size));
        let fraction = self.binary(self.binary(bits, And, uint(0x807f_ffff)), InclusiveOr, uint(0.5f32.to_bits()));
        let exponent =
            self.binary(self.binary(self.binary(bits, ShiftRight, uint(23)), And, uint(255)), Subtract, uint(126));
        let zero = self.binary(x, Equal, self.zero(&ty.part(0)));
        let fraction = self.select(zero, x, self.bitcast(fraction, Float));
        self.compose(ty, [fraction, self.bitcast(self.select(zero, uint(0), exponent), Sint)])
    }

    /// The low and high words of a product, from the factors' bits as `uint`s.
    fn wide_product(&self, a: Expr, b: Expr, ty: &Ty) -> Expr {
        let (kind, size) = (ty.part(0).kind(), ty.part(0).count());
        let shifted = |x, bits| self.binary(x, ShiftRight, self.splat(self.uint(bits), size));
        let (low, high) = (|x| self.binary(x, And, self.splat(self.uint(0xffff), size)), |x| shifted(x, 16));
        let (times, plus) = (|a, b| self.binary(a, Multiply, b), |a, b| self.binary(a, Add, b));
        let first = plus(times(high(a), low(b)), high(times(low(a), low(b))));
        let second = plus(times(low(a), high(b)), low(first));
        let mut upper = plus(plus(times(high(a), high(b)), high(first)), high(second));
        if kind == Sint {
            upper = self.binary(upper, Subtract, plus(times(shifted(a, 31), b), times(shifted(b, 31), a)));
        }
        self.compose(ty, [times(a, b), upper].map(|word| self.bitcast(word, kind)))
    }
}
