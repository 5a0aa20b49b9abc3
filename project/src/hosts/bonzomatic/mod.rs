//! Bonzomatic, the live-coding tool of demoscene shader showdowns, with the compute textures of its fork.

use std::sync::Arc;

use reglow_assets::{Look, StandIn, Surface};
use reglow_config::{Buffer, Keyword, Target, Value, Whole};
use reglow_protocol::{Diagnostic, FileName, Language, Place, TargetFormat};
use reglow_shaders::Wrapper;
use reglow_syntax::Outline;

use super::host::{Host, Opened};
use super::import::{HostedEffect, Import};
use super::json;
use super::media::{TEST_PICTURE, not_on_disk};
use super::values::{builtin, string, string_at, table};

pub const HOST: Host = Host::new("bonzomatic", recognises, import);

const PREVIOUS_FRAME: &str = "texPreviousFrame";
/// The buffer that holds the six compute textures, as `compute.glsl` and `swap.frag` call it.
const COMPUTE_TEXELS: &str = "reglow_texels";

fn recognises(opened: &Opened) -> bool {
    opened.glsl_mentions("fGlobalTime") || opened.glsl_mentions("v2Resolution")
}

fn import(opened: &Opened, import: &mut Import) -> Result<(), Diagnostic> {
    let outline = Outline::new(opened.text, Language::Glsl);
    let is_used = |name: &str| outline.uses.iter().any(|used| outline.text(&used.name) == name);
    let mut effect = HostedEffect::of(opened.file());
    for uniform in outline.globals().filter(|it| outline.has_qualifier(it, "uniform")) {
        let name = outline.text(&uniform.name);
        match (name, outline.text(&uniform.ty)) {
            ("fGlobalTime", _) => effect.set(name, builtin("time")),
            ("fFrameTime", _) => effect.set(name, builtin("delta")),
            ("v2Resolution", _) => effect.set(name, builtin("resolution")),
            (PREVIOUS_FRAME, _) => {}
            (_, "sampler1D") => {
                let form = match name {
                    "texFFTSmoothed" => "bonzomatic-smoothed",
                    "texFFTIntegrated" => "bonzomatic-integrated",
                    _ => "bonzomatic",
                };
                effect.set(
                    name,
                    table([("builtin", string("sound")), ("form", string(form)), ("wrap", string("repeat"))]),
                );
            }
            (_, "sampler2D") if is_used(name) => set_texture(opened, name, &mut effect),
            // These are MIDI controls, which are zero until they are turned.
            (_, "float") => effect.optional.push(name.to_owned()),
            _ => {}
        }
    }
    let computes = is_used("computeTex") || is_used("computeTexBack");
    let mut prelude =
        String::from("// This pixel's place in the picture, from 0 to 1.\n#define out_texcoord v_texcoord\n");
    prelude.extend(computes.then_some(include_str!("compute.glsl")));
    effect.wrappers.insert(opened.file().clone(), Wrapper { prelude, ..Wrapper::default() });
    import.effect = Some(Arc::new(effect.clone()));
    if computes || is_used(PREVIOUS_FRAME) {
        add_passes(opened, effect, computes, import);
    }
    Ok(())
}

/// Draws to a target, so that the next frame can read it.
fn add_passes(opened: &Opened, effect: HostedEffect, computes: bool, import: &mut Import) {
    let texels = (COMPUTE_TEXELS.to_owned(), table([("buffer", string("compute"))]).into());
    if computes {
        let swap = HostedEffect::with_code(opened.part("swap.frag"), include_str!("swap.frag"));
        import.add_pass("swap", swap, None).uniforms = [texels.clone()].into_iter().collect();
        let buffer = Buffer { bytes: Some(Whole(4).into()), bytes_per_pixel: Some(Whole(6 * 4)), file: None };
        import.project.get_or_insert_default().buffer.0.push(("compute".to_owned().into(), buffer));
    }
    let previous = table([("target", string("frame")), ("wrap", string("repeat")), ("format", string("rgb"))]);
    let uniforms = [(PREVIOUS_FRAME.to_owned(), previous.into())].into_iter().chain(computes.then_some(texels));
    import.add_pass("frame", effect, Some("frame")).uniforms = uniforms.collect();
    import.add_target("frame", Target { format: Some(Keyword(TargetFormat::Rgba8).into()), ..Target::default() });
    import.show("frame");
}

fn set_texture(opened: &Opened, name: &str, effect: &mut HostedEffect) {
    let expected = texture_file(opened, name);
    let file = match opened.disk.has(&expected) {
        true => expected.to_string(),
        false => {
            let warning = not_on_disk(Place::file(opened.file()), &format!("the texture `{name}`"), &expected);
            effect.add_media(name, stand_in(name), Some(warning))
        }
    };
    // Bonzomatic loads images top row first, and decodes them from sRGB.
    effect.set(name, table([("file", string(&file)), ("origin", string("top-left")), ("srgb", Value::Bool(true))]));
}

/// The file that `config.json` beside the shader names for a texture, or else the one of Bonzomatic's own package.
fn texture_file(opened: &Opened, name: &str) -> FileName {
    let folder = opened.file().folder();
    let configured = opened.disk.text(&folder.join("config.json")).and_then(|text| {
        let config = json::parse(&text, 0..text.len()).ok()?;
        opened.confined(string_at(config.get("textures")?, name)?)
    });
    let stem = name.strip_prefix("tex").unwrap_or(name).to_lowercase();
    let extension = if stem.starts_with("tex") { "jpg" } else { "png" };
    configured.unwrap_or_else(|| folder.join(&format!("textures/{stem}.{extension}")))
}

fn stand_in(name: &str) -> StandIn {
    let surface = |dark, light, patches| Look::Surface(Surface { dark, light, patches: [patches; 2] });
    let look = match name {
        "texChecker" => Look::Checker,
        // Its noise is smooth, like clouds.
        "texNoise" => surface([20; 3], [235; 3], 8),
        "texTex1" => surface([70, 50, 35], [200, 170, 130], 6),
        "texTex2" => surface([50, 50, 50], [190, 185, 175], 12),
        "texTex3" => surface([80, 45, 25], [205, 150, 100], 4),
        "texTex4" => surface([45, 50, 40], [175, 180, 160], 10),
        _ => return TEST_PICTURE,
    };
    StandIn { look, size: [256, 256, 1] }
}
