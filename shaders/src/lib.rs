//! Shader source to checked modules.
