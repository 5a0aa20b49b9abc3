//! What Shadertoy puts around a tab's code.

use reglow_protocol::{FileName, Language, Resize, TargetFormat};
use reglow_shaders::{INFERRED_SAMPLER, Version, Wrapper};
use reglow_syntax::Lexer;

use crate::hosts::import::HostedEffect;

pub const CHANNELS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Entry {
    Image,
    Cubemap,
    Sound,
    /// Older shaders take the time alone.
    SoundOfTime,
}

/// The uniform that counts the blocks of samples. The Sound tab has no `iFrame`, so its code may use that name.
pub const SOUND_BLOCK: &str = "reglow_block";

impl Entry {
    /// The kind of `mainSound` that this code has.
    pub fn sound(code: &str) -> Self {
        let words = Lexer::new(code, Language::Glsl).map(|token| token.text).skip_while(|word| *word != "mainSound");
        let head = Vec::from_iter(words.take_while(|word| *word != ")"));
        if head.is_empty() || head.contains(&",") { Self::Sound } else { Self::SoundOfTime }
    }
}

/// `samplers` are the GLSL types of the channels. The code decides the type of one that is `None`.
pub fn wrapper(entry: Entry, samplers: &[Option<&str>]) -> Wrapper {
    let mut prelude = String::from(include_str!("prelude.glsl"));
    for index in 0..samplers.len().max(CHANNELS) {
        let sampler = samplers.get(index).copied().flatten().unwrap_or(INFERRED_SAMPLER);
        prelude += &format!("// What the tab's channel {index} reads.\nuniform {sampler} iChannel{index};\n");
    }
    let (call, entry_error) = match entry {
        Entry::Image => {
            ("mainImage(reglow_color, reglow_at)", "`mainImage` must take `(out vec4 color, in vec2 position)`")
        }
        Entry::Cubemap => {
            prelude += include_str!("cube.glsl");
            (
                "mainCubemap(reglow_color, reglow_at, vec3(0), reglow_direction())",
                "`mainCubemap` must take `(out vec4 color, in vec2 position, in vec3 origin, in vec3 direction)`",
            )
        }
        Entry::Sound | Entry::SoundOfTime => {
            prelude += include_str!("sound.glsl");
            let call = match entry {
                Entry::Sound => "reglow_color = mainSound(reglow_sample(), reglow_seconds()).xyxy",
                _ => "reglow_color = mainSound(reglow_seconds()).xyxy",
            };
            (call, "`mainSound` must take `(int sample, float time)` and return a `vec2`")
        }
    };
    Wrapper {
        prelude,
        epilogue: include_str!("epilogue.glsl").replace("CALL", call),
        entry_error: Some(entry_error.into()),
        version: Some(Version { number: 300, es: true, compatibility: false }),
        is_left_out_of_exports: true,
        ..Wrapper::default()
    }
}

/// An effect with the site's defaults for textures and buffers, and without a wrapper yet.
pub fn effect(shader: &FileName) -> HostedEffect {
    HostedEffect {
        has_mipmaps: true,
        target_format: Some(TargetFormat::Rgba32f),
        target_resize: Resize::KeepTexels,
        ..HostedEffect::of(shader)
    }
}
