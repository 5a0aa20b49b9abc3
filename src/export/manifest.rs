//! The files of each effect, and its entry in the manifest.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Debug;
use std::path::{Component, Path};
use std::rc::Rc;

use reglow_config::EFFECT_SUFFIX;
use reglow_project::BuiltEffect;
use reglow_protocol::{Diagnostic, Digest, Language, Place, Program, ResourceKind, Stage};
use reglow_shaders::{Flattened, Target, WrittenBinding, is_builtin, translate};
use serde_json::{Map, Value, json};

use super::describe::{self, with};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, clap::ValueEnum)]
pub enum Emit {
    #[value(alias = "spv", alias = "spir-v")]
    Spirv,
    Wgsl,
    Msl,
    Hlsl,
}

impl Emit {
    /// Its key in the manifest, its files' extension, and its writer.
    fn parts(self) -> (&'static str, &'static str, Target) {
        match self {
            Self::Spirv => ("spirv", "spv", Target::SpirV),
            Self::Wgsl => ("wgsl", "wgsl", Target::Wgsl),
            Self::Msl => ("msl", "metal", Target::Msl),
            Self::Hlsl => ("hlsl", "hlsl", Target::Hlsl),
        }
    }
}

/// What the output folder should hold.
#[derive(Default)]
pub struct Export {
    pub effects: Map<String, Value>,
    pub files: BTreeMap<String, Rc<[u8]>>,
}

type Translations = HashMap<(Digest, Emit), Rc<[u8]>>;

pub struct Exporter {
    emit: BTreeSet<Emit>,
    /// Those of the last run, so that an edit translates only the stages that it changed.
    translations: Translations,
}

impl Exporter {
    pub fn new(emit: &[Emit]) -> Self {
        Self { emit: emit.iter().copied().collect(), translations: Translations::new() }
    }

    /// An effect that cannot be translated is left out, with an error in `diagnostics`.
    pub fn run(&mut self, effects: &[BuiltEffect], diagnostics: &mut Vec<Diagnostic>) -> Export {
        let effects = Vec::from_iter(effects.iter().filter(|effect| !is_builtin(&effect.file)));
        let (known, mut export) = (std::mem::take(&mut self.translations), Export::default());
        for (effect, name) in effects.iter().zip(names(&effects)) {
            let Some(sources) = &effect.sources else { continue };
            let (program, mut files) = (&effect.compiled.program, Vec::new());
            let stages = describe::stages(program).zip(0..).map(|((kind, stage), group)| {
                let mut paths = Map::new();
                for emit in self.emit.clone() {
                    let (key, extension, _) = emit.parts();
                    let path = format!("{key}/{name}.{}.{extension}", &kind[..4]);
                    files.push((path.clone(), self.translate(&known, stage, emit)?));
                    paths.insert(key.into(), path.into());
                }
                Ok((kind, linked(effect, stage, group, paths)))
            });
            let Ok(stages) = stages.collect::<Result<Value, _>>().map_err(|error| diagnostics.push(error)) else {
                continue;
            };
            diagnostics.extend(misplaced(effect, sources));
            let sources = Value::from_iter(sources.iter().map(|source| {
                let path = format!("{name}.{}", extension(source, sources.len()));
                files.push((path.clone(), source.source.as_bytes().into()));
                flattened(source, path, program)
            }));
            export
                .effects
                .insert(name, with(describe::effect(effect), json!({ "sources": sources, "stages": stages })));
            export.files.extend(files);
        }
        export
    }

    fn translate(&mut self, known: &Translations, stage: &Stage, emit: Emit) -> Result<Rc<[u8]>, Diagnostic> {
        let key = (stage.module.digest(), emit);
        let bytes = match self.translations.get(&key).or(known.get(&key)) {
            Some(bytes) => bytes.clone(),
            None => translate(stage, emit.parts().2)?.into(),
        };
        self.translations.insert(key, bytes.clone());
        Ok(bytes)
    }
}

fn linked(effect: &BuiltEffect, stage: &Stage, group: u32, files: Map<String, Value>) -> Value {
    let binding =
        |(resource, binding)| with(describe::resource(resource), json!({ "group": group, "binding": binding }));
    json!({
        "language": describe::language(stage.language),
        "added": describe::is_added(effect, stage),
        "files": files,
        "bindings": Value::from_iter(stage.resources.iter().zip(0_u32..).map(binding)),
    })
}

fn flattened(source: &Flattened, path: String, program: &Program) -> Value {
    let binding = |WrittenBinding { name, group, binding, block }: &WrittenBinding| {
        let mut resources = program.stages().flat_map(|stage| &stage.resources);
        let details = match block {
            Some((bytes, uniforms)) => {
                // Only the linked program knows what Reglow supplies.
                let linked = |name: &str| program.stages().flat_map(Stage::uniforms).find(|it| it.name == name);
                let mut uniforms = uniforms.clone();
                for uniform in &mut uniforms {
                    if let Some(linked) = linked(&uniform.name) {
                        (uniform.default, uniform.range) = (linked.default.clone(), linked.range);
                    }
                }
                describe::block(*bytes, &uniforms)
            }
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
            warnings.insert(
                warning.with_hint("give it a place of its own, or take the renumbered stages of `--emit wgsl`"),
            );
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
