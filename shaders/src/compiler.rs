//! The way in.

use std::collections::BTreeMap;

use naga::ShaderStage;
use reglow_protocol::{Diagnostic, Digest, FileName, Files, Language, Outcome, Place};

use crate::assemble::Assembly;
use crate::cache::Cache;
use crate::front::{Front, stage_by_name, take};
use crate::preprocess::Job;
use crate::reflect::Bound;
use crate::select::{Parts, select};
use crate::tokens::Tokens;
use crate::wgsl::{WrittenBinding, written_bindings};
use crate::{Compiled, Expanded, ProgramSpec, language};

/// Enough for naga at every limit. Only the pages that a compile touches take memory.
const STACK_BYTES: usize = 64 << 20;

/// Compiles from any number of threads, and keeps what later compiles may need again.
pub struct Compiler {
    pub(crate) front: Front,
    pub(crate) stages: Cache<Digest, Bound>,
}

impl Default for Compiler {
    fn default() -> Self {
        Self { front: Front::default(), stages: Cache::new(16 << 20) }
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
    pub fn export(&self, files: &dyn Files, spec: &ProgramSpec) -> Outcome<Vec<Flattened>> {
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

/// Runs `work` on a large stack, and turns a panic into an error on `file`.
pub(crate) fn guarded<T: Send>(
    file: FileName,
    work: impl FnOnce(&mut Vec<Diagnostic>) -> Option<T> + Send,
) -> Outcome<T> {
    let span = tracing::info_span!("compile", file = file.as_str());
    let mut diagnostics = Vec::new();
    let result = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().name("shader".into()).stack_size(STACK_BYTES);
        let thread = thread.spawn_scoped(scope, || span.in_scope(|| work(&mut diagnostics)));
        thread.map_err(|error| format!("cannot start the shader compiler: {error}"))?.join().map_err(|panic| {
            let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            format!("the shader compiler failed on this file: {}", cause.unwrap_or("no cause given"))
        })
    });
    let value = result.unwrap_or_else(|message| {
        diagnostics.push(Diagnostic::error(Place::file(&file), message));
        None
    });
    // Two stages may include the same faulty file.
    let mut seen = std::collections::BTreeSet::new();
    diagnostics.retain(|diagnostic| seen.insert((diagnostic.place.clone(), diagnostic.message.clone())));
    Outcome { value, diagnostics }
}
