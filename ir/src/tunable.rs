//! Reading a module's numbers from a buffer, so that an edit of one needs no compile.

use std::collections::BTreeSet;
use std::num::NonZeroU32;

use naga::{
    AddressSpace, ArraySize, Expression, GlobalVariable, Literal, Module, ResourceBinding, Scalar, Span, Type,
    TypeInner, VectorSize,
};
use reglow_protocol::Digest;

use crate::exponents::whole_exponents;
use crate::{Id, MAX_BLOCK_BYTES, functions, rewrite};

/// Up to this many numbers, promoting all of them costs little more than promoting one function's.
const FEW_NUMBERS: usize = 128;

/// Some functions of the modules of one shape.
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
}

/// A module taken apart into its `f32` literals and the rest.
#[derive(Clone, Debug)]
pub struct Tunable {
    /// The same for two modules if only those literals differ. [`canonical`](crate::canonical) makes that likely.
    pub shape: Digest,
    /// With zero for each of `numbers`.
    blank: Module,
    /// For each function, in rising order of handle.
    numbers: Vec<Vec<(Id, f32)>>,
}

impl Tunable {
    pub fn of(module: &Module) -> Self {
        let fixed = whole_exponents(module);
        let mut blank = module.clone();
        let take = |(index, function): (usize, &mut naga::Function)| {
            let literals = function.expressions.iter_mut().filter_map(|(id, expression)| match expression {
                Expression::Literal(Literal::F32(value)) if !fixed.contains(&(index, id)) => {
                    Some((id, std::mem::take(value)))
                }
                _ => None,
            });
            literals.collect()
        };
        let numbers: Vec<Vec<_>> = functions(&mut blank).enumerate().map(take).collect();
        // A fixed zero looks like a blank.
        let fixed: BTreeSet<_> = fixed.into_iter().collect();
        Self { shape: Digest::of(&(&blank, fixed)), blank, numbers }
    }

    /// The functions whose numbers differ in `other`, which has the same shape.
    pub fn differing(&self, other: &Self) -> Selection {
        let bits = |(_, value): &(Id, f32)| value.to_bits();
        let pairs = self.numbers.iter().zip(&other.numbers).enumerate();
        Selection(pairs.filter(|(_, (a, b))| a.iter().map(bits).ne(b.iter().map(bits))).map(|(at, _)| at).collect())
    }

    /// What is worth promoting after an edit of `selection`, or `None` if its numbers overflow a uniform buffer.
    pub fn around(&self, selection: &Selection) -> Option<Selection> {
        let all = Selection((0..self.numbers.len()).collect());
        if self.selected(&all).count() <= FEW_NUMBERS {
            return Some(all);
        }
        (self.selected(selection).count() * 4 <= MAX_BLOCK_BYTES as usize).then(|| selection.clone())
    }

    /// The content of the buffer that gives a promoted module of this shape this module's numbers. It is never empty.
    pub fn values(&self, selection: &Selection) -> Vec<[f32; 4]> {
        let mut values: Vec<_> = self.selected(selection).collect();
        values.resize(values.len().max(1).next_multiple_of(4), 0.0);
        values.as_chunks().0.to_vec()
    }

    /// The module, with the selected functions reading their numbers from a uniform `array<vec4f, N>`.
    pub fn promote(&self, selection: &Selection, group: u32, binding: u32) -> Module {
        let mut module = self.blank.clone();
        let mut ty = |inner| module.types.insert(Type { name: None, inner }, Span::UNDEFINED);
        let base = ty(TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::F32 });
        let length = NonZeroU32::new(self.values(selection).len() as u32).expect("there is at least one value");
        let block = GlobalVariable {
            name: Some("reglow_numbers".into()),
            space: AddressSpace::Uniform,
            binding: Some(ResourceBinding { group, binding }),
            ty: ty(TypeInner::Array { base, size: ArraySize::Constant(length), stride: 16 }),
            init: None,
            memory_decorations: naga::MemoryDecorations::empty(),
        };
        let block = module.global_variables.append(block, Span::UNDEFINED);

        let mut first = 0;
        for (index, (function, numbers)) in functions(&mut module).zip(&self.numbers).enumerate() {
            if !selection.0.contains(&index) {
                for &(id, value) in numbers {
                    function.expressions[id] = Expression::Literal(Literal::F32(value));
                }
                continue;
            }
            rewrite(function, |builder, old, expression| {
                let Ok(at) = numbers.binary_search_by_key(&old, |&(id, _)| id) else { return builder.add(expression) };
                let slot = (first + at) as u32;
                let base = builder.add(Expression::GlobalVariable(block));
                let pointer = builder.add(Expression::AccessIndex { base, index: slot / 4 });
                let base = builder.add(Expression::Load { pointer });
                builder.add(Expression::AccessIndex { base, index: slot % 4 })
            });
            first += numbers.len();
        }
        module
    }

    fn selected(&self, selection: &Selection) -> impl Iterator<Item = f32> {
        selection.0.iter().flat_map(|&function| &self.numbers[function]).map(|&(_, value)| value)
    }
}
