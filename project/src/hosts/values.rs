//! Short ways to write the values that a project file would hold.

use reglow_config::{Spanned, Value};

pub fn string(text: &str) -> Value {
    Value::String(text.to_owned())
}

pub fn table<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    Value::Table(entries.into_iter().map(|(key, value)| (key.to_owned(), value.into())).collect())
}

pub fn builtin(name: &str) -> Value {
    table([("builtin", string(name))])
}

/// An entry of `uniforms` that reads a target.
pub fn reading_target(uniform: &str, target: &str) -> (Spanned<String>, Spanned<Value>) {
    (uniform.to_owned().into(), table([("target", string(target))]).into())
}

/// The string under a table's key.
pub fn string_at<'a>(value: &'a Value, key: &str) -> Option<&'a str> {
    as_string(value.get(key)?)
}

pub fn as_string(value: &Value) -> Option<&str> {
    match value {
        Value::String(text) => Some(text),
        _ => None,
    }
}

/// The list under a table's key, which is empty if there is none.
pub fn list_at<'a>(value: &'a Value, key: &str) -> &'a [Spanned<Value>] {
    match value.get(key).map(|found| &found.value) {
        Some(Value::List(items)) => items,
        _ => &[],
    }
}
