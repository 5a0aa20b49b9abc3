//! One picture as PNG, JPEG, WebP or OpenEXR. Each file names Reglow as its maker.

use std::io::{Cursor, Write};

use exr::prelude::{self as openexr, WritableImage};
use image::codecs::jpeg::JpegEncoder;
use image::codecs::webp::WebPEncoder;
use image::{ExtendedColorType, ImageEncoder};
use reglow_output::{EXIF_MARK, MAKER};

use super::{Encoding, Frame};

const JPEG_QUALITY: u8 = 93;

impl Encoding {
    pub(super) fn png_encoder<W: Write>(self, out: W, size: [u32; 2]) -> png::Encoder<'static, W> {
        let mut encoder = reglow_output::png_encoder(out, size);
        encoder.set_color(if self.alpha { png::ColorType::Rgba } else { png::ColorType::Rgb });
        encoder.set_depth(if self.is_deep { png::BitDepth::Sixteen } else { png::BitDepth::Eight });
        encoder
    }

    pub(super) fn png_rows(self, frame: &Frame) -> Vec<u8> {
        if self.is_deep { frame.deep_bytes(self.alpha) } else { frame.bytes(self.alpha) }
    }
}

pub fn png(encoding: Encoding, frame: &Frame, out: &mut dyn Write) -> anyhow::Result<()> {
    let mut writer = encoding.png_encoder(out, frame.size).write_header()?;
    writer.write_image_data(&encoding.png_rows(frame))?;
    Ok(writer.finish()?)
}

pub fn jpeg(frame: &Frame, out: &mut dyn Write) -> anyhow::Result<()> {
    with_exif(JpegEncoder::new_with_quality(out, JPEG_QUALITY), frame, false)
}

pub fn webp(encoding: Encoding, frame: &Frame, out: &mut dyn Write) -> anyhow::Result<()> {
    with_exif(WebPEncoder::new_lossless(out), frame, encoding.alpha)
}

fn with_exif(mut encoder: impl ImageEncoder, frame: &Frame, alpha: bool) -> anyhow::Result<()> {
    encoder.set_exif_metadata(EXIF_MARK.to_vec())?;
    let channels = if alpha { ExtendedColorType::Rgba8 } else { ExtendedColorType::Rgb8 };
    Ok(encoder.write_image(&frame.bytes(alpha), frame.size[0], frame.size[1], channels)?)
}

pub fn exr(encoding: Encoding, frame: &Frame, out: &mut dyn Write) -> anyhow::Result<()> {
    let plane = |(channel, name): (usize, &str)| {
        let [width, height] = frame.size.map(|side| side as usize);
        let samples = (0..height).flat_map(|y| (0..width).map(move |x| frame.floats_at(x, y)[channel]));
        openexr::AnyChannel::new(name, openexr::FlatSamples::F32(samples.collect()))
    };
    let names = ["R", "G", "B", "A"].into_iter().take(if encoding.alpha { 4 } else { 3 });
    let layer = openexr::Layer::new(
        (frame.size[0] as usize, frame.size[1] as usize),
        openexr::LayerAttributes { software_name: Some(MAKER.into()), ..Default::default() },
        openexr::Encoding::SMALL_LOSSLESS,
        openexr::AnyChannels::sort(names.enumerate().map(plane).collect()),
    );
    // The format's table of offsets is filled in last, so the encoder must be able to seek.
    let mut bytes = Cursor::new(Vec::new());
    openexr::Image::from_layer(layer).write().to_buffered(&mut bytes)?;
    Ok(out.write_all(bytes.get_ref())?)
}
