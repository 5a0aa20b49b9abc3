//! From a channel, as `[shadertoy]` writes it, to an ordinary texture and the type of its sampler.

use reglow_config::{Shadertoy, Span, Spanned, Table, Text, Value};
use reglow_protocol::{Diagnostic, FileName};

use super::stock;
use crate::hosts::host::Disk;
use crate::hosts::import::HostedEffect;
use crate::hosts::media::{MediaSource, TEST_PICTURE, not_on_disk};
use crate::hosts::values::{as_string, list_at, string, string_at};

pub const MICROPHONE: &str = "microphone";
pub const WEBCAM: &str = "webcam";
pub const SOUNDS: [&str; 4] = [".mp3", ".ogg", ".wav", ".flac"];
pub const VIDEOS: [&str; 4] = [".webm", ".ogv", ".mp4", ".mov"];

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
            (_, Some(MICROPHONE)) => self.not_played(&mut texture.value, "the microphone", true, span),
            (_, Some(WEBCAM)) => self.not_played(&mut texture.value, "the webcam", false, span),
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
        if is_any(&SOUNDS) || is_any(&VIDEOS) || path.contains("://") {
            return self.not_played(texture, &format!("`{path}`"), !is_any(&VIDEOS), span);
        }
        let is_volume = file.ends_with(".bin");
        if self.needs_stand_in(path) {
            let (what, stand_in) = match is_volume {
                true => ("this volume", stock::volume(path)),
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

    fn not_played(&mut self, texture: &mut Value, what: &str, is_sound: bool, span: Span) -> &'static str {
        let (name, source, stand_in) = match is_sound {
            true => ("silence", MediaSource::Silence, "silence"),
            false => ("video", TEST_PICTURE.into(), "a still picture"),
        };
        let message = format!("Reglow does not play {what}, so {stand_in} stands in for it");
        let name = self.effect.add_media(name, source, Some(Diagnostic::warning(self.text.place(span), message)));
        if let Value::Table(table) = texture {
            table.0.retain(|(key, _)| key.value != "builtin");
        }
        set(texture, "file", string(&name));
        if is_sound {
            set(texture, "origin", string("top-left"));
            set(texture, "mipmaps", Value::Bool(false));
        }
        "sampler2D"
    }
}

/// Sets a table's key, and keeps the place of the value that it had.
pub fn set(table: &mut Value, key: &str, value: Value) {
    let Value::Table(table) = table else { return };
    match table.0.iter_mut().find(|(name, _)| name.value == key) {
        Some((_, old)) => old.value = value,
        None => table.0.push((key.to_owned().into(), value.into())),
    }
}
