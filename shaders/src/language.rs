//! The one table of shader file extensions.

use naga::ShaderStage;
use reglow_protocol::{FileName, Language};

/// What a file's extension says about the stages in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    Stage(ShaderStage),
    /// Only the text can tell. Libraries have these extensions too.
    Anything,
    /// A geometry or tessellation stage, which WebGPU does not have.
    UnsupportedStage,
}

/// What a shader file's name says about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileType {
    pub language: Language,
    pub holds: Holds,
}

/// The first row that fits counts.
const EXTENSIONS: [(&[&str], Language, Holds); 6] = [
    (
        &[".vert", ".vs", ".vsh", ".vert.glsl", ".vs.glsl", ".vsh.glsl"],
        Language::Glsl,
        Holds::Stage(ShaderStage::Vertex),
    ),
    (
        &[".frag", ".fs", ".fsh", ".frag.glsl", ".fs.glsl", ".fsh.glsl"],
        Language::Glsl,
        Holds::Stage(ShaderStage::Fragment),
    ),
    (&[".comp", ".comp.glsl"], Language::Glsl, Holds::Stage(ShaderStage::Compute)),
    (
        &[".geom", ".gs", ".tesc", ".tese", ".geom.glsl", ".tesc.glsl", ".tese.glsl"],
        Language::Glsl,
        Holds::UnsupportedStage,
    ),
    (&[".glsl"], Language::Glsl, Holds::Anything),
    (&[".wgsl", ".wesl"], Language::Wgsl, Holds::Anything),
];

impl FileType {
    /// `None` for a name that no shader has by custom.
    pub fn of(file: &FileName) -> Option<Self> {
        let mut rows = EXTENSIONS.into_iter();
        let (_, language, holds) = rows.find(|(extensions, ..)| extensions.iter().any(|end| file.ends_with(end)))?;
        Some(Self { language, holds })
    }

    pub fn is_vertex_stage(self) -> bool {
        self.holds == Holds::Stage(ShaderStage::Vertex)
    }

    /// Every extension, with its dot.
    pub fn extensions() -> impl Iterator<Item = &'static str> {
        EXTENSIONS.into_iter().flat_map(|(extensions, ..)| extensions.iter().copied())
    }
}
