//! Shader source to checked modules: includes, GLSL, WGSL, linking and reflection.

mod glsl;
mod library;
mod preprocess;
mod spec;
mod unit;

pub use glsl::serve_if_worker;
pub use library::{BuiltinEffect, builtin_text, is_builtin, library_paths};
pub use preprocess::{Expanded, Version};
pub use spec::{Compiled, PerStage, ProgramSpec, Usage};
pub use unit::Unit;
