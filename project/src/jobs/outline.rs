//! What can be told of a shader or an effect without building a program.

use reglow_config::{Document, Effect};
use reglow_graph::Pending;
use reglow_protocol::{Diagnostic, FileName, Files, Language, Outcome, Place, ReadError};
use reglow_shaders::{Compiler, FileType, Holds, ProgramSpec, Usage, cancellable};
use reglow_syntax::{entry_stages, mentions};

use super::hosted;
use super::outcome::quietly;
use super::program::with_host;
use crate::files::{FileKind, unreadable};
use crate::hosts::{self, Import};
use crate::keys::folder::Outline;
use crate::keys::program::{ProgramKey, SharedOptions, Variant, effect_file};
use crate::keys::{Context, Key, Value};

/// The options of a file that no effect names.
fn lone_spec(context: &Context) -> Result<ProgramSpec, Pending> {
    Ok(Key::SharedOptions.need::<SharedOptions>(context)?.unwrap_or_default().spec())
}

pub fn outline(compiler: &Compiler, context: &Context, name: &FileName) -> Result<Outcome<Outline>, Pending> {
    let spec = lone_spec(context)?;
    let Ok(file) = context.read_source(name) else { return Ok(quietly(None)) };
    if FileKind::of(name) == Some(FileKind::Effect) {
        let parts = Document::<Effect>::parse(&file).map(|Document { text, value }| {
            value.shaders().filter_map(|shader| effect_file(context, &text, shader).ok()).collect()
        });
        return Ok(quietly(Some(Outline { is_program: true, parts: parts.unwrap_or_default(), ..Outline::default() })));
    }
    if FileKind::of(name) == Some(FileKind::Export) {
        let is_program = hosted::is_known_export(context, name, &file.text());
        return Ok(quietly(Some(Outline { is_program, ..Outline::default() })));
    }
    let outcome = compiler.expand(context, name, &spec);
    let is_broken = outcome.has_errors();
    let source = outcome.value.unwrap_or_default();
    let is_program = match FileKind::of(name) {
        // Only the extensions that includes also have call for a look inside. A broken directive ends the expansion.
        Some(FileKind::Shader) if FileType::of(name).is_some_and(|it| it.holds == Holds::Anything) => {
            has_entry_point(name, &source.text) || is_broken && has_entry_point(name, &file.text())
        }
        kind => kind == Some(FileKind::Shader),
    };
    let parts = source.includes().map(|(_, file)| file.clone()).collect();
    // A file that tests `VERTEX` holds both stages.
    let has = |name| mentions(&file.text(), Language::Glsl, name);
    let is_vertex_stage = (has("gl_Position") || has("project_vertex")) && !has("VERTEX");
    Ok(quietly(Some(Outline { is_program, is_vertex_stage, parts })))
}

fn has_entry_point(name: &FileName, code: &str) -> bool {
    FileType::of(name).is_some_and(|FileType { language, .. }| {
        let is_for_host = || hosts::entry_points().any(|function| mentions(code, language, function));
        // A WGSL file with nothing but a vertex stage draws nothing by itself.
        let is_vertex_stage =
            language == Language::Wgsl && !["fragment", "compute"].iter().any(|stage| mentions(code, language, stage));
        !is_vertex_stage && !entry_stages(code, language).is_empty() || is_for_host()
    })
}

pub fn check_library(compiler: &Compiler, context: &Context, name: &FileName) -> Result<Outcome<Value>, Pending> {
    let mut spec = lone_spec(context)?;
    if let Some(variant) = Variant::of(context, &ProgramKey::new(name.clone(), Usage::Any), None) {
        let Some(import) = variant.key().need::<Import>(context)? else { return Ok(quietly(None)) };
        if let Some(hosted) = variant.find_in(&import) {
            spec = with_host(&hosted.effect, spec);
        }
    }
    let diagnostics = match context.read_source(name) {
        Ok(_) => cancellable(context.superseded_flag(), || compiler.check_file(context, name, &spec)),
        Err(ReadError::Missing) => Vec::new(),
        Err(error) => vec![Diagnostic::error(Place::file(name), unreadable(name, &error))],
    };
    Ok(Outcome { value: None, diagnostics })
}
