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

/// The words that follow an `@`, each with what it does.
pub const WGSL_ATTRIBUTES: [(&str, &str); 18] = [
    ("vertex", "Makes the function a vertex stage's entry point."),
    ("fragment", "Makes the function a fragment stage's entry point."),
    ("compute", "Makes the function a compute stage's entry point."),
    ("workgroup_size", "The number of invocations in a workgroup, along X, Y and Z."),
    ("location", "The number of a vertex attribute, a varying or a colour target."),
    ("builtin", "Marks a value that the GPU itself supplies or takes."),
    ("interpolate", "How a varying changes across a triangle: `perspective`, `linear` or `flat`."),
    ("invariant", "Makes the same code give the very same position in every shader."),
    ("group", "A resource's bind group. Reglow binds by name, so it may be left out."),
    ("binding", "A resource's number in its bind group. Reglow binds by name, so it may be left out."),
    ("id", "The number by which a pipeline sets an `override`."),
    ("align", "Puts a member at a multiple of this many bytes."),
    ("size", "The bytes that a member takes, with its padding."),
    ("must_use", "Makes it an error to drop the function's result."),
    ("diagnostic", "Sets how a compiler treats a rule here, as in `@diagnostic(off, derivative_uniformity)`."),
    ("if", "Keeps what follows only if this condition on the effect's defines holds."),
    ("elif", "Keeps what follows only if this condition holds, and none before it did."),
    ("else", "Keeps what follows only if no condition before it held."),
];

/// The words in `@builtin(…)`, each with its type and meaning.
pub const WGSL_BUILTIN_VALUES: [(&str, &str); 12] = [
    (
        "position",
        "vec4f: a vertex's position in clip space; or a pixel's centre from the top left, its depth, and 1 / w.",
    ),
    ("vertex_index", "u32: the index of this vertex."),
    ("instance_index", "u32: the index of this instance."),
    ("front_facing", "bool: whether the triangle faces the camera."),
    ("frag_depth", "f32: the depth to write, from 0 to 1, in place of the triangle's own."),
    ("sample_index", "u32: the index of this sample in its pixel. Reading it runs the stage for every sample."),
    ("sample_mask", "u32: a bit for each of the pixel's samples that the fragment covers."),
    ("global_invocation_id", "vec3u: this invocation's position in the whole dispatch."),
    ("local_invocation_id", "vec3u: this invocation's position in its workgroup."),
    ("local_invocation_index", "u32: this invocation's position in its workgroup, as one number."),
    ("workgroup_id", "vec3u: this workgroup's position in the dispatch."),
    ("num_workgroups", "vec3u: the number of workgroups in the dispatch, along each axis."),
];

/// A word of HLSL, Metal or the other language, with GLSL's and WGSL's way to say it where that differs.
const FOREIGN_WORDS: [(&str, &str, &str); 24] = [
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
    ("PI", "3.14159265", "3.14159265"),
    ("M_PI", "3.14159265", "3.14159265"),
    ("let", "float x = 1.0;", ""),
    ("var", "float x = 1.0;", ""),
    ("gl_FragCoord", "", "@builtin(position) p: vec4f"),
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
