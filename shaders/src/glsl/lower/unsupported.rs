//! The one way in which lowering fails.

/// Valid GLSL that WebGPU has no way to run.
#[derive(Debug, Default)]
pub struct Unsupported {
    /// Such as "an atomic counter".
    pub what: String,
    pub hint: Option<&'static str>,
    pub line: Option<u32>,
    /// A word of the source to point at.
    pub word: Option<String>,
}

impl Unsupported {
    pub(super) fn new(what: impl Into<String>) -> Self {
        Self { what: what.into(), ..Self::default() }
    }

    pub(super) fn at(self, word: impl Into<String>) -> Self {
        Self { word: Some(word.into()), ..self }
    }

    pub(super) fn hint(self, hint: &'static str) -> Self {
        Self { hint: Some(hint), ..self }
    }
}

pub(super) type Result<T> = std::result::Result<T, Unsupported>;
