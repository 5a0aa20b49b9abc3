//! Turns shader files into linked, reflected programs that any backend of wgpu can run.
//!
//! It reads files only through the [`Files`](reglow_protocol::Files) that it is given. It knows nothing of projects, of
//! other tools' formats, or of a GPU.
//!
//! The way of a shader:
//!
//! 1. `loader` has `preprocess` expand its file and `shake` drop its unused functions.
//! 2. A `front_end` (`glsl` or `wgsl`, the only modules that know a language) makes a [`Unit`] of the text, and `entry`
//!    cuts that down to each entry point.
//! 3. `select` picks a program's stages, `link` joins them, and `reflect` binds and describes them.
//! 4. `assemble` puts the result together, with a `source_map` beside each stage's module.
//!
//! `emit` takes the chosen stages another way, for other engines: with the interface that their author wrote.

mod assemble;
mod cache;
mod cancel;
mod compiler;
mod emit;
mod entry;
mod front_end;
mod glsl;
mod language;
mod library;
mod limits;
mod link;
mod loader;
mod preprocess;
mod reflect;
mod select;
mod shake;
mod source_map;
mod spec;
mod stack;
mod uniformity;
mod unit;
mod wgsl;
mod wrapper;

pub use cancel::cancellable;
pub use compiler::{Compiler, Flattened};
pub use emit::{Emitted, EmittedBinding, EmittedStage, Target, TargetOptions, translate};
pub use glsl::serve_if_worker;
pub use language::{FileType, Holds};
pub use library::{BuiltinEffect, builtin_file, builtin_text, is_builtin, library_paths};
pub use preprocess::{Expanded, Module, Packages, Version, include_candidates, language};
pub use spec::{Compiled, PerStage, ProgramSpec, Usage};
pub use stack::spawn;
pub use unit::Unit;
pub use wgsl::WrittenBinding;
pub use wrapper::{INFERRED_SAMPLER, Wrapper};
