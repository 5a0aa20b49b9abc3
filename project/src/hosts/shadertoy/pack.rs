//! From `[shadertoy]` to the JSON that the site exports.

use reglow_config::{Document, Fault, Project, Shadertoy, Spanned, Tab, Value};
use reglow_protocol::{Diagnostic, FileName};
use serde_json::{Value as Json, json};

use super::channel::{self, MICROPHONE, OPTIONAL_WEBCAM, SOUND, SOUNDS, VIDEOS, WEBCAM};
use super::export::BUFFER_IDS;
use crate::hosts::host::{Packed, WholeCode};
use crate::hosts::values::{as_string, list_at, string, string_at};

const IMAGE_ID: &str = "4dfGRr";
const CUBE_ID: &str = "4dX3Rr";
const SOUND_ID: &str = "XsfGRr";

pub fn pack(document: &Document<Project>, code_of: WholeCode) -> Result<Packed, Diagnostic> {
    let Document { text, value: project } = document;
    let toy = project.shadertoy.clone().unwrap_or_default();
    let mut passes = Vec::new();
    let tabs = toy.tabs().map(|(tab, target)| (tab, target.unwrap_or("image")));
    for (tab, key) in tabs {
        let pass = pass(tab, key, code_of(&tab.shader)).map_err(|fault| text.warning(fault))?;
        passes.insert(if key == "image" { 0 } else { passes.len() }, pass);
    }
    passes.extend(toy.common.iter().map(|file| {
        json!({ "name": "Common", "type": "common", "description": "", "inputs": [], "outputs": [], "code": code_of(file) })
    }));
    let mut info = json!({ "id": "-1", "name": "", "username": "", "description": "", "tags": [] });
    toy.info.iter().for_each(|(key, value)| info[key.as_str()] = value.to_json());
    let export = json!({ "ver": "0.1", "info": info, "renderpass": passes });
    Ok(Packed { name: "shadertoy.json", content: format!("{export:#}\n") })
}

fn buffer_index(name: &str) -> Option<usize> {
    Shadertoy::BUFFERS.iter().position(|buffer| *buffer == name)
}

fn pass(tab: &Tab, key: &str, code: String) -> Result<Json, Fault> {
    let (name, kind, id) = match (buffer_index(key), key) {
        (Some(index), _) => (format!("Buffer {}", &"ABCD"[index..=index]), "buffer", BUFFER_IDS[index].1),
        (_, Shadertoy::CUBE) => ("Cube A".into(), "cubemap", CUBE_ID),
        (_, Shadertoy::SOUND) => ("Sound".into(), "sound", SOUND_ID),
        _ => ("Image".into(), "image", IMAGE_ID),
    };
    let channels = tab.channels.iter().enumerate().filter(|(_, channel)| channel.value != string(""));
    let inputs =
        channels.map(|(index, channel)| input(index, &channel::as_table(channel))).collect::<Result<Vec<_>, _>>()?;
    let outputs = json!([{ "id": id, "channel": 0 }]);
    Ok(json!({ "name": name, "type": kind, "description": "", "inputs": inputs, "outputs": outputs, "code": code }))
}

fn input(index: usize, texture: &Spanned<Value>) -> Result<Json, Fault> {
    let word = |key| string_at(texture, key);
    let first_face = list_at(texture, "cube").first().and_then(|face| as_string(face));
    let is_any = |path: &str, extensions: &[&str]| extensions.iter().any(|it| FileName::new(path).ends_with(it));
    let (kind, id, path) = match (word("target"), word("builtin"), word("file"), first_face) {
        (Some(Shadertoy::CUBE), ..) => ("cubemap", CUBE_ID, "/media/previz/cubemap00.png".into()),
        (Some(name), ..) if let Some(buffer) = buffer_index(name) => {
            ("buffer", BUFFER_IDS[buffer].1, format!("/media/previz/buffer0{buffer}.png"))
        }
        (_, Some("keyboard"), ..) => ("keyboard", "4dXGRr", "/presets/tex00.jpg".into()),
        (_, Some(MICROPHONE | SOUND), ..) => ("mic", "XdfGRr", "/presets/mic.png".into()),
        (_, Some(WEBCAM | OPTIONAL_WEBCAM), ..) => ("webcam", "4sf3zn", "/presets/webcam.png".into()),
        (_, _, Some(page), _) if page.contains("://") => ("musicstream", page, page.into()),
        (_, _, Some(path), _) if is_any(path, &SOUNDS) => ("music", path, format!("/{path}")),
        (_, _, Some(path), _) if is_any(path, &VIDEOS) => ("video", path, format!("/{path}")),
        (_, _, Some(path), _) if is_any(path, &[".bin"]) => ("volume", path, format!("/{path}")),
        (_, _, Some(path), _) => ("texture", path, format!("/{path}")),
        (.., Some(path)) => ("cubemap", path, format!("/{path}")),
        _ => return Err(texture.span.fault("Shadertoy has no such channel, so `shadertoy.json` is not written")),
    };
    let flag = |key| texture.get(key).map(|found| found.value == Value::Bool(true));
    let is_file = word("file").or(first_face).is_some();
    let filter = match flag("mipmaps").unwrap_or(is_file) {
        true => "mipmap",
        false => word("filter").unwrap_or("linear"),
    };
    let is_flipped = word("origin").map_or(first_face.is_none(), |origin| origin == "bottom-left");
    let sampler = json!({
        "filter": filter,
        "wrap": word("wrap").unwrap_or(if is_file { "repeat" } else { "clamp" }),
        "vflip": is_flipped.to_string(),
        "srgb": flag("srgb").unwrap_or(false).to_string(),
        "internal": "byte",
    });
    Ok(json!({ "channel": index, "type": kind, "id": id, "filepath": path, "sampler": sampler, "published": 1 }))
}
