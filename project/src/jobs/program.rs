//! From an effect or a shader file to a program.

use reglow_config::{Document, Effect, Fault, Project, Spanned};
use reglow_graph::Pending;
use reglow_protocol::{CustomName, Diagnostic, FileName, Files, Outcome, Place, ReadError, Semantic};
use reglow_shaders::{Compiled, Compiler, Emitted, PerStage, ProgramSpec, cancellable, is_builtin};

use super::outcome::quietly;
use crate::defaults;
use crate::hosts::{HostedEffect, Import};
use crate::input::{Input, Subject};
use crate::keys::interface::{Detail, Interface};
use crate::keys::program::{ProgramKey, SharedOptions, Variant, effect_file};
use crate::keys::{Context, Key};

pub fn shared_options(input: &Input, context: &Context) -> Result<Outcome<SharedOptions>, Pending> {
    let mut options =
        SharedOptions { include_dirs: input.include_dirs().collect(), defines: input.options.defines.clone() };
    if let Subject::Project(file) = input.subject(context) {
        let Some(project) = Key::Project(file).need::<Document<Project>>(context)? else { return Ok(quietly(None)) };
        let folders = project.value.include_dirs.iter().map(|path| context.resolve(&project.text.folder, path));
        options.include_dirs.extend(folders);
    }
    Ok(quietly(Some(options)))
}

pub fn compile(compiler: &Compiler, context: &Context, key: &ProgramKey) -> Result<Outcome<Compiled>, Pending> {
    with_spec(context, key, |spec| compile_spec(compiler, context, spec))
}

fn compile_spec(compiler: &Compiler, context: &Context, spec: &ProgramSpec) -> Outcome<Compiled> {
    let mut outcome = cancellable(context.superseded_flag(), || compiler.compile(context, spec));
    if let Some(compiled) = &mut outcome.value {
        defaults::fill_in(context, spec, compiled);
    }
    outcome
}

/// Links a node's vertex stage to a pass's fragment stage. The errors of each are reported by its own program.
pub fn join(
    compiler: &Compiler,
    context: &Context,
    node: &ProgramKey,
    pass: &ProgramKey,
) -> Result<Outcome<Compiled>, Pending> {
    let [of_node, of_pass] = [node, pass].map(|key| Key::Spec(key.clone()).need::<ProgramSpec>(context));
    let (Some(of_node), Some(of_pass)) = (of_node?, of_pass?) else { return Ok(quietly(None)) };
    let (mut spec, from) = (ProgramSpec::clone(&of_pass), ProgramSpec::clone(&of_node));
    (spec.files.vertex, spec.entries.vertex) = (from.files.vertex.or(from.shader), from.entries.vertex);
    (spec.usage, spec.attributes) = (from.usage, from.attributes);
    spec.defines.extend(from.defines);
    spec.wrappers.extend(from.wrappers);
    spec.texts.extend(from.texts);
    spec.include_dirs.extend(from.include_dirs);
    let Outcome { value, diagnostics } = compile_spec(compiler, context, &spec);
    if value.is_some() || compile_spec(compiler, context, &of_node).value.is_none() {
        return Ok(quietly(value));
    }
    // Where the two stages are sound and do not fit each other, the pass draws with the built-in vertex stage.
    let value = compile_spec(compiler, context, &of_pass).value;
    let warning = diagnostics.into_iter().find(Diagnostic::is_error).filter(|_| value.is_some()).map(|error| {
        let message = format!("this pass draws without the vertex stage of `{}`: {}", node.effect, error.message);
        Diagnostic::warning(error.place, message)
    });
    Ok(Outcome { value, diagnostics: Vec::from_iter(warning) })
}

/// A failure is part of the value, since it is an error only where stages are asked for.
pub fn emit(
    compiler: &Compiler,
    context: &Context,
    key: &ProgramKey,
) -> Result<Outcome<Result<Emitted, Diagnostic>>, Pending> {
    let Some(compiled) = Key::Program(key.clone()).need::<Compiled>(context)? else { return Ok(quietly(None)) };
    with_spec(context, key, |spec| {
        let Outcome { value, diagnostics } = compiler.emit(context, spec, compiled.usage);
        quietly(value.map(Ok).or_else(|| diagnostics.into_iter().next().map(Err)))
    })
}

pub fn reflect(context: &Context, key: &ProgramKey, detail: Detail) -> Result<Outcome<Interface>, Pending> {
    let compiled = Key::Program(key.clone()).need::<Compiled>(context)?;
    Ok(quietly(compiled.map(|compiled| Interface::new(&compiled, detail))))
}

pub fn spec(context: &Context, key: &ProgramKey) -> Result<Outcome<ProgramSpec>, Pending> {
    let document = key.has_effect_file().then(|| Key::Effect(key.effect.clone()).need::<Document<Effect>>(context));
    let (Some(search), document) = (Key::SharedOptions.need::<SharedOptions>(context)?, document.transpose()?) else {
        return Ok(quietly(None));
    };
    let spec = ProgramSpec { usage: key.usage, ..search.spec() };
    let mut spec = match &document {
        Some(Some(effect)) => match with_effect(context, effect, spec) {
            Ok(spec) => spec,
            Err(fault) => return Ok(Err(effect.text.error(fault)).into()),
        },
        Some(None) => return Ok(quietly(None)),
        None => {
            let files = PerStage { vertex: key.vertex.clone(), ..PerStage::default() };
            ProgramSpec { shader: Some(key.effect.clone()), files, ..spec }
        }
    };
    let macros = key.features.macros().into_iter().chain(key.has_sky_file.then(|| "SKY_HAS_FILE".into()));
    spec.defines.extend(macros.map(|name| (name, "1".into())));
    spec.attributes.extend(key.instance_inputs.iter().map(|it| (it.clone(), Semantic::Custom(CustomName::new(it)))));
    let Some(variant) = Variant::of(context, key, document.flatten().as_deref()) else {
        return Ok(quietly(Some(spec)));
    };
    let Some(import) = variant.key().need::<Import>(context)? else { return Ok(quietly(None)) };
    Ok(match variant.find_in(&import) {
        Some(hosted) => quietly(Some(with_host(&hosted.effect, spec))),
        // The scene is about to let go of a part that the import no longer has.
        None if variant.part.is_some() => quietly(None),
        None if import.project.is_some() => {
            let file = &variant.opening.file;
            let error =
                Diagnostic::error(Place::file(file), format!("`{file}` is a whole scene, and no single effect"));
            Err(error).into()
        }
        None => quietly(Some(spec)),
    })
}

/// Adds what a host does for a program. Whatever the user has set stays.
pub fn with_host(hosted: &HostedEffect, mut spec: ProgramSpec) -> ProgramSpec {
    let HostedEffect { effect, common, wrappers, texts, include_dirs, is_self_contained, .. } = hosted;
    let file = |name: &Option<Spanned<String>>| name.as_ref().map(|name| FileName::new(name));
    let entries = effect.entry_points.clone().unwrap_or_default();
    spec.include_dirs.extend_from_slice(include_dirs);
    ProgramSpec {
        shader: spec.shader.filter(|_| effect.shader.is_some()),
        files: PerStage {
            vertex: spec.files.vertex.or(file(&effect.vertex)),
            fragment: spec.files.fragment.or(file(&effect.fragment)),
            compute: spec.files.compute.or(file(&effect.compute)),
        },
        entries: PerStage {
            vertex: spec.entries.vertex.or(entries.vertex),
            fragment: spec.entries.fragment.or(entries.fragment),
            compute: spec.entries.compute.or(entries.compute),
        },
        defines: effect.macros().chain(spec.defines).collect(),
        attributes: effect.renamed().chain(spec.attributes).collect(),
        common: file(common).into_iter().collect(),
        wrappers: wrappers.clone(),
        texts: texts.clone(),
        is_self_contained: *is_self_contained,
        ..spec
    }
}

fn with_effect(files: &dyn Files, document: &Document<Effect>, spec: ProgramSpec) -> Result<ProgramSpec, Fault> {
    let Document { text, value: effect } = document;
    let file = |name: &Option<Spanned<String>>| name.as_ref().map(|name| effect_file(files, text, name)).transpose();
    let entries = effect.entry_points.clone().unwrap_or_default();
    Ok(ProgramSpec {
        shader: file(&effect.shader)?,
        files: PerStage {
            vertex: file(&effect.vertex)?,
            fragment: file(&effect.fragment)?,
            compute: file(&effect.compute)?,
        },
        entries: PerStage { vertex: entries.vertex, fragment: entries.fragment, compute: entries.compute },
        defines: effect.macros().chain(spec.defines).collect(),
        attributes: effect.renamed().collect(),
        ..spec
    })
}

/// Works on a program's files, if they are all there.
pub fn with_spec<T>(
    context: &Context,
    key: &ProgramKey,
    work: impl FnOnce(&ProgramSpec) -> Outcome<T>,
) -> Result<Outcome<T>, Pending> {
    let Some(spec) = Key::Spec(key.clone()).need::<ProgramSpec>(context)? else { return Ok(quietly(None)) };
    let PerStage { vertex, fragment, compute } = &spec.files;
    let mut roots = [&spec.shader, vertex, fragment, compute].into_iter().flatten().chain(&spec.common);
    // The scene reports these, at the lines that name them.
    if roots.any(|file| {
        !is_builtin(file)
            && !spec.texts.contains_key(file)
            && matches!(context.read_source(file), Err(ReadError::Missing))
    }) {
        return Ok(quietly(None));
    }
    Ok(work(&spec))
}
