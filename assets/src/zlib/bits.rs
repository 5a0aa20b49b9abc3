//! A stream of bits, lowest first, that lies in several slices.

use super::Damage;

pub struct Bits<'a> {
    /// The next `count` bits. Above them are zeros, or the bits that follow.
    pub value: u64,
    pub count: u32,
    pub input: &'a [u8],
    later: &'a [&'a [u8]],
}

impl<'a> Bits<'a> {
    pub fn new(slices: &'a [&'a [u8]]) -> Self {
        Self { value: 0, count: 0, input: &[], later: slices }
    }

    /// Up to `most` whole bytes from the slices, passing by `value`.
    fn bytes(&mut self, most: usize) -> Option<&'a [u8]> {
        while self.input.is_empty() {
            self.input = self.later.split_off_first()?;
        }
        self.input.split_off(..most.min(self.input.len()))
    }

    /// The next 16 bits or more; past the end they are zeros.
    #[inline]
    pub fn peek(&mut self) -> u64 {
        while self.count < 16
            && let Some(&[byte]) = self.bytes(1)
        {
            self.value |= u64::from(byte) << self.count;
            self.count += 8;
        }
        self.value
    }

    /// Takes 16 bits at most.
    #[inline]
    pub fn take(&mut self, count: u32) -> Result<usize, Damage> {
        let taken = self.peek() & ((1 << count) - 1);
        self.count = self.count.checked_sub(count).ok_or(Damage::Cut)?;
        self.value >>= count;
        Ok(taken as usize)
    }

    pub fn skip_to_byte(&mut self) -> Result<(), Damage> {
        self.take(self.count % 8).map(drop)
    }

    /// Fills `output` from a whole byte on.
    pub fn copy(&mut self, mut output: &mut [u8]) -> Result<(), Damage> {
        while self.count > 0
            && let Some(byte) = output.split_off_first_mut()
        {
            *byte = self.value as u8;
            (self.value, self.count) = (self.value >> 8, self.count - 8);
        }
        while !output.is_empty() {
            self.value = 0;
            let bytes = self.bytes(output.len()).ok_or(Damage::Cut)?;
            output[..bytes.len()].copy_from_slice(bytes);
            output = &mut output[bytes.len()..];
        }
        Ok(())
    }
}
