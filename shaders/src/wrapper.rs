//! Code that another tool puts around a shader before it compiles it.

use crate::Version;

/// The type of a prelude's sampler whose dimension the code decides: a cube if it is sampled with a direction.
pub const INFERRED_SAMPLER: &str = "reglow_sampler";

/// What surrounds one of a program's files. Both texts go through the preprocessor with it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Wrapper {
    /// Comes after the defines and before the common files. A line that declares one global variable is left out if
    /// the user's code declares that name too.
    pub prelude: String,
    /// Comes last. It is left out if the user's code has a `main`.
    pub epilogue: String,
    /// The error for a function that the epilogue calls and the user's code does not have in that form.
    pub entry_error: Option<String>,
    /// The version that a GLSL file without `#version` is tried in first.
    pub version: Option<Version>,
    /// Directives that the other tool reads and the compiler passes over, by the start of their names.
    pub directives: Vec<&'static str>,
    /// A directive of the form `#directive NAME TYPE` that declares a WGSL variable, and what that declaration starts with.
    pub declaring: Option<(&'static str, &'static str)>,
    /// WGSL has no strings. These literals, with their quotes, stand for the code that the other tool puts in their place.
    pub strings: Vec<(String, String)>,
    /// Whether the code may be in the WGSL of 2022, which had `@stage(compute)`, `type`, and `let` outside functions.
    pub is_early_wgsl: bool,
    /// Whether exported source leaves out the prelude and the epilogue, since its readers add their own.
    pub is_left_out_of_exports: bool,
}
