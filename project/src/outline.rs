//! What can be told of a shader or an effect without building a program.

use std::collections::BTreeSet;

use reglow_config::{Document, Effect};
use reglow_graph::Pending;
use reglow_protocol::{File, FileName, Files, Outcome};
use reglow_shaders::{Compiler, ProgramSpec};

use super::effect::{self, Search};
use super::{Context, FileKind, Key, Value, quietly, with_file};

#[derive(Debug, Default, PartialEq)]
pub struct Outline {
    /// Whether it can be shown, as opposed to being included.
    pub is_program: bool,
    /// Whether it holds nothing but comments.
    pub is_blank: bool,
    /// The shaders of an effect, or everything that a shader includes.
    pub parts: BTreeSet<FileName>,
}

/// The options of a file that no effect names.
fn lone_spec(context: &Context) -> Result<ProgramSpec, Pending> {
    Ok(Key::Search.need::<Search>(context)?.unwrap_or_default().spec(false))
}

pub fn outline(compiler: &Compiler, context: &Context, name: &FileName) -> Result<Outcome<Outline>, Pending> {
    let spec = lone_spec(context)?;
    let Ok(file) = context.read(name) else { return Ok(quietly(None)) };
    if FileKind::of(name) == Some(FileKind::Effect) {
        let parts = Document::<Effect>::parse(&file).map(|Document { text, value }| {
            value.shaders().filter_map(|shader| effect::resolve(context, &text, shader).ok()).collect()
        });
        return Ok(quietly(Some(Outline { is_program: true, is_blank: false, parts: parts.unwrap_or_default() })));
    }
    let outcome = compiler.expand(context, name, &spec);
    let is_broken = outcome.has_errors();
    let source = outcome.value.unwrap_or_default();
    let is_program = match FileKind::of(name) {
        // Only the extensions that includes also have call for a look inside. A broken directive ends the expansion.
        Some(FileKind::Shader) if name.ends_with(".glsl") || name.ends_with(".wgsl") => {
            has_entry_point(&source.text) || is_broken && has_entry_point(&file.text())
        }
        kind => kind == Some(FileKind::Shader),
    };
    let parts = source.includes().map(|(_, file)| file.clone()).collect();
    Ok(quietly(Some(Outline { is_program, is_blank: !is_broken && source.text.trim().is_empty(), parts })))
}

fn has_entry_point(code: &str) -> bool {
    let mut words = code.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '@');
    words.any(|word| ["main", "mainImage"].contains(&word) || word.contains("@fragment") || word.contains("@compute"))
}

pub fn check_library(compiler: &Compiler, context: &Context, name: &FileName) -> Result<Outcome<Value>, Pending> {
    let spec = lone_spec(context)?;
    let check = |_: &File| Outcome { value: None, diagnostics: compiler.check_file(context, name, &spec) };
    Ok(with_file(context, name, check))
}
