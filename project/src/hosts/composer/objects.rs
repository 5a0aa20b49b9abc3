//! The objects of an `.rca` file, and their properties.
//!
//! Composer wraps most values in a table with their type and annotations, and has renamed properties between releases.

use reglow_config::{Fault, Span, Spanned, Value};
use rustc_hash::FxHashMap;

use crate::hosts::values::{list_at, string_at};

/// The oldest format that is read, that of Composer 1.0 and a little before.
const OLDEST_VERSION: f64 = 34.0;

/// A property's value, without its wrappers.
#[derive(Clone, Copy)]
pub struct Property<'a>(pub &'a Spanned<Value>);

impl<'a> Property<'a> {
    fn unwrap(value: &'a Spanned<Value>) -> Self {
        Self(value.get("value").unwrap_or(value))
    }

    fn members(self) -> &'a Spanned<Value> {
        self.0.get("properties").unwrap_or(self.0)
    }

    pub fn span(self) -> Span {
        self.0.span
    }

    pub fn get(self, name: &str) -> Option<Self> {
        self.members().get(name).map(Self::unwrap)
    }

    /// The members of a table, in Composer's order.
    pub fn entries(self) -> Vec<(&'a Spanned<String>, Self)> {
        let Value::Table(table) = &self.members().value else { return Vec::new() };
        let order = list_at(self.0, "order").iter().filter_map(|name| Self(name).text());
        let order: FxHashMap<_, usize> = order.zip(0..).collect();
        // An empty table has no `properties`, and so shows its wrapper.
        let members = table.iter().filter(|(name, _)| !["typeName", "annotations"].contains(&name.as_str()));
        let mut entries = Vec::from_iter(members.map(|(name, value)| (name, Self::unwrap(value))));
        entries.sort_by_key(|(name, _)| order.get(name.as_str()).copied());
        entries
    }

    pub fn items(self) -> Vec<Self> {
        match &self.members().value {
            Value::List(items) => items.iter().map(Self::unwrap).collect(),
            _ => self.entries().into_iter().map(|(_, item)| item).collect(),
        }
    }

    pub fn text(self) -> Option<&'a str> {
        match &self.0.value {
            Value::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn number(self, name: &str) -> Option<f64> {
        self.get(name)?.0.number()
    }

    pub fn is_on(self, name: &str) -> bool {
        self.number(name).is_some_and(|number| number != 0.0)
    }

    pub fn is_off(self, name: &str) -> bool {
        self.number(name) == Some(0.0)
    }

    /// The word that an enumeration's number stands for. A word that is "" means that the feature is off.
    pub fn choice(self, name: &str, words: &[&'static str]) -> Result<Option<&'static str>, Fault> {
        let (Some(property), Some(number)) = (self.get(name), self.number(name)) else { return Ok(None) };
        let word = words.get(number as usize).filter(|_| number >= 0.0);
        let word = word.ok_or_else(|| property.span().fault(format!("Reglow does not know the `{name}` {number}")))?;
        Ok(Some(*word).filter(|word| !word.is_empty()))
    }

    /// The parts of a vector, from `x` on.
    pub fn vector<const N: usize>(self, name: &str) -> Option<[f32; N]> {
        let vector = self.get(name)?;
        Some(std::array::from_fn(|axis| vector.number(["x", "y", "z", "w"][axis]).unwrap_or(0.0) as f32))
    }

    /// The strings of a list.
    pub fn texts(self, name: &str) -> Vec<&'a str> {
        self.get(name).map(Self::items).unwrap_or_default().into_iter().filter_map(Self::text).collect()
    }
}

#[derive(Clone, Copy)]
pub struct Object<'a> {
    /// Its place among the file's objects.
    pub index: usize,
    pub kind: &'a str,
    pub name: &'a str,
    /// The project file that its paths are relative to, if it is a copy of another project's object.
    pub home: Option<&'a str>,
    properties: Property<'a>,
}

impl<'a> std::ops::Deref for Object<'a> {
    type Target = Property<'a>;

    fn deref(&self) -> &Property<'a> {
        &self.properties
    }
}

impl<'a> Object<'a> {
    /// The table that holds a mesh node's material, and its own copy of the material's settings.
    pub fn material_slot(&self) -> Option<Property<'a>> {
        self.get("materials")?.items().into_iter().next()
    }

    pub fn fault(&self, problem: &str) -> Fault {
        let span = self.get("objectName").map_or(self.span(), Property::span);
        span.fault(format!("the {} `{}` {problem}", self.kind, self.name))
    }
}

pub struct Objects<'a> {
    pub all: Vec<Object<'a>>,
    by_id: FxHashMap<&'a str, usize>,
}

impl<'a> Objects<'a> {
    pub fn read(root: &'a Spanned<Value>) -> Result<Self, Fault> {
        let (Some(version), Some(_)) = (Property(root).number("fileVersion"), root.get("instances")) else {
            return Err(root.span.fault("this is no Ramses Composer project: it lacks `fileVersion` or `instances`"));
        };
        if version < OLDEST_VERSION {
            return Err(root
                .span
                .fault(format!("this file has version {version}; save it with Composer 1.0 or later")));
        }
        let object = |(index, instance): (usize, &'a Spanned<Value>)| {
            let (Some(kind), Some(properties)) = (string_at(instance, "typeName"), instance.get("properties")) else {
                return Err(instance.span.fault("this object lacks its `typeName` or its `properties`"));
            };
            let project = list_at(instance, "annotations").iter().find_map(|it| Property(it).get("projectID")?.text());
            let home = project.and_then(|id| string_at(root.get("externalProjects")?.get(id)?, "path"));
            let name = Property(properties).get("objectName").and_then(Property::text).unwrap_or(kind);
            Ok(Object { index, kind, name, home, properties: Property(properties) })
        };
        let all: Vec<_> = list_at(root, "instances").iter().enumerate().map(object).collect::<Result<_, _>>()?;
        let by_id = all.iter().filter_map(|object| Some((object.get("objectID")?.text()?, object.index))).collect();
        Ok(Self { all, by_id })
    }

    pub fn of_kind(&self, kind: &str) -> impl Iterator<Item = Object<'a>> {
        self.all.iter().filter(move |object| object.kind == kind).copied()
    }

    pub fn with_id(&self, id: Property) -> Option<Object<'a>> {
        Some(self.all[*self.by_id.get(id.text()?)?])
    }

    /// The object that a property refers to.
    pub fn at(&self, owner: Property, name: &str) -> Option<Object<'a>> {
        self.with_id(owner.get(name)?)
    }

    /// The objects in a list such as `layers`, which older files hold as `layer0`, `layer1`…
    pub fn listed(&self, owner: Property, list: &str, old_stems: &[&str]) -> Vec<Object<'a>> {
        let numbered = old_stems.iter().flat_map(|stem| (0..8).filter_map(move |at| owner.get(&format!("{stem}{at}"))));
        let listed = owner.get(list).map(Property::items).unwrap_or_default();
        listed.into_iter().chain(numbered).filter_map(|id| self.with_id(id)).collect()
    }
}
