//! Inflates a zlib stream, which is nine tenths of the time that a PNG takes.
//!
//! Pictures with grain compress to short matches and literals in no predictable order, so a general inflater spends
//! most of its time on branches that the processor guesses wrongly. This one treats both alike, without a branch.

mod bits;
mod code;
mod tables;

use bits::Bits;
use code::{Codes, END_OF_BLOCK};
use simd_adler32::Adler32;
use tables::Tables;

/// How far back a match may reach.
const WINDOW: usize = 32 << 10;
/// Output is handed on when this much of the buffer is in use.
const FULL: usize = 128 << 10;
/// Matches are copied in blocks of this size, whatever their length.
const BLOCK: usize = 16;
/// Room past `FULL` for one more stored block or match.
const SLACK: usize = 64 << 10;

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Damage {
    #[error("its pixels end too soon")]
    Cut,
    #[error("its compressed pixels are damaged")]
    Malformed,
    #[error("its pixels have a bad checksum")]
    Checksum,
}

/// Hands the content of the stream that lies in `slices` to `sink`, piece by piece, until that returns false.
pub fn inflate(slices: &[&[u8]], sink: &mut dyn FnMut(&[u8]) -> bool) -> Result<(), Damage> {
    let mut bits = Bits::new(slices);
    let header = bits.take(8)? << 8 | bits.take(8)?;
    let is_deflate_without_dictionary = header & 0x8f20 == 0x0800;
    if !is_deflate_without_dictionary || !header.is_multiple_of(31) {
        return Err(Damage::Malformed);
    }

    let buffer = vec![0; FULL + SLACK].try_into().expect("the lengths are equal");
    let mut output = Output { buffer, end: WINDOW, checksum: Adler32::new() };
    let mut fixed = None;
    loop {
        let (is_last, kind) = (bits.take(1)? == 1, bits.take(2)?);
        let tables = match kind {
            0 => None,
            1 if fixed.is_some() => fixed.as_ref(),
            1 => Some(&*fixed.insert(Tables::new(Codes::fixed()?))),
            2 => Some(&Tables::new(Codes::read(&mut bits)?)),
            _ => return Err(Damage::Malformed),
        };
        let mut is_over = false;
        while !is_over {
            is_over = match tables {
                Some(tables) => output.compressed(&mut bits, tables)?,
                None => output.stored(&mut bits).map(|()| true)?,
            };
            if (output.end >= FULL || is_over && is_last) && !output.flush(sink) {
                return Ok(());
            }
        }
        if is_last {
            let mut checksum = [0; 4];
            bits.skip_to_byte()?;
            bits.copy(&mut checksum)?;
            return if checksum == output.checksum.finish().to_be_bytes() { Ok(()) } else { Err(Damage::Checksum) };
        }
    }
}

struct Output {
    /// The first `WINDOW` bytes have been handed on. A match from before the stream finds zeros, and fails the checksum.
    buffer: Box<[u8; FULL + SLACK]>,
    end: usize,
    checksum: Adler32,
}

impl Output {
    fn flush(&mut self, sink: &mut dyn FnMut(&[u8]) -> bool) -> bool {
        let piece = &self.buffer[WINDOW..self.end];
        self.checksum.write(piece);
        let is_wanted = sink(piece);
        self.buffer.copy_within(self.end - WINDOW..self.end, 0);
        self.end = WINDOW;
        is_wanted
    }

    fn stored(&mut self, bits: &mut Bits) -> Result<(), Damage> {
        bits.skip_to_byte()?;
        let length = bits.take(16)?;
        if length ^ bits.take(16)? != 0xffff {
            return Err(Damage::Malformed);
        }
        self.end += length;
        bits.copy(&mut self.buffer[self.end - length..self.end])
    }

    /// Decodes until the block ends, and returns true, or until the buffer is full.
    fn compressed(&mut self, bits: &mut Bits, tables: &Tables) -> Result<bool, Damage> {
        loop {
            if tables.has_few_matches {
                self.steps::<true>(bits, tables)
            } else {
                self.steps::<false>(bits, tables)
            }
            if self.end >= FULL {
                return Ok(false);
            }
            match tables.codes.main.read(bits)? {
                byte @ ..END_OF_BLOCK => {
                    self.buffer[self.end] = byte as u8;
                    self.end += 1;
                }
                END_OF_BLOCK => return Ok(true),
                symbol => {
                    let (least, extra) = code::length(symbol).ok_or(Damage::Malformed)?;
                    let length = least + bits.take(extra)?;
                    let (least, extra) = code::distance(tables.codes.distances.read(bits)?).ok_or(Damage::Malformed)?;
                    let distance = least + bits.take(extra)?;
                    repeat(&mut self.buffer[..], self.end, distance, length);
                    self.end += length;
                }
            }
        }
    }

    /// Decodes what the tables hold. It stops before anything else: a rare symbol, damage, or the end of a slice.
    #[inline(never)]
    fn steps<const FEW_MATCHES: bool>(&mut self, bits: &mut Bits, tables: &Tables) {
        let (buffer, mut end) = (&mut *self.buffer, self.end);
        let mut step = tables.step(bits.peek());
        let (mut value, mut count, mut input) = (bits.value, bits.count, bits.input);
        while let Some(word) = input.first_chunk()
            && (WINDOW..FULL).contains(&end)
            && step.bits > 0
        {
            // This leaves 56 bits or more: enough for a step, a distance, and the look at the next step.
            value |= u64::from_le_bytes(*word) << count;
            input = &input[(!count as usize & 63) / 8..];
            count |= 56;

            let (at, length) = (end + step.literal_count(), step.length());
            let (mut rest, mut used) = (value >> step.bits, u32::from(step.bits));
            buffer[end..end + 2].copy_from_slice(&step.literals);
            if !FEW_MATCHES || length > 0 {
                let code = tables.distance(step, rest);
                let distance = code.value(rest);
                if length <= BLOCK && (length..=WINDOW).contains(&distance) {
                    buffer.copy_within(at - distance..at - distance + BLOCK, at);
                } else if distance > 0 {
                    repeat(buffer, at, distance, length);
                } else {
                    break;
                }
                (rest, used) = (rest >> code.bits, used + u32::from(code.bits));
            }
            (value, count, end) = (rest, count - used, at + length);
            step = tables.step(value);
        }
        (bits.value, bits.count, bits.input, self.end) = (value, count, input, end);
    }
}

/// Copies a match of any length, which may overlap itself. It spoils up to `BLOCK` bytes after it.
#[inline(never)]
fn repeat(buffer: &mut [u8], mut at: usize, mut distance: usize, length: usize) {
    let end = at + length;
    if distance == 1 {
        let byte = buffer[at - 1];
        return buffer[at..end].fill(byte);
    }
    // Each copy of a short pattern doubles it.
    let mut from = at - distance;
    while distance < BLOCK && at < end {
        buffer.copy_within(from..from + BLOCK, at);
        (at, distance) = (at + distance, distance * 2);
    }
    while at < end {
        buffer.copy_within(from..from + BLOCK, at);
        (from, at) = (from + BLOCK, at + BLOCK);
    }
}
