//! The tables that a uniform's value can be. Which one is read depends on the uniform's type.

use std::borrow::Cow;

use reglow_protocol::{Channels, Compare, Filter, Origin, SoundForm, Wrap};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use crate::read::tables;
use crate::{Either, Fault, Keyword, Positive, Span, Spanned, Table, Value, Whole};

pub type Uniforms = Table<Spanned<Value>>;

tables! {
    /// Numbers that come from elsewhere.
    pub struct Reference checked by check {
        /// A name in `[params]`, or one item of it, as in "weights[2]".
        pub link: Option<Spanned<String>>,
        /// A value that Reglow sets, such as "view_projection" or "time".
        pub builtin: Option<Spanned<String>>,
        /// The name of the pass whose camera and target `builtin` describes. Default: the one being drawn.
        pub pass: Option<Spanned<String>>,
    }

    /// A texture: one of `file`, `cube`, `layers`, `target`, `depth` and `builtin`, and how it is sampled.
    #[derive(Default)]
    pub struct Texture checked by check {
        /// An image, a sound, a video, or a numbered sequence such as "shot-####.png".
        pub file: Option<Spanned<String>>,
        /// The images of a cube's faces: +X, −X, +Y, −Y, +Z, −Z.
        pub cube: Option<[Spanned<String>; 6]>,
        /// The images of an array texture.
        pub layers: Option<Vec<Spanned<String>>>,
        /// A target's colour, as it was last finished.
        pub target: Option<Spanned<String>>,
        /// A target's depth, as it was last finished.
        pub depth: Option<Spanned<String>>,
        /// "keyboard", "sound", "microphone", "webcam", "environment", "volume", or a material's texture, such as "base_color_texture".
        pub builtin: Option<Spanned<String>>,
        /// The host whose layout a sound's texture has. Default: "shadertoy"; in a glslViewer shader, "glslviewer".
        pub form: Option<Spanned<Keyword<SoundForm>>>,
        /// The width of a sound's texture in one of ISF's forms. Default: 512.
        pub columns: Option<Spanned<Whole<1, 4096>>>,
        /// The frames a second at which a movie plays. Default: its own; for a sequence, 24.
        pub fps: Option<Spanned<Positive>>,
        /// The channels that the shader sees. Default: "rgba".
        pub format: Option<Keyword<Channels>>,
        /// Default: "linear".
        pub filter: Option<Keyword<Filter>>,
        /// For both axes, or for U and V. Default: "repeat"; for a target, "clamp".
        pub wrap: Option<Either<Keyword<Wrap>, [Keyword<Wrap>; 2]>>,
        /// Default: `false`; for an image in a Shadertoy shader, `true`.
        pub mipmaps: Option<bool>,
        /// Whether sampling decodes sRGB to linear. Default: `false`.
        pub srgb: Option<bool>,
        /// The corner at UV (0,0). The default shows the picture upright.
        pub origin: Option<Keyword<Origin>>,
        /// The test of a shadow sampler. Default: "less-equal".
        pub compare: Option<Keyword<Compare>>,
    }

    /// A storage buffer.
    pub struct Storage checked by check {
        /// A name in `[buffer]`.
        pub buffer: Option<Spanned<String>>,
        /// "joints", "morph_weights", "morph_deltas" or "lights".
        pub builtin: Option<Spanned<String>>,
    }
}

fn exactly_one(span: Span, keys: &[(&str, bool)]) -> Result<(), Fault> {
    if keys.iter().filter(|(_, given)| *given).count() == 1 {
        return Ok(());
    }
    let names: Vec<_> = keys.iter().map(|(name, _)| *name).collect();
    Err(span.fault(format!("this table needs exactly one of `{}`", names.join("`, `"))))
}

impl Reference {
    fn check(&self, span: Span) -> Result<(), Fault> {
        exactly_one(span, &[("link", self.link.is_some()), ("builtin", self.builtin.is_some())])?;
        match (&self.link, &self.pass) {
            (Some(_), Some(pass)) => Err(pass.span.fault("`pass` goes with `builtin`, not with `link`")),
            _ => Ok(()),
        }
    }
}

impl Texture {
    fn check(&self, span: Span) -> Result<(), Fault> {
        let keys = [
            ("file", self.file.is_some()),
            ("cube", self.cube.is_some()),
            ("layers", self.layers.as_ref().is_some_and(|layers| !layers.is_empty())),
            ("target", self.target.is_some()),
            ("depth", self.depth.is_some()),
            ("builtin", self.builtin.is_some()),
        ];
        exactly_one(span, &keys)
    }
}

impl Storage {
    fn check(&self, span: Span) -> Result<(), Fault> {
        exactly_one(span, &[("buffer", self.buffer.is_some()), ("builtin", self.builtin.is_some())])
    }
}

impl JsonSchema for Value {
    fn schema_name() -> Cow<'static, str> {
        "Uniform".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let nested = generator.subschema_for::<Self>();
        json_schema!({ "anyOf": [
            { "type": ["number", "boolean", "string"] },
            { "type": "array", "items": nested },
            generator.subschema_for::<Reference>(),
            generator.subschema_for::<Texture>(),
            generator.subschema_for::<Storage>(),
            { "description": "The members of a struct.", "type": "object", "additionalProperties": nested },
        ] })
    }
}
