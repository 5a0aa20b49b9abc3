//! From values to types. Unlike serde, this keeps spans inside keys that take several shapes, and can read a
//! uniform's value later, once the shader has said what it is.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use crate::{Fault, Shared, Spanned, Table, Value, unknown};

pub trait Read: Sized {
    /// As in "expected a number".
    fn expected() -> String;

    /// `None` for another kind of value altogether.
    fn try_read(value: &Spanned<Value>) -> Option<Result<Self, Fault>>;

    /// What a key that is left out means, if it may be left out.
    fn absent() -> Option<Self> {
        None
    }

    fn read(value: &Spanned<Value>) -> Result<Self, Fault> {
        Self::try_read(value).unwrap_or_else(|| Err(value.unexpected(&Self::expected())))
    }
}

macro_rules! scalars {
    ($($type:ty, $expected:literal, $($pattern:pat => $value:expr),*;)*) => {$(
        impl Read for $type {
            fn expected() -> String {
                $expected.into()
            }

            fn try_read(value: &Spanned<Value>) -> Option<Result<Self, Fault>> {
                match &value.value {
                    $($pattern => Some(Ok($value)),)*
                    _ => None,
                }
            }
        }
    )*};
}

scalars! {
    bool, "`true` or `false`", &Value::Bool(value) => value;
    String, "a string", Value::String(value) => value.clone();
    f32, "a number", &Value::Integer(value) => value as f32, &Value::Float(value) => value as f32;
    f64, "a number", &Value::Integer(value) => value as f64, &Value::Float(value) => value;
}

impl Read for Value {
    fn expected() -> String {
        "a value".into()
    }

    fn try_read(value: &Spanned<Value>) -> Option<Result<Self, Fault>> {
        Some(Ok(value.value.clone()))
    }
}

impl<T: Read> Read for Spanned<T> {
    fn expected() -> String {
        T::expected()
    }

    fn try_read(value: &Spanned<Value>) -> Option<Result<Self, Fault>> {
        Some(T::try_read(value)?.map(|read| Self { span: value.span, value: read }))
    }

    fn absent() -> Option<Self> {
        T::absent().map(Self::from)
    }
}

impl<T: Read> Read for Shared<T> {
    fn expected() -> String {
        T::expected()
    }

    fn try_read(value: &Spanned<Value>) -> Option<Result<Self, Fault>> {
        Some(Spanned::<T>::try_read(value)?.map(Self::from))
    }
}

impl<T: Read> Read for Option<T> {
    fn expected() -> String {
        T::expected()
    }

    fn try_read(value: &Spanned<Value>) -> Option<Result<Self, Fault>> {
        Some(T::try_read(value)?.map(Some))
    }

    fn absent() -> Option<Self> {
        Some(None)
    }
}

impl<T: Read> Read for Vec<T> {
    fn expected() -> String {
        "a list".into()
    }

    fn try_read(value: &Spanned<Value>) -> Option<Result<Self, Fault>> {
        let Value::List(items) = &value.value else { return None };
        Some(items.iter().map(T::read).collect())
    }

    fn absent() -> Option<Self> {
        Some(Self::new())
    }
}

impl<T: Read, const N: usize> Read for [T; N] {
    fn expected() -> String {
        format!("a list of {N}")
    }

    fn try_read(value: &Spanned<Value>) -> Option<Result<Self, Fault>> {
        Vec::try_read(value)?.map(|items| items.try_into().ok()).transpose()
    }
}

impl<T: Read> Read for Table<T> {
    fn expected() -> String {
        "a table".into()
    }

    fn try_read(value: &Spanned<Value>) -> Option<Result<Self, Fault>> {
        let Value::Table(table) = &value.value else { return None };
        Some(table.iter().map(|(key, value)| Ok((key.clone(), T::read(value)?))).collect::<Result<_, _>>().map(Self))
    }

    fn absent() -> Option<Self> {
        Some(Self::default())
    }
}

impl<T: JsonSchema> JsonSchema for Spanned<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

impl<T: JsonSchema> JsonSchema for Table<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Table".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "object", "additionalProperties": generator.subschema_for::<T>() })
    }
}

/// Checks that a table has no key but these.
pub(crate) fn known_keys(table: &Table<Spanned<Value>>, fields: &[&'static str]) -> Result<(), Fault> {
    let keys = || fields.iter().map(|field| key(field));
    match table.iter().find(|(name, _)| !keys().any(|key| key == name.value)) {
        Some((name, _)) => Err(name.span.fault(unknown("key", name, keys()))),
        None => Ok(()),
    }
}

pub(crate) fn field<T: Read>(table: &Spanned<Value>, field: &'static str) -> Result<T, Fault> {
    match table.get(key(field)) {
        Some(value) => T::read(value),
        None => T::absent().ok_or_else(|| table.span.fault(format!("the key `{}` is missing", key(field)))),
    }
}

fn key(field: &'static str) -> &'static str {
    field.trim_start_matches("r#")
}

/// Declares structs that are read from tables and have a schema. `checked by` names a method that looks at the keys
/// together.
macro_rules! tables {
    ($(
        $(#[$meta:meta])*
        pub struct $name:ident $(checked by $check:ident)? {
            $($(#[$field_meta:meta])* pub $field:ident: $type:ty,)*
        }
    )*) => {$(
        #[derive(Clone, Debug, PartialEq, schemars::JsonSchema)]
        #[schemars(deny_unknown_fields)]
        $(#[$meta])*
        pub struct $name {
            $($(#[$field_meta])* pub $field: $type,)*
        }

        impl $crate::Read for $name {
            fn expected() -> String {
                "a table".into()
            }

            fn try_read(value: &$crate::Spanned<$crate::Value>) -> Option<Result<Self, $crate::Fault>> {
                let $crate::Value::Table(table) = &value.value else { return None };
                Some($crate::read::known_keys(table, &[$(stringify!($field)),*]).and_then(|()| {
                    let read = Self { $($field: $crate::read::field(value, stringify!($field))?,)* };
                    $(read.$check(value.span)?;)?
                    Ok(read)
                }))
            }
        }
    )*};
}

pub(crate) use tables;
