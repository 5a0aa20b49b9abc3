//! Tells a shader from a library.

use naga::ShaderStage;

use crate::{Language, Lexer, mentions};

/// The stage of each entry point in `text`. A library has none.
///
/// A GLSL file has at most one, and does not state its stage, so the built-in variables that it uses decide.
pub fn entry_stages(text: &str, language: Language) -> Vec<ShaderStage> {
    let words = Lexer::new(text, language).map(|token| token.text);
    let mut pairs = words.scan("", |previous, word| Some((std::mem::replace(previous, word), word)));
    match language {
        Language::Glsl => Vec::from_iter(pairs.any(|pair| pair == ("main", "(")).then(|| glsl_stage(text))),
        Language::Wgsl => Vec::from_iter(pairs.filter_map(|pair| match pair {
            ("@", "vertex") => Some(ShaderStage::Vertex),
            ("@", "fragment") => Some(ShaderStage::Fragment),
            ("@", "compute") => Some(ShaderStage::Compute),
            _ => None,
        })),
    }
}

fn glsl_stage(text: &str) -> ShaderStage {
    let uses = |name| mentions(text, Language::Glsl, name);
    if ["local_size_x", "local_size_y", "local_size_z", "gl_GlobalInvocationID"].into_iter().any(uses) {
        ShaderStage::Compute
    } else if uses("gl_Position") {
        ShaderStage::Vertex
    } else {
        ShaderStage::Fragment
    }
}
