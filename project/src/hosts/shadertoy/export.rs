//! The JSON that the site exports, and the JSON that its API gives.

use reglow_config::{Fault, Shadertoy, Spanned, Tab, Value};
use reglow_protocol::Diagnostic;

use super::channel::{OPTIONAL_WEBCAM, SOUND};
use super::tabs::{self, Embedded};
use super::wrapper::CHANNELS;
use crate::hosts::host::Opened;
use crate::hosts::import::Import;
use crate::hosts::json;
use crate::hosts::values::{list_at, string, string_at, table};

/// The ids of the buffers' outputs: the API's number, and the site's string.
pub const BUFFER_IDS: [(i64, &str); 4] = [(257, "4dXGR8"), (258, "XsXGR8"), (259, "4sXGR8"), (260, "XdfGR8")];

/// What an unpacked project keeps of a shader's `info`.
const INFO_KEYS: [&str; 5] = ["id", "name", "username", "description", "tags"];

/// One shader of an export, in the terms of `[shadertoy]`.
#[derive(Default)]
pub struct Export {
    pub tabs: Shadertoy,
    pub code: Embedded,
    pub warnings: Vec<Fault>,
}

pub fn import(opened: &Opened, import: &mut Import) -> Result<(), Diagnostic> {
    import.keep_text(opened.text);
    let export = read(opened).map_err(|fault| import.text.error(fault))?;
    import.diagnostics.extend(export.warnings.into_iter().map(|fault| import.text.warning(fault)));
    import.project = Some(Default::default());
    tabs::add_tabs(opened.disk, &export.tabs, Some(&export.code), import);
    Ok(())
}

pub fn read(opened: &Opened) -> Result<Export, Fault> {
    let (root, mut export) = (json::parse(opened.text, 0..opened.text.len())?, Export::default());
    let shaders = match &root.get("shaders").unwrap_or(&root).value {
        Value::List(shaders) => shaders,
        _ => std::slice::from_ref(&root),
    };
    if let Some(second) = shaders.get(1) {
        export
            .warnings
            .push(second.span.fault(format!("this file holds {} shaders; the first is shown", shaders.len())));
    }
    let shader = shaders.first().map(|first| first.get("Shader").unwrap_or(first)).unwrap_or(&root);
    let passes = list_at(shader, "renderpass");
    if passes.is_empty() {
        return Err(shader.span.fault("this is no Shadertoy export: it has no `renderpass` with tabs in it"));
    }
    passes.iter().try_for_each(|pass| export.add_tab(opened, pass))?;
    if export.tabs.image.is_none() {
        return Err(shader.span.fault("this export has no Image tab"));
    }
    if let Some(Value::Table(info)) = shader.get("info").map(|info| &info.value) {
        export.tabs.info.0.extend(info.iter().filter(|(key, _)| INFO_KEYS.contains(&key.as_str())).cloned());
    }
    Ok(export)
}

impl Export {
    fn add_tab(&mut self, opened: &Opened, pass: &Spanned<Value>) -> Result<(), Fault> {
        let name = match string_at(pass, "type").unwrap_or("image") {
            "buffer" => {
                let by_id = list_at(pass, "outputs").first().and_then(|output| buffer_by_id(output));
                let letter = string_at(pass, "name").and_then(|name| "ABCD".find(name.chars().next_back()?));
                let index = by_id.or(letter).ok_or_else(|| pass.span.fault("this tab is none of Buffer A to D"))?;
                Shadertoy::BUFFERS[index]
            }
            "cubemap" => Shadertoy::CUBE,
            name @ ("image" | "common" | Shadertoy::SOUND) => name,
            other => return Err(pass.span.fault(format!("Shadertoy has no tab of the type `{other}`"))),
        };
        let code = string_at(pass, "code").ok_or_else(|| pass.span.fault(format!("the tab `{name}` has no `code`")))?;
        let file = opened.part(&format!("{name}.glsl"));
        if self.code.insert(file.clone(), code.into()).is_some() {
            return Err(pass.span.fault(format!("this export has the tab `{name}` twice")));
        }
        let shader = Spanned { span: pass.span, value: file.to_string() };
        let Some(slot) = self.tabs.tab_mut(name) else {
            self.tabs.common = Some(shader);
            return Ok(());
        };
        let mut channels = vec![Spanned::from(string("")); CHANNELS];
        for input in list_at(pass, "inputs") {
            let index = json::number_at(input, "channel").filter(|index| (0.0..CHANNELS as f64).contains(index));
            let index = index.ok_or_else(|| input.span.fault("an input's `channel` is 0, 1, 2 or 3"))? as usize;
            let fault = |message| input.span.fault(format!("iChannel{index} of the tab `{name}` {message}"));
            channels[index] = Spanned { span: input.span, value: channel(opened, input).map_err(fault)? };
        }
        *slot = Some(Spanned { span: pass.span, value: Tab { shader, channels, uniforms: Default::default() } });
        Ok(())
    }
}

fn buffer_by_id(port: &Value) -> Option<usize> {
    let id = &port.get("id")?.value;
    let is_it = |&(number, text): &(i64, &str)| json::number(id) == Some(number as f64) || *id == string(text);
    BUFFER_IDS.iter().position(is_it)
}

/// An input as a texture's table. An error ends a sentence about the channel.
fn channel(opened: &Opened, input: &Value) -> Result<Value, String> {
    let either = |keys: [&str; 2]| keys.into_iter().find_map(|key| string_at(input, key)).unwrap_or_default();
    let (kind, path) = (either(["ctype", "type"]), either(["src", "filepath"]));
    // The site's paths start at its root, which is the export's folder here.
    let confine = |path: &str| match opened.confined(path.strip_prefix('/').unwrap_or(path)) {
        Some(file) => Ok(string(file.as_str())),
        None => Err(format!("names `{path}`, which is no file in the export's folder")),
    };
    let no_sampler = table([]);
    let sampler = input.get("sampler").map_or(&no_sampler, |sampler| &sampler.value);
    let is_flipped = sampler.get("vflip").is_none() && kind != "cubemap" || json::is_set(sampler, "vflip");
    let origin = ("origin", string(if is_flipped { "bottom-left" } else { "top-left" }));
    let mut keys = match kind {
        "buffer" => {
            let by_path = || (0..4).position(|index| path.ends_with(&format!("buffer0{index}.png")));
            let index = buffer_by_id(input).or_else(by_path).ok_or("reads none of Buffer A to D")?;
            vec![("target", string(Shadertoy::BUFFERS[index]))]
        }
        "cubemap" if path.contains("previz") => vec![("target", string(Shadertoy::CUBE))],
        "cubemap" => {
            let (stem, extension) = path.rsplit_once('.').unwrap_or((path, "png"));
            let faces =
                if is_flipped { ["", "_1", "_3", "_2", "_4", "_5"] } else { ["", "_1", "_2", "_3", "_4", "_5"] };
            let faces = faces.iter().map(|face| confine(&format!("{stem}{face}.{extension}")).map(Spanned::from));
            vec![("cube", Value::List(faces.collect::<Result<_, _>>()?)), origin]
        }
        "texture" | "video" => vec![("file", confine(path)?), origin],
        "volume" | "music" => vec![("file", confine(path)?)],
        // This is a page's address, which is only ever shown.
        "musicstream" if path.starts_with("https://") || path.starts_with("http://") => vec![("file", string(path))],
        "musicstream" | "mic" => vec![("builtin", string(SOUND))],
        "webcam" => vec![("builtin", string(OPTIONAL_WEBCAM)), origin],
        "keyboard" => vec![("builtin", string("keyboard"))],
        other => return Err(format!("has the unknown type `{other}`")),
    };
    let is_still = matches!(kind, "texture" | "volume");
    let filter = string_at(sampler, "filter").unwrap_or(if is_still { "mipmap" } else { "linear" });
    let repeats = string_at(sampler, "wrap").map_or(is_still, |wrap| wrap == "repeat");
    keys.extend((filter == "nearest").then(|| ("filter", string("nearest"))));
    keys.push(("mipmaps", Value::Bool(filter == "mipmap" && kind != "keyboard")));
    keys.push(("wrap", string(if repeats { "repeat" } else { "clamp" })));
    let has_colours = matches!(kind, "texture" | "video" | "webcam");
    keys.extend((has_colours && json::is_set(sampler, "srgb")).then_some(("srgb", Value::Bool(true))));
    Ok(table(keys))
}
