//! Choosing a program's stages from its files.

use std::rc::Rc;

use naga::ShaderStage::{self, Compute, Fragment, Vertex};
use reglow_protocol::{Diagnostic, Digest, FileName, Files, Place};

use crate::entry::Prepared;
use crate::front_end::{FrontEnd, front_end};
use crate::loader::{Loaded, Loader};
use crate::preprocess::Job;
use crate::{PerStage, ProgramSpec, Usage};

/// An entry point of a file, chosen to be one of a program's stages.
pub(crate) struct Chosen {
    pub loaded: Rc<Loaded>,
    index: usize,
}

impl Chosen {
    pub fn prepared(&self) -> &Prepared {
        self.loaded.code.parsed.entries[self.index].prepared.as_ref().expect("only a sound entry point is chosen")
    }

    pub fn file(&self) -> &FileName {
        self.loaded.source.file()
    }

    pub fn front_end(&self) -> &'static dyn FrontEnd {
        front_end(self.file())
    }

    /// Two entry points have the same digest only if they compile alike.
    pub fn digest(&self) -> Digest {
        Digest::of(&(self.loaded.code.parsed.digest, self.index))
    }

    pub fn entry_name(&self) -> &str {
        &self.loaded.code.parsed.entries[self.index].name
    }
}

/// The user's own stages.
pub(crate) enum Stages {
    Compute(Chosen),
    /// The user has written at least one of the two.
    Render {
        vertex: Option<Chosen>,
        fragment: Option<Chosen>,
    },
}

impl<T> PerStage<T> {
    fn get(&self, stage: ShaderStage) -> Option<&T> {
        match stage {
            Vertex => self.vertex.as_ref(),
            Fragment => self.fragment.as_ref(),
            _ => self.compute.as_ref(),
        }
    }
}

pub(crate) fn select(
    loader: &Loader,
    files: &dyn Files,
    spec: &ProgramSpec,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Stages> {
    let mut load = |file, stage| {
        let loaded = loader.load(Job { files, file, spec, half: None }, stage, diagnostics)?;
        Some(loaded.into_iter().map(Rc::new).collect::<Vec<_>>())
    };
    // Every file is read before any error ends the search, so that all are reported and watched.
    let shared = spec.shader.as_ref().map_or(Some(Vec::new()), |file| load(file, None));
    let own = [Vertex, Fragment, Compute].map(|stage| spec.files.get(stage).map(|file| load(file, Some(stage))));
    let [vertex, fragment, compute] = own.map(|own| own.unwrap_or_else(|| shared.clone()));
    choose(spec, [vertex?, fragment?, compute?]).map_err(|error| diagnostics.push(error)).ok()
}

fn choose(spec: &ProgramSpec, [vertex, fragment, compute]: [Vec<Rc<Loaded>>; 3]) -> Result<Stages, Diagnostic> {
    let holds = |files: &[Rc<Loaded>], stage| {
        files.iter().flat_map(|file| &file.code.parsed.entries).any(|it| it.stage == stage)
    };
    let asks_compute = spec.files.compute.is_some() || spec.entries.compute.is_some();
    let only_compute = holds(&compute, Compute) && !holds(&fragment, Fragment);
    let is_compute = match spec.usage {
        Usage::Compute => true,
        Usage::Any | Usage::FullScreen => asks_compute || only_compute,
        Usage::Mesh | Usage::Vertices => false,
    };
    let missing = |stage| {
        let others = [&spec.shader, &spec.files.compute, &spec.files.fragment, &spec.files.vertex];
        let file = spec.files.get(stage).or(others.into_iter().flatten().next()).cloned().unwrap_or_default();
        Diagnostic::error(Place::file(&file), format!("`{file}` has no {} stage", stage_name(stage)))
    };
    let chosen = |files: &[Rc<Loaded>], stage| match entry(files, stage, spec.entries.get(stage))? {
        None if spec.files.get(stage).is_some() => Err(missing(stage)),
        chosen => Ok(chosen),
    };

    if is_compute {
        return chosen(&compute, Compute)?.map(Stages::Compute).ok_or_else(|| missing(Compute));
    }
    let (vertex, fragment) = (chosen(&vertex, Vertex)?, chosen(&fragment, Fragment)?);
    if fragment.is_none() && spec.files.vertex.is_none() {
        return Err(missing(Fragment));
    }
    if vertex.is_none() && spec.usage == Usage::Vertices {
        return Err(missing(Vertex).with_hint("without a mesh, only a vertex stage can place the vertices"));
    }
    Ok(Stages::Render { vertex, fragment })
}

/// The entry point called `name`, or else the only one for `stage`.
pub(crate) fn entry(
    files: &[Rc<Loaded>],
    stage: ShaderStage,
    name: Option<&String>,
) -> Result<Option<Chosen>, Diagnostic> {
    let all = files
        .iter()
        .flat_map(|file| (0..file.code.parsed.entries.len()).map(|index| Chosen { loaded: file.clone(), index }));
    let mut candidates: Vec<_> =
        all.filter(|chosen| chosen.loaded.code.parsed.entries[chosen.index].stage == stage).collect();
    let names = candidates.iter().map(|chosen| format!("`{}`", chosen.entry_name())).collect::<Vec<_>>().join(", ");
    let error = |message| Diagnostic::error(Place::file(files[0].source.file()), message);
    candidates.retain(|chosen| name.is_none_or(|name| chosen.entry_name() == name));
    let kind = stage_name(stage);
    match (candidates.pop(), name) {
        (None, Some(name)) if !files.is_empty() => {
            let hint = if names.is_empty() { "the file has none".into() } else { format!("the file has {names}") };
            Err(error(format!("there is no {kind} entry point `{name}`")).with_hint(hint))
        }
        (None, _) => Ok(None),
        (Some(_), _) if !candidates.is_empty() => Err(error(format!("there are several {kind} entry points: {names}"))
            .with_hint(format!("choose one in an effect file: `entry_points = {{ {kind} = \"…\" }}`"))),
        (Some(chosen), _) => match &chosen.loaded.code.parsed.entries[chosen.index].prepared {
            Ok(_) => Ok(Some(chosen)),
            Err(fault) => Err(chosen.loaded.locate(fault)),
        },
    }
}

fn stage_name(stage: ShaderStage) -> &'static str {
    match stage {
        Vertex => "vertex",
        Fragment => "fragment",
        _ => "compute",
    }
}
