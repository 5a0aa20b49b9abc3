//! Shader source to checked modules.
//!
//! [`preprocess`] expands a file, [`wgsl`] or [`glsl`] makes a [`Unit`] of it, and [`entry`] cuts that down to what one
//! entry point uses. [`select`] picks a program's stages, [`link`] joins them, and [`reflect`] binds and describes them.

mod assemble;
mod cache;
mod compiler;
mod entry;
mod front;
mod glsl;
mod library;
mod link;
mod preprocess;
mod reflect;
mod select;
mod spec;
mod tokens;
mod translate;
mod unit;
mod wgsl;

pub use compiler::{Compiler, Flattened};
pub use glsl::serve_if_worker;
pub use library::{BuiltinEffect, builtin_file, builtin_text, is_builtin, library_paths};
pub use preprocess::{Expanded, Version, language};
pub use spec::{Compiled, PerStage, ProgramSpec, Usage};
pub use translate::{Target, translate};
pub use unit::Unit;
pub use wgsl::WrittenBinding;
