//! An image's channels in the file, on the GPU and in the shader.

use reglow_protocol::{Channels, Image, ImageId, Sample};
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
    (Sheet::default().fact("kind", "texture").fact("file", &*id.0))
        .fact("size", &image.size[..2])
        .fact("channels", letters(image.channels))
        .fact("sample", sample)
        .table("formats", &["format", "gpu", "shader"], formats)
}

pub fn letters(channels: Channels) -> &'static str {
    &"RGBA"[..channels as usize]
}
