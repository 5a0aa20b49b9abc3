//! Project, effect and mesh files: their types, where each value was written, and their JSON Schemas.

mod document;
mod effect;
mod formula;
mod hierarchy;
mod mesh;
mod node;
mod params;
mod pass;
mod project;
mod read;
mod rewrite;
mod shapes;
mod state;
mod suggest;
mod uniform;
mod value;

pub use document::*;
pub use effect::*;
pub use formula::*;
pub use hierarchy::*;
pub use mesh::*;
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
