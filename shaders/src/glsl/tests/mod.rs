//! What shows without a picture. The pictures are compared with OpenGL's in the end-to-end tests.

mod errors;
mod reflection;

use reglow_protocol::{FileName, MemoryFiles, Outcome, Stage};

use crate::{Compiled, Compiler, ProgramSpec};

const ES: &str = "#version 300 es\nprecision highp float;\nout vec4 o;\n";

/// The first file is the shader.
fn compile(files: &[(&str, &str)]) -> Outcome<Compiled> {
    let spec = ProgramSpec { shader: Some(FileName::new(files[0].0)), ..ProgramSpec::default() };
    Compiler::default().compile(&files.iter().copied().collect::<MemoryFiles>(), &spec)
}

/// The last stage of a shader that has no errors.
#[track_caller]
fn stage(source: &str) -> Stage {
    let outcome = compile(&[("a.glsl", source)]);
    let compiled = outcome.value.unwrap_or_else(|| panic!("{source}\n{:#?}", outcome.diagnostics));
    compiled.program.stages().last().unwrap().clone()
}
