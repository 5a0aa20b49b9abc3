//! Reads the files of a shader, and remembers how each was cut into code and directives.

use std::path::Path;
use std::sync::Arc;

use naga::ShaderStage;
use reglow_protocol::{File, FileName, Files, ReadError};
use reglow_syntax::Language;

use super::scan::{Item, Scanned};
use crate::cache::Cache;
use crate::language::FileType;
use crate::library::{builtin_text, is_builtin};
use crate::spec::ProgramSpec;

/// The language of a stage's own file. An included file takes that of the file that includes it.
pub fn language(file: &FileName) -> Language {
    FileType::of(file).map_or(Language::Glsl, |it| it.language)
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

/// The files as this job sees them: the built-in library, then the program's own texts, then the disk.
impl Files for Job<'_> {
    fn read(&self, name: &FileName) -> Result<File, ReadError> {
        let bytes = match self.spec.texts.get(name) {
            _ if is_builtin(name) => builtin_text(name).ok_or(ReadError::Missing)?.into(),
            Some(text) => text.to_string().into(),
            None if self.spec.is_self_contained => {
                return Err(ReadError::Other("a shader in an export reads no other file".into()));
            }
            None => return self.files.read_source(name),
        };
        Ok(File { name: name.clone(), identity: Path::new(name.as_str()).into(), bytes })
    }

    fn resolve(&self, folder: &FileName, path: &str) -> FileName {
        if self.spec.is_self_contained { folder.join(path) } else { self.files.resolve(folder, path) }
    }
}

/// A file under the name that found it.
#[derive(Clone)]
pub(super) struct SourceFile {
    pub name: FileName,
    /// The same for every name that leads to this file.
    pub identity: Arc<Path>,
    pub scanned: Arc<Scanned>,
}

pub(super) struct Loader {
    /// The last content of each file, which is still valid if the file has the same bytes.
    scans: Cache<(Arc<Path>, Language), (File, Arc<Scanned>)>,
}

impl Default for Loader {
    fn default() -> Self {
        Self { scans: Cache::new(32 << 20) }
    }
}

impl Loader {
    pub fn load(&self, job: &Job, name: &FileName) -> Result<SourceFile, ReadError> {
        let (file, language) = (job.read(name)?, language(job.file));
        let key = (file.identity.clone(), language);
        let scanned = match self.scans.get(&key).filter(|cached| cached.0.bytes == file.bytes) {
            Some(cached) => cached.1.clone(),
            None => {
                let scanned = Arc::new(Scanned::new(file.text().into(), language));
                let bytes = 4 * file.bytes.len() + scanned.items.len() * size_of::<Item>() + 256;
                self.scans.insert(key, Arc::new((file.clone(), scanned.clone())), bytes);
                scanned
            }
        };
        Ok(SourceFile { name: name.clone(), identity: file.identity, scanned })
    }
}
