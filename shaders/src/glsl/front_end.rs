//! GLSL as the rest of the compiler sees it.

use naga::ShaderStage;
use reglow_protocol::{Conventions, Diagnostic, Language, Outcome};
use reglow_syntax::entry_stages;

use crate::entry::{Entry, Prepared};
use crate::front_end::{FrontEnd, Varyings};
use crate::{Expanded, Unit, WrittenBinding};

pub(crate) struct Glsl;

impl FrontEnd for Glsl {
    fn language(&self) -> Language {
        Language::Glsl
    }

    fn conventions(&self) -> Conventions {
        Conventions::OPENGL
    }

    fn stage_rule(&self) -> Option<fn(&str) -> ShaderStage> {
        Some(|text| entry_stages(text, Language::Glsl).pop().unwrap_or(ShaderStage::Fragment))
    }

    fn compile(&self, source: &Expanded, stage: Option<ShaderStage>) -> Outcome<Vec<Entry>> {
        let stage = stage.unwrap_or(ShaderStage::Fragment);
        super::compile(source, stage).map(|unit| {
            vec![Entry { stage, name: "main".into(), prepared: Prepared::new(&unit, &unit.module.entry_points[0]) }]
        })
    }

    fn as_declared(&self, source: &Expanded, stage: ShaderStage, _: &str) -> Outcome<Unit> {
        super::compile_to(super::lower::Layout::Declared, source, stage)
    }

    fn library_ending(&self, text: &str) -> Option<&'static str> {
        entry_stages(text, Language::Glsl).is_empty().then_some("void main() {}\n")
    }

    /// OpenGL binds by name.
    fn written_bindings(&self, _: &Expanded) -> Result<Vec<WrittenBinding>, Diagnostic> {
        Ok(Vec::new())
    }

    fn varyings(&self) -> Varyings {
        Varyings::ByName
    }

    fn flat_from_last_vertex(&self) -> bool {
        true
    }

    fn varying_meaning<'a>(&self, name: &'a str) -> &'a str {
        match name {
            "gl_TexCoord[0]" => "texcoord",
            "gl_Color" => "color",
            _ => name.strip_prefix("v_").unwrap_or_default(),
        }
    }
}
