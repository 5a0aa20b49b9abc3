//! Names that survive edits, for assets and for the pieces of a scene, and where each piece is written.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{Diagnostic, Place};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub Arc<str>);

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(&self.0)
            }
        }
    )*};
}

ids! {
    /// Names a program across its versions: its effect's file, and how it is used.
    ProgramId
    /// Names an image across its versions: its file, or its place in a model.
    ImageId
    /// Names a model across its versions.
    ModelId
}

/// A node keeps its id when it is edited or moved, and when others are inserted before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NodeId(pub u64);

/// A pass keeps its id when it is edited or moved, and when others are inserted before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PassId(pub u64);

/// An effect is known by whatever uses it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum EffectId {
    Node(NodeId),
    /// The effect that a node puts on its model's material of this name.
    Material(NodeId, Arc<str>),
    Pass(PassId),
}

/// A piece of a scene that a message can be about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Item {
    Effect(EffectId),
    Pass(PassId),
    Target(String),
    Buffer(String),
    Param(String),
}

/// Something that a viewer's device cannot do, or does less well than it was asked to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Refusal {
    /// If there is an item, [`Places::locate`] gives the diagnostic that item's place.
    pub item: Option<Item>,
    pub diagnostic: Diagnostic,
}

impl Refusal {
    pub fn error(item: Item, message: impl Into<String>) -> Self {
        Self { item: Some(item), diagnostic: Diagnostic::error(Place::default(), message) }
    }
}

impl From<Diagnostic> for Refusal {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { item: None, diagnostic }
    }
}

/// Where the project asks for each item of a scene.
#[derive(Clone, Default)]
pub struct Places(Option<Arc<LazyLock<PlaceTable, FindPlaces>>>);

type PlaceTable = FxHashMap<Item, Place>;
type FindPlaces = Box<dyn FnOnce() -> PlaceTable + Send>;

/// Where things are written is no part of what a scene means.
impl PartialEq for Places {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::fmt::Debug for Places {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Places")
    }
}

impl Places {
    /// `find` runs when a place is first asked for.
    pub fn lazy(find: impl FnOnce() -> PlaceTable + Send + 'static) -> Self {
        Self(Some(Arc::new(LazyLock::new(Box::new(find)))))
    }

    pub fn of(&self, item: &Item) -> Place {
        self.0.as_ref().and_then(|table| table.get(item).cloned()).unwrap_or_default()
    }

    pub fn locate(&self, Refusal { item, diagnostic }: &Refusal) -> Diagnostic {
        let place = item.as_ref().map_or_else(|| diagnostic.place.clone(), |item| self.of(item));
        Diagnostic { place, ..diagnostic.clone() }
    }
}
