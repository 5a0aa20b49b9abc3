//! The Interactive Shader Format, versions 1 and 2: GLSL under a comment that describes it in JSON.

mod inputs;
mod passes;

use std::ops::Range;
use std::sync::Arc;

use reglow_config::{Either, Keyword, StateTable, Value};
use reglow_protocol::{Diagnostic, FileName, Language, Place, Topology};
use reglow_shaders::{Version, Wrapper};

use super::host::{Host, Opened, Opening};
use super::import::{HostedEffect, Import};
use super::json;
use super::values::builtin;

pub const HOST: Host = Host::new("isf", recognises, import);

/// The uniforms of the prelude, and the built-in values that they hold.
const BUILTINS: [(&str, &str); 4] =
    [("RENDERSIZE", "resolution"), ("TIME", "time"), ("TIMEDELTA", "delta"), ("FRAMEINDEX", "frame")];

/// The bytes of the JSON in the file's first block comment.
pub(super) fn header(text: &str) -> Option<Range<usize>> {
    let start = text.find("/*")? + 2;
    let is_first = text[..start - 2].lines().all(|line| line.trim().is_empty() || line.trim().starts_with(['/', '#']));
    let end = start + text[start..].find("*/")?;
    (is_first && text[start..end].trim_start().starts_with('{')).then_some(start..end)
}

fn is_vertex_shader(opened: &Opened) -> bool {
    ["isf_vertShaderInit", "vv_vertShaderInit"].iter().any(|name| opened.glsl_mentions(name))
}

fn recognises(opened: &Opened) -> bool {
    let has_keys = |json: &str| ["ISFVSN", "INPUTS", "PASSES", "CATEGORIES"].iter().any(|key| json.contains(key));
    let is_header = |range: Range<usize>| opened.file().ends_with(".fs") || has_keys(&opened.text[range]);
    opened.language() == Some(Language::Glsl)
        && (header(opened.text).is_some_and(is_header) || is_vertex_shader(opened))
}

fn import(opened: &Opened, import: &mut Import) -> Result<(), Diagnostic> {
    let Some(range) = header(opened.text) else { return import_vertex_shader(opened, import) };
    import.keep_text(&opened.text[..range.end]);
    let text = import.text.clone();
    let header = json::parse(opened.text, range).map_err(|fault| text.error(fault))?;

    let mut effect = HostedEffect::of(opened.file());
    BUILTINS.into_iter().for_each(|(uniform, name)| effect.set(uniform, builtin(name)));
    effect.set("PASSINDEX", Value::Integer(0));
    let inputs = inputs::read(opened, &header, &mut effect).map_err(|fault| text.error(fault))?;
    let passes = passes::read(&header, &inputs.controls).map_err(|fault| text.error(fault))?;
    let mut prelude = String::from(include_str!("prelude.glsl")) + &inputs.declarations;
    prelude.extend(passes.targets().map(|name| inputs::image_declaration(name, "sampler2D")));
    wrap(opened, prelude, &mut effect);

    passes.add_to(import, &effect);
    import.share(&inputs.controls);
    import.effect = Some(Arc::new(effect));
    Ok(())
}

fn wrap(opened: &Opened, prelude: String, effect: &mut HostedEffect) {
    let version = Some(Version { number: 130, es: false, compatibility: false });
    let beside = || Some(opened.sibling("vs")).filter(|file| opened.disk.has(file));
    if let Some(vertex) = opened.opening.vertex.clone().or_else(beside) {
        let prelude = prelude.clone() + include_str!("vertex.glsl");
        effect.effect.vertex = Some(vertex.to_string().into());
        // These shaders compute their varyings at the corners of the picture, so one large triangle will not do.
        let topology = Some(Keyword(Topology::TriangleStrip));
        effect.effect.state = Some(Either::Long(StateTable { topology, ..StateTable::default() }));
        effect.wrappers.insert(vertex, Wrapper { prelude, version, ..Wrapper::default() });
    }
    effect.wrappers.insert(opened.file().clone(), Wrapper { prelude, version, ..Wrapper::default() });
}

/// A vertex shader that is checked by itself has the inputs of the fragment shader beside it.
fn import_vertex_shader(opened: &Opened, import: &mut Import) -> Result<(), Diagnostic> {
    let fragment: FileName = opened.sibling("fs");
    let Some(text) = opened.disk.text(&fragment).filter(|text| is_vertex_shader(opened) && header(text).is_some())
    else {
        let message = "an ISF shader starts with a comment that holds JSON, as in `/*{ \"INPUTS\": [] }*/`";
        return Err(Diagnostic::error(
            Place::file(if is_vertex_shader(opened) { &fragment } else { opened.file() }),
            message,
        ));
    };
    let opening = Opening { vertex: Some(opened.file().clone()), ..Opening::of(fragment) };
    let pair = Opened { opening: &opening, text: &text, code: &text, ..*opened };
    // Errors in the header are reported when the fragment shader is checked.
    let pair = Import::make(HOST.name, &opening.file, opening.given(), |import| self::import(&pair, import)).value;
    let wrappers = pair.and_then(|pair| pair.effect).map(|effect| effect.wrappers.clone()).unwrap_or_default();
    import.effect = Some(Arc::new(HostedEffect { wrappers, ..HostedEffect::of(opened.file()) }));
    Ok(())
}
