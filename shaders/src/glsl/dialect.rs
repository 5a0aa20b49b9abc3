//! Which GLSL a shader is written in.

use naga::ShaderStage;

use crate::Version;
use reglow_syntax::{Language, mentions};

/// A version of the language, as glslang is asked to read it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dialect {
    pub number: u32,
    pub es: bool,
    pub vulkan: bool,
}

/// What OpenGL assumes of a shader with no `#version`.
const UNSTATED: u32 = 110;
/// It has nearly all of the language, and glslang sets it up in a third of the time that 450 takes.
const LENIENT: u32 = 430;

const VULKAN_WORDS: [&str; 6] =
    ["set", "push_constant", "constant_id", "gl_VertexIndex", "gl_InstanceIndex", "sampler"];

impl Dialect {
    fn desktop(number: u32) -> Self {
        Self { number, es: false, vulkan: false }
    }

    /// The dialects to try, in order. glslang sets each up on its first use, and the old ones cost the least.
    ///
    /// Desktop drivers accept much that a shader's version does not have, so people's files rely on it. ES is held to
    /// its own rules, as browsers and phones hold it.
    pub fn candidates(text: &str, version: Option<Version>, assumed: Option<Version>, stage: ShaderStage) -> Vec<Self> {
        let lenient = Self::desktop(LENIENT);
        let mut dialects = match version {
            Some(Version { number, es: true, .. }) => vec![Self { number, es: true, vulkan: false }],
            Some(Version { number: number @ ..LENIENT, .. }) => vec![Self::desktop(number), lenient],
            Some(Version { number, .. }) => vec![Self::desktop(number)],
            None if stage == ShaderStage::Compute => vec![lenient],
            None if let Some(Version { number, es, .. }) = assumed => vec![Self { number, es, vulkan: false }, lenient],
            // In 110 alone, a variable does not hide the function of the same name.
            None => vec![Self::desktop(120), Self::desktop(UNSTATED), lenient],
        };
        if let Some(Version { number: number @ 310.., es, .. }) = version
            && VULKAN_WORDS.iter().any(|word| mentions(text, Language::Glsl, word))
        {
            dialects.push(Self { number, es, vulkan: true });
        }
        dialects
    }

    /// Whether it has `in`, `out` and `texture`.
    pub fn is_modern(self) -> bool {
        self.number >= 130
    }

    pub fn directive(self) -> String {
        let profile = match self {
            Self { number: ..150, .. } | Self { es: false, vulkan: true, .. } => "",
            Self { es: true, .. } => " es",
            Self { .. } => " compatibility",
        };
        format!("#version {}{profile}\n", self.number)
    }
}

/// The value of a macro that GLSL defines.
pub fn predefined(version: Option<Version>, name: &str) -> Option<i64> {
    let Version { number, es, compatibility } =
        version.unwrap_or(Version { number: UNSTATED, es: false, compatibility: false });
    let defined = match name {
        "__VERSION__" => return Some(number.into()),
        "GL_ES" => es,
        "GL_FRAGMENT_PRECISION_HIGH" => es || number >= 130,
        "GL_core_profile" => !es && number >= 150 && !compatibility,
        "GL_compatibility_profile" => compatibility,
        _ if es => ES_EXTENSIONS.contains(&name),
        _ => DESKTOP_EXTENSIONS.contains(&name),
    };
    defined.then_some(1)
}

const ES_EXTENSIONS: [&str; 12] = [
    "GL_EXT_draw_buffers",
    "GL_EXT_frag_depth",
    "GL_EXT_gpu_shader5",
    "GL_EXT_shader_io_blocks",
    "GL_EXT_shader_texture_lod",
    "GL_EXT_shadow_samplers",
    "GL_EXT_texture_cube_map_array",
    "GL_OES_EGL_image_external",
    "GL_OES_EGL_image_external_essl3",
    "GL_OES_shader_io_blocks",
    "GL_OES_standard_derivatives",
    "GL_OES_texture_3D",
];

const DESKTOP_EXTENSIONS: [&str; 14] = [
    "GL_ARB_derivative_control",
    "GL_ARB_draw_buffers",
    "GL_ARB_draw_instanced",
    "GL_ARB_explicit_attrib_location",
    "GL_ARB_fragment_coord_conventions",
    "GL_ARB_gpu_shader5",
    "GL_ARB_separate_shader_objects",
    "GL_ARB_shader_bit_encoding",
    "GL_ARB_shader_texture_lod",
    "GL_ARB_shading_language_420pack",
    "GL_ARB_shading_language_packing",
    "GL_ARB_texture_gather",
    "GL_ARB_texture_rectangle",
    "GL_ARB_uniform_buffer_object",
];
