//! Gathers what all nodes and passes need built and checked, so that each thing is asked for once.

use std::collections::BTreeMap;
use std::sync::Arc;

use reglow_assets::Derive;
use reglow_config::{Span, Text};
use reglow_protocol::{Diagnostic, FileName, ModelId, Scalar};
use reglow_shaders::BuiltinEffect;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::keys::assembly::Record;
use crate::keys::check::{Demand, Stack, UnsetName};
use crate::keys::load::{AssetId, Load};
use crate::keys::program::ProgramKey;
use crate::keys::{Context, Key};

pub struct Wants<'a> {
    context: &'a Context<'a>,
    text: &'a Text,
    pub loads: BTreeMap<AssetId, Load>,
    /// The parameters that uniforms link to, as the widest type that reads each.
    pub links: FxHashMap<&'a str, Scalar>,
    pub reads_environment: bool,
    pub material_programs: Vec<ProgramKey>,
    pub diagnostics: Vec<Diagnostic>,
    programs: FxHashSet<&'a ProgramKey>,
    images: FxHashSet<&'a FileName>,
    /// With the first place that asks for each.
    demands: BTreeMap<&'a ModelId, BTreeMap<&'a Demand, Span>>,
    unset: FxHashMap<&'a ProgramKey, BTreeMap<&'a str, UnsetName>>,
    media_warnings: FxHashSet<(&'a str, Option<&'a str>)>,
}

impl<'a> Wants<'a> {
    pub fn new(context: &'a Context<'a>, text: &'a Text) -> Self {
        let (loads, links, diagnostics, programs, images, demands, unset, media_warnings) = Default::default();
        let reads_environment = false;
        Self {
            context,
            text,
            loads,
            links,
            reads_environment,
            material_programs: Vec::new(),
            diagnostics,
            programs,
            images,
            demands,
            unset,
            media_warnings,
        }
    }

    pub fn add(&mut self, record: &'a Record) {
        self.hold(record);
        self.diagnostics.extend_from_slice(&record.diagnostics);
        let is_new = |it: &&'a Diagnostic| self.media_warnings.insert((&it.message, it.hint.as_deref()));
        self.diagnostics.extend(record.media_warnings.iter().filter(is_new).cloned());
        for (model, demand, span) in &record.demands {
            self.demands.entry(model).or_default().entry(demand).or_insert(*span);
        }
        for used in record.effects.iter().filter(|used| !used.unset.is_empty()) {
            let names = self.unset.entry(&used.program).or_default();
            for (name, kind) in &used.unset {
                let new = || UnsetName { name: name.clone(), kind: *kind, user: used.label.clone(), cure: None };
                names.entry(name).or_insert_with(new);
            }
        }
        for stack in &record.stacks {
            let stack =
                Stack { files: stack.files.clone(), is_cube: stack.is_cube, place: stack.site.place(self.text) };
            self.context.want(Key::Stack(stack.into()));
        }
        for (name, scalar) in &record.links {
            let widest = self.links.entry(name).or_insert(*scalar);
            if *scalar == Scalar::Float || *widest == Scalar::Bool {
                *widest = *scalar;
            }
        }
        if let Some(stand_in) = &record.stand_in {
            self.hold(stand_in);
            for (model, demand, span) in &stand_in.demands {
                if matches!(demand, Demand::Normals | Demand::Tangents) {
                    self.demands.entry(model).or_default().entry(demand).or_insert(*span);
                }
            }
        }
    }

    /// Has everything built that drawing the node or pass takes.
    fn hold(&mut self, record: &'a Record) {
        for used in record.effects.iter().filter(|&used| self.programs.insert(&used.program)) {
            self.context.want(Key::Program(used.program.clone()));
            if used.program.is(BuiltinEffect::Material, used.facts.document.as_ref().map(|document| &document.value)) {
                self.material_programs.push(used.program.clone());
            }
        }
        let images = record.images.iter().filter(|&image| self.images.insert(image));
        images.for_each(|image| self.context.want(Key::Image(image.clone())));
        for (id, load) in &record.loads {
            if !self.loads.contains_key(id) {
                self.loads.insert(id.clone(), load.clone());
            }
        }
        self.reads_environment |= record.reads_environment;
    }

    /// The models, each under the name of the whole that it is a part of, on which an effect makes this demand.
    fn models_with(&self, demand: &Demand) -> Vec<AssetId> {
        let models = self.demands.iter().filter(|(_, demands)| demands.contains_key(demand));
        let whole = |id: AssetId| match self.loads.get(&id) {
            Some(Load::Primitive(whole, _)) => AssetId::Model(whole.clone()),
            _ => id,
        };
        models.map(|(&model, _)| whole(AssetId::Model(model.clone()))).collect()
    }

    fn decide_attributes(&mut self) {
        for (demand, derive) in [(Demand::Normals, Derive::Normals), (Demand::Tangents, Derive::NormalsAndTangents)] {
            for id in self.models_with(&demand) {
                if let Some(Load::Model(_, options)) = self.loads.get_mut(&id) {
                    options.derive = derive;
                }
            }
        }
    }

    /// Starts decoding the models whose settings are already known, while the scene waits for its programs.
    pub fn start_early(mut self) {
        self.decide_attributes();
        self.models_with(&Demand::Unknown).iter().for_each(|id| drop(self.loads.remove(id)));
        let models = self
            .loads
            .into_values()
            .filter(|load| matches!(load, Load::Model(..) | Load::Shape(_) | Load::VolumeBox { .. }));
        models.for_each(|load| self.context.want(Key::Load(load)));
    }

    /// Asks for the loads and the checks. `cure` may know a value of the project's for an unset name.
    pub fn finish(&mut self, cure: impl Fn(&UnsetName) -> Option<String>) {
        self.decide_attributes();
        for (id, load) in &self.loads {
            self.context.want(Key::Load(load.clone()));
            self.context.want(Key::Asset(id.clone()));
        }
        for (&model, demands) in &self.demands {
            let checked = demands
                .iter()
                .filter(|(demand, _)| !matches!(demand, Demand::Normals | Demand::Tangents | Demand::Unknown));
            let checked = BTreeMap::from_iter(checked.map(|(&demand, &span)| (demand.clone(), self.text.place(span))));
            if !checked.is_empty() {
                self.context.want(Key::Demands(model.clone(), Arc::new(checked)));
            }
        }
        for (program, names) in self.unset.drain() {
            let names = names.into_values().map(|name| UnsetName { cure: cure(&name), ..name });
            self.context.want(Key::Unset(program.clone(), names.collect()));
        }
    }
}
