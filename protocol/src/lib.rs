//! What Reglow's daemon and viewers say to each other.
//!
//! Everything that a viewer draws is in a [`Snapshot`]. Large data sits in [`Blob`]s, named by their content, so that
//! it crosses the socket and reaches the GPU once. This crate holds types and the wire format. It reads no project
//! file, compiles nothing and needs no GPU.

mod binding;
mod blob;
mod builtin;
mod camera;
mod clip;
mod common_names;
mod diagnostic;
mod files;
mod formula;
mod identity;
mod image;
mod material;
mod model;
mod names;
pub mod net;
mod os_path;
mod program;
mod request;
mod sampling;
mod scene;
mod snapshot;
mod state;

pub use binding::*;
pub use blob::*;
pub use builtin::*;
pub use camera::*;
pub use clip::*;
pub use common_names::*;
pub use diagnostic::*;
pub use files::*;
pub use formula::*;
pub use identity::*;
pub use image::*;
pub use material::*;
pub use model::*;
pub use names::*;
pub use program::*;
pub use request::*;
pub use sampling::*;
pub use scene::*;
pub use snapshot::*;
pub use state::*;

/// The most bytes in one file or one decoded asset.
pub const MAX_ASSET_BYTES: u64 = 2 << 30;

/// The stack of every thread that handles a shader: glslang, naga and the drivers recurse as deep as its code nests. The
/// space is only reserved, and a page takes memory once it is touched.
pub const SHADER_STACK_BYTES: usize = 256 << 20;
