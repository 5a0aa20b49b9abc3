//! The job that turns a project into a scene.

mod effect;
mod fallback;
mod node;
mod pass;
mod target;
mod unit;

use std::collections::BTreeMap;
use std::sync::Arc;

use reglow_config::{Document, Hierarchy, Project, Span, Spanned, Text};
use reglow_graph::Pending;
use reglow_protocol::{
    Buffer, Diagnostic, FileName, Files, ImageId, Item, ModelId, Outcome, Param, PassId, Places, ReadError, Scalar,
    Scene, TextureSource,
};
use reglow_shaders::is_builtin;
use rustc_hash::{FxHashMap, FxHashSet};

use super::audit::Unset;
use super::bind::Site;
use super::effect::ProgramKey;
use super::folder::Latest;
use super::input::Subject;
use super::load::{Load, Slot};
use super::{Context, Input, Key, Scope, folder, hosted, loose, quietly, unreadable};
use effect::Prepared;
use node::ModelUse;
use unit::{Draft, Labels};
pub use unit::{Settings, Unit};

/// A project, as a file gives it or as loose files imply it.
#[derive(Default)]
pub struct Plan {
    pub document: Arc<Document<Project>>,
    pub is_implied: bool,
    /// What an implied project means by its one effect.
    pub shown: Option<ProgramKey>,
    /// What the project means by the names of effects that a host made.
    pub programs: FxHashMap<String, ProgramKey>,
    /// Programs to build for their diagnostics alone.
    pub checked: Vec<ProgramKey>,
    /// The same, for effects whose values may refer to a project that is not at hand.
    pub compiled: Vec<ProgramKey>,
    /// The files that the user asked for.
    pub files: Vec<FileName>,
}

/// The scene, and what the next run and other keys need to know about it.
#[derive(Debug, PartialEq)]
pub struct Assembly {
    pub scene: Arc<Scene>,
    pub loads: BTreeMap<Slot, Load>,
    /// `None` for loose files.
    pub project: Option<Arc<Document<Project>>>,
    /// One for each of the scene's nodes, then one for each pass.
    pub units: Vec<Arc<Unit>>,
}

pub fn assemble(input: &Input, scope: &Scope, context: &Context) -> Result<Outcome<Assembly>, Pending> {
    let mut plan = match (scope, input.subject(context)) {
        (Scope::Files(files), _) => {
            let compiled = loose::check(context, &folder::check_users(context, files)?);
            let (compiled, checked) = compiled.into_iter().partition(ProgramKey::has_effect_file);
            Plan { compiled, checked, ..Plan::default() }
        }
        (_, Subject::Project(file)) => {
            let document = Key::Project(file.clone()).need(context)?;
            let Some(document) = document else {
                return Ok(Outcome { value: None, diagnostics: unit::missing_files(context, &[file]) });
            };
            Plan { files: vec![file], ..hosted::plan_project(context, document)? }
        }
        (_, Subject::Loose(files)) => loose::plan(context, &files)?,
        (_, Subject::Folder) => {
            let Some(latest) = Key::Latest.need::<Latest>(context)? else { return Ok(quietly(None)) };
            let others = loose::check(context, &latest.all);
            let mut plan = loose::plan(context, &latest.shown)?;
            plan.checked.extend(others);
            plan
        }
    };
    hosted::check_parts(context, &mut plan)?;
    let previous = context.previous().and_then(super::key::Kind::of).map(Arc::<Assembly>::as_ref);
    match Hierarchy::new(&plan.document.value.node) {
        Ok(hierarchy) => Builder::new(context, &plan, previous).build(&hierarchy),
        Err(fault) => Ok(Err(plan.document.text.error(fault)).into()),
    }
}

struct Builder<'a> {
    context: &'a Context<'a>,
    plan: &'a Plan,
    project: &'a Project,
    text: &'a Arc<Text>,
    previous: Option<&'a Assembly>,
    /// The files that the previous scene showed, whose keys hold their last good content.
    known_files: FxHashSet<&'a FileName>,
    diagnostics: Vec<Diagnostic>,
    /// Whether a key that the scene needs is still to come. The run goes on, to ask for all the others.
    is_pending: bool,
    labels: Labels,
    places: Places,
    pass_indices: BTreeMap<&'a str, PassId>,
    programs: FxHashMap<ProgramKey, Prepared>,
    models: BTreeMap<ModelId, ModelUse>,
    unset: FxHashMap<ProgramKey, BTreeMap<String, Unset>>,
    /// The parameters that uniforms link to, as the widest type that reads each.
    links: BTreeMap<String, Scalar>,
}

impl<'a> Builder<'a> {
    fn new(context: &'a Context<'a>, plan: &'a Plan, previous: Option<&'a Assembly>) -> Self {
        let project = &plan.document.value;
        Self {
            context,
            plan,
            project,
            text: &plan.document.text,
            previous,
            known_files: previous.iter().flat_map(|previous| &previous.units).flat_map(|unit| &unit.files).collect(),
            diagnostics: unit::missing_files(context, &plan.files),
            is_pending: false,
            labels: Labels::reserving(project.node.iter().filter_map(|node| node.name.as_deref())),
            places: Places::default(),
            pass_indices: BTreeMap::new(),
            programs: FxHashMap::default(),
            models: BTreeMap::new(),
            unset: FxHashMap::default(),
            links: BTreeMap::new(),
        }
    }

    fn site(&self, span: Span) -> Site {
        Site { text: self.text.clone(), span }
    }

    fn build(mut self, hierarchy: &Hierarchy) -> Result<Outcome<Assembly>, Pending> {
        let project = self.project;
        self.check_include_dirs();
        self.name_passes();
        let (nodes, mut drafts): (Vec<_>, Vec<_>) = hierarchy.branches.iter().map(|branch| self.node(branch)).unzip();
        let (passes, of_passes): (Vec<_>, Vec<_>) = self.passes(hierarchy, &nodes).into_iter().unzip();
        drafts.extend(of_passes);
        self.check_unshown();
        let mut loads = self.model_loads();
        if self.is_pending {
            // What is already known can be decoded meanwhile.
            loads.into_values().for_each(|load| self.context.want(Key::Load(load)));
            drafts.iter().for_each(|draft| draft.unit.want(self.context));
            return Err(Pending);
        }
        let buffer = |(name, buffer): &(Spanned<String>, reglow_config::Buffer)| {
            self.places.0.insert(Item::Buffer(name.to_string()), self.text.place(buffer.bytes.span));
            (
                name.to_string(),
                Buffer {
                    bytes: buffer.bytes.0.into(),
                    bytes_per_pixel: buffer.bytes_per_pixel.map_or(0, |bytes| bytes.0),
                },
            )
        };
        let buffers = project.buffer.iter().map(buffer).collect();
        let mut scene = Scene {
            background: project.background.unwrap_or_default(),
            output: project.output.map(|output| output.0).unwrap_or_default(),
            camera: self.camera(),
            params: self.params(),
            buffers,
            nodes,
            passes,
            ..Scene::default()
        };
        self.targets(&mut scene, &mut drafts);
        let units = fallback::settle(self.context, self.previous, &mut scene, drafts, &mut loads);
        scene.multisampled = project.samples.map_or_else(|| pass::shows_material(&scene), |samples| samples.0 > 1);
        scene.environment = self.environment(&scene, &units, &mut loads);
        self.want(&loads);
        scene.places = Arc::new(self.places);

        // The same `Arc` tells the daemon that there is nothing to send.
        let same = self.previous.map(|previous| &previous.scene).filter(|previous| ***previous == scene);
        let scene = same.cloned().unwrap_or_else(|| Arc::new(scene));
        let project = (!self.plan.is_implied).then(|| self.plan.document.clone());
        Ok(Outcome { value: Some(Assembly { scene, loads, project, units }), diagnostics: self.diagnostics })
    }

    fn check_include_dirs(&mut self) {
        for name in &self.project.include_dirs {
            if !self.context.exists(&self.context.resolve(&self.text.folder, name)) {
                self.diagnostics
                    .push(self.text.warning(name.span.fault(format!("there is no folder `{}`", name.value))));
            }
        }
    }

    fn params(&self) -> BTreeMap<String, Param> {
        let params = self.project.params.0.iter().map(|(name, param)| {
            let mut resolved = param.resolve();
            if let Some(&scalar) = self.links.get(name).filter(|_| !param.is_bool) {
                resolved.scalar = scalar;
            }
            (name.clone(), resolved)
        });
        params.collect()
    }

    fn environment(&mut self, scene: &Scene, units: &[Arc<Unit>], loads: &mut BTreeMap<Slot, Load>) -> Option<ImageId> {
        let file = self.project.environment.as_ref().map(|name| self.locate(&mut Draft::default(), name));
        let mut textures = scene.effects().flat_map(|effect| effect.bindings.textures.values());
        let is_read = units.iter().any(|unit| unit.reads_environment)
            || textures.any(|texture| texture.source == TextureSource::Environment);
        let id = ImageId("<environment>".into());
        is_read.then(|| loads.insert(Slot::Image(id.clone()), Load::Environment(file))).map(|_| id)
    }

    fn want(&mut self, loads: &BTreeMap<Slot, Load>) {
        for (slot, load) in loads {
            self.context.want(Key::Load(load.clone()));
            self.context.want(Key::Slot(slot.clone()));
        }
        for (id, model) in std::mem::take(&mut self.models).into_iter().filter(|(_, model)| !model.demands.is_empty()) {
            self.context.want(Key::Fit(id, Arc::new(model.demands)));
        }
        for (program, names) in self.unset.drain() {
            self.context.want(Key::Unset(program, Arc::new(names)));
        }
    }

    /// Reports a file that is missing. One that was shown before keeps its last good content, and spoils nothing.
    fn require(&mut self, draft: &mut Draft, file: &FileName, site: &Site) {
        if !is_builtin(file) && !self.context.exists(file) {
            draft.is_spoilt |= !self.known_files.contains(file);
            if !self.plan.files.contains(file) {
                self.diagnostics.push(site.error(unreadable(file, &ReadError::Missing)));
            }
        }
        draft.unit.files.push(file.clone());
    }

    /// The file that the project means by `name`.
    fn locate(&mut self, draft: &mut Draft, name: &Spanned<String>) -> FileName {
        let file = self.context.resolve(&self.text.folder, name);
        self.require(draft, &file, &self.site(name.span));
        file
    }

    fn spoil(&mut self, draft: &mut Draft, error: Diagnostic) {
        draft.is_spoilt = true;
        self.diagnostics.push(error);
    }
}
