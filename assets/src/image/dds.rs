//! DirectDraw Surface files.

use dds::Format;
use dds::header::{Dx9PixelFormat, Header, ParseOptions, PixelFormatFlags, RgbBitCount};
use reglow_protocol::{Channels, Sample};

use super::container::{Container, Encoding, Slice};
use super::layout::{Decoded, OnBand};

pub fn decode(file: &[u8], on_band: OnBand) -> Decoded {
    let mut data = file;
    // Many tools write a header that is slightly wrong, in ways that the file's length settles.
    let header = Header::read(&mut data, &ParseOptions::new_permissive(Some(file.len() as u64)))?;
    if header.dx9().and_then(|header| header.cube_map_faces()).is_some_and(|faces| faces.count() != 6) {
        return Err("its cube lacks some of the six faces".into());
    }
    let size = [header.width(), header.height(), header.depth().filter(|_| header.is_volume()).unwrap_or(1)];
    let layers = header.array_size().max(1).saturating_mul(if header.is_cube_map() { 6 } else { 1 });
    let levels = header.mipmap_count().get();
    let container = Container::new(size, layers, levels, encoding(&header)?)?;

    // The file holds each layer with all of its levels, then the next layer.
    let slice_bytes = Vec::from_iter((0..levels).map(|level| container.slice_bytes(level)));
    let mut starts = vec![0];
    for level in 0..levels {
        starts.push(starts[level as usize] + slice_bytes[level as usize] * container.slices(level) / layers as usize);
    }
    let layer_bytes = starts[levels as usize];
    if data.len() < layer_bytes * layers as usize {
        return Err("the file ends too soon".into());
    }
    let stored = |Slice { level, index }| {
        let length = slice_bytes[level as usize];
        let stride = if layers > 1 { layer_bytes } else { length };
        Ok(data[starts[level as usize] + index * stride..][..length].into())
    };
    container.read(stored, on_band)
}

fn encoding(header: &Header) -> Decoded<Encoding> {
    // Writers disagree on the masks of grey, so only its flags and its size count.
    if let Some(Dx9PixelFormat::Mask(mask)) = header.dx9().map(|header| &header.pixel_format) {
        if mask.flags == PixelFormatFlags::LUMINANCE && mask.rgb_bit_count == RgbBitCount::Count8 {
            return Ok(Encoding::Plain(Channels::R, Sample::U8));
        }
        if mask.flags == PixelFormatFlags::LUMINANCE_ALPHA && mask.rgb_bit_count == RgbBitCount::Count16 {
            return Ok(Encoding::Plain(Channels::Rg, Sample::U8));
        }
    }
    Ok(Format::from_header(header)?.into())
}
