//! What the words of a recording mean.

use std::ops::Range;

use naga::{ArraySize, ScalarKind, Type, TypeInner, UniqueArena};
use serde::{Deserialize, Serialize};

/// The type of a recorded value. Each number takes one word, in the order of the items and members.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    Float,
    Int,
    Uint,
    Bool,
    /// A vector, the columns of a matrix, or an array.
    List(Box<Shape>, u32),
    Struct(Vec<(String, Shape)>),
}

impl Shape {
    /// `None` for what has no numbers, no fixed length, or integers wider than a word.
    pub(super) fn of(ty: &TypeInner, types: &UniqueArena<Type>) -> Option<Self> {
        let list = |length| Some(Self::List(Self::of(ty.component_type(0)?.inner_with(types), types)?.into(), length));
        match *ty {
            TypeInner::Scalar(scalar) => match scalar.kind {
                ScalarKind::Float => Some(Self::Float),
                ScalarKind::Bool => Some(Self::Bool),
                ScalarKind::Sint if scalar.width <= 4 => Some(Self::Int),
                ScalarKind::Uint if scalar.width <= 4 => Some(Self::Uint),
                _ => None,
            },
            TypeInner::Vector { size, .. } | TypeInner::Matrix { columns: size, .. } => list(size.into()),
            TypeInner::Array { size: ArraySize::Constant(length), .. } => list(length.get()),
            TypeInner::Struct { ref members, .. } => {
                let members = members.iter().map(|member| {
                    Some((member.name.clone().unwrap_or_default(), Self::of(&types[member.ty].inner, types)?))
                });
                members.collect::<Option<_>>().map(Self::Struct)
            }
            _ => None,
        }
    }

    pub fn words(&self) -> u32 {
        match self {
            Self::List(item, length) => item.words().saturating_mul(*length),
            Self::Struct(members) => members.iter().map(|(_, member)| member.words()).fold(0, u32::saturating_add),
            _ => 1,
        }
    }
}

/// Why a value has a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Local,
    /// A variable outside any function, or a buffer or an image.
    Global,
    /// A parameter, as its function starts. A later write to it is [`Self::Local`].
    Parameter,
    Return,
}

/// A place in the user's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    pub code_line: u32,
    /// An index into [`Layout::functions`].
    pub function: u32,
    /// The innermost loop of that function around it, as an index into [`Layout::loops`].
    pub in_loop: Option<u32>,
    /// Whether it is in that loop's condition or increment, which lead up to a turn.
    pub in_header: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum SiteKind {
    /// Its words are one `i32` for each `{}` in `name`, as in `cells[{}].mass`, and then the value.
    Write { name: String, role: Role, shape: Shape },
    /// A call of the function with this index.
    Call(u32),
    /// The start of the body of the innermost loop.
    Turn,
}

/// Something that is recorded each time that it runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Site {
    pub location: Location,
    pub kind: SiteKind,
}

impl Site {
    pub fn words(&self) -> u32 {
        match &self.kind {
            SiteKind::Write { name, shape, .. } => name.matches("{}").count() as u32 + shape.words(),
            SiteKind::Call(_) | SiteKind::Turn => 0,
        }
    }
}

/// The number that stands for `{}` in the message of a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Detail {
    None,
    Float,
    Int,
}

/// An operation that can make a NaN or an infinity, or whose result can be undefined.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub location: Location,
    pub message: String,
    pub detail: Detail,
    /// How many steps of its run come before it.
    pub steps_before: u32,
}

/// The tables that a recording points into.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub functions: Vec<String>,
    pub loops: Vec<Location>,
    pub sites: Vec<Site>,
    /// A run is a range of sites with no branch or call between them. It is recorded as one: its index, the words of
    /// its sites, and zeros up to the end of a row.
    pub runs: Vec<Range<u32>>,
    pub checks: Vec<Check>,
}
