//! From the user's files to a scene and its resources.
//!
//! `keys` names what there is to build, `jobs` and `scene` build it, and [`Importer`] hands both to the graph. `bind`
//! checks a file's values against a shader's uniforms, `hosts` reads other tools' files, and `save` writes values back.
//! This crate is not for watching files, running threads or drawing. Apart from Save, it reads only through the graph.
//!
//! ```text
//! Scene ─needs→ Project, Effect, Hosted, Interface ─needs→ Program ─needs→ Spec ─needs→ Effect, SharedOptions, Hosted
//!       ─wants→ Image, Asset ─needs→ Load ─wants→ Image, Asset
//!       ─wants→ Unset, Demands, Stack
//! ```
//!
//! The scene needs only what is small and seldom changes, so an edit of a shader's code, an image or a model stops
//! short of it, and it never waits for a decoder.

mod bind;
mod built;
mod defaults;
mod files;
pub mod hosts;
mod identity;
mod importer;
mod input;
mod jobs;
mod keys;
mod labels;
mod save;
mod scene;
mod sequence;

pub use built::{BuiltEffect, effects, packed};
pub use files::FileKind;
pub use importer::Importer;
pub use input::{BuildOptions, Input, Scope};
pub use keys::interface::Shape;
pub use keys::{Key, Value};
pub use save::save_knobs;
pub use save::settings::{save_camera, save_midi};
