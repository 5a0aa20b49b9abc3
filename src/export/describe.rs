//! A program's reflection and state as JSON, for the manifest and for `inspect`. Other programs read these keys and
//! words: they may be added to, but a change needs a new version of the manifest.

use reglow_config::Value as Toml;
use reglow_project::{BuiltEffect, Shape};
use reglow_protocol::{
    BufferSource, Dimension, Language, Program, Resource, ResourceKind, Scalar, Semantic, Source, Stage, State,
    TextureClass, TextureSource, Uniform,
};
use reglow_shaders::{Usage, is_builtin};
use serde_json::{Value, json};

/// Everything but its stages.
pub fn effect(effect: &BuiltEffect) -> Value {
    let values = effect.document.iter().flat_map(|document| document.value.uniforms.iter());
    let common = json!({
        "file": effect.file,
        "usage": usage(effect.compiled.usage),
        "shadertoy": effect.host == Some("shadertoy"),
        "host": effect.host,
        "defines": effect.spec.defines,
        "values": Value::from_iter(values.map(|(name, value)| (name.as_str(), toml(value)))),
        "state": effect.state.as_ref().map(state),
    });
    with(
        common,
        match &effect.compiled.program {
            Program::Render { inputs, outputs, .. } => {
                let attributes = inputs.iter().map(|input| {
                json!({ "name": input.name, "location": input.location, "semantic": input.semantic.map(semantic) })
            });
                json!({ "attributes": Value::from_iter(attributes), "outputs": outputs })
            }
            Program::Compute { workgroup, .. } => json!({ "workgroup_size": workgroup }),
        },
    )
}

/// One object with the keys of two.
pub fn with(mut first: Value, second: Value) -> Value {
    if let (Value::Object(first), Value::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}

pub fn usage(usage: Usage) -> &'static str {
    match usage {
        Usage::Any | Usage::FullScreen => "full-screen",
        Usage::Mesh => "mesh",
        Usage::Vertices => "vertices",
        Usage::Compute => "compute",
    }
}

pub fn language(language: Language) -> &'static str {
    match language {
        Language::Glsl => "glsl",
        Language::Wgsl => "wgsl",
    }
}

/// Each with its name, in the order of their bind groups.
pub fn stages(program: &Program) -> impl Iterator<Item = (&'static str, &Stage)> {
    let names: &[_] = if matches!(program, Program::Compute { .. }) { &["compute"] } else { &["vertex", "fragment"] };
    names.iter().copied().zip(program.stages())
}

/// Whether Reglow supplies a stage because the effect has none.
pub fn is_added(effect: &BuiltEffect, stage: &Stage) -> bool {
    is_builtin(&stage.file) && effect.spec.shader.as_ref() != Some(&stage.file)
}

/// Under glTF's name.
pub fn semantic(semantic: Semantic) -> String {
    match semantic {
        Semantic::Custom(name) => name.to_string(),
        Semantic::Position => "POSITION".into(),
        Semantic::Normal => "NORMAL".into(),
        Semantic::Tangent => "TANGENT".into(),
        Semantic::Bitangent => "BITANGENT".into(),
        Semantic::TexCoord(set) => format!("TEXCOORD_{set}"),
        Semantic::Color(set) => format!("COLOR_{set}"),
        Semantic::Joints(set) => format!("JOINTS_{set}"),
        Semantic::Weights(set) => format!("WEIGHTS_{set}"),
        Semantic::PositionMorph(target) => format!("POSITION_MORPH_{target}"),
        Semantic::NormalMorph(target) => format!("NORMAL_MORPH_{target}"),
        Semantic::TangentMorph(target) => format!("TANGENT_MORPH_{target}"),
    }
}

fn state(state: &State) -> Value {
    let State { pipeline, blend_constant, stencil_reference, scissor, .. } = state;
    let dynamic =
        json!({ "blend_constant": blend_constant, "stencil_reference": stencil_reference, "scissor": scissor });
    with(with(json!(pipeline), dynamic), json!({ "byte": pipeline.byte() }))
}

pub fn resource(Resource { name, kind }: &Resource) -> Value {
    let details = match kind {
        ResourceKind::Block { bytes, uniforms } => block(*bytes, uniforms),
        ResourceKind::Texture { dimension, class, default } => {
            let supplied = default.as_ref().map(|texture| match texture.source {
                TextureSource::Material(slot) => format!("material:{slot}Texture"),
                TextureSource::Backdrop => "backdrop".into(),
                _ => "environment".into(),
            });
            with(texture(*class), json!({ "dimension": self::dimension(*dimension), "supplied": supplied }))
        }
        ResourceKind::Sampler { texture, comparison, .. } => {
            json!({ "kind": "sampler", "texture": texture, "comparison": comparison })
        }
        ResourceKind::Buffer { min_bytes, writable, default } => {
            let supplied = default.as_ref().map(|source| match source {
                BufferSource::Named(name) => name.as_str(),
                BufferSource::Joints => "joints",
                BufferSource::MorphWeights => "morph_weights",
                BufferSource::MorphDeltas => "morph_deltas",
                BufferSource::Instances => "instances",
                BufferSource::Lights => "lights",
            });
            json!({ "kind": "buffer", "bytes": min_bytes, "writable": writable, "supplied": supplied })
        }
    };
    with(json!({ "name": name }), details)
}

pub fn block(bytes: u32, uniforms: &[Uniform]) -> Value {
    json!({ "kind": "uniforms", "bytes": bytes, "uniforms": Value::from_iter(uniforms.iter().map(uniform)) })
}

/// A block as its source lays it out. Only the linked program knows what Reglow supplies to its uniforms.
pub fn written_block(bytes: u32, uniforms: &[Uniform], program: &Program) -> Value {
    let mut uniforms = uniforms.to_vec();
    for uniform in &mut uniforms {
        match program.stages().flat_map(Stage::uniforms).find(|linked| linked.name == uniform.name) {
            Some(linked) => (uniform.default, uniform.range) = (linked.default.clone(), linked.range),
            None => {
                uniform.default = uniform.name.rsplit('.').next().and_then(Source::for_name).or(uniform.default.take())
            }
        }
    }
    block(bytes, &uniforms)
}

pub fn uniform(uniform: &Uniform) -> Value {
    let supplied = uniform.default.as_ref().and_then(|source| match source {
        Source::Builtin(builtin) | Source::OfPass(builtin, _) => Some(<&str>::from(builtin).to_owned()),
        Source::TextureSize(texture) => Some(format!("size:{texture}")),
        Source::Clip(texture, fact) => Some(format!("clip:{texture}{fact}")),
        Source::Factor(factor) => Some(format!("material:{factor}")),
        Source::UvSet(slot) => Some(format!("material:{slot}UVSet")),
        Source::UvTransform(slot) => Some(format!("material:{slot}UVTransform")),
        Source::Value(_) | Source::Param { .. } => None,
    });
    json!({
        "name": uniform.name,
        "type": Shape::of(uniform).to_string(),
        "offset": uniform.offset,
        "column_stride": (uniform.columns > 1).then_some(uniform.column_stride),
        "item_stride": uniform.items.map(|_| uniform.item_stride),
        "supplied": supplied,
        "default": uniform.initialiser(),
        "range": uniform.range,
    })
}

fn texture(class: TextureClass) -> Value {
    let sampled = |sample: &str, multisampled: bool| json!({ "kind": "texture", "sample_type": sample, "multisampled": multisampled });
    match class {
        TextureClass::Sampled { scalar: Scalar::Float, multisampled } => sampled("float", multisampled),
        TextureClass::Sampled { scalar: Scalar::Int, multisampled } => sampled("sint", multisampled),
        TextureClass::Sampled { multisampled, .. } => sampled("uint", multisampled),
        TextureClass::Depth { multisampled } => sampled("depth", multisampled),
        TextureClass::Storage { format, read, write } => {
            let format = format!("{format:?}").to_lowercase();
            json!({ "kind": "storage-texture", "format": format, "readable": read, "writable": write })
        }
    }
}

fn dimension(dimension: Dimension) -> &'static str {
    match dimension {
        Dimension::D1 => "1d",
        Dimension::D2 => "2d",
        Dimension::D2Array => "2d-array",
        Dimension::D3 => "3d",
        Dimension::Cube => "cube",
        Dimension::CubeArray => "cube-array",
    }
}

fn toml(value: &Toml) -> Value {
    match value {
        Toml::Bool(value) => json!(value),
        Toml::Integer(value) => json!(value),
        Toml::Float(value) => json!(value),
        Toml::String(value) => json!(value),
        Toml::List(items) => items.iter().map(|item| toml(item)).collect(),
        Toml::Table(table) => table.iter().map(|(key, value)| (key.as_str(), toml(value))).collect(),
    }
}
