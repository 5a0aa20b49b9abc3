//! The files of each effect, and its entry in the manifest.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Debug;
use std::path::{Component, Path};
use std::rc::Rc;

use reglow_config::EFFECT_SUFFIX;
use reglow_project::BuiltEffect;
use reglow_protocol::{Diagnostic, Language, Place, Program, ResourceKind};
use reglow_shaders::{Flattened, WrittenBinding, is_builtin};
use serde_json::{Map, Value, json};

use super::describe::{self, with};
use super::stages::Translator;

/// What the output folder should hold.
#[derive(Default)]
pub struct Export {
    pub effects: Map<String, Value>,
    pub files: BTreeMap<String, Rc<[u8]>>,
}

pub struct Exporter(pub Translator);

impl Exporter {
    /// An effect that cannot be translated is left out, with an error in `diagnostics`.
    pub fn run(&mut self, effects: &[BuiltEffect], diagnostics: &mut Vec<Diagnostic>) -> Export {
        let effects = Vec::from_iter(effects.iter().filter(|effect| !is_builtin(&effect.file)));
        let mut export = Export::default();
        self.0.begin();
        for (effect, name) in effects.iter().zip(names(&effects)) {
            let (Some(sources), Some(emitted)) = (&effect.sources, &effect.emitted) else { continue };
            let (program, mut files) = (&effect.compiled.program, Vec::new());
            let stages = match &**emitted {
                Ok(emitted) => self.0.stages((effect, &name), emitted, &mut files, diagnostics),
                Err(_) if self.0.is_idle() => Ok(json!({ "stages": null })),
                Err(error) => Err(error.clone()),
            };
            let Ok(stages) = stages.map_err(|error| diagnostics.push(error)) else { continue };
            diagnostics.extend(misplaced(effect, sources));
            let sources = Value::from_iter(sources.iter().map(|source| {
                let path = format!("{name}.{}", extension(source, sources.len()));
                files.push((path.clone(), source.source.as_bytes().into()));
                flattened(source, path, program)
            }));
            export.effects.insert(name, with(with(describe::effect(effect), stages), json!({ "sources": sources })));
            export.files.extend(files);
        }
        export
    }
}

fn flattened(source: &Flattened, path: String, program: &Program) -> Value {
    let binding = |WrittenBinding { name, group, binding, block }: &WrittenBinding| {
        let mut resources = program.stages().flat_map(|stage| &stage.resources);
        let details = match block {
            Some((bytes, uniforms)) => describe::written_block(*bytes, uniforms, program),
            None => resources.find(|it| it.name == *name).map_or(json!({ "kind": "unused" }), describe::resource),
        };
        with(details, json!({ "name": name, "group": group, "binding": binding }))
    };
    let entries = source.entries.iter().map(|(stage, name)| (lowercase(stage), name.as_str()));
    json!({
        "file": path,
        "language": describe::language(source.language),
        "entry_points": Value::from_iter(entries),
        "bindings": Value::from_iter(source.bindings.iter().map(binding)),
    })
}

/// Reglow binds by name, so it runs WGSL whose bindings clash or are left out. Other engines do not.
fn misplaced(effect: &BuiltEffect, sources: &[Flattened]) -> BTreeSet<Diagnostic> {
    let mut warnings = BTreeSet::new();
    for (kind, stage) in describe::stages(&effect.compiled.program) {
        let holds_stage = |source: &&Flattened| source.entries.iter().any(|(it, _)| lowercase(it) == kind);
        let Some(source) = sources.iter().find(holds_stage).filter(|it| it.language == Language::Wgsl) else {
            continue;
        };
        let others = stage.resources.iter().filter(|it| !matches!(it.kind, ResourceKind::Block { .. }));
        let mut holders = HashMap::new();
        for name in stage.uniforms().map(|it| &it.name).chain(others.map(|it| &it.name)) {
            let variable = name.split(['.', '[']).next().unwrap_or(name);
            let problem = match source.bindings.iter().find(|it| it.name == variable) {
                Some(it) => match *holders.entry((it.group, it.binding)).or_insert(variable) {
                    holder if holder == variable => continue,
                    holder => format!("`{variable}` has the group and binding of `{holder}`"),
                },
                None => format!("`{variable}` has no group and binding"),
            };
            let place = effect.compiled.declarations.get(name).cloned().unwrap_or_else(|| Place::file(&source.file));
            let warning =
                Diagnostic::warning(place, format!("{problem}, so other engines will refuse the flattened source"));
            warnings.insert(warning.with_hint("give it a place of its own, or take the stages of `--emit wgsl`"));
        }
    }
    warnings
}

fn lowercase(stage: &impl Debug) -> String {
    format!("{stage:?}").to_lowercase()
}

fn extension(source: &Flattened, sources: usize) -> String {
    let stage = source.entries.first().map(|(stage, _)| lowercase(stage)[..4].to_owned()).unwrap_or_default();
    match source.language {
        Language::Glsl => stage,
        Language::Wgsl if sources == 1 => "wgsl".into(),
        Language::Wgsl => format!("{stage}.wgsl"),
    }
}

/// For each effect its file's path without the extension, and as much more as it takes to tell it from the others,
/// also on a disk that ignores case.
fn names(effects: &[&BuiltEffect]) -> Vec<String> {
    let choices = Vec::from_iter(effects.iter().map(|effect| {
        let file = effect.file.as_str();
        let is_inside = Path::new(file).components().all(|part| matches!(part, Component::Normal(_)));
        let path = if is_inside { file } else { file.rsplit('/').next().unwrap_or(file) };
        let path = if effect.file.ends_with(EFFECT_SUFFIX) { &path[..path.len() - ".toml".len()] } else { path };
        let (stem, kind) = path.rsplit_once('.').filter(|(_, kind)| !kind.contains('/')).unwrap_or((path, "shader"));
        [stem.to_owned(), format!("{stem}-{kind}"), format!("{stem}-{kind}-{}", describe::usage(effect.compiled.usage))]
    }));
    let mut wishes = HashMap::<_, usize>::new();
    choices.iter().flatten().for_each(|name| *wishes.entry(name.to_lowercase()).or_default() += 1);
    let mut name = |choices: &[String; 3]| {
        let numbered = (1..).map(|number| format!("{}-{number}", choices[0]));
        let own = choices.iter().find(|name| wishes[&name.to_lowercase()] == 1).cloned();
        let name = own.into_iter().chain(numbered.filter(|name| !wishes.contains_key(&name.to_lowercase()))).next();
        name.inspect(|name| _ = wishes.insert(name.to_lowercase(), 1)).expect("numbers do not run out")
    };
    choices.iter().map(&mut name).collect()
}
