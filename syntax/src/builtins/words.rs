//! The languages' keywords and types, and what they call the things that other shader languages have.

use crate::Language;
use crate::types::{Scalar, Type};

const GLSL_KEYWORDS: &str = "attribute break buffer case const continue default discard do else false flat for highp if \
    in inout invariant layout lowp mediump out precision readonly return shared struct switch true uniform varying void \
    while writeonly";
const WGSL_KEYWORDS: &str = "alias break case const const_assert continue continuing default diagnostic discard else \
    enable false fn for if import let loop override package private read read_write requires return storage struct super \
    switch true uniform var while workgroup";

const GLSL_TYPES: &str = "bool int uint float vec2 vec3 vec4 ivec2 ivec3 ivec4 uvec2 uvec3 uvec4 bvec2 bvec3 bvec4 mat2 \
    mat3 mat4 sampler2D sampler3D samplerCube sampler2DArray sampler2DShadow image2D image3D";
const WGSL_TYPES: &str = "bool i32 u32 f32 f16 vec2f vec3f vec4f vec2i vec3i vec4i vec2u vec3u vec4u vec2 vec3 vec4 \
    mat2x2f mat3x3f mat4x4f array atomic ptr sampler sampler_comparison texture_2d texture_3d texture_cube \
    texture_2d_array texture_depth_2d texture_storage_2d";

/// A word of HLSL, Metal or the other language, with GLSL's and WGSL's way to say it where that differs.
const FOREIGN_WORDS: [(&str, &str, &str); 19] = [
    ("lerp", "mix", "mix"),
    ("frac", "fract", "fract"),
    ("saturate", "clamp(x, 0.0, 1.0)", ""),
    ("rsqrt", "inversesqrt", "inverseSqrt"),
    ("atan2", "atan", ""),
    ("fmod", "mod", "x % y"),
    ("mod", "", "x - y * floor(x / y)"),
    ("mul", "a * b", "a * b"),
    ("mad", "fma", "fma"),
    ("ddx", "dFdx", "dpdx"),
    ("ddy", "dFdy", "dpdy"),
    ("tex2D", "texture", "textureSample"),
    ("tex2Dlod", "textureLod", "textureSampleLevel"),
    ("textureSample", "texture", ""),
    ("texture", "", "textureSample"),
    ("textureLod", "", "textureSampleLevel"),
    ("texelFetch", "", "textureLoad"),
    ("asuint", "floatBitsToUint", "bitcast<u32>"),
    ("asfloat", "uintBitsToFloat", "bitcast<f32>"),
];

pub fn keywords(language: Language) -> impl Iterator<Item = &'static str> {
    if language == Language::Glsl { GLSL_KEYWORDS } else { WGSL_KEYWORDS }.split(' ')
}

/// The types in common use.
pub fn type_names(language: Language) -> impl Iterator<Item = &'static str> {
    if language == Language::Glsl { GLSL_TYPES } else { WGSL_TYPES }.split(' ')
}

/// How `language` says what another shader language calls `word`.
pub fn translation(word: &str, language: Language) -> Option<String> {
    let other = if language == Language::Glsl { Language::Wgsl } else { Language::Glsl };
    let listed = FOREIGN_WORDS.iter().find(|(foreign, ..)| *foreign == word);
    let listed = listed.map(|&(_, glsl, wgsl)| if language == Language::Glsl { glsl } else { wgsl });
    let twin = || {
        let description = super::builtin(word, other)?.description;
        super::builtins(language).iter().find(|it| it.description == description).map(|it| it.name)
    };
    let ty = || Some(Type::numeric(word, other).or_else(|| hlsl_type(word))?.name(language));
    listed.or_else(twin).map(String::from).or_else(ty).filter(|own| !own.is_empty() && own != word)
}

/// Reads `float3`, `half` or `float4x4`.
fn hlsl_type(word: &str) -> Option<Type> {
    let (name, size) = word.split_at(word.find(|it: char| it.is_ascii_digit()).unwrap_or(word.len()));
    let scalar =
        if matches!(name, "half" | "fixed") { Scalar::Float } else { Type::numeric(name, Language::Glsl)?.scalar()? };
    let shape = match size.len() {
        0 => Type::Vector(scalar, 1),
        1 => Type::numeric(&format!("vec{size}"), Language::Glsl)?,
        _ => Type::numeric(&format!("mat{size}"), Language::Glsl)?,
    };
    Some(shape.with_scalar(scalar))
}
