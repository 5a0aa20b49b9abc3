//! The textures that change with time: which of them a table of keys asks for.

use reglow_config::{self as config, Fault};
use reglow_protocol::{FileName, FrameRate, LiveInput, SoundForm, SoundSource, SoundTexture};

use crate::files::{FileKind, image_id};
use crate::hosts::{Devices, HostedEffect, MediaSource};

pub const BUILTINS: [&str; 4] = ["keyboard", "sound", "microphone", "webcam"];

/// `file` is the resolved path of `keys.file`. An animated image needs no live input of its own: only its content tells
/// that it moves, so the viewer makes one for it.
pub fn input(
    keys: &config::Texture,
    file: Option<&FileName>,
    hosted: Option<&HostedEffect>,
) -> Result<Option<LiveInput>, Fault> {
    let form = hosted.map(|hosted| hosted.sound_form).unwrap_or_default();
    let media = hosted.zip(file).and_then(|(hosted, file)| hosted.media.get(file));
    let texture = SoundTexture { form: keys.form.map_or(form, |it| it.0), columns: keys.columns.map(|it| it.0) };
    let input = match (keys.builtin.as_ref().map(|name| name.as_str()), file) {
        (Some("keyboard"), _) => Some(LiveInput::Keyboard),
        (Some("webcam"), _) => Some(LiveInput::Webcam),
        (Some("sound"), _) => Some(LiveInput::Sound(None, texture)),
        (Some("microphone"), _) => Some(LiveInput::Sound(Some(SoundSource::Microphone), texture)),
        _ if media.is_some_and(|media| media.source == MediaSource::Sound) => {
            Some(LiveInput::Sound(Some(SoundSource::MadeUp), texture))
        }
        (_, Some(file)) if FileKind::of(file) == Some(FileKind::Sound) => {
            Some(LiveInput::Sound(Some(SoundSource::File(image_id(file))), texture))
        }
        (_, Some(file)) => keys.fps.map(|fps| LiveInput::Movie(image_id(file), Some(FrameRate::new(fps.0)))),
        _ => None,
    };
    let is_sound = matches!(input, Some(LiveInput::Sound(..)));
    let is_isf = is_sound && matches!(texture.form, SoundForm::IsfWave | SoundForm::IsfSpectrum);
    match (keys.form, keys.columns, keys.fps) {
        (Some(form), ..) if !is_sound => Err(form.span.fault("only a sound has a `form`")),
        (_, Some(columns), _) if !is_isf => Err(columns.span.fault("only a sound in one of ISF's forms has `columns`")),
        (.., Some(fps)) if !matches!(input, Some(LiveInput::Movie(..))) => {
            Err(fps.span.fault("only a video, an animated image or a sequence has `fps`"))
        }
        _ => Ok(input),
    }
}

/// For keys that a host made of somebody else's file: they may name only a device that the command line asks for.
pub fn check_consent(keys: &config::Texture, devices: Devices) -> Result<(), Fault> {
    let refused = [("microphone", devices.microphone), ("webcam", devices.webcam)].into_iter().filter(|it| !it.1);
    match keys.builtin.as_ref().filter(|name| refused.clone().any(|(device, _)| device == name.value)) {
        Some(name) => Err(name.span.fault(format!("this file cannot open the {0} by itself; give --{0}", name.value))),
        None => Ok(()),
    }
}
