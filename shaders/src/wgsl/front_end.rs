//! WGSL as the rest of the compiler sees it.

use naga::ShaderStage;
use reglow_protocol::{Conventions, Diagnostic, Language, Outcome};

use crate::entry::Entry;
use crate::front_end::{FrontEnd, Varyings};
use crate::{Expanded, Unit, WrittenBinding};

pub(crate) struct Wgsl;

impl FrontEnd for Wgsl {
    fn language(&self) -> Language {
        Language::Wgsl
    }

    fn conventions(&self) -> Conventions {
        Conventions::WEBGPU
    }

    fn stage_rule(&self) -> Option<fn(&str) -> ShaderStage> {
        None
    }

    fn compile(&self, source: &Expanded, _: Option<ShaderStage>) -> Outcome<Vec<Entry>> {
        super::compile(source).into()
    }

    fn as_declared(&self, source: &Expanded, stage: ShaderStage, entry: &str) -> Outcome<Unit> {
        super::as_declared(source, stage, entry).into()
    }

    fn library_ending(&self, _: &str) -> Option<&'static str> {
        None
    }

    fn written_bindings(&self, source: &Expanded) -> Result<Vec<WrittenBinding>, Diagnostic> {
        super::written_bindings(source)
    }

    fn varyings(&self) -> Varyings {
        Varyings::ByLocation
    }

    fn varying_meaning<'a>(&self, name: &'a str) -> &'a str {
        name.trim_start_matches("v_").trim_start_matches("world_")
    }
}
