//! Shaders and their includes.
