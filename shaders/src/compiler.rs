//! What the compiler can be asked to do.

use std::collections::BTreeMap;

use naga::ShaderStage;
use reglow_protocol::{Diagnostic, FileName, Files, Language, Outcome};

use crate::assemble::Assembly;
use crate::cache::Versions;
use crate::front_end::front_end;
use crate::loader::{Loader, stage_by_name, take};
use crate::preprocess::Job;
use crate::reflect::Bound;
use crate::select::{Stages, select};
use crate::stack::guarded;
use crate::{Compiled, Expanded, PerStage, ProgramSpec, WrittenBinding};

/// Compiles from any number of threads, and keeps what later compiles may need again.
pub struct Compiler {
    pub(crate) loader: Loader,
    pub(crate) stages: Versions<Bound>,
}

impl Default for Compiler {
    fn default() -> Self {
        Self { loader: Loader::default(), stages: Versions::new(16 << 20) }
    }
}

/// One of the user's files with its includes and defines worked in, for another engine.
#[derive(Clone, Debug, PartialEq)]
pub struct Flattened {
    pub file: FileName,
    pub language: Language,
    pub source: String,
    /// The program's stages that it holds, with the names of their functions.
    pub entries: Vec<(ShaderStage, String)>,
    /// The groups and bindings that the source states. GLSL has none, since it binds by name.
    pub bindings: Vec<WrittenBinding>,
}

impl Compiler {
    /// A compiler whose programs have the right diagnostics and interface, and code that must not be run. It is much
    /// quicker after a small edit of a large GLSL shader.
    pub fn for_diagnostics() -> Self {
        let mut compiler = Self::default();
        compiler.loader.is_for_diagnostics = true;
        compiler
    }

    /// Compiles and links a program. The outcome has a value only if it has no error.
    pub fn compile(&self, files: &dyn Files, spec: &ProgramSpec) -> Outcome<Compiled> {
        guarded(spec.main_file(), |diagnostics| {
            Assembly { compiler: self, files, spec, diagnostics, declarations: BTreeMap::new() }.run()
        })
    }

    /// The user's own stages as source, without any that Reglow would add.
    ///
    /// Two WGSL files become one, unless their names clash.
    pub fn export(&self, files: &dyn Files, spec: &ProgramSpec) -> Outcome<Vec<Flattened>> {
        let apart = self.flatten(files, spec);
        let Some([vertex, fragment]) = apart.value.as_deref() else { return apart };
        if vertex.language != fragment.language || front_end(&fragment.file).stage_rule().is_some() {
            return apart;
        }
        let entry = |file: &Flattened| file.entries.first().map(|(_, name)| name.clone());
        let joined = ProgramSpec {
            shader: Some(fragment.file.clone()),
            common: vec![vertex.file.clone()],
            files: PerStage::default(),
            entries: PerStage { vertex: entry(vertex), fragment: entry(fragment), compute: None },
            ..spec.clone()
        };
        let joined = self.flatten(files, &joined).value;
        Outcome { value: joined.or(apart.value), ..apart }
    }

    fn flatten(&self, files: &dyn Files, spec: &ProgramSpec) -> Outcome<Vec<Flattened>> {
        guarded(spec.main_file(), |diagnostics| {
            let stages = match select(&self.loader, files, spec, diagnostics)? {
                Stages::Compute(compute) => vec![(ShaderStage::Compute, Some(compute))],
                Stages::Render { vertex, fragment } => {
                    vec![(ShaderStage::Vertex, vertex), (ShaderStage::Fragment, fragment)]
                }
            };
            let mut exported: Vec<Flattened> = Vec::new();
            for (stage, chosen) in stages.into_iter().filter_map(|(stage, chosen)| Some((stage, chosen?))) {
                let (file, front_end, source) = (chosen.file().clone(), chosen.front_end(), &chosen.loaded.source);
                let entry = (stage, chosen.entry_name().to_owned());
                match exported.last_mut().filter(|last| last.file == file && front_end.stage_rule().is_none()) {
                    Some(same) => same.entries.push(entry),
                    None => exported.push(Flattened {
                        file,
                        language: front_end.language(),
                        source: source.flattened(),
                        entries: vec![entry],
                        bindings: take(front_end.written_bindings(source).into(), diagnostics)?,
                    }),
                }
            }
            Some(exported)
        })
    }

    /// Runs only the preprocessor, with `spec`'s defines and folders. After an error, the value holds what came before.
    pub fn expand(&self, files: &dyn Files, file: &FileName, spec: &ProgramSpec) -> Outcome<Expanded> {
        self.loader.preprocessor.expand(Job { files, file, spec, half: None })
    }

    /// Checks a file that need not be a whole program, such as a library or a vertex stage.
    pub fn check_file(&self, files: &dyn Files, file: &FileName, spec: &ProgramSpec) -> Vec<Diagnostic> {
        let check = |diagnostics: &mut Vec<Diagnostic>| {
            let job = Job { files, file, spec, half: None };
            let expanded = self.loader.preprocessor.expand(job);
            let one_stage = expanded.value.as_ref().filter(|source| !source.has_halves);
            let Some(ending) = one_stage.and_then(|source| front_end(file).library_ending(&source.text)) else {
                return self.loader.load(job, None, diagnostics).map(drop);
            };
            let mut source = take(expanded, diagnostics)?;
            source.text += ending;
            self.loader.compile(&source, take(stage_by_name(file).into(), diagnostics)?, diagnostics).map(drop)
        };
        guarded(file.clone(), check).diagnostics
    }
}
