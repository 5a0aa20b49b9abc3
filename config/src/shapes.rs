//! The shapes that keys take beyond TOML's own: numbers within limits, keywords, and alternatives.

use std::borrow::Cow;

use reglow_protocol as protocol;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use strum::VariantNames;

use crate::{Fault, Read, Spanned, Value, unknown};

/// A whole number from `MIN` to `MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, JsonSchema)]
#[schemars(inline, description = "", extend("minimum" = MIN, "maximum" = MAX))]
pub struct Whole<const MIN: u32, const MAX: u32>(pub u32);

/// The side of a texture, in pixels.
pub type Side = Whole<1, { protocol::MAX_IMAGE_SIDE }>;

impl<const MIN: u32, const MAX: u32> Read for Whole<MIN, MAX> {
    fn expected() -> String {
        format!("a whole number from {MIN} to {MAX}")
    }

    fn try_read(value: &Spanned<Value>) -> Option<Result<Self, Fault>> {
        let Value::Integer(number) = value.value else { return None };
        u32::try_from(number).ok().filter(|number| (MIN..=MAX).contains(number)).map(|number| Ok(Self(number)))
    }
}

/// A number above zero.
#[derive(Clone, Copy, Debug, PartialEq, JsonSchema)]
#[schemars(inline, description = "", extend("exclusiveMinimum" = 0))]
pub struct Positive(pub f32);

impl Read for Positive {
    fn expected() -> String {
        "a number above 0".into()
    }

    fn try_read(value: &Spanned<Value>) -> Option<Result<Self, Fault>> {
        f32::read(value).ok().filter(|&number| number > 0.0).map(|number| Ok(Self(number)))
    }
}

/// Samples a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, JsonSchema)]
#[schemars(inline, description = "", extend("enum" = [1, 2, 4, 8, 16]))]
pub struct Samples(pub u32);

impl Read for Samples {
    fn expected() -> String {
        "1, 2, 4, 8 or 16".into()
    }

    fn try_read(value: &Spanned<Value>) -> Option<Result<Self, Fault>> {
        Whole::<1, 16>::read(value).ok().filter(|count| count.0.is_power_of_two()).map(|count| Ok(Self(count.0)))
    }
}

/// A key with a short form and a long one.
#[derive(Clone, Copy, Debug, PartialEq, JsonSchema)]
#[schemars(inline, untagged, description = "")]
pub enum Either<S, L> {
    Short(S),
    Long(L),
}

impl<S: Read, L: Read> Read for Either<S, L> {
    fn expected() -> String {
        format!("{}, or {}", S::expected(), L::expected())
    }

    fn try_read(value: &Spanned<Value>) -> Option<Result<Self, Fault>> {
        let short = S::try_read(value).map(|read| read.map(Self::Short));
        short.or_else(|| L::try_read(value).map(|read| read.map(Self::Long)))
    }
}

/// One name, or a list of them.
pub type Names = Either<Spanned<String>, Vec<Spanned<String>>>;

impl Names {
    pub fn as_slice(&self) -> &[Spanned<String>] {
        match self {
            Self::Short(name) => std::slice::from_ref(name),
            Self::Long(names) => names,
        }
    }
}

/// An enum that files spell as strings.
pub trait Words: Sized {
    const WORDS: &[&str];

    fn from_word(word: &str) -> Option<Self>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Keyword<T>(pub T);

impl<T: Words> Read for Keyword<T> {
    fn expected() -> String {
        format!("one of \"{}\"", T::WORDS.join("\", \""))
    }

    fn try_read(value: &Spanned<Value>) -> Option<Result<Self, Fault>> {
        let Value::String(word) = &value.value else { return None };
        let fault = || value.span.fault(unknown("value", word, T::WORDS.iter().copied()));
        Some(T::from_word(word).map(Self).ok_or_else(fault))
    }
}

impl<T: Words> JsonSchema for Keyword<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Keyword".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "enum": T::WORDS })
    }
}

/// Spells an enum: as listed, or as its own `FromStr` does.
macro_rules! words {
    ($($type:ty { $($word:literal => $variant:ident),* })*) => {$(
        impl $crate::Words for $type {
            const WORDS: &[&str] = &[$($word),*];

            fn from_word(word: &str) -> Option<Self> {
                match word {
                    $($word => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    )*};
    ($($type:ident),*) => {$(
        impl Words for protocol::$type {
            const WORDS: &[&str] = Self::VARIANTS;

            fn from_word(word: &str) -> Option<Self> {
                word.parse().ok()
            }
        }
    )*};
}

pub(crate) use words;

words!(BlendFactor, BlendOperation, Compare, Face, FrontFace, SoundForm, StencilOperation, TargetFormat, Topology);

words! {
    protocol::Channels { "rgba" => Rgba, "rgb" => Rgb, "rg" => Rg, "r" => R }
    protocol::Filter { "linear" => Linear, "nearest" => Nearest }
    protocol::Order { "sorted" => Sorted, "scene" => Scene }
    protocol::Origin { "top-left" => TopLeft, "bottom-left" => BottomLeft }
    protocol::Output { "raw" => Raw, "srgb" => Srgb }
    protocol::Wrap { "repeat" => Repeat, "clamp" => Clamp, "mirror" => Mirror }
}
