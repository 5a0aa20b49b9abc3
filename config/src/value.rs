//! TOML values that know where they were written.

use std::hash::{Hash, Hasher};
use std::ops::{Deref, Range};
use std::sync::Arc;

use toml::de::{DeTable, DeValue};

/// Names a stretch of a file that is parsed by itself. The default one is the whole file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SectionId(pub(crate) u64);

/// A range of bytes in a file. It counts from the start of its section, so it stays true while other sections are
/// edited. [`Text::range`](crate::Text::range) says where it is now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub(crate) section: SectionId,
    pub(crate) start: usize,
    pub(crate) end: usize,
}

impl Span {
    pub fn fault(self, message: impl Into<String>) -> Fault {
        Fault { span: self, message: message.into() }
    }
}

impl From<Range<usize>> for Span {
    fn from(Range { start, end }: Range<usize>) -> Self {
        Self { section: SectionId::default(), start, end }
    }
}

/// Something wrong in a file. [`Text::error`](crate::Text::error) makes a diagnostic of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub span: Span,
    pub message: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spanned<T> {
    pub span: Span,
    pub value: T,
}

/// A value that no file holds.
impl<T> From<T> for Spanned<T> {
    fn from(value: T) -> Self {
        Self { span: Span::default(), value }
    }
}

impl<T> Deref for Spanned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

/// A value that versions of a document have in common while its text is left alone.
#[derive(Clone, Debug, PartialEq)]
pub struct Shared<T>(pub Arc<Spanned<T>>);

impl<T> From<T> for Shared<T> {
    fn from(value: T) -> Self {
        Spanned::from(value).into()
    }
}

impl<T> From<Spanned<T>> for Shared<T> {
    fn from(value: Spanned<T>) -> Self {
        Self(Arc::new(value))
    }
}

impl<T> Deref for Shared<T> {
    type Target = Spanned<T>;

    fn deref(&self) -> &Spanned<T> {
        &self.0
    }
}

/// A table whose keys are the user's own, in file order.
#[derive(Clone, Debug, PartialEq)]
pub struct Table<T>(pub Vec<(Spanned<String>, T)>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Table<T> {
    pub fn get(&self, key: &str) -> Option<&T> {
        self.0.iter().find(|(name, _)| name.value == key).map(|(_, value)| value)
    }

    pub fn iter(&self) -> impl Iterator<Item = &(Spanned<String>, T)> + Clone {
        self.0.iter()
    }
}

impl<T> FromIterator<(String, T)> for Table<T> {
    fn from_iter<I: IntoIterator<Item = (String, T)>>(entries: I) -> Self {
        Self(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }
}

/// Every number fits a 32-bit float.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    Integer(i64),
    Float(f64),
    String(String),
    List(Vec<Spanned<Value>>),
    Table(Table<Spanned<Value>>),
}

/// The hash leaves out where things are written.
impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::String(text) => text.hash(state),
            Self::List(items) => items.iter().for_each(|item| item.value.hash(state)),
            Self::Table(table) => table.iter().for_each(|(key, item)| (&key.value, &item.value).hash(state)),
            number => number.number().map(f64::to_bits).hash(state),
        }
    }
}

impl Value {
    /// How a message refers to it.
    pub fn describe(&self) -> String {
        match self {
            Self::Bool(value) => format!("`{value}`"),
            Self::Integer(value) => format!("`{value}`"),
            Self::Float(value) => format!("`{value:?}`"),
            Self::String(value) => format!("{value:?}"),
            Self::List(items) => format!("a list of {}", items.len()),
            Self::Table(_) => "a table".into(),
        }
    }

    /// A number, or a bool as 0 or 1.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Bool(value) => Some(f64::from(value)),
            Self::Integer(value) => Some(value as f64),
            Self::Float(value) => Some(value),
            _ => None,
        }
    }

    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Self::Bool(value) => (*value).into(),
            Self::Integer(value) => (*value).into(),
            Self::Float(value) => (*value).into(),
            Self::String(value) => value.as_str().into(),
            Self::List(items) => items.iter().map(|item| item.to_json()).collect(),
            Self::Table(table) => table.iter().map(|(key, value)| (key.as_str(), value.to_json())).collect(),
        }
    }

    /// The value under `key`, if this is a table.
    pub fn get(&self, key: &str) -> Option<&Spanned<Value>> {
        match self {
            Self::Table(table) => table.get(key),
            _ => None,
        }
    }
}

impl Spanned<Value> {
    /// The numbers and bools of a value or of nested lists, in order.
    pub fn numbers(&self) -> Result<Vec<Spanned<f64>>, Fault> {
        match &self.value {
            Value::List(items) => Ok(items.iter().map(Self::numbers).collect::<Result<Vec<_>, _>>()?.concat()),
            other => {
                let value = other.number().ok_or_else(|| self.unexpected("a number, `true` or `false`"))?;
                Ok(vec![Spanned { span: self.span, value }])
            }
        }
    }

    pub fn unexpected(&self, expected: &str) -> Fault {
        self.span.fault(format!("expected {expected}, found {}", self.describe()))
    }

    /// Parses TOML. `locate` makes a span of a range of `text`.
    pub(crate) fn parse(text: &str, locate: &dyn Fn(Range<usize>) -> Span) -> Result<Self, Fault> {
        let table = DeTable::parse(text).map_err(|it| locate(it.span().unwrap_or_default()).fault(it.message()))?;
        Self::from_toml(Span::default(), DeValue::Table(table.into_inner()), locate)
    }

    fn from_toml(span: Span, toml: DeValue, locate: &dyn Fn(Range<usize>) -> Span) -> Result<Self, Fault> {
        let nested = |toml: toml::Spanned<DeValue>| Self::from_toml(locate(toml.span()), toml.into_inner(), locate);
        let value = match toml {
            DeValue::Boolean(value) => Value::Bool(value),
            DeValue::String(value) => Value::String(value.into_owned()),
            DeValue::Integer(text) => Value::Integer(
                i64::from_str_radix(text.as_str(), text.radix())
                    .map_err(|_| span.fault(format!("`{text}` is too large for a whole number")))?,
            ),
            DeValue::Float(text) => Value::Float(
                (text.as_str().parse().ok().filter(|&number: &f64| (number as f32).is_finite()))
                    .ok_or_else(|| span.fault(format!("`{text}` is not a finite 32-bit number")))?,
            ),
            DeValue::Datetime(_) => return Err(span.fault("no key takes a date; put text in quotes")),
            DeValue::Array(items) => Value::List(items.into_iter().map(nested).collect::<Result<_, _>>()?),
            DeValue::Table(table) => {
                let entries = table.into_iter().map(|(key, value)| {
                    Ok((Spanned { span: locate(key.span()), value: key.into_inner().into_owned() }, nested(value)?))
                });
                Value::Table(Table(entries.collect::<Result<_, Fault>>()?))
            }
        };
        Ok(Self { span, value })
    }
}
