//! What DDS and KTX2 have in common: levels, layers and slices of texels that are already in a GPU's format.

use std::borrow::Cow;

use reglow_protocol::{Blob, BlockFormat, Channels, Image, Sample};
use reglow_texels::{Packed, block_format, decoded_type};

use super::layout::{Decoded, Layout, OnBand};
use crate::parallel;

/// How a file stores texels.
#[derive(Clone, Copy)]
pub enum Encoding {
    Plain(Channels, Sample),
    /// They stay compressed.
    Blocks(BlockFormat),
    /// They are unpacked to plain ones.
    Packed(Packed),
}

impl From<dds::Format> for Encoding {
    fn from(format: dds::Format) -> Self {
        match format {
            dds::Format::R8G8B8A8_UNORM => Self::Plain(Channels::Rgba, Sample::U8),
            dds::Format::R16_FLOAT => Self::Plain(Channels::R, Sample::F16),
            dds::Format::R16G16B16A16_FLOAT => Self::Plain(Channels::Rgba, Sample::F16),
            _ => block_format(format).map_or(Self::Packed(Packed(format)), Self::Blocks),
        }
    }
}

pub struct Container {
    layout: Layout,
    encoding: Encoding,
}

/// One two-dimensional picture of a container.
#[derive(Clone, Copy)]
pub struct Slice {
    pub level: u32,
    /// The layer of an array or cube, or the depth in a volume.
    pub index: usize,
}

impl Container {
    pub fn new(size: [u32; 3], layers: u32, levels: u32, encoding: Encoding) -> Result<Self, String> {
        let ((channels, sample), blocks) = match encoding {
            Encoding::Plain(channels, sample) => ((channels, sample), None),
            Encoding::Blocks(format) => (decoded_type(format), Some(format)),
            Encoding::Packed(packed) => (packed.unpacked_type(), None),
        };
        let layout = Layout::of(Image { layers, levels, blocks, ..Image::new(size, channels, sample, Vec::new()) })?;
        Ok(Self { layout, encoding })
    }

    pub fn image(&self) -> &Image {
        self.layout.image()
    }

    pub fn slices(&self, level: u32) -> usize {
        (self.image().layers * self.image().level_size(level)[2]) as usize
    }

    /// The bytes of one slice of a level, as the file stores it.
    pub fn slice_bytes(&self, level: u32) -> usize {
        let [columns, rows, _] = self.image().grid(level);
        match self.encoding {
            Encoding::Packed(packed) => packed.bytes([columns, rows]) as usize,
            _ => columns as usize * rows as usize * self.image().texel_bytes(),
        }
    }

    /// Makes the image from the stored bytes of each slice.
    pub fn read<'a>(self, stored: impl Fn(Slice) -> Decoded<Cow<'a, [u8]>> + Sync, on_band: OnBand) -> Decoded {
        let of_level = |level| (0..self.slices(level)).map(move |index| Slice { level, index });
        let slices = Vec::from_iter((0..self.image().levels).flat_map(of_level));
        let bytes = self.slice_bytes(0) * self.slices(0);
        let texels = parallel::map(slices.len(), bytes, |job| {
            let (stored, level) = (stored(slices[job])?, slices[job].level);
            if stored.len() != self.slice_bytes(level) {
                return Err(format!("its level {level} has the wrong length").into());
            }
            let [width, height, _] = self.image().level_size(level);
            Ok(if let Encoding::Packed(packed) = self.encoding {
                packed.unpack([width, height], &stored).into()
            } else {
                stored
            })
        });
        let texels = texels.into_iter().collect::<Decoded<Vec<Cow<[u8]>>>>()?;
        let mut parts = Vec::new();
        for (slice, texels) in slices.iter().zip(&texels) {
            parts.extend(self.layout.bands_of(slice.level, 1).into_iter().map(|band| &texels[band]));
        }
        let bands = parallel::map(parts.len(), bytes, |job| {
            let band = Blob::new(parts[job].to_vec());
            on_band(&band);
            band
        });
        Ok(self.layout.with_bands(bands))
    }
}
