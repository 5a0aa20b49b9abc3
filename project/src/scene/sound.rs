//! A scene's own sound, and its MIDI controls.

use reglow_protocol::{Diagnostic, LiveInput, Place, Scene, SoundSource, Texture, TextureSource};

use super::resolver::Resolver;
use crate::files::{FileKind, image_id};
use crate::keys::assembly::Record;

/// Sets the scene's sound: the command line's, or else the project's. Its file goes into `record`.
pub fn resolve(resolver: &mut Resolver, record: &mut Record, scene: &mut Scene) {
    let (project, text) = (resolver.project, resolver.text);
    scene.midi = project.midi.iter().map(|(name, link)| (name.to_string(), link.resolve())).collect();
    scene.sound = resolver.plan.sound.clone().or_else(|| match project.sound.as_ref()? {
        name if name.value == "microphone" => Some(SoundSource::Microphone),
        name => {
            let file = resolver.locate(record, name);
            if FileKind::of(&file) != Some(FileKind::Sound) {
                let message = "`sound` is a WAV, MP3, Ogg or FLAC file, or \"microphone\"";
                resolver.diagnostics.push(text.error(name.span.fault(message)));
                return None;
            }
            Some(SoundSource::File(image_id(record.images.push_mut(file))))
        }
    });
    let reads_it = |texture: &Texture| matches!(texture.source, TextureSource::Live(LiveInput::Sound(None, _)));
    if scene.sound.is_none() && scene.effects().flat_map(|effect| effect.bindings.textures.values()).any(reads_it) {
        let hint = match resolver.plan.is_implied {
            true => "name a sound file after the shader, or give --microphone",
            false => "write `sound = \"FILE\"` or `sound = \"microphone\"` at the top of the project file",
        };
        let warning =
            Diagnostic::warning(Place::file(&text.name), "the scene has no sound, so a made-up beat stands in for it");
        resolver.diagnostics.push(warning.with_hint(hint));
        scene.sound = Some(SoundSource::MadeUp);
    }
}
