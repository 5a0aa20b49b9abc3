//! The kinds of TIFF that the `image` crate refuses: one channel of floats, as in a height map, and grey with alpha.

use std::io::Cursor;

use reglow_protocol::{Channels, MAX_ASSET_BYTES, Sample};
use tiff::ColorType;
use tiff::decoder::{Decoder, Limits};
use tiff::tags::Tag;

use super::layout::{Decoded, Layout, OnBand};

/// `None` for any other kind.
pub fn decode_grey(file: &[u8], on_band: OnBand) -> Option<Decoded> {
    const FLOATS: u16 = 3;
    const INTERLEAVED: u16 = 1;
    let mut limits = Limits::default();
    limits.intermediate_buffer_size = MAX_ASSET_BYTES as usize;
    let mut decoder = Decoder::new(Cursor::new(file)).ok()?.with_limits(limits);
    let mut tag = |tag| decoder.find_tag_unsigned::<u16>(tag).ok().flatten();
    let has_floats = tag(Tag::SampleFormat) == Some(FLOATS);
    let is_interleaved = tag(Tag::PlanarConfiguration).is_none_or(|it| it == INTERLEAVED);
    let (channels, sample) = match decoder.colortype().ok()? {
        ColorType::Gray(32) if has_floats => (Channels::R, Sample::F32),
        ColorType::Multiband { bit_depth: 8, num_samples: 2 } if is_interleaved => (Channels::Rg, Sample::U8),
        ColorType::Multiband { bit_depth: 16, num_samples: 2 } if is_interleaved => (Channels::Rg, Sample::U16),
        _ => return None,
    };
    let mut read = || -> Decoded {
        let (width, height) = decoder.dimensions()?;
        let layout = Layout::new([width, height, 1], channels, sample)?;
        let mut texels = vec![0; layout.bytes()];
        decoder.read_image_bytes(&mut texels)?;
        Ok(layout.cut(&texels.into(), on_band))
    };
    Some(read())
}
