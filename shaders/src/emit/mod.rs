//! A program for another engine, with the interface that its author wrote.
//!
//! Reglow runs a form that is renumbered and cut down to what the code reads, so an edit of a function's body can move
//! anything in it. Here whatever the source states stays, and the rest follows the order of the declarations.

mod bindings;
mod locations;
mod names;
mod text;
mod write;

use std::collections::BTreeMap;

use naga::ShaderStage;
use reglow_protocol::{Blob, Diagnostic, FileName, Files, Language, Origin, Outcome, ResourceKind, Stage, VertexInput};

pub use self::write::{Target, TargetOptions, translate};
use crate::assemble::Assembly;
use crate::entry::Fault;
use crate::link::{VertexSource, supplied_name};
use crate::loader::take;
use crate::select::{Chosen, Stages, select};
use crate::stack::guarded;
use crate::{Compiler, ProgramSpec, Unit, Usage};

#[derive(Clone, Debug, PartialEq)]
pub struct Emitted {
    /// A vertex and a fragment stage, or a compute stage.
    pub stages: Vec<EmittedStage>,
    /// Each with its type, in GLSL's words.
    pub inputs: Vec<(VertexInput, String)>,
    /// About bindings that could not stay as they were written.
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct EmittedStage {
    pub file: FileName,
    pub language: Language,
    pub entry_point: String,
    pub module: Blob,
    pub bindings: Vec<EmittedBinding>,
    /// The index of the Metal buffer that has the lengths of runtime arrays.
    pub metal_sizes: u8,
}

#[derive(Clone, Debug, PartialEq)]
pub struct EmittedBinding {
    pub name: String,
    /// Its group and binding.
    pub place: [u32; 2],
    /// `None` if the stage does not use it, so that its files leave it out.
    pub kind: Option<ResourceKind>,
    /// For the sampler of a GLSL `sampler2D` that states its binding: that binding, which every language but WGSL lets
    /// the two share.
    pub combined_place: Option<[u32; 2]>,
    /// Whether SPIR-V has it as the push constants, and not at its place.
    pub is_push_constant: bool,
    pub metal_index: u8,
}

/// A stage on its way out.
struct Draft<'a> {
    chosen: &'a Chosen,
    unit: Unit,
    is_added: bool,
}

impl Compiler {
    /// The stages of a program that compiles, with those that Reglow adds. `usage` is that of the compiled program.
    pub fn emit(&self, files: &dyn Files, spec: &ProgramSpec, usage: Usage) -> Outcome<Emitted> {
        guarded(spec.main_file(), |diagnostics| {
            let stages = select(&self.loader, files, spec, &mut Vec::new())?;
            let (vertex, fragment) = match &stages {
                Stages::Compute(compute) => {
                    return finish(
                        vec![draft(compute, ShaderStage::Compute, false, diagnostics)?],
                        Vec::new(),
                        diagnostics,
                    );
                }
                Stages::Render { vertex, fragment } => (vertex.as_ref(), fragment.as_ref()),
            };
            let builtin = |name, stage, defines| {
                let (diagnostics, declarations) = (&mut Vec::new(), BTreeMap::new());
                Assembly { compiler: self, files, spec, diagnostics, declarations }.builtin(name, stage, defines)
            };
            let last = match fragment {
                Some(own) => own,
                None => &builtin("white", ShaderStage::Fragment, Vec::new())?,
            };
            let mut last = draft(last, ShaderStage::Fragment, fragment.is_none(), diagnostics)?;
            let front_end = last.chosen.front_end();
            let (first, source) = match vertex {
                Some(own) => (own, VertexSource::Own(own.front_end().varyings())),
                None if usage == Usage::FullScreen => {
                    let is_bottom_up = front_end.conventions().origin == Origin::BottomLeft;
                    let defines = Vec::from_iter(is_bottom_up.then(|| "GLSL_FRAGMENT".into()));
                    (&builtin("screen", ShaderStage::Vertex, defines)?, VertexSource::Screen)
                }
                None => {
                    let reader = locations::with_every_port(&last.unit);
                    let names = reader
                        .ports
                        .inputs
                        .iter()
                        .filter_map(|it| supplied_name(&reader, front_end, it, VertexSource::Mesh));
                    (
                        &builtin("mesh", ShaderStage::Vertex, names.map(|name| format!("READS_{name}")).collect())?,
                        VertexSource::Mesh,
                    )
                }
            };
            let mut first = draft(first, ShaderStage::Vertex, vertex.is_none(), diagnostics)?;
            let inputs = locations::connect((&mut first, source), &mut last, &spec.attributes);
            finish(vec![first, last], inputs, diagnostics)
        })
    }
}

fn draft<'a>(
    chosen: &'a Chosen,
    stage: ShaderStage,
    is_added: bool,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Draft<'a>> {
    let mut unit = chosen.front_end().as_declared(&chosen.loaded.source, stage, chosen.entry_name());
    // Its warnings are those of the compile.
    unit.diagnostics.retain(Diagnostic::is_error);
    Some(Draft { chosen, unit: take(unit, diagnostics)?, is_added })
}

fn finish(
    mut drafts: Vec<Draft>,
    inputs: Vec<(VertexInput, String)>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Emitted> {
    let mut warnings = Vec::new();
    let (all, metal_sizes) = bindings::place(&mut drafts, &mut warnings);
    let stage = |(mut draft, mut bindings): (Draft, Vec<EmittedBinding>)| {
        let (chosen, module) = (draft.chosen, &mut draft.unit.module);
        reglow_ir::flatten(module);
        names::reserve_for_interface(module);
        let failed = |fault: Fault| chosen.loaded.locate(&fault);
        bindings::describe(&draft.unit, &mut bindings).map_err(failed)?;
        Ok(EmittedStage {
            file: chosen.file().clone(),
            language: chosen.front_end().language(),
            entry_point: chosen.entry_name().to_owned(),
            module: Stage::encode_module(&draft.unit.module),
            bindings,
            metal_sizes,
        })
    };
    let stages = drafts.into_iter().zip(all).map(stage).collect::<Result<_, _>>();
    Some(Emitted { stages: stages.map_err(|error| diagnostics.push(error)).ok()?, inputs, warnings })
}
