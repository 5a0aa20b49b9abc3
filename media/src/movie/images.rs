//! Animated GIF, PNG and WebP, and the files of a sequence.

use std::io::Cursor;

use anyhow::{Context, ensure};
use bytes::Bytes;
use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::{AnimationDecoder, ImageDecoder, ImageFormat, ImageResult, Limits, RgbaImage};
use reglow_protocol::{Blob, Movie, MovieFrames};

use super::Frames;

/// Browsers show a frame for this many seconds if it claims to be shorter than they allow.
const USUAL_DELAY: f64 = 0.1;

/// The movie in an image file, if that has more than one frame. Each frame is decoded once, to find any damage.
pub fn animation(bytes: &Bytes) -> anyhow::Result<Option<Movie>> {
    // Whether a file is a good still image is for the decoder of those to say.
    let Ok(Some(frames)) = open(bytes.clone()) else { return Ok(None) };
    let shortest = if bytes.starts_with(b"GIF") { 0.015 } else { 1e-4 };
    let (mut ends, mut size) = (Vec::new(), [0; 2]);
    for frame in frames {
        let frame = frame.with_context(|| format!("cannot decode frame {} of this animation", ends.len() + 1))?;
        let (numerator, denominator) = frame.delay().numer_denom_ms();
        let delay = f64::from(numerator) / f64::from(denominator) / 1e3;
        ends.push(ends.last().unwrap_or(&0.0) + if delay >= shortest { delay } else { USUAL_DELAY });
        size = frame.buffer().dimensions().into();
    }
    Ok((ends.len() > 1)
        .then(|| Movie { size, frames: MovieFrames::Animation { file: Blob::new(bytes.clone()), ends } }))
}

fn open(bytes: Bytes) -> ImageResult<Option<image::Frames<'static>>> {
    let file = Cursor::new(bytes);
    Ok(match image::guess_format(file.get_ref())? {
        ImageFormat::Gif => Some(limited(GifDecoder::new(file)?)?.into_frames()),
        ImageFormat::WebP => {
            Some(limited(WebPDecoder::new(file)?)?).filter(|it| it.has_animation()).map(|it| it.into_frames())
        }
        ImageFormat::Png => {
            let decoder = PngDecoder::with_limits(file, Limits::default())?;
            // The decoder cannot compose frames of 16 bits, so such a file stays a still.
            let has_bytes = decoder.color_type().bytes_per_pixel() == decoder.color_type().channel_count();
            if decoder.is_apng()? && has_bytes { Some(decoder.apng()?.into_frames()) } else { None }
        }
        _ => None,
    })
}

fn limited<D: ImageDecoder>(mut decoder: D) -> ImageResult<D> {
    let (mut limits, (width, height)) = (Limits::default(), decoder.dimensions());
    limits.reserve_buffer(width, height, image::ColorType::Rgba8)?;
    decoder.set_limits(limits)?;
    Ok(decoder)
}

/// The size and the pixels of one file of a sequence.
pub fn decode_still(bytes: &[u8]) -> anyhow::Result<([u32; 2], Vec<u8>)> {
    still(bytes).map(|image| (image.dimensions().into(), image.into_raw()))
}

fn still(bytes: &[u8]) -> anyhow::Result<RgbaImage> {
    let mut reader = image::ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    if reader.format().is_none() {
        // It is the one format without a signature.
        reader.set_format(ImageFormat::Tga);
    }
    Ok(reader.decode()?.into_rgba8())
}

pub fn animation_frames(file: &Blob, first: usize, size: [u32; 2], is_flipped: bool) -> anyhow::Result<Frames> {
    let frames = open(file.bytes().clone())?.context("the image is not animated")?.skip(first);
    Ok(Box::new(frames.map(move |frame| rows(frame?.into_buffer(), size, is_flipped))))
}

pub fn sequence_frames(files: Vec<Blob>, size: [u32; 2], is_flipped: bool) -> Frames {
    Box::new(files.into_iter().map(move |file| rows(still(file.bytes())?, size, is_flipped)))
}

fn rows(mut image: RgbaImage, size: [u32; 2], is_flipped: bool) -> anyhow::Result<Vec<u8>> {
    ensure!(<[u32; 2]>::from(image.dimensions()) == size, "its frames differ in size");
    if is_flipped {
        image::imageops::flip_vertical_in_place(&mut image);
    }
    Ok(image.into_raw())
}
