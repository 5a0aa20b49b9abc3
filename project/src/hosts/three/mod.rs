//! three.js: the two shaders of a ShaderMaterial, which use matrices and attributes that they do not declare.

use std::sync::Arc;

use reglow_config::{Node, Project};
use reglow_protocol::{Diagnostic, FileName, Language, Place};
use reglow_shaders::{FileType, Version, Wrapper};
use reglow_syntax::Outline;

use super::host::{Host, Opened};
use super::import::{HostedEffect, Import};
use super::values::{builtin, string, table};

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

/// Functions of colour that only some releases of three.js have, so that a shader may well have its own. Each is
/// given with its type and its body.
const OPTIONAL_FUNCTIONS: [(&str, &str, &str); 6] = [
    ("float", "luminance", "(vec3 color) { return dot(color, vec3(0.2126, 0.7152, 0.0722)); }"),
    ("vec4", "LinearTransferOETF", "(vec4 color) { return color; }"),
    ("vec4", "sRGBTransferOETF", "(vec4 color) { return reglow_to_srgb(color); }"),
    ("vec4", "sRGBTransferEOTF", "(vec4 color) { return reglow_from_srgb(color); }"),
    ("vec4", "LinearTosRGB", "(vec4 color) { return reglow_to_srgb(color); }"),
    ("vec4", "sRGBToLinear", "(vec4 color) { return reglow_from_srgb(color); }"),
];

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
    let is_its_vertex_three = || match &opened.opening.vertex {
        Some(vertex) => opened.disk.text(vertex).is_some_and(|text| is_three(&text)),
        // Nothing else would write this varying.
        None => opened.glsl_mentions("vUv") && is_lone_reader_of_uv(opened),
    };
    opened.language() == Some(Language::Glsl) && (is_three(opened.text) || is_its_vertex_three())
}

fn is_lone_reader_of_uv(opened: &Opened) -> bool {
    let outline = Outline::new(opened.code, Language::Glsl);
    let is_input =
        outline.global("vUv").is_some_and(|it| ["varying", "in"].iter().any(|word| outline.has_qualifier(it, word)));
    is_input
        && outline.global("main").is_some()
        && !opened.code.contains("#version")
        && !opened.glsl_mentions("gl_Position")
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
    if FileType::of(opened.file()).is_some_and(FileType::is_vertex_stage) || opened.glsl_mentions("gl_Position") {
        hosted.effect.vertex = name(opened.file());
        hosted.wrappers.insert(opened.file().clone(), wrapper(vertex_prelude(opened.text, false)));
        import.effect = Some(hosted.into());
        return Ok(());
    }

    // The shapes of three.js have UV (0, 0) at the bottom left, and its images are turned to match. Models keep theirs.
    let is_on_own_shape = !opening.is_on_mesh && opening.models.is_empty();
    let outline = Outline::new(opened.code, Language::Glsl);
    let samplers = outline.globals().filter(|it| outline.text(&it.ty) == "sampler2D");
    for (sampler, image) in samplers.zip(&opening.images) {
        let origin = string(if is_on_own_shape { "bottom-left" } else { "top-left" });
        hosted.set(outline.text(&sampler.name), table([("file", string(image.as_str())), ("origin", origin)]));
    }

    let beside = || Some(opened.sibling("vert")).filter(|file| opened.disk.has(file));
    let (vertex, vertex_text) = match opening.vertex.clone().or_else(beside) {
        Some(file) => (file.clone(), opened.disk.text(&file).unwrap_or_default()),
        None if ["vNormal", "vPosition", "cameraPosition"].iter().any(|name| opened.glsl_mentions(name)) => {
            let (file, text) = (opened.part("default.vert"), include_str!("default.vert"));
            hosted.texts.insert(file.clone(), text.into());
            (file, text.to_owned())
        }
        // A flat picture needs no vertex shader of its own, and so can also be a pass.
        None => {
            hosted.effect.shader = name(fragment);
            hosted.wrappers.insert(fragment.clone(), wrapper(fragment_prelude(&outline) + "#define vUv v_texcoord\n"));
            import.effect = Some(hosted.into());
            return Ok(());
        }
    };
    (hosted.effect.vertex, hosted.effect.fragment) = (name(&vertex), name(fragment));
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
    let used = OPTIONAL_FUNCTIONS.iter().filter(|(_, name, _)| outline.uses_undeclared(name));
    prelude.extend(used.map(|(ty, name, rest)| format!("{ty} {name}{rest}\n")));
    let own_output = outline.globals().find(|it| outline.has_qualifier(it, "out")).map(|it| outline.text(&it.name));
    if own_output.is_none() {
        prelude += "layout(location = 0) out vec4 pc_fragColor;\n";
    }
    if outline.global("gl_FragColor").is_none() {
        prelude += &format!("#define gl_FragColor {}\n", own_output.unwrap_or("pc_fragColor"));
    }
    prelude
}
