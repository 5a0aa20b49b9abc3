//! Shader source to checked modules.
//!
//! `preprocess` expands a file, `shake` drops its unused functions, `wgsl` or `glsl` makes a [`Unit`] of it, and
//! `entry` cuts that down to one entry point. `select` picks a program's stages, `link` joins them, `reflect` binds and
//! describes them, and `assemble` puts the result together.

mod assemble;
mod cache;
mod cancel;
mod compiler;
mod entry;
mod front;
mod glsl;
mod language;
mod library;
mod link;
mod preprocess;
mod reflect;
mod select;
mod shake;
mod spec;
mod stack;
mod tokens;
mod translate;
mod unit;
mod wgsl;
mod wrapper;

pub use cancel::cancellable;
pub use compiler::{Compiler, Flattened};
pub use glsl::serve_if_worker;
pub use language::{FileType, Holds};
pub use library::{BuiltinEffect, builtin_file, builtin_text, is_builtin, library_paths};
pub use preprocess::{Expanded, Version, language};
pub use spec::{Compiled, PerStage, ProgramSpec, Usage};
pub use stack::spawn;
pub use translate::{Target, translate};
pub use unit::Unit;
pub use wgsl::WrittenBinding;
pub use wrapper::{INFERRED_SAMPLER, Wrapper};
