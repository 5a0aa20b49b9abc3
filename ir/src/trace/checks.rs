//! The operations that can make a NaN or an infinity, or whose result can be undefined, and the test for each.
//!
//! Arguments are tested where they can be, since drivers differ in what they make of bad ones. Results are tested by
//! their bits, since a driver may assume that no float is NaN.

use naga::BinaryOperator::{self, *};
use naga::{
    ArraySize, Expression, ImageClass, ImageQuery, Literal, MathFunction, RelationalFunction, ScalarKind, TypeInner,
};

use super::code::{Code, Number};
use super::observe::Original;
use crate::{Id, operands, root};

pub(super) struct Hazard {
    /// A `bool` that tells whether it went wrong.
    pub occurred: Id,
    pub message: String,
    /// The number that stands for `{}` in the message.
    pub detail: Option<Number>,
}

/// Finds the hazards of one function.
pub(super) struct Hazards {
    /// For each expression, whether a sum or product on its line passes its NaN or infinity on, and is tested for both.
    is_passed_on: Vec<bool>,
}

impl Hazards {
    pub fn of(original: &Original) -> Self {
        let expressions = original.expressions;
        let mut is_passed_on = vec![false; expressions.len()];
        for (handle, expression) in expressions.iter() {
            let passes_on = matches!(
                expression,
                Expression::Binary { op: Add | Subtract | Multiply, .. }
                    | Expression::Math { fun: MathFunction::Dot | MathFunction::Length, .. }
            );
            if passes_on && original.ty(handle).vector_size_and_scalar().is_some() {
                operands(&mut expression.clone(), |operand| {
                    is_passed_on[operand.index()] |= expressions.get_span(*operand) == expressions.get_span(handle);
                });
            }
        }
        Self { is_passed_on }
    }

    pub fn at(&self, code: &Code, original: &Original, expression: Id) -> impl Iterator<Item = Hazard> + use<> {
        let tests = Tests { code, original };
        let bad_arguments = tests.arguments(expression);
        bad_arguments.into_iter().chain(tests.result(expression, self.is_passed_on[expression.index()]))
    }
}

struct Tests<'a> {
    code: &'a Code,
    original: &'a Original<'a>,
}

impl Tests<'_> {
    /// Compares each component of a value with 0 or 1.
    fn compare(&self, value: Id, like: Id, op: BinaryOperator, number: u8) -> Option<Id> {
        let (size, scalar) = self.original.ty(like).vector_size_and_scalar()?;
        let number = self.code.splat(self.code.add(Expression::Literal(Literal::new(number, scalar)?)), size);
        Some(self.code.binary(value, op, number))
    }

    /// A hazard that occurs if any component of `bad` holds. A scalar `argument` goes into the message.
    fn hazard(&self, bad: Id, argument: Id, message: &str) -> Option<Hazard> {
        let (size, scalar) = self.original.ty(argument).vector_size_and_scalar()?;
        let detail = (size.is_none() && message.contains("{}")).then_some((argument, scalar));
        let message = if detail.is_some() { message.into() } else { message.replace(" ({})", "") };
        Some(Hazard { occurred: self.code.any(bad, size), message, detail })
    }

    fn arguments(&self, expression: Id) -> Option<Hazard> {
        let expressions = self.original.expressions;
        match expressions[expression] {
            Expression::Binary { op: Divide | Modulo, right, .. } => {
                if matches!(expressions[right], Expression::Literal(Literal::F32(divisor)) if divisor != 0.0) {
                    return None;
                }
                self.hazard(self.compare(right, right, Equal, 0)?, right, "division by zero")
            }
            Expression::Math { fun, arg, arg1, arg2, .. } => self.domain(fun, arg, arg1, arg2),
            Expression::Access { base, index } => self.index(base, index),
            Expression::ImageLoad { image, coordinate, level, .. } => self.texel(image, coordinate, level),
            _ => None,
        }
    }

    fn domain(&self, fun: MathFunction, x: Id, second: Option<Id>, third: Option<Id>) -> Option<Hazard> {
        use MathFunction::*;
        let code = self.code;
        let is = |value, op, number| self.compare(value, x, op, number);
        let (bad, message) = match fun {
            Sqrt => (is(x, Less, 0)?, "`sqrt` of a negative number ({})"),
            // GLSL's front end spells `normalize` this way.
            InverseSqrt if self.is_squared_length(x) => (is(x, Equal, 0)?, "`normalize` of a vector of length zero"),
            InverseSqrt => (is(x, LessEqual, 0)?, "the inverse square root of zero or less ({})"),
            Log | Log2 => (is(x, LessEqual, 0)?, "the logarithm of zero or less ({})"),
            Pow => {
                let both_zero = code.binary(is(x, Equal, 0)?, And, is(second?, LessEqual, 0)?);
                let message = "`pow` of a negative number or of zero ({})";
                (code.binary(is(x, Less, 0)?, InclusiveOr, both_zero), message)
            }
            Asin => (is(code.math(Abs, &[x]), Greater, 1)?, "`asin` of a number beyond -1 to 1 ({})"),
            Acos => (is(code.math(Abs, &[x]), Greater, 1)?, "`acos` of a number beyond -1 to 1 ({})"),
            Acosh => (is(x, Less, 1)?, "`acosh` of less than 1 ({})"),
            Atanh => (is(code.math(Abs, &[x]), GreaterEqual, 1)?, "`atanh` of a number not between -1 and 1 ({})"),
            Atan2 => (code.binary(is(x, Equal, 0)?, And, is(second?, Equal, 0)?), "the arc tangent of zero over zero"),
            // Edges in falling order are undefined in GLSL too, but every driver takes them, and many shaders do that.
            SmoothStep => (code.binary(x, Equal, second?), "`smoothstep` between equal edges ({})"),
            Clamp => (code.binary(second?, Greater, third?), "`clamp` with a lower bound above the upper"),
            Normalize => {
                let occurred =
                    code.add(Expression::Relational { fun: RelationalFunction::All, argument: is(x, Equal, 0)? });
                return Some(Hazard {
                    occurred,
                    message: "`normalize` of a vector of length zero".into(),
                    detail: None,
                });
            }
            _ => return None,
        };
        self.hazard(bad, x, message)
    }

    fn is_squared_length(&self, value: Id) -> bool {
        let expressions = self.original.expressions;
        matches!(
            expressions[value],
            Expression::Math { fun: MathFunction::Dot, arg, arg1: Some(other), .. } if expressions[arg] == expressions[other]
        )
    }

    fn index(&self, base: Id, index: Id) -> Option<Hazard> {
        let (code, types) = (self.code, &self.original.module.types);
        let pointee = self.original.ty(base).pointer_base_type();
        let indexed = pointee.as_ref().map_or(self.original.ty(base), |ty| ty.inner_with(types));
        let (length, message) = match indexed {
            TypeInner::Array { size: ArraySize::Dynamic, .. } => {
                (code.add(Expression::ArrayLength(base)), "the index {} is outside the buffer".into())
            }
            _ => {
                let length = indexed.components()?;
                (code.uint(length), format!("the index {{}} is outside 0 to {}", length - 1))
            }
        };
        let index = (index, self.original.ty(index).scalar()?);
        Some(Hazard { occurred: code.binary(code.bits(index), GreaterEqual, length), message, detail: Some(index) })
    }

    fn texel(&self, image: Id, coordinate: Id, level: Option<Id>) -> Option<Hazard> {
        let (code, (size, scalar)) = (self.code, self.original.ty(coordinate).vector_size_and_scalar()?);
        let has_levels = !matches!(self.original.ty(image), TypeInner::Image { class: ImageClass::Storage { .. }, .. });
        let level = level.filter(|_| has_levels);
        let extent = code.add(Expression::ImageQuery { image, query: ImageQuery::Size { level } });
        let occurred = code.any(code.binary(code.bits((coordinate, scalar)), GreaterEqual, extent), size);
        Some(Hazard { occurred, message: "a texel outside the texture is read".into(), detail: None })
    }

    fn result(&self, expression: Id, is_passed_on: bool) -> Option<Hazard> {
        use MathFunction::*;
        let (code, expressions) = (self.code, self.original.expressions);
        let (size, scalar) = self.original.ty(expression).vector_size_and_scalar()?;
        let is_in_buffer = |pointer| {
            let space = self.original.ty(root(expressions, pointer)).pointer_space();
            matches!(space, Some(naga::AddressSpace::Storage { .. }))
        };
        let message = match expressions[expression] {
            _ if scalar.kind != ScalarKind::Float => return None,
            Expression::ImageSample { .. } | Expression::ImageLoad { .. } => "the texture holds a NaN or an infinity",
            Expression::Load { pointer } if is_in_buffer(pointer) => "the buffer holds a NaN or an infinity",
            _ if is_passed_on => return None,
            Expression::Binary { .. }
            | Expression::Math {
                fun:
                    Dot | Length | Distance | Cross | Mix | Fma | Reflect | Determinant | Exp | Exp2 | Pow | Ldexp | Tan
                    | Sinh | Cosh | Tanh,
                ..
            } => "the result is an infinity or a NaN",
            _ => return None,
        };
        let exponent = || code.splat(code.uint(f32::INFINITY.to_bits()), size);
        let is_special = code.binary(code.binary(code.bits((expression, scalar)), And, exponent()), Equal, exponent());
        Some(Hazard { occurred: code.any(is_special, size), message: message.into(), detail: None })
    }
}
