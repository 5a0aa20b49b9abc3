//! Stand-ins for the includes that the site fetches from its library.

use std::collections::BTreeMap;

use reglow_config::{Fault, Spanned, Text};
use reglow_protocol::{Diagnostic, Language, Place};
use reglow_syntax::Lexer;

use crate::hosts::host::Opened;
use crate::hosts::import::{HostedEffect, Import};
use crate::hosts::json;
use crate::hosts::media::not_on_disk;
use crate::hosts::values::as_string;

/// The site's standard includes, of which these do the same.
const STANDARD: [(&str, &str); 2] = [("float", include_str!("float.wgsl")), ("string", include_str!("string.wgsl"))];
pub const STRING_MAX_LEN: usize = 20;

/// Has each include found beside the shader, with or without `.wgsl`, or else among the stand-ins.
pub fn supply(
    opened: &Opened,
    source: &Text,
    includes: &[Spanned<&str>],
    effect: &mut HostedEffect,
    import: &mut Import,
) -> Result<(), Diagnostic> {
    let folder = opened.part("include");
    for &Spanned { span, value: name } in includes.iter().filter(|name| !name.contains('.')) {
        let error = |message: String| source.error(span.fault(message));
        if let Some((_, code)) = STANDARD.iter().find(|(known, _)| *known == name.trim_start_matches("std/")) {
            effect.texts.insert(folder.join(name), (*code).into());
            continue;
        }
        let file = opened.confined(&format!("{name}.wgsl"));
        let file = file.ok_or_else(|| error(format!("`{name}` leads out of the shader's folder")))?;
        let code = match (opened.disk.has(&file), stand_in(name)) {
            (true, _) => format!("#include \"{}{name}.wgsl\"\n", "../".repeat(2 + name.matches('/').count())),
            (false, Some(code)) => {
                let what = format!("the include `{name}`");
                import.diagnostics.push(not_on_disk(Place::file(opened.file()), &what, &file));
                code
            }
            (false, None) => {
                let error = error(format!("the site's include `{name}` is not on disk, and Reglow downloads nothing"));
                return Err(error.with_hint(format!("put the file at `{file}`")));
            }
        };
        effect.texts.insert(folder.join(name), code.into());
    }
    effect.include_dirs.push(folder);
    Ok(())
}

/// Each string literal of a shader that includes `<string>`, with the `String` that it stands for.
pub fn strings(source: &str) -> Result<Vec<(String, String)>, Fault> {
    let mut strings = BTreeMap::new();
    let mut tokens = Lexer::new(source, Language::Wgsl);
    while let Some(token) = tokens.find(|token| token.directive.is_none() && token.text.starts_with('"')) {
        let mut is_escaped = false;
        let line = source[token.start + 1..].lines().next().unwrap_or_default();
        let length = line.bytes().position(|byte| {
            let ends = byte == b'"' && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            ends
        });
        let Some(range) = length.map(|length| token.start..token.start + length + 2) else { continue };
        let literal = json::parse(source, range.clone())?;
        let mut units = Vec::from_iter(as_string(&literal).unwrap_or_default().encode_utf16());
        let length = units.len();
        if length > STRING_MAX_LEN {
            return Err(literal.span.fault(format!("a string has {STRING_MAX_LEN} characters at most")));
        }
        units.resize(STRING_MAX_LEN, 0);
        let units = String::from_iter(units.iter().map(|unit| format!("{unit},")));
        let code = format!("String({length}, array<u32, {STRING_MAX_LEN}>({units}))");
        strings.insert(source[range.clone()].to_owned(), code);
        tokens = Lexer::within(source, range.end..source.len(), Language::Wgsl);
    }
    Ok(strings.into_iter().collect())
}

fn stand_in(name: &str) -> Option<String> {
    match name {
        "Dave_Hoskins/hash" => Some(hashes()),
        "iq/noise_simplex_2d" => Some(gradient_noise(2)),
        "nikat/noise_simplex_3d" => Some(gradient_noise(3)),
        _ => None,
    }
}

/// `hashMN` makes M numbers between 0 and 1 out of N.
fn hashes() -> String {
    let mut code = include_str!("hash.wgsl").to_owned();
    let ty = |size: usize| if size == 1 { "f32".to_owned() } else { format!("vec{size}f") };
    for (outputs, inputs) in (1..=4).flat_map(|m| (1..=4).map(move |n| (m, n))).filter(|&(m, n)| n < 4 || m == 4) {
        let (from, to, padding, swizzle) = (ty(inputs), ty(outputs), ", 0".repeat(4 - inputs), &"xyzw"[..outputs]);
        code += &format!(
            "fn hash{outputs}{inputs}(p: {from}) -> {to} {{ return reglow_hash(vec4f(p{padding})).{swizzle}; }}\n"
        );
    }
    code
}

/// Smooth noise from about −1 to 1. The shader supplies the hash, whose numbers lie between 0 and 1.
fn gradient_noise(size: u32) -> String {
    let (corners, shifts) = (1 << size, if size == 2 { "0, 1" } else { "0, 1, 2" });
    format!(
        "fn noise_simplex_{size}d(point: vec{size}f) -> f32 {{
    let scaled = point * 1.4;
    let ease = smoothstep(vec{size}f(0), vec{size}f(1), fract(scaled));
    var sum = 0.0;
    for (var index = 0u; index < {corners}u; index++) {{
        let corner = vec{size}f((vec{size}u(index) >> vec{size}u({shifts})) & vec{size}u(1));
        let weights = mix(1.0 - ease, ease, corner);
        var weight = 1.0;
        for (var axis = 0; axis < {size}; axis++) {{ weight *= weights[axis]; }}
        sum += weight * dot(noise_simplex_{size}d_hash(floor(scaled) + corner) * 2.0 - 1.0, fract(scaled) - corner);
    }}
    return 1.8 * sum;
}}
"
    )
}
