//! Answers questions about a GLSL or WGSL file, from the syntax layer.

pub mod colors;
pub mod completion;
mod cursor;
mod describe;
pub mod hover;
pub mod references;
pub mod signature;
mod supplied;
pub mod symbols;

pub use self::cursor::ShaderCursor;
