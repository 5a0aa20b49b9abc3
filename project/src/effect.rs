//! From an effect or a shader file to a program.

use std::sync::Arc;

use reglow_config::{Document, Effect, Fault, Project, Spanned, Text, unknown};
use reglow_graph::{Graph, Pending};
use reglow_protocol::{
    self as protocol, Blend, Diagnostic, Face, FileName, Files, MemoryFiles, Outcome, PipelineState, Place, ProgramId,
    ReadError, State,
};
use reglow_shaders::{BuiltinEffect, Compiled, Flattened, PerStage, ProgramSpec, Usage, is_builtin};
use rustc_hash::FxHashMap;
use strum::VariantNames;

use super::hosted::{Hosted, Variant};
use super::hosts::{HostedEffect, Import};
use super::input::Subject;
use super::key::Kind;
use super::scene::Assembly;
use super::{Context, Importer, Input, Key, Value, is_file, quietly};

/// An effect, and a way of using it that needs a program of its own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ProgramKey {
    /// An effect file, or a shader.
    pub effect: FileName,
    /// A vertex shader that goes with a loose fragment shader.
    pub vertex: Option<FileName>,
    pub usage: Usage,
    /// For a program that the file's name does not stand for, such as one of a host's passes.
    pub variant: Option<Variant>,
}

impl ProgramKey {
    pub fn new(effect: FileName, usage: Usage) -> Self {
        Self { effect, vertex: None, usage, variant: None }
    }

    pub fn id(&self) -> ProgramId {
        let vertex = self.vertex.as_ref().map(|vertex| format!("{vertex} + ")).unwrap_or_default();
        let usage = match self.usage {
            Usage::Any => "",
            Usage::FullScreen => " (pass)",
            Usage::Mesh => " (mesh)",
            Usage::Vertices => " (vertices)",
            Usage::Compute => " (compute)",
        };
        match self.variant.as_ref().and_then(|variant| variant.part.as_ref()) {
            Some(part) => ProgramId(format!("{} ({part})", self.effect).into()),
            None => ProgramId(format!("{vertex}{}{usage}", self.effect).into()),
        }
    }

    pub fn has_effect_file(&self) -> bool {
        self.effect.ends_with(".toml")
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Search {
    include_dirs: Vec<FileName>,
}

impl Search {
    pub fn spec(&self) -> ProgramSpec {
        ProgramSpec { include_dirs: self.include_dirs.clone(), ..ProgramSpec::default() }
    }
}

pub fn search(input: &Input, context: &Context) -> Result<Outcome<Search>, Pending> {
    let Subject::Project(file) = input.subject(context) else { return Ok(quietly(Some(Search::default()))) };
    let search = Key::Project(file).need::<Document<Project>>(context)?.map(|project| {
        let resolve = |path: &Spanned<String>| context.resolve(&project.text.folder, path);
        Search { include_dirs: project.value.include_dirs.iter().map(resolve).collect() }
    });
    Ok(quietly(search))
}

/// The file that `text` means by the name of an effect or a shader.
pub fn resolve(files: &dyn Files, text: &Text, name: &Spanned<String>) -> Result<FileName, Fault> {
    if is_file(name) {
        return Ok(files.resolve(&text.folder, name));
    }
    let fault = |_| name.span.fault(unknown("built-in effect", name, BuiltinEffect::VARIANTS.iter().copied()));
    name.parse().map(BuiltinEffect::file).map_err(fault)
}

pub fn spec(context: &Context, key: &ProgramKey) -> Result<Outcome<ProgramSpec>, Pending> {
    let document = key.has_effect_file().then(|| Key::Effect(key.effect.clone()).need::<Document<Effect>>(context));
    let (Some(search), document) = (Key::Search.need::<Search>(context)?, document.transpose()?) else {
        return Ok(quietly(None));
    };
    let spec = ProgramSpec { usage: key.usage, ..search.spec() };
    let spec = match &document {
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
    let file = |name: &Option<Spanned<String>>| name.as_ref().map(|name| resolve(files, text, name)).transpose();
    let entries = effect.entry_points.clone().unwrap_or_default();
    Ok(ProgramSpec {
        shader: file(&effect.shader)?,
        files: PerStage {
            vertex: file(&effect.vertex)?,
            fragment: file(&effect.fragment)?,
            compute: file(&effect.compute)?,
        },
        entries: PerStage { vertex: entries.vertex, fragment: entries.fragment, compute: entries.compute },
        defines: effect.macros().collect(),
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
        !is_builtin(file) && !spec.texts.contains_key(file) && matches!(context.read(file), Err(ReadError::Missing))
    }) {
        return Ok(quietly(None));
    }
    Ok(work(&spec))
}

/// What an effect is drawn on, which decides its default state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surface {
    Geometry,
    Volume,
    Screen,
}

/// The state of an effect. `None` leaves it to the model's materials.
pub fn state(key: &ProgramKey, effect: Option<&Effect>, hosted: Option<&Hosted>, surface: Surface) -> Option<State> {
    let is = |builtin: BuiltinEffect| match effect {
        Some(effect) => effect.shader.as_ref().is_some_and(|name| name.parse() == Ok(builtin)),
        None => key.effect == builtin.file(),
    };
    let opaque = PipelineState::from_byte(PipelineState::OPAQUE);
    let defaults = match surface {
        Surface::Geometry => opaque,
        Surface::Screen => PipelineState::from_byte(0),
        // The back faces stay in view when the camera is inside the box.
        Surface::Volume => PipelineState {
            cull: Some(Face::Front),
            blend: is(BuiltinEffect::Accumulate).then_some(Blend::ALPHA),
            ..opaque
        },
    };
    match effect.into_iter().chain(hosted.map(|it| &it.effect.effect)).find_map(|effect| effect.state.as_ref()) {
        Some(state) => Some(state.resolve(defaults)),
        None => (!is(BuiltinEffect::Material)).then(|| defaults.into()),
    }
}

/// A program of the project, with what it was made from.
#[derive(Clone, Debug)]
pub struct BuiltEffect {
    /// The effect or shader file, as the project names it. A file that is used in several ways comes once for each.
    pub file: FileName,
    pub id: ProgramId,
    pub spec: Arc<ProgramSpec>,
    pub compiled: Arc<Compiled>,
    /// Only under [`Scope::Exported`](super::Scope::Exported).
    pub sources: Option<Arc<Vec<Flattened>>>,
    /// The effect file, if it has one.
    pub document: Option<Arc<Document<Effect>>>,
    /// The name of the tool that its shader was written for.
    pub host: Option<&'static str>,
    /// `None` for a compute shader, and where the model's materials decide.
    pub state: Option<State>,
}

/// Every program that has been built, built-in ones included, in the order of their ids.
pub fn effects(graph: &Graph<Importer>) -> Vec<BuiltEffect> {
    fn value<T: Kind>(graph: &Graph<Importer>, key: Key) -> Option<Arc<T>> {
        T::of(graph.value(&key)?).cloned()
    }
    let assembly = value::<Assembly>(graph, Key::Scene);
    let uses = assembly.iter().flat_map(|assembly| assembly.scene.effects());
    let states: FxHashMap<_, _> = uses.map(|used: &protocol::Effect| (&used.program, used.state)).collect();
    let built = graph.values().filter_map(|(key, built)| {
        let (Key::Program(key), Value::Compiled(compiled)) = (key, &**built) else { return None };
        let (id, document) = (key.id(), value::<Document<Effect>>(graph, Key::Effect(key.effect.clone())));
        let variant = Variant::of(&MemoryFiles::default(), key, document.as_deref());
        let hosted = variant.and_then(|variant| variant.find_in(&*value::<Import>(graph, variant.key())?));
        let of = |surface| state(key, document.as_ref().map(|document| &document.value), hosted.as_ref(), surface);
        let state = match (compiled.usage, states.get(&id)) {
            (Usage::Compute, _) => None,
            (_, Some(&state)) => state,
            (Usage::FullScreen, None) => of(Surface::Screen),
            (_, None) => of(Surface::Geometry),
        };
        let spec = value(graph, Key::Spec(key.clone()))?;
        let sources = value(graph, Key::Source(key.clone()));
        let host = hosted.map(|hosted| hosted.host);
        Some(BuiltEffect {
            sources,
            host,
            file: key.effect.clone(),
            id,
            spec,
            compiled: compiled.clone(),
            document,
            state,
        })
    });
    let mut built: Vec<_> = built.collect();
    built.sort_unstable_by(|a, b| a.id.cmp(&b.id));
    built
}
