//! Brings what hosts make of their files into the graph and into a plan.

use std::sync::Arc;

use reglow_config::{Document, Effect, Project};
use reglow_graph::Pending;
use reglow_protocol::{Diagnostic, FileName, Files, Outcome, Place, ReadError};
use reglow_shaders::{Compiler, Usage};
use reglow_syntax::entry_stages;

use super::outcome::quietly;
use super::plan::Plan;
use crate::files::{FileKind, is_file, unreadable};
use crate::hosts::{self, Disk, Import, Opened, Opening, Packed};
use crate::keys::program::{ProgramKey, SharedOptions, Variant};
use crate::keys::{Context, Key};

/// A file, how it is opened, and what its host makes of it.
type HostedFile = (FileName, Arc<Opening>, Arc<Import>);

/// The job of [`Key::Hosted`].
pub fn import(compiler: &Compiler, context: &Context, opening: &Opening) -> Result<Outcome<Import>, Pending> {
    let (name, disk) = (&opening.file, Disk { files: context, exists: &|file| context.exists(file) });
    let kind = FileKind::of(name);
    if kind == Some(FileKind::Project) {
        let document = Key::Project(name.clone()).need::<Document<Project>>(context)?;
        return Ok(document.map_or_else(|| quietly(None), |document| hosts::expand_section(disk, opening, &document)));
    }
    let is_export = kind == Some(FileKind::Export);
    let file = match if is_export { context.read(name) } else { context.read_source(name) } {
        Ok(file) => file,
        Err(ReadError::Missing) => return Ok(quietly(None)),
        Err(error) if is_export => {
            return Ok(Err(Diagnostic::error(Place::file(name), unreadable(name, &error))).into());
        }
        // The compiler reports this.
        Err(_) => return Ok(quietly(Some(Import::default()))),
    };
    let text = file.text();
    let opened = Opened { disk, opening, text: &text, code: &text };
    let may_include_entry = |language| text.contains("#include") && entry_stages(&text, language).is_empty();
    if opened.language().is_some_and(may_include_entry) && !hosts::is_recognised(&opened) {
        let spec = Key::SharedOptions.need::<SharedOptions>(context)?.unwrap_or_default().spec();
        let expanded = compiler.expand(context, name, &spec).value.unwrap_or_default();
        return Ok(hosts::import(&Opened { code: &expanded.text, ..opened }));
    }
    Ok(hosts::import(&opened))
}

/// The job of [`Key::Packed`].
pub fn pack(compiler: &Compiler, context: &Context, file: &FileName) -> Result<Outcome<Packed>, Pending> {
    let document = Key::Project(file.clone()).need::<Document<Project>>(context);
    let spec = Key::SharedOptions.need::<SharedOptions>(context)?.unwrap_or_default().spec();
    let packed = document?.and_then(|document| hosts::pack(compiler, context, &spec, &document));
    Ok(packed.map_or_else(|| quietly(None), Outcome::from))
}

/// Whether some host knows a file that is no shader.
pub fn is_known_export(context: &Context, name: &FileName, text: &str) -> bool {
    let disk = Disk { files: context, exists: &|file| context.exists(file) };
    hosts::is_recognised(&Opened { disk, opening: &Opening::of(name.clone()), text, code: text })
}

/// The programs of an import's project, by the names that it has for them.
fn programs<'a>(opening: &'a Arc<Opening>, import: &'a Import) -> impl Iterator<Item = (String, ProgramKey)> + 'a {
    import.parts.iter().filter_map(move |(name, part)| {
        let Effect { shader, vertex, fragment, compute, .. } = &part.effect;
        let file = FileName::new([shader, fragment, compute, vertex].into_iter().flatten().next()?);
        let variant = Some(Variant { opening: opening.clone(), part: Some(name.clone()) });
        Some((name.clone(), ProgramKey { variant, ..ProgramKey::new(file, Usage::Any) }))
    })
}

/// The plan for an import that has a project.
pub fn plan(opening: &Arc<Opening>, import: &Import) -> Option<Plan> {
    let document = Arc::new(Document { text: import.text.clone(), value: import.project.clone()? });
    Some(Plan { document, programs: programs(opening, import).collect(), ..Plan::default() })
}

/// The plan for a project file, with ordinary passes in place of whatever only a host understands.
pub fn plan_project(context: &Context, document: Arc<Document<Project>>) -> Result<Plan, Pending> {
    let mut plan = Plan { document, ..Plan::default() };
    if hosts::has_section(&plan.document.value) {
        let opening = Arc::new(Opening::of(plan.document.text.name.clone()));
        let import = Key::Hosted(opening.clone()).need::<Import>(context)?;
        plan = import.and_then(|import| self::plan(&opening, &import)).unwrap_or(plan);
    }
    splice_passes(context, &mut plan)?;
    Ok(plan)
}

/// The import of the shader that a pass names directly or through an effect file, if that shader has passes of its own.
fn import_with_passes(context: &Context, file: FileName) -> Result<Option<HostedFile>, Pending> {
    let document = match FileKind::of(&file) {
        Some(FileKind::Effect) => Key::Effect(file.clone()).need::<Document<Effect>>(context)?,
        Some(FileKind::Shader | FileKind::Export) => None,
        _ => return Ok(None),
    };
    let key = ProgramKey::new(file, Usage::FullScreen);
    let Some(Variant { opening, .. }) = Variant::of(context, &key, document.as_deref()) else { return Ok(None) };
    let import = Key::Hosted(opening.clone()).need::<Import>(context)?;
    let has_passes = |import: &Arc<Import>| import.project.as_ref().is_some_and(|project| project.node.is_empty());
    Ok(import.filter(has_passes).map(|import| (key.effect, opening, import)))
}

/// Replaces each pass whose shader has passes of its own with those.
pub fn splice_passes(context: &Context, plan: &mut Plan) -> Result<(), Pending> {
    let Document { text, value: project } = &*plan.document;
    // Every import is asked for before the first that is still to come ends the run.
    let imports = Vec::from_iter(project.pass.iter().map(|pass| match &pass.effect {
        Some(name) if pass.nodes.is_none() && is_file(name) && !plan.programs.contains_key(name.as_str()) => {
            import_with_passes(context, context.resolve(&text.folder, name))
        }
        _ => Ok(None),
    }));
    let imports = imports.into_iter().collect::<Result<Vec<_>, Pending>>()?;
    if imports.iter().all(Option::is_none) {
        return Ok(());
    }
    let (mut spliced, mut prefixes) = (Project { pass: Vec::new(), ..project.clone() }, Vec::new());
    for (pass, import) in project.pass.iter().zip(imports) {
        let Some((named, opening, import)) = &import else {
            spliced.pass.push(pass.clone());
            continue;
        };
        let stem = pass.name.as_ref().map_or(named.as_str(), |name| name.as_str());
        let uses = prefixes.iter().filter(|earlier| *earlier == stem).count();
        prefixes.push(stem.to_owned());
        let prefix = if uses == 0 { stem.to_owned() } else { format!("{stem} {}", uses + 1) };
        let passes = hosts::splice(&mut spliced, pass, import, &prefix);
        spliced.pass.extend(passes);
        for (name, mut key) in programs(opening, import) {
            // An effect file's settings hold for each pass of its shader.
            if key.effect == opening.file {
                key.effect = named.clone();
            }
            plan.programs.insert(format!("{prefix}/{name}"), key);
        }
    }
    plan.document = Arc::new(Document { text: text.clone(), value: spliced });
    Ok(())
}

/// Has every program of a file checked, where the plan would check only the one that the file's name stands for.
pub fn check_parts(context: &Context, plan: &mut Plan) -> Result<(), Pending> {
    let asked = Vec::from_iter(std::mem::take(&mut plan.checked).into_iter().map(|program| {
        let variant = Variant::of(context, &program, None);
        (variant.map(|variant| variant.key().need::<Import>(context).map(|import| (variant, import))), program)
    }));
    for (asked, program) in asked {
        match asked.transpose()? {
            Some((Variant { opening, .. }, Some(import))) if import.project.is_some() => {
                let is_shown = |key: &ProgramKey| plan.programs.values().any(|shown| shown.id() == key.id());
                let parts = programs(&opening, &import).map(|(_, key)| key).filter(|key| !is_shown(key));
                plan.compiled.extend(Vec::from_iter(parts));
            }
            _ => plan.checked.push(program),
        }
    }
    Ok(())
}
