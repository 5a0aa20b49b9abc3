//! From a file to the entry points in it: preprocess, leave out unused functions, and compile unless that was done.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use naga::ShaderStage;
use reglow_protocol::{Diagnostic, Digest, FileName, Outcome, Place};
use reglow_syntax::Outline;

use crate::cache::{Cache, Versions};
use crate::entry::{Entry, Fault};
use crate::front_end::front_end;
use crate::preprocess::{Job, Preprocessor};
use crate::shake::{abridge, shake};
use crate::source_map::CodeLines;
use crate::{Expanded, FileType, Holds};

pub(crate) struct Loader {
    pub preprocessor: Preprocessor,
    parsed: Versions<Parsed>,
    /// The fingerprints of functions that are known to have no errors.
    checked: Cache<u64, ()>,
    /// Whether the code of the modules does not matter.
    pub is_for_diagnostics: bool,
}

impl Default for Loader {
    fn default() -> Self {
        let (parsed, checked) = (Versions::new(64 << 20), Cache::new(2 << 20));
        Self { preprocessor: Preprocessor::default(), parsed, checked, is_for_diagnostics: false }
    }
}

/// What a front end made of a text. It serves every text whose code lines read the same.
pub(crate) struct Parsed {
    /// Of the code lines, and of all else that the front end was told.
    pub digest: Digest,
    pub entries: Vec<Entry>,
    /// Those of the text that the entries' spans point into.
    pub lines: CodeLines,
}

/// The text that a front end was given or spared, which is a preprocessed file with blanks for its unused functions.
pub(crate) struct Code {
    text: Arc<str>,
    pub lines: CodeLines,
    pub parsed: Arc<Parsed>,
}

/// A file, preprocessed and compiled.
pub(crate) struct Loaded {
    pub source: Expanded,
    pub code: Code,
    outline: OnceCell<Outline>,
}

impl Loaded {
    fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::new(self.code.text.clone(), front_end(self.source.file()).language()))
    }

    /// The bytes of `source` that declare a uniform, a resource or an input, given its flattened name.
    pub fn declaration(&self, name: &str) -> Option<Range<usize>> {
        Some(self.outline().find(name)?.name.clone())
    }

    /// An error at the declaration that a fault names, which may also be a function or a local variable.
    pub fn locate(&self, fault: &Fault) -> Diagnostic {
        let mut names = self.outline().declarations.iter().map(|declaration| declaration.name.clone());
        let any = || names.find(|name| !name.is_empty() && self.outline().text(name) == fault.name);
        match self.declaration(&fault.name).or_else(any) {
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

impl Loader {
    /// Where a compile gives one stage, that is `stage`. Without it the file's name or text decides, and a file that
    /// tests `VERTEX` is loaded twice.
    pub fn load(&self, job: Job, stage: Option<ShaderStage>, diagnostics: &mut Vec<Diagnostic>) -> Option<Vec<Loaded>> {
        let named = take(stage_by_name(job.file).into(), diagnostics)?;
        let stage = stage.or(named);
        let expanded = self.preprocessor.expand(job);
        let has_halves = expanded.value.as_ref().is_some_and(|source| source.has_halves);
        if has_halves && job.half.is_none() && named.is_none() && front_end(job.file).stage_rule().is_some() {
            let halves = [ShaderStage::Vertex, ShaderStage::Fragment];
            let wanted = halves.into_iter().filter(|&half| stage.is_none_or(|stage| stage == half));
            let loaded: Vec<_> =
                wanted.map(|half| self.load(Job { half: Some(half), ..job }, Some(half), diagnostics)).collect();
            if !loaded.is_empty() {
                return loaded.into_iter().collect::<Option<Vec<_>>>().map(|all| all.into_iter().flatten().collect());
            }
        }
        let source = take(expanded, diagnostics)?;
        let code = self.compile(&source, stage, diagnostics)?;
        Some(vec![Loaded { source, code, outline: OnceCell::new() }])
    }

    pub fn compile(
        &self,
        source: &Expanded,
        stage: Option<ShaderStage>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Code> {
        let stage = front_end(source.file()).stage_rule().map(|rule| stage.unwrap_or_else(|| rule(&source.text)));
        let dialect = (stage, source.version, source.assumed);
        let is_known = |fingerprint| self.checked.get(&fingerprint).is_some();
        if let Some(abridged) = self.is_for_diagnostics.then(|| abridge(source, dialect, is_known)).flatten() {
            // Whatever there is to say is said of the whole text.
            let mut found = Vec::new();
            if let Some(code) = self.parse(&abridged.source, stage, &mut found).filter(|_| found.is_empty()) {
                let new = abridged.fingerprints.into_iter().filter(|&fingerprint| !is_known(fingerprint));
                new.for_each(|fingerprint| self.checked.insert(fingerprint, Arc::new(()), 64));
                return Some(code);
            }
        }
        let Some(shaken) = shake(source, dialect) else {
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
            Some(code) => {
                diagnostics.append(&mut found);
                Some(code)
            }
            // The whole text has the last word on errors.
            None => self.parse(source, stage, diagnostics),
        }
    }

    fn parse(&self, source: &Expanded, stage: Option<ShaderStage>, diagnostics: &mut Vec<Diagnostic>) -> Option<Code> {
        let (lines, code) = CodeLines::of(&source.text);
        let digest = Digest::of(&(stage, source.version, source.assumed, code));
        if let Some(parsed) = self.parsed.get(source.file(), digest) {
            return Some(Code { text: source.text.as_str().into(), lines, parsed });
        }
        if crate::cancel::is_cancelled() {
            diagnostics.push(Diagnostic::error(Place::file(source.file()), "a newer version took this one's place"));
            return None;
        }
        let outcome = front_end(source.file()).compile(source, stage);
        // Warnings have places, which the next text with these code lines would not share.
        let is_clean = outcome.diagnostics.is_empty();
        let parsed = Arc::new(Parsed { digest, entries: take(outcome, diagnostics)?, lines: lines.clone() });
        if is_clean {
            let prepared = parsed.entries.iter().flat_map(|entry| &entry.prepared);
            let bytes = prepared.map(|prepared| prepared.bytes()).sum::<usize>();
            self.parsed.insert(source.file(), digest, parsed.clone(), bytes + 1024);
        }
        Some(Code { text: source.text.as_str().into(), lines, parsed })
    }
}

/// The stage that a file's extension stands for.
pub(crate) fn stage_by_name(file: &FileName) -> Result<Option<ShaderStage>, Diagnostic> {
    match FileType::of(file).map(|kind| kind.holds) {
        Some(Holds::Stage(stage)) => Ok(Some(stage)),
        Some(Holds::UnsupportedStage) => {
            Err(Diagnostic::error(Place::file(file), "WebGPU has no geometry or tessellation stage"))
        }
        Some(Holds::Anything) | None => Ok(None),
    }
}
