//! An image's channels in the file, on the GPU and in the shader.

use reglow_protocol::{BlockFormat, Channels, Clip, Image, ImageId, Sample};
use serde_json::json;

use super::Sheet;

pub fn sheet(id: &ImageId, image: &Image) -> Sheet {
    let formats = [Channels::Rgba, Channels::Rgb, Channels::Rg, Channels::R].map(|format| {
        let seen = image.channels.seen_as(format).into_iter().zip("0001".chars());
        let seen =
            String::from_iter(seen.map(|(channel, constant)| channel.map_or(constant, |it| char::from(b"RGBA"[it]))));
        json!({ "format": letters(format).to_lowercase(), "gpu": letters(format.on_gpu()), "shader": seen })
    });
    let sample = match image.sample {
        Sample::U8 => "u8",
        Sample::U16 => "u16",
        Sample::F16 => "f16",
        Sample::F32 => "f32",
    };
    let sheet = Sheet::default().fact("kind", "texture").fact("file", &*id.0);
    let sheet = match &image.clip {
        Some(clip @ Clip::Sound(sound)) => sheet.fact("seconds", clip.duration()).fact("rate", sound.rate),
        Some(Clip::Movie(movie)) => sheet.fact("seconds", movie.duration()).fact("frames", movie.frame_count()),
        None => sheet,
    };
    sheet
        .fact("size", &image.size[..if image.size[2] > 1 { 3 } else { 2 }])
        .fact("layers", image.layers)
        .fact("levels", image.levels)
        .fact("blocks", image.blocks.map(block_name))
        .fact("channels", letters(image.channels))
        .fact("sample", sample)
        .table("formats", &["format", "gpu", "shader"], formats)
}

fn block_name(format: BlockFormat) -> String {
    match (format, format.size()) {
        (BlockFormat::Astc(_), [width, height]) => format!("Astc{width}x{height}"),
        _ => format!("{format:?}"),
    }
}

pub fn letters(channels: Channels) -> &'static str {
    &"RGBA"[..channels as usize]
}
