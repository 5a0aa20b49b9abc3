//! PNG, JPEG and Radiance HDR files.

mod layout;
mod orientation;
mod png;

use image::ImageDecoder;
use image::codecs::hdr::HdrDecoder;
use reglow_protocol::{Blob, Channels, Diagnostic, FileName, Image, Place, Sample};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

pub use layout::Layout;
pub use orientation::Orient;

/// Is handed each band as soon as it is finished, on any thread and in any order. The decode may still fail afterwards.
pub type OnBand<'a> = &'a (dyn Fn(&Blob) + Sync);

type Decoded<T = Image> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Decodes an image upright, whatever its name says it is. An error is put on the file `name`.
pub fn decode_image(name: &FileName, bytes: &[u8], on_band: OnBand) -> Result<Image, Diagnostic> {
    decode_oriented(name, bytes, Orient::Upright, on_band)
}

#[tracing::instrument(name = "decode_image", skip_all, fields(file = %name))]
pub fn decode_oriented(name: &FileName, bytes: &[u8], orient: Orient, on_band: OnBand) -> Result<Image, Diagnostic> {
    let error = |message: String| Diagnostic::error(Place::file(name), message);
    let (kind, decoded) = match bytes {
        [_, b'P', b'N', b'G', ..] => ("PNG", png::decode(bytes, orient, on_band)),
        [0xff, 0xd8, ..] => ("JPEG", jpeg(bytes, orient, on_band)),
        [b'#', b'?', ..] => ("HDR", hdr(bytes, on_band)),
        [] => return Err(error("the image is empty".into())),
        _ => return Err(error("this is not a PNG, JPEG or Radiance HDR image".into())),
    };
    decoded.map_err(|cause| error(format!("cannot decode this {kind} image: {}", cause.to_string().trim())))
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
