//! The way in.

use std::collections::BTreeMap;

use naga::ShaderStage;
use reglow_protocol::{Diagnostic, FileName, Files, Language, Outcome};

use crate::assemble::Assembly;
use crate::cache::Versions;
use crate::front::{Front, stage_by_name, take};
use crate::preprocess::Job;
use crate::reflect::Bound;
use crate::select::{Parts, select};
use crate::stack::guarded;
use crate::tokens::Tokens;
use crate::wgsl::{WrittenBinding, written_bindings};
use crate::{Compiled, Expanded, PerStage, ProgramSpec, language};

/// Compiles from any number of threads, and keeps what later compiles may need again.
pub struct Compiler {
    pub(crate) front: Front,
    pub(crate) stages: Versions<Bound>,
}

impl Default for Compiler {
    fn default() -> Self {
        Self { front: Front::default(), stages: Versions::new(16 << 20) }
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
    /// Empty for GLSL, which goes by names.
    pub bindings: Vec<WrittenBinding>,
}

impl Compiler {
    /// There is a value only if there is no error.
    pub fn compile(&self, files: &dyn Files, spec: &ProgramSpec) -> Outcome<Compiled> {
        guarded(main_file(spec), |diagnostics| {
            Assembly { compiler: self, files, spec, diagnostics, declarations: BTreeMap::new() }.run()
        })
    }

    /// The user's own stages as source, without any that Reglow would add.
    ///
    /// Two WGSL files become one, unless their names clash.
    pub fn export(&self, files: &dyn Files, spec: &ProgramSpec) -> Outcome<Vec<Flattened>> {
        let apart = self.flatten(files, spec);
        let Some([vertex, fragment]) = apart.value.as_deref() else { return apart };
        if vertex.language != Language::Wgsl || fragment.language != Language::Wgsl {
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
        guarded(main_file(spec), |diagnostics| {
            let parts = match select(&self.front, files, spec, diagnostics)? {
                Parts::Compute(part) => vec![(ShaderStage::Compute, Some(part))],
                Parts::Render { vertex, fragment } => {
                    vec![(ShaderStage::Vertex, vertex), (ShaderStage::Fragment, fragment)]
                }
            };
            let mut exported: Vec<Flattened> = Vec::new();
            for (stage, part) in parts.into_iter().filter_map(|(stage, part)| Some((stage, part?))) {
                let (file, language) = (part.file().clone(), part.language());
                let entry = (stage, part.entry_name().to_owned());
                let bindings = match (language, exported.last_mut().filter(|last| last.file == file)) {
                    (Language::Glsl, _) => Vec::new(),
                    (Language::Wgsl, None) => take(written_bindings(&part.loaded.source).into(), diagnostics)?,
                    (Language::Wgsl, Some(same)) => {
                        same.entries.push(entry);
                        continue;
                    }
                };
                let source = part.loaded.source.flattened();
                exported.push(Flattened { file, language, source, entries: vec![entry], bindings });
            }
            Some(exported)
        })
    }

    /// Runs only the preprocessor, with `spec`'s defines and folders. After an error, the value holds what came before.
    pub fn expand(&self, files: &dyn Files, file: &FileName, spec: &ProgramSpec) -> Outcome<Expanded> {
        self.front.preprocessor.expand(Job { files, file, spec, half: None })
    }

    /// Checks a file that need not be a whole program, such as a library or a vertex stage.
    pub fn check_file(&self, files: &dyn Files, file: &FileName, spec: &ProgramSpec) -> Vec<Diagnostic> {
        let check = |diagnostics: &mut Vec<Diagnostic>| {
            let job = Job { files, file, spec, half: None };
            let is_library = |source: &Expanded| {
                let has_main = Tokens::new(&source.text).any(|(_, word)| matches!(word, "main" | "mainImage"));
                language(file) == Language::Glsl && !has_main && !source.has_halves
            };
            let expanded = self.front.preprocessor.expand(job);
            if expanded.value.as_ref().is_some_and(is_library) {
                let mut source = take(expanded, diagnostics)?;
                source.text += "void main() {}\n";
                self.front.compile(&source, take(stage_by_name(file).into(), diagnostics)?, diagnostics).map(drop)
            } else {
                self.front.load(job, None, diagnostics).map(drop)
            }
        };
        guarded(file.clone(), check).diagnostics
    }
}

fn main_file(spec: &ProgramSpec) -> FileName {
    let files = [&spec.files.fragment, &spec.shader, &spec.files.compute, &spec.files.vertex];
    files.into_iter().flatten().next().cloned().unwrap_or_default()
}
