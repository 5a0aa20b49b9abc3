//! The JSON beside a shader, which holds its sliders and its two textures.

use std::collections::BTreeSet;
use std::sync::Arc;

use reglow_assets::{Look, StandIn, Surface};
use reglow_config::{Param, Spanned, Text, Value};
use reglow_protocol::{Diagnostic, FileName, Language, Place};
use reglow_syntax::{Lexer, is_name, mentions};

use crate::hosts::host::Opened;
use crate::hosts::import::{HostedEffect, Import};
use crate::hosts::json;
use crate::hosts::media::{TEST_PICTURE, not_on_disk};
use crate::hosts::values::{list_at, string, string_at, table};

pub struct Settings {
    /// The members of `custom`.
    sliders: BTreeSet<String>,
    /// Whether `pass_out` holds 32-bit floats, and not 16.
    pub is_float32: bool,
}

impl Settings {
    /// Also adds the sliders to the project as parameters, and the textures to the effect.
    pub fn read(opened: &Opened, effect: &mut HostedEffect, import: &mut Import) -> Result<Self, Diagnostic> {
        let (file, mut whole) = (opened.sibling("json"), table([]));
        if let Some(content) = opened.disk.text(&file) {
            let mut text = Text::new(file, content.clone());
            text.folder = FileName::default();
            whole = json::parse(&content, 0..content.len()).map_err(|fault| text.error(fault))?.value;
            import.text = Arc::new(text);
        }
        let body = whole.get("body").map_or(&whole, |body| &body.value);
        let params = &mut import.project.get_or_insert_default().params.0;
        for uniform in list_at(body, "uniforms") {
            let Some(name) = string_at(uniform, "name").filter(|name| is_name(name)) else { continue };
            let value = uniform.get("value").and_then(|it| Some(Spanned { span: it.span, value: json::number(it)? }));
            let [min, max] = ["minRange", "maxRange"].map(|key| json::number_at(uniform, key));
            params.insert(name.to_owned(), slider(value.unwrap_or(0.0.into()), min, max));
        }
        if whole.get("body").is_none() && whole.get("uniforms").is_none() {
            // A shader that was copied from the site alone still shows, with each slider halfway.
            let words = Vec::from_iter(Lexer::new(opened.text, Language::Wgsl).map(|token| token.text));
            let used = words
                .array_windows::<3>()
                .filter(|[owner, dot, name]| [*owner, *dot] == ["custom", "."] && is_name(name));
            params.extend(used.map(|[_, _, name]| ((*name).to_owned(), slider(0.5.into(), None, None))));
        }
        let sliders = params.keys().cloned().collect();
        for (name, Param { numbers, .. }) in params.iter() {
            let value = Spanned { span: numbers[0].span, value: Value::Float(numbers[0].value) };
            effect.set(&format!("custom.{name}"), value);
        }
        for (index, channel) in ["channel0", "channel1"].into_iter().enumerate() {
            if mentions(opened.text, Language::Wgsl, channel) {
                let address = list_at(body, "textures").get(index).and_then(|texture| string_at(texture, "img"));
                let texture = texture(opened, address.unwrap_or(BLANK), effect);
                effect.set(channel, texture);
            }
        }
        Ok(Self { sliders, is_float32: json::is_set(body, "float32Enabled") })
    }

    pub fn declaration(&self) -> String {
        let members = String::from_iter(self.sliders.iter().map(|name| format!("    {name}: f32,\n")));
        if members.is_empty() {
            members
        } else {
            format!("struct Custom {{\n{members}}}\nvar<uniform> custom: Custom;\n")
        }
    }

    /// The entries of a pass's `uniforms` that feed `custom` from the parameters.
    pub fn links(&self) -> impl Iterator<Item = (Spanned<String>, Spanned<Value>)> {
        self.sliders.iter().map(|name| (format!("custom.{name}").into(), table([("link", string(name))]).into()))
    }
}

fn slider(value: Spanned<f64>, min: Option<f64>, max: Option<f64>) -> Param {
    Param { numbers: vec![value], is_bool: false, min: min.or(Some(0.0)), max: max.or(Some(1.0)) }
}

const BLANK: &str = "/textures/blank.png";

/// The site's own textures are looked for under their paths, and those on the web under their file names.
fn texture(opened: &Opened, address: &str, effect: &mut HostedEffect) -> Value {
    let path = address.split(['?', '#']).next().unwrap_or(address);
    let name = path.rsplit('/').next().unwrap_or(path);
    let local = opened.confined(if path.contains("://") { name } else { path.trim_start_matches('/') });
    let (file, is_srgb) = match local {
        Some(file) if opened.disk.has(&file) => (file.to_string(), !name.ends_with(".hdr")),
        local => {
            let warn = |file| not_on_disk(Place::file(opened.file()), &format!("the texture `{name}`"), &file);
            (effect.add_media(name, stand_in(name), local.filter(|_| address != BLANK).map(warn)), true)
        }
    };
    table([("file", string(&file)), ("mipmaps", Value::Bool(true)), ("srgb", Value::Bool(is_srgb))])
}

fn stand_in(name: &str) -> StandIn {
    let (look, side) = match name {
        "blank.png" => (Look::Solid([0, 0, 0, 255]), 128),
        "bayer0.png" => (Look::Bayer, 8),
        "font0.png" | "codepage12.png" => (Look::Font, 1024),
        "noise0.png" => (Look::GreyNoise, 64),
        "noise1.png" => (Look::GreyNoise, 256),
        "noise2.png" => (Look::ColorNoise, 64),
        "noise3.png" => (Look::ColorNoise, 256),
        "noise4.png" => (Look::BlueNoise, 1024),
        _ if name.ends_with(".hdr") => return StandIn { look: Look::Panorama, size: [512, 256, 1] },
        _ if name.starts_with("tex") || name.contains("height") || name.contains("_1k") => {
            (Look::Surface(Surface { dark: [50, 40, 30], light: [200, 180, 150], patches: [6; 2] }), 512)
        }
        _ => return TEST_PICTURE,
    };
    StandIn { look, size: [side, side, 1] }
}
