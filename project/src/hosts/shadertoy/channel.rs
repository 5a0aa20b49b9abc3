//! From a channel, as `[shadertoy]` writes it, to an ordinary texture and the type of its sampler.

use reglow_config::{Shadertoy, Span, Spanned, Table, Text, Value};
pub use reglow_media::movie::EXTENSIONS as VIDEOS;
pub use reglow_media::sound::EXTENSIONS as SOUNDS;
use reglow_protocol::{Diagnostic, FileName};

use super::stock;
use crate::hosts::host::Disk;
use crate::hosts::import::{Given, HostedEffect};
use crate::hosts::media::{MediaSource, TEST_PICTURE, not_on_disk};
use crate::hosts::values::{as_string, list_at, string, string_at};

pub const MICROPHONE: &str = "microphone";
pub const WEBCAM: &str = "webcam";
/// What an export's microphone and webcam become, so that only the user opens a device: the scene's sound, and the
/// webcam if the command line asks for it.
pub const SOUND: &str = "sound";
pub const OPTIONAL_WEBCAM: &str = "optional_webcam";

pub fn is_tab(name: &str) -> bool {
    Shadertoy::BUFFERS.contains(&name) || name == Shadertoy::CUBE
}

/// The table that a channel's string is short for.
pub fn as_table(channel: &Spanned<Value>) -> Spanned<Value> {
    let Value::String(name) = &channel.value else { return channel.clone() };
    let key = match () {
        () if is_tab(name) => "target",
        () if name.contains(['.', '/']) => "file",
        () => "builtin",
    };
    let entry = (Spanned { span: channel.span, value: key.to_owned() }, channel.clone());
    Spanned { span: channel.span, value: Value::Table(Table(vec![entry])) }
}

/// Binds the channels of one effect.
pub struct Channels<'a> {
    pub disk: Disk<'a>,
    pub text: &'a Text,
    /// Whether any missing file gets a stand-in, and not only one of the site's own.
    pub is_export: bool,
    pub given: Given,
    pub effect: &'a mut HostedEffect,
}

impl Channels<'_> {
    /// Gives the sampler's type, unless the channel is empty.
    pub fn bind(&mut self, index: usize, channel: &Spanned<Value>) -> Option<&'static str> {
        let name = format!("iChannel{index}");
        if channel.value == string("") {
            self.effect.optional.push(name);
            return None;
        }
        let mut texture = as_table(channel);
        let (span, file) = (texture.span, string_at(&texture, "file").map(str::to_owned));
        let sampler = match (file, string_at(&texture, "builtin")) {
            (Some(file), _) => self.file(&mut texture.value, &file, span),
            (_, Some(OPTIONAL_WEBCAM)) => {
                self.optional_webcam(&mut texture.value, span);
                "sampler2D"
            }
            _ if texture.get("cube").is_some() => self.cube(&mut texture.value, span),
            _ if texture.get("layers").is_some() => "sampler2DArray",
            _ if string_at(&texture, "target") == Some(Shadertoy::CUBE) => "samplerCube",
            _ => "sampler2D",
        };
        self.effect.effect.uniforms.0.push((Spanned { span, value: name }, texture));
        Some(sampler)
    }

    fn needs_stand_in(&self, path: &str) -> bool {
        (self.is_export || stock::is_stock(path)) && !self.disk.has(&FileName::new(path))
    }

    fn file(&mut self, texture: &mut Value, path: &str, span: Span) -> &'static str {
        let file = FileName::new(path);
        let is_any = |extensions: &[&str]| extensions.iter().any(|extension| file.ends_with(extension));
        if path.contains("://") {
            let message = format!("Reglow downloads nothing, so a made-up beat stands in for `{path}`");
            let warning = Diagnostic::warning(self.text.place(span), message);
            self.absent_sound(texture, warning.with_hint("name a sound file after the export, or give --microphone"));
            return "sampler2D";
        }
        if is_any(&SOUNDS) && self.needs_stand_in(path) {
            self.absent_sound(texture, not_on_disk(self.text.place(span), "this sound", &file));
            return "sampler2D";
        }
        let is_volume = file.ends_with(".bin");
        if self.needs_stand_in(path) {
            let (what, stand_in) = match is_volume {
                true => ("this volume", stock::volume(path)),
                false if is_any(&VIDEOS) => ("this video", TEST_PICTURE),
                false => ("this texture", stock::texture(path)),
            };
            let warning = not_on_disk(self.text.place(span), what, &file);
            set(texture, "file", string(&self.effect.add_media(path, stand_in, Some(warning))));
        } else if is_volume {
            set(texture, "file", string(&self.effect.add_media(path, MediaSource::BinVolume(file), None)));
        }
        if is_volume { "sampler3D" } else { "sampler2D" }
    }

    fn cube(&mut self, texture: &mut Value, span: Span) -> &'static str {
        let paths =
            Vec::from_iter(list_at(texture, "cube").iter().filter_map(|face| as_string(face).map(String::from)));
        // The faces need one size, so either all are made up or none is.
        if let Some(missing) = paths.iter().find(|path| self.needs_stand_in(path)) {
            let mut warning = Some(not_on_disk(self.text.place(span), "this cube", &FileName::new(missing)));
            let is_flipped = string_at(texture, "origin") == Some("bottom-left");
            let faces = (0..6).map(|face| {
                let face = if is_flipped && matches!(face, 2 | 3) { 5 - face } else { face };
                let name = format!("{} {face}", paths[0]);
                string(&self.effect.add_media(&name, stock::cube_face(&paths[0], face), warning.take())).into()
            });
            set(texture, "cube", Value::List(faces.collect()));
        }
        "samplerCube"
    }

    /// A sound that is not at hand. The scene's own takes its place, if it has one.
    fn absent_sound(&mut self, texture: &mut Value, warning: Diagnostic) {
        if self.given.sound {
            return set_source(texture, "builtin", SOUND);
        }
        set_source(texture, "file", &self.effect.add_media("sound", MediaSource::Sound, Some(warning)));
    }

    fn optional_webcam(&mut self, texture: &mut Value, span: Span) {
        if self.given.webcam {
            return set_source(texture, "builtin", WEBCAM);
        }
        let warning = Diagnostic::warning(self.text.place(span), "a test picture stands in for the webcam");
        let warning = warning.with_hint("give --webcam to open it");
        set_source(texture, "file", &self.effect.add_media("test picture", TEST_PICTURE, Some(warning)));
    }
}

/// Has a texture read the `file` or the `builtin` of this name, in place of what it did.
fn set_source(texture: &mut Value, key: &str, name: &str) {
    if let Value::Table(table) = texture {
        table.0.retain(|(other, _)| other.value == key || !["file", "builtin"].contains(&other.as_str()));
    }
    set(texture, key, string(name));
}

/// Sets a table's key, and keeps the place of the value that it had.
pub fn set(table: &mut Value, key: &str, value: Value) {
    let Value::Table(table) = table else { return };
    match table.0.iter_mut().find(|(name, _)| name.value == key) {
        Some((_, old)) => old.value = value,
        None => table.0.push((key.to_owned().into(), value.into())),
    }
}
