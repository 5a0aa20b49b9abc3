//! Deflate's Huffman codes, and how a block's header describes them.

use super::Damage;
use super::bits::Bits;

const LONGEST: usize = 15;

/// A canonical Huffman code.
pub struct Code {
    /// Shortest code first.
    symbols: Vec<u16>,
    /// For each length, where its symbols start, and the code of the first.
    starts: [u16; LONGEST + 2],
    firsts: [u32; LONGEST + 2],
}

impl Code {
    fn new(lengths: &[u8]) -> Result<Self, Damage> {
        let mut counts = [0u16; LONGEST + 1];
        lengths.iter().for_each(|&length| counts[usize::from(length)] += 1);
        let (mut starts, mut firsts) = ([0; LONGEST + 2], [0; LONGEST + 2]);
        for length in 1..=LONGEST {
            starts[length + 1] = starts[length] + counts[length];
            firsts[length + 1] = (firsts[length] + u32::from(counts[length])) << 1;
        }
        // There may be too few codes to use up every pattern of bits, but not too many.
        if firsts[LONGEST + 1] > 2 << LONGEST {
            return Err(Damage::Malformed);
        }
        let (mut symbols, mut next) = (vec![0; starts[LONGEST + 1].into()], starts);
        for (symbol, &length) in lengths.iter().enumerate().filter(|(_, length)| **length > 0) {
            symbols[usize::from(next[usize::from(length)])] = symbol as u16;
            next[usize::from(length)] += 1;
        }
        Ok(Self { symbols, starts, firsts })
    }

    fn symbols(&self, length: usize) -> &[u16] {
        &self.symbols[self.starts[length].into()..self.starts[length + 1].into()]
    }

    /// The symbols whose codes have this length, each with its bits in the order of the stream.
    pub fn of_length(&self, length: usize) -> impl Iterator<Item = (usize, u32)> {
        let codes = (self.firsts[length]..).map(move |code| code.reverse_bits() >> (32 - length));
        self.symbols(length).iter().map(|&symbol| symbol.into()).zip(codes)
    }

    pub fn read(&self, bits: &mut Bits) -> Result<usize, Damage> {
        let next = (bits.peek() as u32).reverse_bits();
        for length in 1..=LONGEST {
            if let Some(&symbol) = self.symbols(length).get(((next >> (32 - length)) - self.firsts[length]) as usize) {
                bits.take(length as u32)?;
                return Ok(symbol.into());
            }
        }
        Err(Damage::Malformed)
    }
}

/// The two codes of a block.
pub struct Codes {
    /// For literal bytes, the end of the block, and the lengths of matches.
    pub main: Code,
    pub distances: Code,
}

pub const END_OF_BLOCK: usize = 256;

/// The least length that a symbol of the main code stands for, and the count of bits that add to it.
pub fn length(symbol: usize) -> Option<(usize, u32)> {
    match symbol.checked_sub(END_OF_BLOCK + 1)? {
        short @ 0..4 => Some((3 + short, 0)),
        long @ 4..28 => Some((3 + ((4 + long % 4) << (long / 4 - 1)), long as u32 / 4 - 1)),
        28 => Some((258, 0)),
        _ => None,
    }
}

/// The same for a distance.
pub fn distance(symbol: usize) -> Option<(usize, u32)> {
    match symbol {
        0..2 => Some((1 + symbol, 0)),
        2..30 => Some((1 + ((2 + symbol % 2) << (symbol / 2 - 1)), symbol as u32 / 2 - 1)),
        _ => None,
    }
}

impl Codes {
    pub fn fixed() -> Result<Self, Damage> {
        let main = [&[8; 144][..], &[9; 112], &[7; 24], &[8; 8]].concat();
        Ok(Self { main: Code::new(&main)?, distances: Code::new(&[5; 32])? })
    }

    pub fn read(bits: &mut Bits) -> Result<Self, Damage> {
        const ORDER: [usize; 19] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];
        let (main, distances, described) = (bits.take(5)? + 257, bits.take(5)? + 1, bits.take(4)? + 4);
        let mut of_lengths = [0; ORDER.len()];
        for &symbol in &ORDER[..described] {
            of_lengths[symbol] = bits.take(3)? as u8;
        }
        let of_lengths = Code::new(&of_lengths)?;

        let mut lengths = Vec::with_capacity(main + distances);
        while lengths.len() < main + distances {
            let (length, times) = match of_lengths.read(bits)? {
                16 => (*lengths.last().ok_or(Damage::Malformed)?, 3 + bits.take(2)?),
                17 => (0, 3 + bits.take(3)?),
                18 => (0, 11 + bits.take(7)?),
                length => (length as u8, 1),
            };
            lengths.extend(std::iter::repeat_n(length, times));
        }
        if lengths.len() > main + distances {
            return Err(Damage::Malformed);
        }
        Ok(Self { main: Code::new(&lengths[..main])?, distances: Code::new(&lengths[main..])? })
    }
}
