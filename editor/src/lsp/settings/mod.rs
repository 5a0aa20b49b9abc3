//! Answers what the JSON Schemas of project and effect files cannot: questions about paths, and about names in shaders.

mod cursor;
mod items;
mod uniforms;

pub use self::cursor::{SettingsCursor, UniformKey};
pub use self::uniforms::uniform_keys;
