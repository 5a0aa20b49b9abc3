//! Animated PNG and GIF. Both loop for ever.

use std::io::Write;

use super::Movie;

/// In hundredths of a second. Browsers show a GIF's shorter frames for a tenth of a second.
const SHORTEST_GIF_FRAME: u64 = 2;
/// The palette of a frame with more than 256 colours is learnt from one pixel in so many.
const PALETTE_SAMPLING: i32 = 10;

pub fn png(Movie { encoding, timeline, size, next }: Movie, out: &mut dyn Write) -> anyhow::Result<()> {
    let mut encoder = encoding.png_encoder(out, size);
    encoder.set_animated(timeline.frames, 0)?;
    // The delay is a fraction of two 16-bit numbers.
    let numerator = if timeline.fps.fract() == 0.0 { 1.0 } else { (60_000.0 / timeline.fps).min(60_000.0).floor() };
    encoder.set_frame_delay(numerator as u16, (numerator * timeline.fps).round() as u16)?;
    let mut writer = encoder.write_header()?;
    for _ in 0..timeline.frames {
        writer.write_image_data(&encoding.png_rows(&next()?))?;
    }
    Ok(writer.finish()?)
}

/// Above 50 frames a second, frames are left out so that the animation keeps its speed.
pub fn gif(Movie { encoding, timeline, size, next }: Movie, out: &mut dyn Write) -> anyhow::Result<()> {
    let [width, height] = [u16::try_from(size[0])?, u16::try_from(size[1])?];
    let mut encoder = gif::Encoder::new(out, width, height, &[])?;
    encoder.write_raw_extension(gif::Extension::Comment.into(), &[reglow_output::MAKER.as_bytes()])?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    let start = |frame: u32| (f64::from(frame) * 100.0 / timeline.fps).round() as u64;
    let mut written = 0;
    for index in 0..timeline.frames {
        let frame = next()?;
        let (end, remaining) = (start(index + 1), start(timeline.frames) - start(index + 1));
        let is_last = index + 1 == timeline.frames;
        if !is_last && (end - written < SHORTEST_GIF_FRAME || remaining < SHORTEST_GIF_FRAME) {
            continue;
        }
        let mut rgba = frame.bytes(true);
        for [.., alpha] in rgba.as_chunks_mut::<4>().0 {
            *alpha = if encoding.alpha && *alpha < 128 { 0 } else { 255 };
        }
        let mut frame = gif::Frame::from_rgba_speed(width, height, &mut rgba, PALETTE_SAMPLING);
        frame.delay = (end - written).clamp(SHORTEST_GIF_FRAME, u16::MAX.into()) as u16;
        frame.dispose = gif::DisposalMethod::Background;
        encoder.write_frame(&frame)?;
        written = end;
    }
    encoder.into_inner()?;
    Ok(())
}
