//! PNG. One thread decodes bands of rows, while another hashes and sends those that are finished.

use std::io::Cursor;
use std::sync::mpsc;
use std::thread;

use png::{BitDepth, ColorType, DecodeOptions, Decoder, DecodingError, Limits, Transformations};
use reglow_protocol::{Blob, Channels, Image, Sample};

use super::layout::{Decoded, Layout, OnBand};
use super::orientation::{Orient, Turn};

type Reader<'a> = png::Reader<Cursor<&'a [u8]>>;

pub fn decode(file: &[u8], orient: Orient, on_band: OnBand) -> Decoded {
    read(file, orient, on_band).map_err(|error| match error.downcast_ref() {
        Some(DecodingError::IoError(_)) => "the file ends too soon".into(),
        _ => error,
    })
}

fn read(file: &[u8], orient: Orient, on_band: OnBand) -> Decoded {
    let mut options = DecodeOptions::default();
    options.set_ignore_checksums(false);
    options.set_skip_ancillary_crc_failures(false);
    options.set_ignore_text_chunk(true);
    options.set_ignore_iccp_chunk(true);
    let mut decoder = Decoder::new_with_options(Cursor::new(file), options);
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
    // Deflate shrinks by 1032 to 1 at most.
    layout.check_room(file.len() * 1032 * 8 / reader.info().bits_per_pixel())?;

    let turn = orient.turn(reader.info().exif_metadata.as_deref());
    let image = if reader.info().interlaced || turn != Turn::default() {
        let mut pixels = vec![0; layout.bytes()];
        reader.next_frame(&mut pixels)?;
        turn.apply(layout, little_endian(pixels, sample), on_band)
    } else {
        stream(&mut reader, layout, sample, on_band)?
    };
    reader.finish()?;
    Ok(image)
}

fn stream(reader: &mut Reader, layout: Layout, sample: Sample, on_band: OnBand) -> Decoded<Image> {
    let (sender, decoded) = mpsc::channel();
    let finish = move |pixels| {
        let band = Blob::new(little_endian(pixels, sample));
        on_band(&band);
        band
    };
    thread::scope(|scope| {
        let finished = scope.spawn(move || decoded.into_iter().map(finish).collect());
        for range in layout.bands() {
            let mut pixels = vec![0; range.len()];
            for row in pixels.chunks_exact_mut(layout.row_bytes()) {
                reader.read_row(row)?.ok_or("it has too few rows")?;
            }
            sender.send(pixels)?;
        }
        drop(sender);
        Ok(layout.with_bands(finished.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))))
    })
}

fn little_endian(mut pixels: Vec<u8>, sample: Sample) -> Vec<u8> {
    if sample == Sample::U16 {
        pixels.as_chunks_mut().0.iter_mut().for_each(|pair| *pair = u16::from_be_bytes(*pair).to_le_bytes());
    }
    pixels
}
