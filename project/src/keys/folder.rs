//! What is known of a folder that has no project file.

use std::collections::BTreeSet;

use reglow_protocol::FileName;

/// What to show and to check.
#[derive(Debug, Default, PartialEq)]
pub struct Latest {
    /// As loose files.
    pub shown: Vec<FileName>,
    /// Every effect, shader, model and image that is no part of another, if every file is to be built.
    pub all: Vec<FileName>,
}

/// What a shader or an effect is made of.
#[derive(Debug, Default, PartialEq)]
pub struct Outline {
    /// Whether it can be shown, as opposed to being included.
    pub is_program: bool,
    /// Whether it is GLSL that holds a vertex stage and no other.
    pub is_vertex_stage: bool,
    /// The shaders of an effect, or everything that a shader includes.
    pub parts: BTreeSet<FileName>,
}
