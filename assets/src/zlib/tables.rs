//! Tables that decode several symbols in one step.

use std::hint::select_unpredictable;

use super::WINDOW;
use super::code::{self, Codes, END_OF_BLOCK};

const STEP_BITS: usize = 12;
const DISTANCE_BITS: usize = 9;

/// The longest match that a step can hold.
const LONGEST: u32 = 0xff >> 2;

/// Up to two literal bytes, then perhaps the length of a match. It is four bytes, so that the table stays in the cache.
#[derive(Clone, Copy, Default)]
pub struct Step {
    /// 0 if the next symbol is not in the table.
    pub bits: u8,
    counts: u8,
    pub literals: [u8; 2],
}

impl Step {
    pub fn literal_count(&self) -> usize {
        usize::from(self.counts) & 3
    }

    /// 0 without a match.
    pub fn length(&self) -> usize {
        usize::from(self.counts) >> 2
    }

    fn then_literal(self, byte: u8, bits: u8) -> Self {
        let literals = if self.counts == 0 { [byte, 0] } else { [self.literals[0], byte] };
        Self { bits, counts: self.counts + 1, literals }
    }

    fn then_match(self, length: u8, bits: u8) -> Self {
        Self { bits, counts: self.counts + (length << 2), ..self }
    }
}

/// The code of a distance, and the extra bits after it. It stands for 0 if the next symbol is not in the table.
#[derive(Clone, Copy, Default)]
#[repr(align(8))]
pub struct Distance {
    pub bits: u8,
    code_bits: u8,
    least: u16,
    extra_mask: u16,
}

impl Distance {
    /// For a step without a match. It takes no bits, and reaches back to bytes that are not still being written.
    const NONE: Self = Self { bits: 0, code_bits: 0, least: WINDOW as u16, extra_mask: 0 };

    /// The distance, from the bits that begin with its code.
    pub fn value(&self, bits: u64) -> usize {
        usize::from(self.least) + ((bits >> self.code_bits) as usize & usize::from(self.extra_mask))
    }
}

/// Indexed by the next bits of the stream.
pub struct Tables {
    pub codes: Codes,
    steps: [Step; 1 << STEP_BITS],
    /// With one more at the end, for a step without a match.
    distances: [Distance; (1 << DISTANCE_BITS) + 1],
    /// Whether a processor would mostly be right to guess that a step has no match.
    pub has_few_matches: bool,
}

impl Tables {
    pub fn new(codes: Codes) -> Box<Self> {
        let (steps, distances) = ([Step::default(); _], [Distance::default(); _]);
        let mut tables = Box::new(Self { codes, steps, distances, has_few_matches: false });
        tables.fill_steps();
        tables.fill_distances();
        tables
    }

    pub fn step(&self, bits: u64) -> &Step {
        &self.steps[bits as usize % (1 << STEP_BITS)]
    }

    pub fn distance(&self, step: &Step, bits: u64) -> &Distance {
        const NONE: usize = 1 << DISTANCE_BITS;
        &self.distances[select_unpredictable(step.length() > 0, bits as usize % NONE, NONE)]
    }

    /// The table doubles for each further bit, and the steps of just that many bits replace their own beginnings.
    fn fill_steps(&mut self) {
        // By their count of bits: those bits, and what they mean.
        let mut literals: [Vec<(u32, u32)>; STEP_BITS + 1] = Default::default();
        let mut matches = literals.clone();
        let mut share_of_matches = 0;
        for (bits, literals) in literals.iter_mut().enumerate().skip(1) {
            for (symbol, code) in self.codes.main.of_length(bits) {
                if symbol < END_OF_BLOCK {
                    literals.push((code, symbol as u32));
                } else if let Some((least, extra)) = code::length(symbol) {
                    share_of_matches += 1 << (STEP_BITS - bits);
                    let lengths = (0..1 << extra).map(|more| (code | more << bits, least as u32 + more));
                    if let Some(matches) = matches.get_mut(bits + extra as usize) {
                        matches.extend(lengths.filter(|&(_, length)| length <= LONGEST));
                    }
                }
            }
        }
        self.has_few_matches = share_of_matches < self.steps.len() / 12;

        // The steps that have only literals so far, shortest first.
        let mut open = vec![(0, Step::default())];
        for bits in 1..=STEP_BITS {
            self.steps.copy_within(..1 << (bits - 1), 1 << (bits - 1));
            for index in 0..open.len() {
                let (start, step) = open[index];
                let (used, rest) = (step.bits, bits - usize::from(step.bits));
                for &(code, length) in &matches[rest] {
                    self.steps[(start | code << used) as usize] = step.then_match(length as u8, bits as u8);
                }
                for &(code, byte) in if step.literal_count() < 2 { &literals[rest][..] } else { &[] } {
                    let (code, step) = (start | code << used, step.then_literal(byte as u8, bits as u8));
                    self.steps[code as usize] = step;
                    if bits < STEP_BITS {
                        open.push((code, step));
                    }
                }
            }
        }
    }

    fn fill_distances(&mut self) {
        self.distances[1 << DISTANCE_BITS] = Distance::NONE;
        for bits in 1..=DISTANCE_BITS {
            self.distances.copy_within(..1 << (bits - 1), 1 << (bits - 1));
            for (symbol, code) in self.codes.distances.of_length(bits) {
                if let Some((least, extra)) = code::distance(symbol) {
                    self.distances[code as usize] = Distance {
                        bits: bits as u8 + extra as u8,
                        code_bits: bits as u8,
                        least: least as u16,
                        extra_mask: (1 << extra) - 1,
                    };
                }
            }
        }
    }
}
