//! The boundary behind which a language is known.

use naga::ShaderStage;
use reglow_protocol::{Conventions, Diagnostic, FileName, Language, Outcome};

use crate::entry::Entry;
use crate::glsl::Glsl;
use crate::wgsl::Wgsl;
use crate::{Expanded, Unit, WrittenBinding, language};

/// How a language tells which output of a vertex stage feeds an input of a fragment stage.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Varyings {
    /// By name, unless the user gave both a location.
    ByName,
    /// By the location that each must have.
    ByLocation,
}

/// Turns preprocessed text of one language into modules, and answers what the later steps must know of the language.
pub(crate) trait FrontEnd: Sync {
    fn language(&self) -> Language;

    fn conventions(&self) -> Conventions;

    /// Some languages compile one stage at a time, and have a rule that tells from a text which stage it is. In the
    /// others each entry point states its stage, so a file may hold several, and two files may be joined.
    fn stage_rule(&self) -> Option<fn(&str) -> ShaderStage>;

    /// `stage` is given exactly if there is a [`Self::stage_rule`].
    fn compile(&self, source: &Expanded, stage: Option<ShaderStage>) -> Outcome<Vec<Entry>>;

    /// One entry point for another engine: with every resource and port that the text declares, where it puts them.
    fn as_declared(&self, source: &Expanded, stage: ShaderStage, entry: &str) -> Outcome<Unit>;

    /// What must follow a text for it to compile, if it is a library.
    fn library_ending(&self, text: &str) -> Option<&'static str>;

    /// The groups and bindings that another engine finds in the text.
    fn written_bindings(&self, source: &Expanded) -> Result<Vec<WrittenBinding>, Diagnostic>;

    fn varyings(&self) -> Varyings;

    /// Whether a flat varying has the value of a primitive's last vertex, and not of its first.
    fn flat_from_last_vertex(&self) -> bool {
        false
    }

    /// What a fragment input of this name asks of a built-in vertex stage, such as `normal` for `v_normal`.
    fn varying_meaning<'a>(&self, name: &'a str) -> &'a str;
}

pub(crate) fn front_end(file: &FileName) -> &'static dyn FrontEnd {
    match language(file) {
        Language::Glsl => &Glsl,
        Language::Wgsl => &Wgsl,
    }
}
