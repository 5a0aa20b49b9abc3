//! PNG, on two threads.
//!
//! Most of the time goes on inflating, where the `png` crate takes two to three times as long as `sirocco`. So another
//! thread inflates, and the crate is handed the same picture uncompressed. This thread also hashes and sends the bands.

use std::sync::mpsc;
use std::thread;

use png::{BitDepth, ColorType, DecodeOptions, Decoder, Limits, Transformations};
use reglow_protocol::{Blob, Channels, Sample};

use super::pipe::{Pipe, inflate};
use super::{Decoded, Layout, OnBand};

const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
/// How far the inflating thread may run ahead.
const QUEUED_PIECES: usize = 64;

/// The chunks that decide the pixels.
struct Chunks<'a> {
    /// A PNG file's start, with the header, palette and transparency alone.
    head: Vec<u8>,
    compressed: Vec<&'a [u8]>,
}

impl<'a> Chunks<'a> {
    fn new(file: &'a [u8]) -> Decoded<Self> {
        const CUT: &str = "the file ends too soon";
        let mut rest = file.strip_prefix(SIGNATURE).ok_or("its signature is damaged")?;
        let mut chunks = Self { head: SIGNATURE.to_vec(), compressed: Vec::new() };
        loop {
            let length = u32::from_be_bytes(*rest.first_chunk().ok_or(CUT)?) as usize;
            let chunk = rest.split_off(..length.saturating_add(12)).ok_or(CUT)?;
            let (checked, checksum) = chunk[4..].split_at(length + 4);
            let (name, content) = checked.split_at(4);
            if crc32fast::hash(checked).to_be_bytes() != checksum {
                return Err(format!("its {} chunk has a bad checksum", name.escape_ascii()).into());
            }
            match name {
                b"IHDR" | b"PLTE" | b"tRNS" => chunks.head.extend(chunk),
                b"IDAT" => chunks.compressed.push(content),
                b"IEND" if chunks.compressed.is_empty() => return Err("it has no IDAT chunk".into()),
                b"IEND" => return Ok(chunks),
                _ if name[0].is_ascii_lowercase() => {}
                _ => return Err(format!("it needs the unknown chunk {}", name.escape_ascii()).into()),
            }
        }
    }
}

pub fn decode(file: &[u8], on_band: OnBand) -> Decoded {
    let Chunks { head, compressed } = Chunks::new(file)?;
    let (sender, receiver) = mpsc::sync_channel(QUEUED_PIECES);
    thread::scope(|scope| {
        let inflating = scope.spawn(move || inflate(compressed, sender));
        let image = unfilter(Pipe::new([head].into_iter().chain(receiver)), file.len(), on_band);
        // A damaged stream also starves the other half, whose complaint would hide the cause.
        inflating.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        image
    })
}

#[tracing::instrument(skip_all)]
fn unfilter(mut pipe: Pipe<impl Iterator<Item = Vec<u8>>>, file_bytes: usize, on_band: OnBand) -> Decoded {
    let mut options = DecodeOptions::default();
    options.set_ignore_checksums(true);
    let mut decoder = Decoder::new_with_options(&mut pipe, options);
    decoder.set_limits(Limits { bytes: usize::MAX });
    decoder.set_transformations(Transformations::EXPAND);
    let (width, height) = decoder.read_header_info()?.size();
    Layout::new([width, height, 1], Channels::R, Sample::U8)?;

    let mut reader = decoder.read_info()?;
    let (color, depth) = reader.output_color_type();
    let channels = match color {
        ColorType::Grayscale => Channels::R,
        ColorType::GrayscaleAlpha => Channels::Rg,
        ColorType::Rgb | ColorType::Indexed => Channels::Rgb,
        ColorType::Rgba => Channels::Rgba,
    };
    let sample = if depth == BitDepth::Sixteen { Sample::U16 } else { Sample::U8 };
    let layout = Layout::new([width, height, 1], channels, sample)?;
    let little_endian = |mut pixels: Vec<u8>| {
        if sample == Sample::U16 {
            pixels.as_chunks_mut().0.iter_mut().for_each(|pair| *pair = u16::from_be_bytes(*pair).to_le_bytes());
        }
        pixels
    };

    let image = if reader.info().interlaced {
        // Deflate shrinks by 1032 to 1 at most.
        layout.check_room(file_bytes * 1032 * 8 / reader.info().bits_per_pixel())?;
        let mut pixels = vec![0; layout.bytes()];
        reader.next_frame(&mut pixels)?;
        layout.cut(&little_endian(pixels).into(), on_band)
    } else {
        let mut bands = Vec::new();
        for range in layout.bands() {
            let mut pixels = vec![0; range.len()];
            for row in pixels.chunks_exact_mut(layout.row_bytes()) {
                reader.read_row(row)?.ok_or("it has too few rows")?;
            }
            on_band(bands.push_mut(Blob::new(little_endian(pixels))));
        }
        layout.with_bands(bands)
    };
    drop(reader);
    pipe.finish()?;
    Ok(image)
}
