//! Links the chosen stages, adds the built-in ones that are missing, and describes the result as a program.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use naga::ShaderStage;
use reglow_protocol::{
    Diagnostic, Digest, Files, Origin, Place, Program, ResourceKind, Severity, Source, SourceMap, Stage,
};

use crate::entry::Fault;
use crate::library::builtin_file;
use crate::link::{Interface, VertexSource, Wiring, supplied_name};
use crate::preprocess::{Job, Places};
use crate::reflect::{bind, default_source, slider_range};
use crate::select::{Chosen, Stages, entry, select};
use crate::uniformity::check_barriers;
use crate::{Compiled, Compiler, ProgramSpec, Usage};

/// One compile of a program.
pub(crate) struct Assembly<'a> {
    pub compiler: &'a Compiler,
    pub files: &'a dyn Files,
    pub spec: &'a ProgramSpec,
    pub diagnostics: &'a mut Vec<Diagnostic>,
    pub declarations: BTreeMap<String, Place>,
}

impl Assembly<'_> {
    pub fn run(mut self) -> Option<Compiled> {
        let stages = select(&self.compiler.loader, self.files, self.spec, self.diagnostics)?;
        let (program, usage, own) = match &stages {
            Stages::Compute(chosen) => {
                let workgroup = chosen.prepared().module.entry_points[0].workgroup_size;
                self.diagnostics.extend(check_barriers(chosen));
                let program = Program::Compute { stage: self.stage(chosen, None, &[])?, workgroup };
                (program, Usage::Compute, [None, Some(chosen)])
            }
            Stages::Render { vertex, fragment } => {
                let (program, usage) = self.render(vertex.as_ref(), fragment.as_ref())?;
                (program, usage, [vertex.as_ref(), fragment.as_ref()])
            }
        };
        let own_stages = || own.iter().flatten().map(|chosen| chosen.prepared());
        let declared: BTreeSet<_> = own_stages().flat_map(|stage| &stage.declared).collect();
        Some(Compiled {
            program,
            usage,
            own_vertex: own[0].is_some(),
            unused: declared.into_iter().filter(|name| !self.declarations.contains_key(*name)).cloned().collect(),
            declarations: self.declarations,
        })
    }

    fn render(&mut self, vertex: Option<&Chosen>, fragment: Option<&Chosen>) -> Option<(Program, Usage)> {
        let inputs = vertex.iter().flat_map(|vertex| &vertex.prepared().ports.inputs);
        let attribute = inputs.into_iter().find(|port| port.is_read && port.located.is_some());
        let usage = match self.spec.usage {
            Usage::Any if attribute.is_some() => Usage::Mesh,
            Usage::Any => Usage::FullScreen,
            usage => usage,
        };
        if let Some((vertex, port)) = vertex.zip(attribute).filter(|_| usage == Usage::FullScreen) {
            let fault = Fault::at(&port.name, format!("a full-screen pass has no mesh to read `{}` from", port.name));
            let hint = "leave the vertex stage out, or draw the effect on a node with `mesh = \"quad\"`";
            self.diagnostics.push(vertex.loaded.locate(&fault).with_hint(hint));
            return None;
        }

        let fragment = match fragment {
            Some(fragment) => fragment,
            None => &self.builtin("white", ShaderStage::Fragment, Vec::new())?,
        };
        let (vertex, vertex_source) = match vertex {
            Some(vertex) => (vertex, VertexSource::Own(vertex.front_end().varyings())),
            None if usage == Usage::FullScreen => {
                let is_bottom_up = fragment.front_end().conventions().origin == Origin::BottomLeft;
                let defines = Vec::from_iter(is_bottom_up.then(|| "GLSL_FRAGMENT".into()));
                (&self.builtin("screen", ShaderStage::Vertex, defines)?, VertexSource::Screen)
            }
            None => {
                let read = fragment.prepared().ports.inputs.iter().filter(|port| port.is_read);
                let names = read.filter_map(|port| {
                    supplied_name(fragment.prepared(), fragment.front_end(), port, VertexSource::Mesh)
                });
                let defines = names.map(|name| format!("READS_{name}")).collect();
                (&self.builtin("mesh", ShaderStage::Vertex, defines)?, VertexSource::Mesh)
            }
        };

        let wiring = Wiring::new(
            (vertex.prepared(), vertex_source),
            (fragment.prepared(), fragment.front_end()),
            &self.spec.attributes,
        );
        let locate = |faults: Vec<Fault>| self.diagnostics.extend(faults.iter().map(|it| fragment.loaded.locate(it)));
        let Wiring { vertex: outer, fragment: inner, inputs, outputs } = wiring.map_err(locate).ok()?;
        for input in inputs.iter().filter(|input| input.semantic.is_none()) {
            let message = format!("no mesh has an attribute called `{}`, so it is zero", input.name);
            let warning =
                Diagnostic { severity: Severity::Warning, ..vertex.loaded.locate(&Fault::at(&input.name, message)) };
            self.diagnostics
                .push(warning.with_hint("use a name like `a_Position`, or list it in the effect's `[attributes]`"));
        }
        let names: Vec<_> = inputs.iter().map(|input| input.name.as_str()).collect();
        // The fragment stage is more often the user's own, so its places are the ones to keep.
        let (first, second) = (self.stage(vertex, Some(&outer), &names), self.stage(fragment, Some(&inner), &[]));
        let (mut first, mut second) = (first?, second?);
        self.lend_initialisers(fragment, &mut first);
        self.lend_initialisers(vertex, &mut second);
        Some((Program::Render { vertex: first, fragment: second, inputs, outputs }, usage))
    }

    /// A uniform that both stages declare is one uniform, so either may give its initialiser, and with that its range
    /// and its place. The one that gives it need not read it.
    fn lend_initialisers(&mut self, from: &Chosen, to: &mut Stage) {
        for resource in &mut to.resources {
            let ResourceKind::Block { uniforms, .. } = &mut resource.kind else { continue };
            for uniform in uniforms.iter_mut().filter(|uniform| uniform.default.is_none()) {
                let Some(numbers) = from.prepared().initialisers.get(&uniform.name) else { continue };
                uniform.default = Some(Source::Value(numbers.clone()));
                if let Some(place) = from.loaded.declaration(&uniform.name).map(|range| from.loaded.source.place(range))
                {
                    uniform.range = uniform.range.or(slider_range(&place.text));
                    self.declarations.insert(uniform.name.clone(), place);
                }
            }
        }
    }

    pub fn builtin(&mut self, name: &str, stage: ShaderStage, defines: Vec<String>) -> Option<Chosen> {
        let spec =
            ProgramSpec { defines: defines.into_iter().map(|name| (name, "1".into())).collect(), ..Default::default() };
        let job =
            Job { files: self.files, file: &builtin_file(&format!("stages/{name}.wgsl")), spec: &spec, half: None };
        let loaded: Vec<_> = self.compiler.loader.load(job, None, self.diagnostics)?.into_iter().map(Rc::new).collect();
        entry(&loaded, stage, None).map_err(|error| self.diagnostics.push(error)).ok()?
    }

    /// Binds and describes one stage. It also notes where the stage's resources and its `inputs` are declared.
    fn stage(&mut self, chosen: &Chosen, interface: Option<&Interface>, inputs: &[&str]) -> Option<Stage> {
        let prepared = chosen.prepared();
        let key = Digest::of(&(chosen.digest(), interface));
        let bound = match self.compiler.stages.get(chosen.file(), key) {
            Some(bound) => bound,
            None => {
                let bound = bind(prepared, interface, &chosen.loaded.code.parsed.lines)
                    .map_err(|fault| self.diagnostics.push(chosen.loaded.locate(&fault)));
                let bound = Arc::new(bound.ok()?);
                let uniforms: usize = prepared.blocks.iter().map(|block| block.uniforms.len()).sum();
                self.compiler.stages.insert(
                    chosen.file(),
                    key,
                    bound.clone(),
                    bound.module.bytes().len() + bound.annotated.bytes().len() + 256 * (uniforms + 4),
                );
                bound
            }
        };

        let mut places = Places::new(&chosen.loaded.source);
        let mut note = |name: &str| {
            let range = chosen.loaded.declaration(name);
            let place = range.clone().map_or_else(|| Place::file(chosen.file()), |range| places.of(range));
            let slider = slider_range(&place.text);
            self.declarations.insert(name.into(), place);
            (range.map(|range| range.start), slider)
        };
        let mut resources = bound.resources.clone();
        for resource in &mut resources {
            match &mut resource.kind {
                ResourceKind::Block { uniforms, .. } => {
                    let mut ordered = Vec::new();
                    for mut uniform in uniforms.drain(..) {
                        // Reglow's value wins over an initialiser.
                        if uniform.default.is_none() || uniform.initialiser().is_some() {
                            let named = default_source(&uniform.name, |texture| prepared.declared.contains(texture));
                            uniform.default = named.or(uniform.default);
                        }
                        let at;
                        (at, uniform.range) = note(&uniform.name);
                        // The panel lists them as they are declared, with an array's items together.
                        let mut parts = uniform.name.split(['[', ']']);
                        let array =
                            parts.next().and_then(|array| chosen.loaded.declaration(array)).map(|range| range.start);
                        let item = parts.next().and_then(|item| item.parse::<u32>().ok());
                        ordered.push(((array, item, at), uniform));
                    }
                    ordered.sort_by_key(|(at, _)| *at);
                    uniforms.extend(ordered.into_iter().map(|(_, uniform)| uniform));
                }
                ResourceKind::Sampler { .. } => {}
                _ => _ = note(&resource.name),
            }
        }
        inputs.iter().for_each(|name| _ = note(name));
        let (files, lines) = chosen.loaded.code.lines.locate(&chosen.loaded.source, &bound.used_lines);
        Some(Stage {
            file: chosen.file().clone(),
            language: chosen.front_end().language(),
            conventions: chosen.front_end().conventions(),
            flat_from_last_vertex: chosen.front_end().flat_from_last_vertex() && prepared.reads_flat_varying(),
            module: bound.module.clone(),
            resources,
            source: Arc::new(SourceMap {
                annotated: bound.annotated.clone(),
                loops: bound.loops.clone(),
                has_assertions: bound.has_assertions,
                lines,
                files,
            }),
        })
    }
}
