//! From an export to the files of a project.

use std::fmt::Write;

use reglow_config::{PROJECT_FILE, Shadertoy, Text, Value};
use reglow_protocol::{Diagnostic, FileName};

use super::export;
use crate::hosts::host::{Opened, Unpacked};
use crate::hosts::values::{as_string, list_at, string_at};

/// The export's own folder must be the one that its file names are relative to.
pub fn unpack(opened: &Opened) -> Result<Unpacked, Diagnostic> {
    let export =
        export::read(opened).map_err(|fault| Text::new(opened.file().clone(), opened.text.into()).error(fault))?;
    let short_name = |file: &str| file.rsplit('/').next().unwrap_or(file).to_owned();
    let mut files =
        Vec::from_iter(export.code.iter().map(|(file, code)| (short_name(file.as_str()), code.as_bytes().to_vec())));
    files.sort_by_key(|(name, _)| name != "image.glsl");

    let Shadertoy { common, info, .. } = &export.tabs;
    let mut toml = String::from("[shadertoy]\n");
    common.iter().for_each(|file| _ = writeln!(toml, "common = \"{}\"", short_name(file)));
    let tabs = export.tabs.tabs().map(|(tab, target)| (tab, target.unwrap_or("image")));
    for (tab, key) in tabs {
        _ = writeln!(toml, "\n[shadertoy.{key}]\nshader = \"{}\"", short_name(&tab.shader));
        let used = tab.channels.iter().rposition(|channel| matches!(channel.value, Value::Table(_)));
        let Some(channels) = used.map(|last| &tab.channels[..=last]) else { continue };
        let lines = String::from_iter(channels.iter().map(|channel| format!("    {},\n", inline(channel))));
        _ = writeln!(toml, "channels = [\n{lines}]");
        for channel in channels {
            let faces = list_at(channel, "cube").iter().filter_map(|face| as_string(face));
            for path in string_at(channel, "file").into_iter().chain(faces) {
                let is_new = files.iter().all(|(name, _)| name != path) && path != PROJECT_FILE && !path.contains(':');
                let media = is_new.then(|| opened.disk.files.read(&FileName::new(path)).ok()).flatten();
                files.extend(media.map(|media| (path.to_owned(), media.bytes.to_vec())));
            }
        }
    }
    if !info.0.is_empty() {
        toml += "\n[shadertoy.info]\n";
        info.iter().for_each(|(key, value)| _ = writeln!(toml, "{} = {}", key.value, inline(value)));
    }
    files.push((PROJECT_FILE.into(), toml.into()));
    Ok(files)
}

/// A value in TOML, on one line. The keys of its tables are plain words.
fn inline(value: &Value) -> String {
    match value {
        // TOML writes strings as JSON does, but also escapes the delete character.
        Value::String(text) => serde_json::Value::from(text.as_str()).to_string().replace('\u{7f}', "\\u007f"),
        Value::List(items) => format!("[{}]", Vec::from_iter(items.iter().map(|item| inline(item))).join(", ")),
        Value::Table(table) => {
            let entries = table.iter().map(|(key, value)| format!("{} = {}", key.value, inline(value)));
            format!("{{ {} }}", Vec::from_iter(entries).join(", "))
        }
        Value::Bool(value) => value.to_string(),
        Value::Integer(value) => value.to_string(),
        Value::Float(value) => format!("{value:?}"),
    }
}
