//! `*.effect.toml`.

use reglow_protocol::Semantic;

use crate::read::tables;
use crate::{Either, Fault, Span, Spanned, State, Table, Uniforms, Value, Version, unknown};

pub const EFFECT_SUFFIX: &str = ".effect.toml";

tables! {
    /// Shaders with their render state and values. A path is relative to this file.
    #[derive(Default)]
    pub struct Effect checked by check {
        /// Of this format. Default: 1.
        pub version: Option<Version>,
        /// One file that holds every stage.
        pub shader: Option<Spanned<String>>,
        /// The file of the vertex stage. Default: a built-in one.
        pub vertex: Option<Spanned<String>>,
        /// The file of the fragment stage.
        pub fragment: Option<Spanned<String>>,
        /// The file of a compute shader.
        pub compute: Option<Spanned<String>>,
        /// The tool that the shader was written for, such as "isf", or "none". Default: its content decides.
        pub host: Option<Spanned<String>>,
        /// The functions to run, where a WGSL file has several.
        pub entry_points: Option<EntryPoints>,
        /// Macros, and values for WGSL's `override` constants.
        #[schemars(default, with = "Table<Either<bool, Either<f64, String>>>")]
        pub defines: Table<Spanned<Value>>,
        /// Your own names for the mesh's attributes, as in `position = "in_vertex"`.
        #[schemars(default)]
        pub attributes: Table<String>,
        /// A table, or the four switches as one byte: 14 is opaque, and 11 transparent.
        pub state: Option<State>,
        /// Values, textures and buffers by the shader's names.
        #[schemars(default)]
        pub uniforms: Uniforms,
    }

    /// The names of entry points.
    #[derive(Default)]
    pub struct EntryPoints {
        /// A `@vertex` function.
        pub vertex: Option<String>,
        /// A `@fragment` function.
        pub fragment: Option<String>,
        /// A `@compute` function.
        pub compute: Option<String>,
    }
}

/// A key of `[attributes]`, and what it means with the number that may follow it.
type AttributeKey = (&'static str, fn(u32) -> Option<Semantic>);

const ATTRIBUTES: [AttributeKey; 13] = [
    ("position", |set| (set == 0).then_some(Semantic::Position)),
    ("normal", |set| (set == 0).then_some(Semantic::Normal)),
    ("tangent", |set| (set == 0).then_some(Semantic::Tangent)),
    ("bitangent", |set| (set == 0).then_some(Semantic::Bitangent)),
    ("texcoord", |set| Some(Semantic::TexCoord(set))),
    ("texture_coordinate", |set| Some(Semantic::TexCoord(set))),
    ("uv", |set| Some(Semantic::TexCoord(set))),
    ("color", |set| Some(Semantic::Color(set))),
    ("joints", |set| Some(Semantic::Joints(set))),
    ("weights", |set| Some(Semantic::Weights(set))),
    ("position_morph", |set| Some(Semantic::PositionMorph(set))),
    ("normal_morph", |set| Some(Semantic::NormalMorph(set))),
    ("tangent_morph", |set| Some(Semantic::TangentMorph(set))),
];

fn semantic(key: &str) -> Option<Semantic> {
    let stem = key.trim_end_matches(|c: char| c.is_ascii_digit());
    let set = if stem == key { 0 } else { key[stem.len()..].parse().ok()? };
    ATTRIBUTES.iter().find(|(name, _)| *name == stem.trim_end_matches('_'))?.1(set)
}

/// Whether this can name a macro.
pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_numeric()) && name.chars().all(|c| c == '_' || c.is_alphanumeric())
}

impl Effect {
    fn check(&self, span: Span) -> Result<(), Fault> {
        let drawn = self.vertex.as_ref().or(self.fragment.as_ref());
        match (&self.shader, drawn, &self.compute) {
            (None, None, None) => {
                return Err(span.fault("an effect needs a `shader`, `fragment`, `vertex` or `compute`"));
            }
            (Some(_), _, Some(file)) | (_, Some(_), Some(file)) => {
                return Err(file.span.fault("a compute effect has no other shader"));
            }
            _ => {}
        }
        if let Some((key, _)) = self.attributes.iter().find(|(key, _)| semantic(key).is_none()) {
            return Err(key.span.fault(unknown("attribute", key, ATTRIBUTES.map(|(name, _)| name))));
        }
        self.defines.iter().try_for_each(|(name, value)| match &value.value {
            _ if !is_identifier(name) => Err(name.span.fault(format!("`{}` cannot name a macro", name.value))),
            Value::List(_) | Value::Table(_) => Err(value.unexpected("a number, a bool, or code in a string")),
            Value::String(code) if code.contains(['\n', '\r']) => Err(value.span.fault("a macro is one line long")),
            _ => Ok(()),
        })
    }

    /// The names of its shader files.
    pub fn shaders(&self) -> impl Iterator<Item = &Spanned<String>> {
        [&self.shader, &self.vertex, &self.fragment, &self.compute].into_iter().flatten()
    }

    /// Each macro's name and text.
    pub fn macros(&self) -> impl Iterator<Item = (String, String)> {
        self.defines.iter().map(|(name, value)| {
            let text = match &value.value {
                Value::Bool(value) => value.to_string(),
                Value::Integer(value) => value.to_string(),
                Value::Float(value) => format!("{value:?}"),
                Value::String(code) => code.clone(),
                Value::List(_) | Value::Table(_) => String::new(),
            };
            (name.value.clone(), text)
        })
    }

    /// The shader's own names for the mesh's attributes.
    pub fn renamed(&self) -> impl Iterator<Item = (String, Semantic)> {
        self.attributes.iter().filter_map(|(key, name)| Some((name.clone(), semantic(key)?)))
    }
}
