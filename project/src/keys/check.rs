//! What the scene asks to have checked, once a whole program, model or image is there.

use reglow_protocol::{FileName, Place, Semantic};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unset {
    Uniform,
    Texture,
    Buffer,
}

/// Something that a program reads and nothing supplies.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct UnsetName {
    pub name: String,
    pub kind: Unset,
    /// The label of an effect that leaves it so.
    pub user: String,
    /// A value that would probably mend it, as the project would write it.
    pub cure: Option<String>,
}

/// The primitives that an effect draws, by their materials' names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Coverage {
    Only(String),
    Except(Vec<String>),
}

/// Something that the project asks of a model.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Demand {
    AnimationNamed(String),
    AnimationAt(usize),
    Material(String),
    Variant(String),
    Primitive(usize),
    /// Normals, which are computed if the model lacks them.
    Normals,
    /// Tangents, which are computed if the model lacks them.
    Tangents,
    /// Whatever a program reads that has not compiled yet.
    Unknown,
    Attribute {
        name: String,
        semantic: Semantic,
        coverage: Coverage,
    },
    Joints {
        uniform: String,
        items: u32,
        coverage: Coverage,
    },
}

/// Images that make one cube map or array texture.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Stack {
    pub files: Vec<FileName>,
    pub is_cube: bool,
    pub place: Place,
}
