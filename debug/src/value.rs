//! A shader's value, apart from any language.

use std::fmt;

use reglow_ir::trace::Shape;
use serde::{Serialize, Serializer};

/// It serialises as JSON would have it: a number, a bool, a list or an object, or `"NaN"`, `"inf"` or `"-inf"`.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    Int(i64),
    Float(f32),
    /// A vector, the columns of a matrix, or an array.
    List(Vec<Value>),
    Struct(Vec<(String, Value)>),
}

impl Value {
    /// Takes as many words as the shape has.
    pub(crate) fn read(shape: &Shape, words: &mut impl Iterator<Item = u32>) -> Self {
        let mut word = || words.next().unwrap_or(0);
        match shape {
            Shape::Float => Self::Float(f32::from_bits(word())),
            Shape::Int => Self::Int(word().cast_signed().into()),
            Shape::Uint => Self::Int(word().into()),
            Shape::Bool => Self::Bool(word() != 0),
            Shape::List(item, length) => Self::List((0..*length).map(|_| Self::read(item, words)).collect()),
            Shape::Struct(members) => {
                Self::Struct(members.iter().map(|(name, shape)| (name.clone(), Self::read(shape, words))).collect())
            }
        }
    }

    /// Every number in it, in order. A bool is 0 or 1.
    pub fn numbers(&self) -> Vec<f64> {
        match self {
            Self::Bool(value) => vec![f64::from(*value)],
            Self::Int(value) => vec![*value as f64],
            Self::Float(value) => vec![f64::from(*value)],
            Self::List(items) => items.iter().flat_map(Self::numbers).collect(),
            Self::Struct(members) => members.iter().flat_map(|(_, member)| member.numbers()).collect(),
        }
    }
}

/// Floats have all the digits that tell them apart, or with a precision such as `{:.4}` that many significant ones.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (brackets, parts) = match self {
            Self::Bool(value) => return write!(f, "{value}"),
            Self::Int(value) => return write!(f, "{value}"),
            Self::Float(value) => {
                let round = |digits: usize| format!("{value:.*e}", digits.saturating_sub(1)).parse().ok();
                return write!(f, "{:?}", f.precision().and_then(round).unwrap_or(*value));
            }
            Self::List(items) => (["(", ")"], Vec::from_iter(items.iter().map(|item| (None, item)))),
            Self::Struct(members) => (["{ ", " }"], members.iter().map(|(name, it)| (Some(name), it)).collect()),
        };
        f.write_str(brackets[0])?;
        for (index, (name, part)) in parts.into_iter().enumerate() {
            f.write_str(if index > 0 { ", " } else { "" })?;
            name.map_or(Ok(()), |name| write!(f, "{name}: "))?;
            part.fmt(f)?;
        }
        f.write_str(brackets[1])
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Bool(value) => value.serialize(serializer),
            Self::Int(value) => value.serialize(serializer),
            Self::Float(value) if value.is_finite() => value.serialize(serializer),
            Self::Float(value) => serializer.collect_str(value),
            Self::List(items) => items.serialize(serializer),
            Self::Struct(members) => serializer.collect_map(members.iter().map(|(name, member)| (name, member))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Value::*;

    #[test]
    fn values_read_as_a_shader_author_writes_them() {
        let colour = List(vec![Float(1.0), Float(0.123_456_7), Float(-2e-9), Float(f32::NAN)]);
        let hit = Struct(vec![("id".into(), Int(-3)), ("colour".into(), colour)]);
        assert_eq!(format!("{hit}"), "{ id: -3, colour: (1.0, 0.1234567, -2e-9, NaN) }");
        assert_eq!(format!("{hit:.3}"), "{ id: -3, colour: (1.0, 0.123, -2e-9, NaN) }");
    }
}
