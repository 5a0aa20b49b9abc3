//! JSON as hosts accept it, with comments and stray commas, read into values that know where they were written.

use std::ops::Range;

use jsonc_parser::ast::{self, ObjectPropName};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use reglow_config::{Fault, Span, Spanned, Table, Value};

/// The most JSON that a host's file may hold.
const MAX_BYTES: usize = 64 << 20;

/// Reads these bytes of `text`. A `null` is left out of its list or table.
pub fn parse(text: &str, range: Range<usize>) -> Result<Spanned<Value>, Fault> {
    let (offset, start) = (range.start, Span::from(range.start..range.start));
    if range.len() > MAX_BYTES {
        return Err(start.fault("this JSON is larger than the limit of 64 MiB"));
    }
    let parsed = parse_to_ast(&text[range], &CollectOptions::default(), &ParseOptions::default()).map_err(|error| {
        span(offset, error.range()).fault(format!("this JSON is damaged: {}", error.kind().to_string().to_lowercase()))
    })?;
    parsed.value.and_then(|value| convert(offset, value)).ok_or_else(|| start.fault("expected JSON"))
}

fn span(offset: usize, range: jsonc_parser::common::Range) -> Span {
    Span::from(offset + range.start..offset + range.end)
}

fn convert(offset: usize, json: ast::Value) -> Option<Spanned<Value>> {
    let whole = span(offset, json.range());
    let value = match json {
        ast::Value::NullKeyword(_) => return None,
        ast::Value::BooleanLit(literal) => Value::Bool(literal.value),
        ast::Value::StringLit(literal) => Value::String(literal.value.into_owned()),
        ast::Value::NumberLit(literal) => match literal.value.parse() {
            Ok(integer) => Value::Integer(integer),
            Err(_) => Value::Float(literal.value.parse().ok().filter(|number: &f64| (*number as f32).is_finite())?),
        },
        ast::Value::Array(array) => {
            Value::List(array.elements.into_iter().filter_map(|item| convert(offset, item)).collect())
        }
        ast::Value::Object(object) => {
            let entry = |property: ast::ObjectProp| {
                let (range, key) = match property.name {
                    ObjectPropName::String(name) => (name.range, name.value.into_owned()),
                    ObjectPropName::Word(name) => (name.range, name.value.to_owned()),
                };
                Some((Spanned { span: span(offset, range), value: key }, convert(offset, property.value)?))
            };
            Value::Table(Table(object.properties.into_iter().filter_map(entry).collect()))
        }
    };
    Some(Spanned { span: whole, value })
}

/// The number under a key. Hosts also take a bool, or a number or bool in quotes.
pub fn number_at(value: &Value, key: &str) -> Option<f64> {
    number(value.get(key)?)
}

pub fn number(value: &Value) -> Option<f64> {
    match value {
        Value::String(text) => match text.trim().to_ascii_lowercase().as_str() {
            "true" | "yes" => Some(1.0),
            "false" | "no" => Some(0.0),
            text => text.parse().ok().filter(|number: &f64| (*number as f32).is_finite()),
        },
        other => other.number(),
    }
}

/// Whether a key is there and switched on.
pub fn is_set(value: &Value, key: &str) -> bool {
    number_at(value, key).is_some_and(|number| number > 0.0)
}
