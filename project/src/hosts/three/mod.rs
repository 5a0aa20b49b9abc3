//! three.js: the two shaders of a ShaderMaterial, which use matrices and attributes that they do not declare.

use std::sync::Arc;

use reglow_config::{Node, Project, Value};
use reglow_protocol::{Diagnostic, FileName, Language, Place};
use reglow_shaders::{Version, Wrapper};
use reglow_syntax::Outline;

use super::host::{Host, Opened};
use super::import::{HostedEffect, Import};
use super::values::{builtin, string, table};
use crate::files::FileKind;

pub const HOST: Host = Host::new("three", recognises, import);

/// The uniforms of the preludes, each with the built-in that fills it.
const UNIFORMS: [(&str, &str); 6] = [
    ("modelMatrix", "model"),
    ("modelViewMatrix", "model_view"),
    ("projectionMatrix", "projection"),
    ("viewMatrix", "view"),
    ("normalMatrix", "normal"),
    ("cameraPosition", "camera_position"),
];

/// The attributes that a shader gets if it mentions them. three.js wants a switch on the material for some.
const OPTIONAL_ATTRIBUTES: [(&str, &str); 3] = [("vec2", "uv1"), ("vec3", "color"), ("vec4", "tangent")];

const CHUNK_MARK: &str = "////";

/// Each chunk's name and code.
fn chunks() -> Vec<(&'static str, String)> {
    let (mut chunks, mut first_open, mut was_mark) = (Vec::<(_, String)>::new(), 0, false);
    for line in include_str!("chunks.glsl").lines() {
        match line.strip_prefix(CHUNK_MARK) {
            Some(names) => {
                first_open = if was_mark { first_open } else { chunks.len() };
                chunks.extend(names.split_whitespace().map(|name| (name, String::new())));
            }
            None => chunks[first_open..].iter_mut().for_each(|(_, code)| code.extend([line, "\n"])),
        }
        was_mark = line.starts_with(CHUNK_MARK);
    }
    chunks
}

fn recognises(opened: &Opened) -> bool {
    let vertex = || opened.opening.vertex.as_ref().and_then(|vertex| opened.disk.text(vertex));
    opened.language() == Some(Language::Glsl) && (is_three(opened.text) || vertex().is_some_and(|it| is_three(&it)))
}

/// A file with a `#version` cannot be one, since three.js puts its own first. One that includes files of its own may
/// declare anything there.
fn is_three(text: &str) -> bool {
    let names = || UNIFORMS.iter().map(|(name, _)| *name).chain(text.contains("gl_Position").then_some("position"));
    if text.contains("#version") || !text.contains("#include <") && !names().any(|name| text.contains(name)) {
        return false;
    }
    let (outline, chunks) = (Outline::new(text, Language::Glsl), chunks());
    let is_chunk = |path| chunks.iter().any(|(name, _)| outline.text(path).strip_prefix('<') == Some(name));
    match &outline.includes[..] {
        [] => names().any(|name| outline.uses_undeclared(name)),
        includes => {
            includes.iter().any(|path| is_chunk(path) && outline.text(path) != "<common")
                || includes.iter().all(is_chunk)
                || ["projectionMatrix", "modelViewMatrix", "position"].iter().all(|it| outline.uses_undeclared(it))
        }
    }
}

fn import(opened: &Opened, import: &mut Import) -> Result<(), Diagnostic> {
    let (fragment, opening) = (opened.file(), opened.opening);
    if opened.language() != Some(Language::Glsl) {
        return Err(Diagnostic::error(Place::file(fragment), "a ShaderMaterial of three.js is written in GLSL"));
    }
    let mut hosted = HostedEffect { has_mipmaps: true, optional: vec!["isOrthographic".into()], ..Default::default() };
    UNIFORMS.iter().for_each(|(name, source)| hosted.set(name, builtin(source)));
    let folder = opened.part("chunks");
    hosted.texts.extend(chunks().into_iter().map(|(name, code)| (folder.join(name), code.into())));
    hosted.include_dirs.push(folder);
    let name = |file: &FileName| Some(file.to_string().into());
    if FileKind::of(opened.file()) == Some(FileKind::Vertex) || opened.glsl_mentions("gl_Position") {
        hosted.effect.vertex = name(opened.file());
        hosted.wrappers.insert(opened.file().clone(), wrapper(vertex_prelude(opened.text, false)));
        import.effect = Some(hosted.into());
        return Ok(());
    }

    let beside = || Some(opened.sibling("vert")).filter(|file| opened.disk.has(file));
    let (vertex, vertex_text) = match opening.vertex.clone().or_else(beside) {
        Some(file) => (file.clone(), opened.disk.text(&file).unwrap_or_default()),
        None => {
            let (file, text) = (opened.part("default.vert"), include_str!("default.vert"));
            hosted.texts.insert(file.clone(), text.into());
            (file, text.to_owned())
        }
    };
    (hosted.effect.vertex, hosted.effect.fragment) = (name(&vertex), name(fragment));

    // The shapes of three.js have UV (0, 0) at the bottom left, and its images are turned to match. Models keep theirs.
    let is_on_own_shape = !opening.is_on_mesh && opening.models.is_empty();
    let outline = Outline::new(opened.code, Language::Glsl);
    let samplers = outline.globals().filter(|it| outline.text(&it.ty) == "sampler2D");
    for (sampler, image) in samplers.zip(&opening.images) {
        let origin = string(if is_on_own_shape { "bottom-left" } else { "top-left" });
        hosted
            .set(outline.text(&sampler.name), table([("file", Value::String(image.to_string())), ("origin", origin)]));
    }
    hosted.wrappers.insert(vertex, wrapper(vertex_prelude(&vertex_text, is_on_own_shape)));
    hosted.wrappers.insert(fragment.clone(), wrapper(fragment_prelude(&outline)));

    let hosted = Arc::new(hosted);
    // A vertex stage that ignores the camera expects a plane that fills the screen.
    if is_on_own_shape && !["projectionMatrix", "project_vertex"].iter().any(|name| vertex_text.contains(name)) {
        let node = Node {
            mesh: Some("quad".to_owned().into()),
            effect: Some("shader material".to_owned().into()),
            ..Node::default()
        };
        import.parts.insert("shader material".into(), hosted.clone());
        import.project = Some(Project { node: vec![node.into()], ..Project::default() });
    }
    import.effect = Some(hosted);
    Ok(())
}

fn wrapper(own_part: String) -> Wrapper {
    Wrapper {
        prelude: include_str!("both.glsl").to_owned() + &own_part,
        version: Some(Version { number: 300, es: true, compatibility: false }),
        ..Wrapper::default()
    }
}

fn vertex_prelude(text: &str, flips_uv: bool) -> String {
    let mut prelude = include_str!("vertex.glsl").to_owned();
    let outline = Outline::new(text, Language::Glsl);
    prelude += match flips_uv && outline.global("uv").is_none() {
        true => "in vec2 a_TextureCoordinate;\nvec2 uv = vec2(a_TextureCoordinate.x, 1.0 - a_TextureCoordinate.y);\n",
        false => "in vec2 uv; // The vertex's texture coordinate.\n",
    };
    let used = OPTIONAL_ATTRIBUTES.iter().filter(|(_, name)| outline.uses_undeclared(name));
    prelude.extend(used.map(|(ty, name)| format!("in {ty} {name};\n")));
    prelude
}

/// A shader that declares its own output, as one for `GLSL3` does, gets no second one.
fn fragment_prelude(outline: &Outline) -> String {
    let mut prelude = include_str!("fragment.glsl").to_owned();
    let own_output = outline.globals().find(|it| outline.has_qualifier(it, "out")).map(|it| outline.text(&it.name));
    if own_output.is_none() {
        prelude += "layout(location = 0) out vec4 pc_fragColor;\n";
    }
    if outline.global("gl_FragColor").is_none() {
        prelude += &format!("#define gl_FragColor {}\n", own_output.unwrap_or("pc_fragColor"));
    }
    prelude
}
