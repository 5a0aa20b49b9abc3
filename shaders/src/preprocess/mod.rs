//! Includes, macros and conditions, for both languages.

mod condition;
mod expanded;
mod include;
mod macros;
mod output;
mod run;
mod scan;

use std::path::Path;
use std::sync::Arc;

pub(crate) use expanded::Places;
pub use expanded::{Expanded, Version};
use naga::ShaderStage;
use reglow_protocol::{Diagnostic, File, FileName, Files, Language, Outcome, ReadError};
use rustc_hash::FxHashSet;

use self::run::Run;
use self::scan::Scanned;
use crate::cache::Cache;
use crate::{ProgramSpec, builtin_text, is_builtin};

const MAX_INCLUDE_DEPTH: usize = 64;
const MAX_SOURCE_BYTES: usize = 16 << 20;
const TOO_LONG: &str = "the shader expands past the limit of 16 MiB";

pub fn language(file: &FileName) -> Language {
    if file.ends_with(".wgsl") { Language::Wgsl } else { Language::Glsl }
}

/// What to expand.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub files: &'a dyn Files,
    pub file: &'a FileName,
    pub spec: &'a ProgramSpec,
    /// For a GLSL file that holds two stages, the one to take: `VERTEX` or `FRAGMENT` is defined.
    pub half: Option<ShaderStage>,
}

pub(crate) struct Preprocessor {
    /// The last content of each file. Its bytes tell whether it still holds.
    scans: Cache<(Arc<Path>, Language), (File, Arc<Scanned>)>,
}

/// A file under the name that found it.
#[derive(Clone)]
struct Source {
    name: FileName,
    identity: Arc<Path>,
    scanned: Arc<Scanned>,
}

impl Default for Preprocessor {
    fn default() -> Self {
        Self { scans: Cache::new(32 << 20) }
    }
}

impl Preprocessor {
    /// After an error, the value holds what came before it.
    pub fn expand(&self, job: Job) -> Outcome<Expanded> {
        let _span = tracing::debug_span!("preprocess", file = %job.file).entered();
        let run = |overrides| Run::new(self, job, overrides).finish();
        match run(FxHashSet::default()) {
            // A name may have been expanded before its `override` came to light.
            Ok((_, overrides)) if !overrides.is_empty() => run(overrides),
            first => first,
        }
        .map_or_else(|error| Err::<_, Diagnostic>(*error).into(), |(outcome, _)| outcome)
    }

    fn load(&self, files: &dyn Files, name: &FileName, language: Language) -> Result<Source, ReadError> {
        let file = if is_builtin(name) {
            let bytes = builtin_text(name).ok_or(ReadError::Missing)?.into();
            File { name: name.clone(), identity: Path::new(name.as_str()).into(), bytes }
        } else {
            files.read(name)?
        };
        if file.bytes.len() > MAX_SOURCE_BYTES {
            return Err(ReadError::Other(TOO_LONG.into()));
        }
        let key = (file.identity.clone(), language);
        let scanned = match self.scans.get(&key).filter(|cached| cached.0.bytes == file.bytes) {
            Some(cached) => cached.1.clone(),
            None => {
                let scanned = Arc::new(Scanned::new(file.text().into(), language));
                let bytes = 4 * file.bytes.len() + scanned.items.len() * size_of::<scan::Item>() + 256;
                self.scans.insert(key, Arc::new((file.clone(), scanned.clone())), bytes);
                scanned
            }
        };
        Ok(Source { name: name.clone(), identity: file.identity, scanned })
    }
}
