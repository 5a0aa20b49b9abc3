//! Includes, macros and conditions, for both languages.

mod expanded;

pub use expanded::{Expanded, Version};
