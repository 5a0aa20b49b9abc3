//! The limits that stop a shader from expanding without end.

pub(super) const MAX_INCLUDE_DEPTH: usize = 64;

/// For macros within macros, and for brackets in a condition.
pub(super) const MAX_NESTING: usize = 128;

pub(super) const MAX_SOURCE_BYTES: usize = 16 << 20;
pub(super) const TOO_LONG: &str = "the shader expands past the limit of 16 MiB";
