//! Texels whose channels are not plain numbers side by side: bit fields, swapped channels, shared exponents and blocks.

use dds::{ColorFormat, Format, ImageViewMut, Precision, Size};
use reglow_protocol::{Channels, Sample};

/// A way to store texels, by Direct3D's name for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Packed(pub Format);

impl Packed {
    /// How many channels run from −1 to 1, if any do.
    fn signed_channels(self) -> Option<usize> {
        use Format::*;
        match self.0 {
            R8_SNORM | R16_SNORM | BC4_SNORM => Some(1),
            R8G8_SNORM | R16G16_SNORM | BC5_SNORM => Some(2),
            R8G8B8A8_SNORM | R16G16B16A16_SNORM => Some(4),
            _ => None,
        }
    }

    /// A device reads these as red, where one channel of any other format is grey.
    fn is_red(self) -> bool {
        matches!(self.0, Format::BC4_UNORM | Format::BC4_SNORM)
    }

    fn color(self) -> ColorFormat {
        let channels = match self.0.channels() {
            dds::Channels::Alpha => dds::Channels::Rgba,
            _ if self.is_red() => dds::Channels::Rgb,
            other => other,
        };
        ColorFormat::new(channels, self.signed_channels().map_or(self.0.precision(), |_| Precision::F32))
    }

    /// What [`Self::unpack`] makes.
    pub fn unpacked_type(self) -> (Channels, Sample) {
        let channels = match self.color().channels {
            dds::Channels::Grayscale => Channels::R,
            dds::Channels::Rgb => Channels::Rgb,
            dds::Channels::Alpha | dds::Channels::Rgba => Channels::Rgba,
        };
        let sample = match self.color().precision {
            Precision::U8 => Sample::U8,
            Precision::U16 => Sample::U16,
            Precision::F32 => Sample::F32,
        };
        (channels, sample)
    }

    /// The bytes that a picture of this size takes in this format.
    pub fn bytes(self, [width, height]: [u32; 2]) -> u64 {
        dds::PixelInfo::from(self.0).surface_bytes(Size::new(width, height)).unwrap_or(u64::MAX)
    }

    /// The values that a shader would read from a picture of at least [`Self::bytes`] bytes.
    pub fn unpack(self, [width, height]: [u32; 2], mut stored: &[u8]) -> Vec<u8> {
        let (color, (channels, sample)) = (self.color(), self.unpacked_type());
        let mut texels = vec![0; width as usize * height as usize * usize::from(color.bytes_per_pixel())];
        let view = ImageViewMut::new(&mut texels, Size::new(width, height), color).expect("the room was measured");
        let mut options = dds::DecodeOptions::default();
        options.memory_limit = usize::MAX;
        dds::decode(&mut stored, view, self.0, &options).expect("any bits are valid texels, and there are enough");
        if let Some(signed) = self.signed_channels() {
            // The decoder maps −1…1 to 0…1.
            for (index, bytes) in texels.as_chunks_mut().0.iter_mut().enumerate() {
                let is_stored = index % (channels as usize) < signed;
                *bytes = if is_stored { f32::from_le_bytes(*bytes) * 2.0 - 1.0 } else { 0.0 }.to_le_bytes();
            }
        } else if self.is_red() {
            texels.chunks_mut(3 * sample.bytes()).for_each(|texel| texel[sample.bytes()..].fill(0));
        }
        texels
    }
}
