//! The stages that `--emit` writes, and their part of the manifest.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use reglow_project::BuiltEffect;
use reglow_protocol::{Diagnostic, Digest, Resource, ResourceKind};
use reglow_shaders::{Emitted, EmittedBinding, EmittedStage, Target, TargetOptions};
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

/// The content of a file, and the name of its entry point.
type Translation = (Rc<[u8]>, String);

#[derive(Default)]
pub struct Translator {
    languages: BTreeSet<Emit>,
    keeps_y: bool,
    /// Those of this run and of the last, so that an edit translates only the stages that it changed.
    current: HashMap<(Digest, Emit), Translation>,
    last: HashMap<(Digest, Emit), Translation>,
}

impl Translator {
    pub fn new(languages: &[Emit], keeps_y: bool) -> Self {
        Self { languages: languages.iter().copied().collect(), keeps_y, ..Self::default() }
    }

    pub fn is_idle(&self) -> bool {
        self.languages.is_empty()
    }

    pub fn begin(&mut self) {
        self.last = std::mem::take(&mut self.current);
    }

    /// Adds the files of the effect with this name, and returns its `stages` and `attributes`.
    pub fn stages(
        &mut self,
        (effect, name): (&BuiltEffect, &str),
        emitted: &Emitted,
        files: &mut Vec<(String, Rc<[u8]>)>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Value, Diagnostic> {
        let mut stages = Map::new();
        for (index, ((kind, linked), stage)) in
            describe::stages(&effect.compiled.program).zip(&emitted.stages).enumerate()
        {
            let (mut paths, mut entry_points) = (Map::new(), Map::new());
            for emit in self.languages.clone() {
                let (key, extension, _) = emit.parts();
                let (bytes, entry_point) = self.translate(stage, emitted.stages.get(index + 1), emit)?;
                let path = format!("{key}/{name}.{}.{extension}", &kind[..4]);
                files.push((path.clone(), bytes));
                paths.insert(key.into(), path.into());
                entry_points.insert(key.into(), entry_point.into());
            }
            let entry = json!({
                "language": describe::language(stage.language),
                "added": describe::is_added(effect, linked),
                "files": paths,
                "entry_points": entry_points,
                "spirv_negates_y": (kind == "vertex").then_some(!self.keeps_y),
                "msl_sizes_index": stage.metal_sizes,
                "bindings": Value::from_iter(stage.bindings.iter().map(|it| binding(effect, it))),
            });
            stages.insert(kind.into(), entry);
        }
        warnings.extend(emitted.warnings.iter().filter(|_| !self.is_idle()).cloned());
        let attributes = emitted.inputs.iter().map(|(input, shape)| {
            json!({ "name": input.name, "location": input.location, "semantic": input.semantic.map(describe::semantic), "type": shape })
        });
        let attributes = (stages.len() > 1).then(|| Value::from_iter(attributes));
        Ok(json!({ "stages": stages, "attributes": attributes }))
    }

    fn translate(
        &mut self,
        stage: &EmittedStage,
        next: Option<&EmittedStage>,
        emit: Emit,
    ) -> Result<Translation, Diagnostic> {
        let places =
            Vec::from_iter(stage.bindings.iter().map(|it| (it.combined_place, it.is_push_constant, it.metal_index)));
        let key = (Digest::of(&(&stage.module, next.map(|next| &next.module), places, stage.metal_sizes)), emit);
        let translation = match self.current.get(&key).or(self.last.get(&key)) {
            Some(known) => known.clone(),
            None => {
                let (bytes, entry_point) =
                    stage.write(emit.parts().2, TargetOptions { keeps_y: self.keeps_y, next })?;
                (bytes.into(), entry_point)
            }
        };
        self.current.insert(key, translation.clone());
        Ok(translation)
    }
}

fn binding(effect: &BuiltEffect, binding: &EmittedBinding) -> Value {
    let details = match binding.kind.clone() {
        Some(ResourceKind::Block { bytes, uniforms }) => {
            describe::written_block(bytes, &uniforms, &effect.compiled.program)
        }
        Some(kind) => describe::resource(&Resource { name: binding.name.clone(), kind }),
        None => json!({ "kind": "unused" }),
    };
    let place = json!({
        "name": binding.name,
        "group": binding.place[0],
        "binding": binding.place[1],
        "msl_index": binding.metal_index,
        "combined": binding.combined_place.map(|[group, binding]| json!({ "group": group, "binding": binding })),
        "push_constant": binding.is_push_constant.then_some(true),
    });
    with(details, place)
}
