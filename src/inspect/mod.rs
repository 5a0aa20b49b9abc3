//! `reglow inspect`.

mod effect;
mod model;
mod sheet;
mod texture;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, anyhow};
use reglow_daemon::{build_once, name_of};
use reglow_editor::lsp::project_above;
use reglow_project::{BuiltEffect, FileKind, Importer, Scope, effects};
use reglow_protocol::{Diagnostic, FileName, ImageId};
use reglow_shaders::is_builtin;
use serde_json::Value;

use crate::args::{CompileOptions, WrongCall, build};
use crate::print::{self, Format, Printer};
use sheet::Sheet;

#[derive(clap::Args)]
pub struct Args {
    /// A shader, effect, model or image; or a vertex and a fragment shader
    #[arg(value_name = "FILE", required = true, num_args = 1..=2)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    options: CompileOptions,
    /// Prints one mesh of a model, by name or index, as a *.mesh.toml file
    #[arg(long, value_name = "MESH", conflicts_with = "json")]
    mesh: Option<String>,
    /// Prints the answer as JSON
    #[arg(long)]
    json: bool,
    /// How errors and warnings look
    #[arg(long, value_enum, default_value_t, value_name = "FORMAT")]
    message_format: Format,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (input, path) = (args.options.open(&args.files).map_err(WrongCall)?, &args.files[0]);
    let (file, printer) = (FileName::new(&path.to_string_lossy()), Printer::new(false, args.message_format));
    let kind = FileKind::of(&file).filter(|kind| *kind != FileKind::Project && !path.is_dir());
    let wrong = |problem: &str| WrongCall(anyhow!("`{file}` {problem}"));
    let kind = kind.ok_or_else(|| wrong("is a project; name one of its shaders, effects, models or images"))?;
    if args.mesh.is_some() && kind != FileKind::Model {
        return Err(wrong("is no model, so it has no mesh").into());
    }
    let is_shader = kind != FileKind::Model && !FileKind::TEXTURES.contains(&kind);
    let in_project = if is_shader && args.files.len() == 1 { uses_in_project(path, &args.options)? } else { None };
    let (sheets, diagnostics) = match in_project {
        Some((uses, diagnostics)) => (uses.iter().map(effect::sheet).collect(), diagnostics),
        None => {
            let engine = build(input);
            let snapshot = engine.snapshot();
            let model = snapshot.models.values().next();
            if let Some((wanted, model)) = args.mesh.as_ref().zip(model) {
                print::line(model::mesh_file(model, wanted).map_err(WrongCall)?);
                return Ok(ExitCode::SUCCESS);
            }
            let sheets: Vec<_> = match kind {
                FileKind::Model => model.map(|model| model::sheet(&file, model, snapshot)).into_iter().collect(),
                FileKind::Image | FileKind::Sound | FileKind::Video => {
                    let is_own = |(id, _): &(&ImageId, _)| !id.0.starts_with('<');
                    snapshot.images.iter().filter(is_own).map(|(id, image)| texture::sheet(id, image)).collect()
                }
                _ => effects(engine.graph()).iter().filter(|it| !is_builtin(&it.file)).map(effect::sheet).collect(),
            };
            (sheets, snapshot.report.diagnostics.clone())
        }
    };
    // Warnings are about how a file is used, which is for `check` to tell.
    let errors = Vec::from_iter(diagnostics.iter().filter(|diagnostic| diagnostic.is_error()));
    printer.diagnostics(errors.iter().copied());
    match &sheets[..] {
        [] if errors.is_empty() => return Err(wrong("is half of a program; name its fragment shader too").into()),
        sheets if args.json => sheets.iter().for_each(|sheet| print::line(Value::from(sheet))),
        sheets => sheets.iter().for_each(print::line),
    }
    Ok(u8::from(!errors.is_empty()).into())
}

/// The programs of the nearest project that a file is the effect or a stage of, or else the errors that may be why
/// there are none. `None` if the project has no use for it.
fn uses_in_project(
    path: &Path,
    options: &CompileOptions,
) -> anyhow::Result<Option<(Vec<BuiltEffect>, Vec<Diagnostic>)>> {
    let path = std::path::absolute(path).context("cannot find the current folder")?;
    let Some(folder) = project_above(&path) else { return Ok(None) };
    let engine = build_once(Importer::new(options.open(&[folder.into()])?, Scope::Text), |_, _| {});
    let (file, mut uses) = (name_of(folder, &path), effects(engine.graph()));
    let is_file = |name: &FileName| name_of(folder, &folder.join(name.as_str())) == file;
    uses.retain(|it| is_file(&it.file) || it.compiled.program.stages().any(|stage| is_file(&stage.file)));
    let is_read = engine.graph().vertices().iter().flat_map(|step| &step.reads).any(|query| is_file(query.name()));
    let diagnostics = if uses.is_empty() { engine.snapshot().report.diagnostics.clone() } else { Vec::new() };
    Ok((!uses.is_empty() || is_read && diagnostics.iter().any(Diagnostic::is_error)).then_some((uses, diagnostics)))
}
