//! `[params]`.

use std::collections::BTreeMap;

use reglow_protocol::{self as protocol, Scalar};
use schemars::JsonSchema;

use crate::read::tables;
use crate::{Fault, Read, Span, Spanned, Table, Value};

/// A parameter, or one member of a parameter that is a struct.
#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    pub numbers: Vec<Spanned<f64>>,
    pub is_bool: bool,
    pub min: Option<f64>,
    pub max: Option<f64>,
}

impl Param {
    pub fn resolve(&self) -> protocol::Param {
        let scalar = if self.is_bool { Scalar::Bool } else { Scalar::Float };
        let value = self.numbers.iter().map(|number| number.value).collect();
        protocol::Param { value, scalar, min: self.min, max: self.max }
    }
}

/// A number, a bool or a list of them; `{ value = …, min = …, max = … }`; or a table of members for a struct.
#[derive(Clone, Debug, Default, PartialEq, JsonSchema)]
pub struct Params(#[schemars(with = "Table<crate::Either<Ranged, serde_json::Value>>")] pub BTreeMap<String, Param>);

tables! {
    /// A value with the ends of its slider.
    pub struct Ranged checked by check {
        /// A number, or a list of them.
        #[schemars(with = "serde_json::Value")]
        pub value: Spanned<Value>,
        /// The slider's low end.
        pub min: Option<f64>,
        /// The slider's high end.
        pub max: Option<Spanned<f64>>,
    }
}

impl Ranged {
    fn check(&self, _: Span) -> Result<(), Fault> {
        match (self.min, self.max) {
            (Some(min), Some(max)) if *max <= min => Err(max.span.fault("`max` must be above `min`")),
            _ => Ok(()),
        }
    }
}

impl Params {
    /// Flattens structs and their arrays to names such as `lamps[1].power`.
    fn add(&mut self, name: String, value: &Spanned<Value>) -> Result<(), Fault> {
        let ranged = match &value.value {
            Value::Table(table) if is_ranged(table) => Ranged::read(value)?,
            Value::Table(table) => {
                return table.iter().try_for_each(|(key, member)| self.add(format!("{name}.{}", key.value), member));
            }
            Value::List(items) if items.iter().any(|item| matches!(item.value, Value::Table(_))) => {
                return items
                    .iter()
                    .enumerate()
                    .try_for_each(|(index, item)| self.add(format!("{name}[{index}]"), item));
            }
            _ => Ranged { value: value.clone(), min: None, max: None },
        };
        let numbers = ranged.value.numbers()?;
        if numbers.is_empty() {
            return Err(value.span.fault(format!("the parameter `{name}` has no numbers")));
        }
        let param =
            Param { numbers, is_bool: is_bool(&ranged.value), min: ranged.min, max: ranged.max.map(|max| *max) };
        match self.0.insert(name, param) {
            Some(_) => Err(value.span.fault("this parameter already has a value")),
            None => Ok(()),
        }
    }
}

/// A struct may have a member called `value`, or members called `min` and `max`, but not both.
fn is_ranged(table: &Table<Spanned<Value>>) -> bool {
    let has = |key| table.get(key).is_some();
    has("value") && (table.0.len() == 1 || has("min") || has("max"))
}

fn is_bool(value: &Value) -> bool {
    match value {
        Value::List(items) => items.iter().all(|item| is_bool(item)),
        other => matches!(other, Value::Bool(_)),
    }
}

impl Read for Params {
    fn expected() -> String {
        "a table".into()
    }

    fn try_read(value: &Spanned<Value>) -> Option<Result<Self, Fault>> {
        let Value::Table(table) = &value.value else { return None };
        let mut params = Self::default();
        Some(table.iter().try_for_each(|(name, value)| params.add(name.value.clone(), value)).map(|()| params))
    }

    fn absent() -> Option<Self> {
        Some(Self::default())
    }
}
