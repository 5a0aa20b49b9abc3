//! Reading a module's numbers from a buffer, so that an edit of one needs no compile.

use std::collections::BTreeSet;

use naga::{BinaryOperator, Expression, Function, Literal, Module, ResourceBinding, ScalarKind, Statement};
use reglow_protocol::Digest;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{MAX_UNROLLED, Pinned, loops};
use crate::draft::{Device, draft_of};
use crate::edit::{add_words, pad_words};
use crate::visit::contains;
use crate::{Id, MAX_BLOCK_BYTES, functions, rewrite, statement_operands, statements};

/// An edit that waits for its compile has all of a module's numbers promoted if they are so few, and else its neighbours.
const FEW_NUMBERS: usize = 128;
const NEIGHBOURS: usize = 32;

/// Some of the numbers of the modules of one shape.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Selection(BTreeSet<usize>);

impl Selection {
    pub fn union(&self, other: &Self) -> Self {
        Self(&self.0 | &other.0)
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.0.is_superset(&other.0)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether that many numbers fit in a uniform buffer.
    pub fn fits(&self) -> bool {
        self.0.len() <= MAX_BLOCK_BYTES as usize / 4
    }
}

#[derive(Clone, Copy, Debug)]
struct Number {
    /// An index in [`functions`].
    function: usize,
    id: Id,
    bits: u32,
    kind: Kind,
}

/// How soon a number is worth promoting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    /// A fraction or a loop's bound, which is what people tune.
    Tuned,
    Whole,
    /// Zero or one, which mostly belongs to a formula.
    Trivial,
    /// The code would run much slower if a driver could not see it.
    Costly,
}

impl Kind {
    fn of(literal: Literal) -> Self {
        match literal {
            Literal::F32(0.0 | 1.0 | -1.0) | Literal::I32(-1..=1) | Literal::U32(0 | 1) => Self::Trivial,
            Literal::F32(value) if value.fract() != 0.0 => Self::Tuned,
            _ => Self::Whole,
        }
    }
}

/// A module taken apart into its 32-bit literals and the rest.
#[derive(Clone, Debug)]
pub struct Tunable {
    /// The same for two modules if only those literals differ. [`canonical`](crate::canonical) makes that likely.
    pub shape: Digest,
    /// The module, with zero in place of each of `numbers`.
    blank: Module,
    /// In the order of their functions, and then of their handles.
    numbers: Vec<Number>,
}

impl Tunable {
    pub fn of(mut module: Module) -> Self {
        let pinned = Pinned::of(&module);
        let (mut numbers, mut fixed) = (Vec::new(), Vec::new());
        for (index, function) in functions(&mut module).enumerate() {
            let (required, kinds) = (required_constants(function), special_kinds(function));
            for (id, expression) in function.expressions.iter_mut() {
                let Expression::Literal(literal) = expression else { continue };
                match bits(*literal) {
                    Some(bits) if !pinned.contains(index, id) && !required.contains(&id) => {
                        let kind = kinds.get(&id).copied().unwrap_or(Kind::of(*literal));
                        numbers.push(Number { function: index, id, bits, kind });
                        *literal = with_bits(*literal, 0);
                    }
                    _ => fixed.push((index, id)),
                }
            }
        }
        // Without `fixed`, a zero that stays would look like a blank.
        Self { shape: Digest::of(&(&module, fixed)), blank: module, numbers }
    }

    /// The numbers that differ in `other`, which has the same shape.
    pub fn differing(&self, other: &Self) -> Selection {
        Selection((0..self.numbers.len()).filter(|&at| self.numbers[at].bits != other.numbers[at].bits).collect())
    }

    /// What is worth promoting before any number has been edited: at most `limit` numbers, the likeliest first.
    pub fn likely(&self, limit: usize) -> Selection {
        let mut order: Vec<_> = (0..self.numbers.len()).rev().collect();
        order.sort_by_key(|&at| self.numbers[at].kind);
        let room = |at: usize| match self.numbers[at].kind {
            Kind::Tuned => limit,
            Kind::Whole => limit / 2,
            Kind::Trivial => limit / 6,
            Kind::Costly => 0,
        };
        Selection(order.into_iter().enumerate().take_while(|&(count, at)| count < room(at)).map(|(_, at)| at).collect())
    }

    /// What is worth promoting while an edit of `edited` waits: those numbers, and a few of their neighbours.
    pub fn around(&self, edited: &Selection) -> Selection {
        let distance = |&at: &usize| {
            let nearest = [edited.0.range(..at).next_back(), edited.0.range(at..).next()];
            nearest.into_iter().flatten().map(|other| other.abs_diff(at)).min()
        };
        let mut near: Vec<_> = (0..self.numbers.len()).filter(|&at| self.numbers[at].kind != Kind::Costly).collect();
        near.sort_by_cached_key(distance);
        near.truncate(if near.len() <= FEW_NUMBERS { FEW_NUMBERS } else { NEIGHBOURS });
        edited.union(&Selection(near.into_iter().collect()))
    }

    /// The content of the buffer that gives a promoted module of this shape this module's numbers. It is never empty.
    pub fn values(&self, selection: &Selection) -> Vec<u32> {
        let mut values = selection.0.iter().map(|&at| self.numbers[at].bits).collect();
        pad_words(&mut values);
        values
    }

    /// The [`draft`](crate::draft) of what [`Self::promote`] gives.
    pub fn promote_draft(&self, selection: &Selection, binding: ResourceBinding, device: Device) -> Module {
        let (promoted, original) = (self.promote(selection, binding), self.promote(&Selection::default(), binding));
        draft_of(promoted.clone(), Some(original), device).unwrap_or(promoted)
    }

    /// The module, reading the selected numbers from a uniform `array<vec4u, N>`.
    pub fn promote(&self, selection: &Selection, binding: ResourceBinding) -> Module {
        let mut module = self.blank.clone();
        let block = add_words(&mut module, binding, selection.0.len());
        let (mut numbers, mut slots) = (self.numbers.iter().enumerate().peekable(), 0..);
        for (index, function) in functions(&mut module).enumerate() {
            let mut promoted = Vec::new();
            while let Some((at, number)) = numbers.next_if(|(_, number)| number.function == index) {
                if selection.0.contains(&at) {
                    promoted.extend(slots.next().map(|slot| (number.id, slot)));
                } else if let Expression::Literal(literal) = &mut function.expressions[number.id] {
                    *literal = with_bits(*literal, number.bits);
                }
            }
            if promoted.is_empty() {
                continue;
            }
            rewrite(function, |builder, old, expression| {
                let (Expression::Literal(literal), Ok(at)) =
                    (&expression, promoted.binary_search_by_key(&old, |it| it.0))
                else {
                    return builder.add(expression);
                };
                let (slot, kind): (u32, _) = (promoted[at].1, literal.scalar_kind());
                let base = builder.add(Expression::GlobalVariable(block));
                let base = builder.add(Expression::AccessIndex { base, index: slot / 4 });
                let pointer = builder.add(Expression::AccessIndex { base, index: slot % 4 });
                let expr = builder.add(Expression::Load { pointer });
                if kind == ScalarKind::Uint { expr } else { builder.add(Expression::As { expr, kind, convert: None }) }
            });
        }
        module
    }
}

fn bits(literal: Literal) -> Option<u32> {
    match literal {
        Literal::F32(value) => Some(value.to_bits()),
        Literal::I32(value) => Some(value.cast_unsigned()),
        Literal::U32(value) => Some(value),
        _ => None,
    }
}

fn with_bits(literal: Literal, bits: u32) -> Literal {
    match literal {
        Literal::F32(_) => Literal::F32(f32::from_bits(bits)),
        Literal::I32(_) => Literal::I32(bits.cast_signed()),
        _ => Literal::U32(bits),
    }
}

/// Adds `id` and, if it is a vector or the like, its components.
fn add_with_parts(function: &Function, id: Id, found: &mut FxHashSet<Id>) {
    found.insert(id);
    match &function.expressions[id] {
        Expression::Compose { components, .. } => {
            components.iter().for_each(|&part| add_with_parts(function, part, found))
        }
        Expression::Splat { value: only, .. } | Expression::As { expr: only, .. } => {
            add_with_parts(function, *only, found)
        }
        _ => {}
    }
}

/// The expressions that shading languages want to be constants.
fn required_constants(function: &Function) -> FxHashSet<Id> {
    let mut found = FxHashSet::default();
    for (_, expression) in function.expressions.iter() {
        if let Expression::ImageSample { offset: Some(offset), .. } = *expression {
            add_with_parts(function, offset, &mut found);
        }
    }
    for (statement, _) in statements(&function.body) {
        if matches!(statement, Statement::SubgroupGather { .. }) {
            statement_operands(&mut statement.clone(), |operand| add_with_parts(function, *operand, &mut found));
        }
    }
    found
}

/// The bounds of loops, and the literals that let a driver do without a division, a variable shift or an index into memory.
fn special_kinds(function: &Function) -> FxHashMap<Id, Kind> {
    use BinaryOperator::{And, Divide, Modulo, ShiftLeft, ShiftRight};
    let mut found = FxHashSet::default();
    for (_, expression) in function.expressions.iter() {
        if let Expression::Binary { op: Divide | Modulo | ShiftLeft | ShiftRight | And, right: part, .. }
        | Expression::Access { index: part, .. } = *expression
        {
            add_with_parts(function, part, &mut found);
        }
    }
    found.retain(|&id| !matches!(function.expressions[id], Expression::Literal(Literal::F32(_))));
    let mut kinds: FxHashMap<_, _> = found.into_iter().map(|id| (id, Kind::Costly)).collect();

    let indexes = |statement: &Statement| match statement {
        Statement::Emit(range) => range.clone().any(|id| matches!(function.expressions[id], Expression::Access { .. })),
        _ => false,
    };
    let all_loops = statements(&function.body).filter(|(statement, _)| matches!(statement, Statement::Loop { .. }));
    for ((statement, _), facts) in all_loops.zip(loops(function)) {
        let needs_unrolling = facts.turns.is_some_and(|turns| turns <= MAX_UNROLLED) && contains(statement, &indexes);
        kinds.extend(facts.bound.map(|(id, _)| (id, if needs_unrolling { Kind::Costly } else { Kind::Tuned })));
        kinds.extend(facts.counting.into_iter().filter(|_| needs_unrolling).map(|id| (id, Kind::Costly)));
    }
    kinds
}
