//! Image files, known by their content.

mod container;
mod dds;
mod exr;
mod ktx2;
mod layout;
mod orientation;
mod png;
mod tiff;

use std::io::Cursor;

use image::codecs::hdr::HdrDecoder;
use image::codecs::{bmp::BmpDecoder, gif::GifDecoder, tga::TgaDecoder, tiff::TiffDecoder, webp::WebPDecoder};
use image::{ColorType, ImageDecoder, ImageError, ImageResult};
use reglow_protocol::{Channels, Diagnostic, FileName, Image, MAX_ASSET_BYTES, Place, Sample};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use layout::Decoded;
pub use layout::{Layout, OnBand};
pub use orientation::Orient;

/// The ends of the names of image files.
pub const IMAGE_SUFFIXES: &[&str] = &[
    ".png", ".apng", ".jpg", ".jpeg", ".webp", ".gif", ".tga", ".bmp", ".tif", ".tiff", ".hdr", ".exr", ".ktx2", ".dds",
];

/// Decodes an image upright, whatever its name says it is. An error is put on the file `name`.
pub fn decode_image(name: &FileName, bytes: &[u8], on_band: OnBand) -> Result<Image, Diagnostic> {
    decode_oriented(name, bytes, Orient::Upright, on_band)
}

#[tracing::instrument(name = "decode_image", skip_all, fields(file = %name))]
pub fn decode_oriented(name: &FileName, bytes: &[u8], orient: Orient, on_band: OnBand) -> Result<Image, Diagnostic> {
    let error = |message: String| Diagnostic::error(Place::file(name), message);
    let cursor = Cursor::new(bytes);
    let (kind, decoded) = match bytes {
        [_, b'P', b'N', b'G', ..] => ("PNG", png::decode(bytes, orient, on_band)),
        [0xff, 0xd8, ..] => ("JPEG", jpeg(bytes, orient, on_band)),
        [b'#', b'?', ..] => ("HDR", hdr(bytes, on_band)),
        [0x76, 0x2f, 0x31, 0x01, ..] => ("EXR", exr::decode(bytes, on_band)),
        [b'D', b'D', b'S', b' ', ..] => ("DDS", dds::decode(bytes, on_band)),
        [0xab, b'K', b'T', b'X', b' ', b'2', ..] => ("KTX2", ktx2::decode(bytes, on_band)),
        [0xab, b'K', b'T', b'X', ..] => {
            return Err(error("this is KTX 1; convert it to KTX2, as `ktx2ktx2` does".into()));
        }
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => {
            ("WebP", whole(WebPDecoder::new(cursor), orient, on_band))
        }
        [b'G', b'I', b'F', b'8', ..] => ("GIF", whole(GifDecoder::new(cursor), orient, on_band)),
        [b'B', b'M', ..] => ("BMP", whole(BmpDecoder::new(cursor), orient, on_band)),
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => (
            "TIFF",
            tiff::decode_grey(bytes, on_band).unwrap_or_else(|| whole(TiffDecoder::new(cursor), orient, on_band)),
        ),
        // TGA has no signature, but its header has few valid values: a palette or none, the kind, and the bits of a pixel.
        [_, 0 | 1, 1..=3 | 9..=11, rest @ ..] if matches!(rest.get(13), Some(8 | 15 | 16 | 24 | 32)) => {
            ("TGA", whole(TgaDecoder::new(cursor), orient, on_band))
        }
        _ if bytes.starts_with(b"version https://git-lfs") => {
            return Err(error("this is a Git LFS pointer, and not the image; fetch that with `git lfs pull`".into()));
        }
        [] => return Err(error("the image is empty".into())),
        _ => {
            let formats = "PNG, JPEG, WebP, GIF, TGA, BMP, TIFF, Radiance HDR, EXR, KTX2 or DDS";
            return Err(error(format!("this is not a {formats} image")));
        }
    };
    decoded.map_err(|cause| error(format!("cannot decode this {kind} image: {}", explain(&*cause).trim())))
}

/// The innermost cause, since the decoders wrap it in words that name the format again.
fn explain(error: &(dyn std::error::Error + 'static)) -> String {
    let cause = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
    let io = match cause.downcast_ref() {
        Some(ImageError::IoError(io)) => Some(io),
        _ => cause.downcast_ref::<std::io::Error>(),
    };
    let is_short = io.is_some_and(|io| io.kind() == std::io::ErrorKind::UnexpectedEof);
    if is_short { "the file ends too soon".into() } else { cause.to_string() }
}

/// For the formats whose decoder makes the whole picture at once.
fn whole(decoder: ImageResult<impl ImageDecoder>, orient: Orient, on_band: OnBand) -> Decoded {
    let mut decoder = decoder?;
    let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
    let channels = [Channels::R, Channels::Rg, Channels::Rgb, Channels::Rgba][usize::from(color.channel_count()) - 1];
    let sample = match color {
        ColorType::Rgb32F | ColorType::Rgba32F => Sample::F32,
        ColorType::L16 | ColorType::La16 | ColorType::Rgb16 | ColorType::Rgba16 => Sample::U16,
        _ => Sample::U8,
    };
    let layout = Layout::new([width, height, 1], channels, sample)?;
    let mut limits = image::Limits::no_limits();
    limits.max_alloc = Some(2 * MAX_ASSET_BYTES);
    decoder.set_limits(limits)?;
    let turn = orient.turn_by(decoder.orientation().ok());
    let mut pixels = vec![0; layout.bytes()];
    decoder.read_image(&mut pixels)?;
    Ok(turn.apply(layout, pixels, on_band))
}

fn jpeg(bytes: &[u8], orient: Orient, on_band: OnBand) -> Decoded {
    // Unless it is strict, the decoder fills a damaged picture with grey.
    let options = DecoderOptions::default().set_strict_mode(true).set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers()?;
    let info = decoder.info().ok_or("it has no frame")?;
    let (channels, space) =
        if info.components == 1 { (Channels::R, ColorSpace::Luma) } else { (Channels::Rgb, ColorSpace::RGB) };
    let layout = Layout::new([info.width.into(), info.height.into(), 1], channels, Sample::U8)?;
    // Each block of 64 pixels takes a bit or more.
    layout.check_room(bytes.len() * 8 * 64)?;
    decoder.set_options(options.jpeg_set_out_colorspace(space));
    let pixels = decoder.decode()?;
    if pixels.len() != layout.bytes() {
        return Err("its colour space is not supported".into());
    }
    Ok(orient.turn(decoder.exif().map(Vec::as_slice)).apply(layout, pixels, on_band))
}

fn hdr(bytes: &[u8], on_band: OnBand) -> Decoded {
    // Only a lax decoder takes the signature "#?RGBE", which many programs write.
    let decoder = HdrDecoder::new_nonstrict(bytes)?;
    let (width, height) = decoder.dimensions();
    let layout = Layout::new([width, height, 1], Channels::Rgb, Sample::F32)?;
    // A run of 127 pixels takes eight bytes.
    layout.check_room(bytes.len() * 16)?;
    let mut pixels = vec![0; layout.bytes()];
    decoder.read_image(&mut pixels)?;
    Ok(layout.cut(&pixels.into(), on_band))
}
