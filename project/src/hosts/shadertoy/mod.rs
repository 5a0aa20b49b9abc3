//! Shadertoy: a lone `mainImage`, the site's exports, `[shadertoy]` in a project, and the directives of VS Code's
//! Shader Toy extension.

mod channel;
mod directives;
mod export;
mod pack;
mod stock;
mod tabs;
mod unpack;
mod wrapper;

use reglow_protocol::Diagnostic;

use super::host::{Host, Opened, Section};
use super::import::Import;

pub const HOST: Host = Host {
    extension: Some(".json"),
    entry_point: Some("mainImage"),
    section: Some(Section {
        is_in: |project| project.shadertoy.is_some(),
        expand: tabs::expand_section,
        unpack: unpack::unpack,
        pack: pack::pack,
    }),
    ..Host::new("shadertoy", recognises, import)
};

fn is_export(opened: &Opened) -> bool {
    opened.file().ends_with(".json")
}

fn recognises(opened: &Opened) -> bool {
    match is_export(opened) {
        true => opened.text.contains("\"renderpass\""),
        false => opened.glsl_mentions("mainImage") || directives::are_in(opened),
    }
}

fn import(opened: &Opened, import: &mut Import) -> Result<(), Diagnostic> {
    if is_export(opened) { export::import(opened, import) } else { directives::import(opened, import) }
}
