//! What is asked of the compiler, and what it gives back.

use std::collections::BTreeMap;
use std::sync::Arc;

use reglow_protocol::{FileName, Place, Program, Semantic};

use crate::Wrapper;

/// What a program is drawn on, which decides the vertex stage that a lone fragment shader gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Usage {
    /// Compute if the files hold only that, a mesh if their vertex stage reads attributes, and otherwise full screen.
    #[default]
    Any,
    /// A full-screen pass, or compute if the files hold only that.
    FullScreen,
    Mesh,
    /// Vertices without attributes, which need a vertex stage of the user's own.
    Vertices,
    Compute,
}

/// One value for each stage, where there is one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct PerStage<T> {
    pub vertex: Option<T>,
    pub fragment: Option<T>,
    pub compute: Option<T>,
}

/// Everything that decides a program, except the content of its files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ProgramSpec {
    /// The file for every stage that `files` leaves out. See also [`BuiltinEffect::file`](crate::BuiltinEffect::file).
    pub shader: Option<FileName>,
    pub files: PerStage<FileName>,
    pub usage: Usage,
    /// Function names, for WGSL files that have several entry points for a stage.
    pub entries: PerStage<String>,
    /// Macros, and the values of WGSL overrides, as source text: `4`, `0.5`, `true`.
    pub defines: BTreeMap<String, String>,
    /// The mesh's data for vertex inputs of these names.
    pub attributes: BTreeMap<String, Semantic>,
    pub include_dirs: Vec<FileName>,
    /// Files pasted above each stage in their language.
    pub common: Vec<FileName>,
    /// What goes around a stage's file, by that file's name.
    pub wrappers: BTreeMap<FileName, Wrapper>,
    /// Texts that are read in place of the disk's files of these names: the parts of a file that holds several.
    pub texts: BTreeMap<FileName, Arc<str>>,
    /// Whether the program may read no file from the disk, because it is a stranger's and complete in `texts`.
    pub is_self_contained: bool,
}

impl ProgramSpec {
    /// The file that an error is put on if it has no better place.
    pub(crate) fn main_file(&self) -> FileName {
        let files = [&self.files.fragment, &self.shader, &self.files.compute, &self.files.vertex];
        files.into_iter().flatten().next().cloned().unwrap_or_default()
    }
}

/// A program, and what its importer needs to know beside it.
#[derive(Clone, Debug, PartialEq)]
pub struct Compiled {
    pub program: Program,
    /// What the program turned out to be for, which is never [`Usage::Any`].
    pub usage: Usage,
    /// Whether the vertex stage is the user's.
    pub own_vertex: bool,
    /// Uniforms, textures and buffers that are declared but never used, by their flattened names. Of an array of
    /// structs, every item is listed.
    pub unused: Vec<String>,
    /// Where each uniform, texture, buffer and vertex input of `program` is declared, by its name there.
    pub declarations: BTreeMap<String, Place>,
}
