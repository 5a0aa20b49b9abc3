//! Project, effect and mesh files: their types, where each value was written, and their JSON Schemas.
//!
//! A [`Text`] is a file's characters, a [`Value`] is untyped TOML with [`Span`]s into them, and a [`Document`] is a text
//! with the typed value that was read from it. A [`Fault`] is a message at a span, which the text makes a diagnostic of.
//! This crate checks what one file can tell. It opens no other file and knows no shader: that is `reglow-project`'s job.

mod buffer;
mod document;
mod effect;
mod formula;
mod hierarchy;
mod light;
mod mesh;
mod midi;
mod node;
mod params;
mod pass;
mod project;
mod read;
mod rewrite;
mod sections;
mod shapes;
mod state;
mod suggest;
mod uniform;
mod value;

pub use buffer::*;
pub use document::*;
pub use effect::*;
pub use formula::*;
pub use hierarchy::*;
pub use light::*;
pub use mesh::*;
pub use midi::Midi;
pub use node::*;
pub use params::*;
pub use pass::*;
pub use project::*;
pub use read::Read;
pub use rewrite::*;
pub use shapes::*;
pub use state::*;
pub use suggest::*;
pub use uniform::*;
pub use value::*;
