//! From a file to the entry points in it.

use std::sync::Arc;

use naga::ShaderStage;
use reglow_protocol::{Diagnostic, Digest, FileName, Language, Outcome, Place};

use crate::cache::{Cache, Versions};
use crate::entry::{Entry, Fault, Prepared};
use crate::preprocess::{Job, Preprocessor};
use crate::reflect::Declarations;
use crate::shake::shake;
use crate::{Expanded, glsl, language, wgsl};

pub(crate) struct Front {
    pub preprocessor: Preprocessor,
    /// By their tokens, and for GLSL their stage.
    entries: Versions<Vec<Entry>>,
    /// The fingerprints of unused functions that are known to have no errors.
    checked: Cache<u64, ()>,
}

impl Default for Front {
    fn default() -> Self {
        Self { preprocessor: Preprocessor::default(), entries: Versions::new(64 << 20), checked: Cache::new(2 << 20) }
    }
}

/// A file, expanded and compiled.
pub(crate) struct Loaded {
    pub source: Expanded,
    pub entries: Arc<Vec<Entry>>,
}

impl Loaded {
    pub fn locate(&self, fault: &Fault) -> Diagnostic {
        match Declarations::of(&self.source).find(&fault.name) {
            Some(range) => self.source.error(range, &fault.message),
            None => Diagnostic::error(Place::file(self.source.file()), &fault.message),
        }
    }
}

/// Moves an outcome's diagnostics to `diagnostics`, and gives its value if none is an error.
pub(crate) fn take<T>(mut outcome: Outcome<T>, diagnostics: &mut Vec<Diagnostic>) -> Option<T> {
    let failed = outcome.has_errors();
    diagnostics.append(&mut outcome.diagnostics);
    outcome.value.filter(|_| !failed)
}

impl Front {
    /// A GLSL file is compiled as `stage`. Without one its name or its text decides, and it may hold two stages.
    pub fn load(&self, job: Job, stage: Option<ShaderStage>, diagnostics: &mut Vec<Diagnostic>) -> Option<Vec<Loaded>> {
        let stage = stage.or(take(stage_by_name(job.file).into(), diagnostics)?);
        let expanded = self.preprocessor.expand(job);
        let has_halves = expanded.value.as_ref().is_some_and(|source| source.has_halves);
        if has_halves
            && job.half.is_none()
            && language(job.file) == Language::Glsl
            && stage_by_name(job.file) == Ok(None)
        {
            let halves = [ShaderStage::Vertex, ShaderStage::Fragment];
            let wanted = halves.into_iter().filter(|&half| stage.is_none_or(|stage| stage == half));
            let loaded: Vec<_> =
                wanted.map(|half| self.load(Job { half: Some(half), ..job }, Some(half), diagnostics)).collect();
            if !loaded.is_empty() {
                return loaded.into_iter().collect::<Option<Vec<_>>>().map(|all| all.into_iter().flatten().collect());
            }
        }
        let source = take(expanded, diagnostics)?;
        let entries = self.compile(&source, stage, diagnostics)?;
        Some(vec![Loaded { source, entries }])
    }

    pub fn compile(
        &self,
        source: &Expanded,
        stage: Option<ShaderStage>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Arc<Vec<Entry>>> {
        let is_glsl = language(source.file()) == Language::Glsl;
        let stage = is_glsl.then(|| stage.or_else(|| glsl::stage(&source.text)).unwrap_or(ShaderStage::Fragment));
        let Some(shaken) = shake(source, (stage, source.version)) else {
            return self.parse(source, stage, diagnostics);
        };
        // Unused code is checked once for all the shaders that hold it. Only its errors count, since its warnings
        // would come and go with the cache.
        if shaken.fingerprints.iter().any(|fingerprint| self.checked.get(fingerprint).is_none()) {
            let mut found = Vec::new();
            if self.parse(source, stage, &mut found).is_none() {
                diagnostics.append(&mut found);
                return None;
            }
            shaken.fingerprints.into_iter().for_each(|fingerprint| self.checked.insert(fingerprint, Arc::new(()), 64));
        }
        let mut found = Vec::new();
        match self.parse(&shaken.source, stage, &mut found) {
            Some(entries) => {
                diagnostics.append(&mut found);
                Some(entries)
            }
            // The whole text has the last word on errors.
            None => self.parse(source, stage, diagnostics),
        }
    }

    /// `stage` is there for GLSL, and only for that.
    fn parse(
        &self,
        source: &Expanded,
        stage: Option<ShaderStage>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Arc<Vec<Entry>>> {
        let key = Digest::of(&(stage, source.version, lines(&source.text)));
        if let Some(entries) = self.entries.get(source.file(), key) {
            return Some(entries);
        }
        let outcome = match stage {
            Some(stage) => glsl::compile(source, stage).map(|unit| {
                vec![Entry { stage, name: "main".into(), prepared: Prepared::new(&unit, &unit.module.entry_points[0]) }]
            }),
            None => wgsl::compile(source).into(),
        };
        // Warnings have places, which the next source with these tokens would not share.
        let is_clean = outcome.diagnostics.is_empty();
        let entries = Arc::new(take(outcome, diagnostics)?);
        if is_clean {
            let bytes = entries.iter().flat_map(|entry| &entry.prepared).map(|prepared| prepared.bytes).sum::<usize>();
            self.entries.insert(source.file(), key, entries.clone(), bytes + 1024);
        }
        Some(entries)
    }
}

/// The text without what indentation and comments on their own lines leave behind.
fn lines(text: &str) -> Vec<&str> {
    let counts_lines = text.contains("__LINE__");
    text.lines().map(str::trim_ascii).filter(|line| counts_lines || !line.is_empty()).collect()
}

pub(crate) fn stage_by_name(file: &FileName) -> Result<Option<ShaderStage>, Diagnostic> {
    let is = |extensions: &[&str]| {
        let stem = file.as_str().strip_suffix(".glsl").map(FileName::new);
        extensions.iter().any(|extension| stem.as_ref().unwrap_or(file).ends_with(extension))
    };
    if is(&[".geom", ".tesc", ".tese"]) {
        return Err(Diagnostic::error(Place::file(file), "WebGPU has no geometry or tessellation stage"));
    }
    let stages = [
        (is(&[".vert", ".vs", ".vsh"]), ShaderStage::Vertex),
        (is(&[".frag", ".fs", ".fsh"]), ShaderStage::Fragment),
        (is(&[".comp"]), ShaderStage::Compute),
    ];
    Ok(stages.into_iter().find_map(|(matches, stage)| matches.then_some(stage)))
}
