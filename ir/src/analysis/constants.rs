//! Constants that a driver must be able to see, because it computes something else when it cannot.
//!
//! `pow(x, 2.0)` is undefined for a negative `x`, but drivers turn it into `x * x`. They also turn `x * 0.0` into zero,
//! even where `x` is NaN. Shaders lean on both, so these numbers may not move to a buffer.

use naga::{BinaryOperator, Expression, Function, Literal, MathFunction, Module, Statement, UnaryOperator};
use rustc_hash::{FxHashMap, FxHashSet};

use super::loops::{LoopFacts, MAX_UNROLLED, loops};
use super::sources::{Holder, Sources};
use crate::{Id, statements};

/// No driver is known to multiply out a higher power.
const MAX_EXPANDED: f32 = 16.0;

/// Past this many possible values, a holder counts as any constant.
const MAX_VALUES: usize = 16;

/// The expressions that go into such constants.
pub(crate) struct Pinned {
    exponents: FxHashSet<Holder>,
    others: FxHashSet<Holder>,
    /// For each function, whether it has or runs in a loop that makes an exponent a constant once it is unrolled.
    pub is_unrolled: Vec<bool>,
}

impl Pinned {
    pub fn of(module: &Module) -> Self {
        let (values, invalid, traced, exponents, others) = Default::default();
        let pinned = Self { exponents, others, is_unrolled: Vec::new() };
        let mut search = Search { sources: Sources::of(module), values, invalid, traced, pinned };
        for (index, function) in search.sources.functions.clone().into_iter().enumerate() {
            let here = |id| Holder::Expression(index, id);
            for (_, expression) in function.expressions.iter() {
                match *expression {
                    Expression::Math { fun: MathFunction::Pow, arg, arg1: Some(exponent), .. } => {
                        search.power(here(arg), here(exponent));
                    }
                    Expression::Binary { op: BinaryOperator::Multiply, left, right }
                    | Expression::Math {
                        fun: MathFunction::Dot | MathFunction::Fma,
                        arg: left,
                        arg1: Some(right),
                        ..
                    } => {
                        search.factor(here(left), 0.0, here(right));
                        search.factor(here(right), 0.0, here(left));
                    }
                    Expression::Math { fun: MathFunction::Mix, arg, arg1: Some(other), arg2: Some(share), .. } => {
                        search.factor(here(share), 0.0, here(other));
                        search.factor(here(share), 1.0, here(arg));
                    }
                    _ => {}
                }
            }
        }
        search.pinned.keep_unrolling(&search.sources.functions);
        search.pinned
    }

    /// A driver unrolls a loop only after those inside it, so these keep their counts too.
    fn keep_unrolling(&mut self, functions: &[&Function]) {
        self.is_unrolled = vec![false; functions.len()];
        for (index, function) in functions.iter().enumerate().rev() {
            let facts = loops(function);
            let bodies = statements(&function.body).filter_map(|(statement, _)| match statement {
                Statement::Loop { body, .. } => Some(body),
                _ => None,
            });
            let counts_exponent = |(facts, _): &(&LoopFacts, _)| {
                facts.turns.is_none_or(|turns| turns <= MAX_UNROLLED)
                    && facts.counting.iter().any(|&id| self.is_in_exponent(index, id))
            };
            let mut unrolled: Vec<_> = facts.iter().zip(bodies).filter(counts_exponent).map(|(_, body)| body).collect();
            unrolled.extend(self.is_unrolled[index].then_some(&function.body));
            if unrolled.is_empty() {
                continue;
            }
            self.is_unrolled[index] = true;
            for (statement, _) in unrolled.into_iter().flat_map(statements) {
                if let Statement::Call { function, .. } = statement {
                    self.is_unrolled[function.index()] = true;
                }
            }
            let literals = facts.into_iter().flat_map(|it| it.counting.into_iter().chain(it.bound.map(|(id, _)| id)));
            self.others.extend(literals.map(|id| Holder::Expression(index, id)));
        }
    }

    pub fn contains(&self, function: usize, id: Id) -> bool {
        self.is_in_exponent(function, id) || self.others.contains(&Holder::Expression(function, id))
    }

    pub fn is_in_exponent(&self, function: usize, id: Id) -> bool {
        self.exponents.contains(&Holder::Expression(function, id))
    }
}

/// The constants that a driver may find a holder to have. `None` stands for any.
type Values = Option<Vec<f32>>;

struct Search<'a> {
    sources: Sources<'a>,
    values: FxHashMap<Holder, Values>,
    invalid: FxHashMap<Holder, bool>,
    /// The holders whose every constant input is pinned.
    traced: FxHashSet<Holder>,
    pinned: Pinned,
}

impl Search<'_> {
    fn power(&mut self, base: Holder, exponent: Holder) {
        let is_whole = |value: f32| value.fract() == 0.0 && value.abs() <= MAX_EXPANDED;
        if self.is_never_negative(base, 8) {
            // Only `pow(0.0, 0.0)` is in doubt.
            if self.values(exponent).is_some() && self.literal(base).is_none_or(|value| value == 0.0) {
                self.pin_where(exponent, &|value| value == 0.0);
            }
            return;
        }
        self.pin_where(exponent, &is_whole);
        // `pow(-1.0, float(i))` has a value only where the driver can work it out.
        if matches!(self.literal(base), Some(value) if value < 0.0) {
            self.pin_all(base);
            self.pin_all(exponent);
        }
    }

    /// Pins whatever may give `holder` a constant that `matters`.
    fn pin_where(&mut self, holder: Holder, matters: &dyn Fn(f32) -> bool) {
        if self.values(holder).is_some_and(|values| !values.into_iter().any(matters)) {
            return;
        }
        let Some(copied) = self.sources.copied(holder) else { return self.pin_all(holder) };
        if self.pinned.exponents.insert(holder) {
            copied.iter().for_each(|&from| self.pin_where(from, matters));
            let choices = self.sources.inputs(holder).into_iter().filter(|input| !copied.contains(input));
            choices.chain(self.conditions(holder)).for_each(|choice| self.pin_all(choice));
        }
    }

    fn pin_all(&mut self, holder: Holder) {
        if self.values(holder).is_none_or(|values| !values.is_empty()) && self.traced.insert(holder) {
            self.pinned.exponents.insert(holder);
            let inputs = self.sources.inputs(holder).into_iter().chain(self.conditions(holder));
            inputs.for_each(|input| self.pin_all(input));
        }
    }

    fn conditions(&self, holder: Holder) -> Vec<Holder> {
        self.sources.conditions.get(&holder).cloned().unwrap_or_default()
    }

    /// Pins each literal `value` that `factor` is a plain copy of, if that may wipe out a NaN in `other`.
    fn factor(&mut self, factor: Holder, value: f32, other: Holder) {
        let (mut pending, mut seen) = (vec![factor], FxHashSet::default());
        while let Some(holder) = pending.pop() {
            if self.literal(holder) == Some(value) && self.may_be_invalid(other) {
                self.pinned.others.insert(holder);
            }
            let Some(copied) = self.sources.copied(holder) else { continue };
            // A variable that is assigned twice is most likely a sum, whose zero no driver folds into the product.
            let is_copy = copied.len() == 1 || matches!(holder, Holder::Expression(..) | Holder::Argument(..));
            if is_copy && seen.insert(holder) {
                pending.extend(copied);
            }
        }
    }

    fn may_be_invalid(&mut self, holder: Holder) -> bool {
        use MathFunction::*;
        if let Some(&known) = self.invalid.get(&holder) {
            return known;
        }
        // A value that feeds itself can grow without bound.
        self.invalid.insert(holder, true);
        let invalid = match (self.sources.expression(holder), holder) {
            (Some(&Expression::Binary { op: BinaryOperator::Divide, right, .. }), Holder::Expression(function, _))
                if self.literal(Holder::Expression(function, right)).is_none_or(|divisor| divisor == 0.0) =>
            {
                true
            }
            (Some(Expression::Math { fun: Sqrt | InverseSqrt | Normalize | Pow | Exp | Exp2 | Log | Log2, .. }), _)
            | (Some(Expression::Math { fun: Asin | Acos | Acosh | Atanh | Sinh | Cosh | Tanh | Inverse, .. }), _)
            | (Some(Expression::ImageSample { .. } | Expression::ImageLoad { .. }), _) => true,
            _ => self.sources.inputs(holder).into_iter().any(|input| self.may_be_invalid(input)),
        };
        self.invalid.insert(holder, invalid);
        invalid
    }

    fn values(&mut self, holder: Holder) -> Values {
        if let Some(known) = self.values.get(&holder) {
            return known.clone();
        }
        // A value that feeds itself is a counter, which takes any number of values.
        self.values.insert(holder, None);
        let values = self.evaluate(holder).map(|mut values| {
            values.sort_by(f32::total_cmp);
            values.dedup();
            values
        });
        let values = values.filter(|values| values.len() <= MAX_VALUES);
        self.values.insert(holder, values.clone());
        values
    }

    fn evaluate(&mut self, holder: Holder) -> Values {
        use BinaryOperator::{Add, Divide, Multiply, Subtract};
        match self.sources.expression(holder) {
            Some(Expression::Literal(_)) => return self.literal(holder).map(|value| vec![value]),
            Some(Expression::Constant(_) | Expression::ZeroValue(_)) => return None,
            _ => {}
        }
        if let Some(copied) = self.sources.copied(holder) {
            return copied
                .into_iter()
                .map(|from| self.values(from))
                .collect::<Option<Vec<_>>>()
                .map(|all| all.concat());
        }
        let inputs: Vec<_> = self.sources.inputs(holder).into_iter().map(|input| self.values(input)).collect();
        if inputs.is_empty() || inputs.iter().flatten().any(Vec::is_empty) {
            return Some(Vec::new());
        }
        match (self.sources.expression(holder)?, &inputs[..]) {
            (Expression::Unary { op: UnaryOperator::Negate, .. }, [Some(values)]) => {
                Some(values.iter().map(|value| -value).collect())
            }
            (&Expression::Binary { op: op @ (Add | Subtract | Multiply | Divide), .. }, [Some(left), Some(right)]) => {
                let apply = |a: f32, b: f32| match op {
                    Add => a + b,
                    Subtract => a - b,
                    Multiply => a * b,
                    _ => a / b,
                };
                Some(left.iter().flat_map(|&a| right.iter().map(move |&b| apply(a, b))).collect())
            }
            _ => None,
        }
    }

    fn literal(&self, holder: Holder) -> Option<f32> {
        match self.sources.expression(holder)? {
            Expression::Literal(Literal::F32(value)) => Some(*value),
            _ => None,
        }
    }

    /// `depth` is how many copies and operations to look through.
    fn is_never_negative(&self, holder: Holder, depth: u32) -> bool {
        use MathFunction::*;
        let holds = |input: &Holder| depth > 0 && self.is_never_negative(*input, depth - 1);
        let inputs = self.sources.inputs(holder);
        match self.sources.expression(holder) {
            Some(Expression::Literal(_)) => self.literal(holder).is_some_and(|value| value >= 0.0),
            Some(Expression::Math { fun: Abs | Saturate | Length | Distance | SmoothStep | Fract | Exp, .. }) => true,
            Some(Expression::Math { fun: Max, .. }) => inputs.iter().any(holds),
            Some(Expression::Math { fun: Clamp, .. }) => inputs[1..].iter().all(holds),
            Some(Expression::Binary { op: BinaryOperator::Add | BinaryOperator::Multiply, .. }) => {
                inputs.iter().all(holds)
            }
            _ => {
                self.sources.copied(holder).is_some_and(|from| (1..=4).contains(&from.len()) && from.iter().all(holds))
            }
        }
    }
}
