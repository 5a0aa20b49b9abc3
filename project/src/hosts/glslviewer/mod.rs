//! glslViewer and glslCanvas: one fragment shader that is compiled once for each section that it tests for.

mod passes;
mod sections;
mod uniforms;

use std::sync::Arc;

use reglow_protocol::{Diagnostic, Language};
use reglow_syntax::{Outline, mentions};

use self::sections::Sections;
use super::host::{Host, Opened};
use super::import::{HostedEffect, Import};
use super::values::string;

pub const HOST: Host = Host::new("glslviewer", recognises, import);

/// The release whose names these are, as its `GLSLVIEWER` macro spells it.
const VERSION: &str = "352";
const PLATFORM: &str = cfg_select! {
    target_os = "macos" => "PLATFORM_OSX",
    windows => "PLATFORM_WIN",
    _ => "PLATFORM_LINUX",
};

/// Words that tell its shaders from others, beside its uniforms and sections.
const MACROS: [&str; 9] = [
    "GLSLVIEWER",
    "PLATFORM_LINUX",
    "PLATFORM_OSX",
    "PLATFORM_WIN",
    "PLATFORM_RPI",
    "PLATFORM_WEBGL",
    "MODEL_VERTEX_NORMAL",
    "MODEL_VERTEX_COLOR",
    "MODEL_VERTEX_TEXCOORD",
];

fn vertex_code(opened: &Opened) -> String {
    opened.opening.vertex.as_ref().and_then(|file| opened.disk.text(file)).unwrap_or_default()
}

fn recognises(opened: &Opened) -> bool {
    if opened.language() != Some(Language::Glsl) {
        return false;
    }
    let has_names =
        |code: &str| MACROS.into_iter().chain(uniforms::names()).any(|name| mentions(code, Language::Glsl, name));
    let names_images = || {
        uniforms::IMAGES.iter().any(|ending| opened.text.contains(ending))
            && !uniforms::commented_images(opened, &Outline::new(opened.text, Language::Glsl)).is_empty()
    };
    names_images()
        || has_names(opened.code)
        || Sections::find(opened.text).has_passes()
        || has_names(&vertex_code(opened))
}

fn import(opened: &Opened, import: &mut Import) -> Result<(), Diagnostic> {
    let (opening, sections) = (opened.opening, Sections::find(opened.text));
    let outline = Outline::new(opened.text, Language::Glsl);
    let mut flat = HostedEffect::of(opened.file());
    flat.define("GLSLVIEWER", VERSION);
    flat.define(PLATFORM, "1");
    flat.define("MODEL_VERTEX_TEXCOORD", "v_texcoord");
    uniforms::set(&[&outline, &Outline::new(vertex_code(opened), Language::Glsl)], &mut flat);
    for (name, image) in uniforms::commented_images(opened, &outline) {
        flat.set(name, string(image.as_str()));
    }
    flat.sound_form = reglow_protocol::SoundForm::Glslviewer;
    for (index, texture) in opening.textures().enumerate() {
        flat.set(&format!("u_tex{index}"), string(texture));
    }

    // A shader that needs normals or colours and is given no model is shown on a sphere.
    let needs_mesh = ["MODEL_VERTEX_NORMAL", "MODEL_VERTEX_COLOR"].iter().any(|name| opened.glsl_mentions(name));
    let mut on_mesh = flat.clone();
    on_mesh.define("MODEL_VERTEX_NORMAL", "v_normal");
    on_mesh.define("MODEL_VERTEX_COLOR", "v_color");
    on_mesh.effect.vertex = opening.vertex.as_ref().map(|file| file.to_string().into());
    let is_on_mesh = opening.is_on_mesh || opening.vertex.is_some();
    let on_mesh = (is_on_mesh || needs_mesh).then_some(on_mesh);
    if sections.has_passes() || needs_mesh && !is_on_mesh || sections.has_background && on_mesh.is_some() {
        passes::add(opened, &sections, &outline, &flat, on_mesh.clone(), import);
    }
    import.effect = Some(Arc::new(on_mesh.unwrap_or(flat)));
    Ok(())
}
