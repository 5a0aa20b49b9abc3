//! Reads shader files as the editor shows them, and keeps their outlines from one request to the next.

use std::cell::{OnceCell, RefCell};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::SystemTime;

use lsp_types as lsp;
use parking_lot::Mutex;
use reglow_daemon::real_path;
use reglow_protocol::{File, FileName, Files, ReadError};
use reglow_shaders::{INFERRED_SAMPLER, builtin_file, builtin_text, is_builtin, library_paths};
use reglow_syntax::{Language, Outline};
use rustc_hash::FxHashMap;
use tempfile::TempDir;

use super::documents::{Document, Documents, saved_text};
use super::text;
use crate::identity::{Identity, is_inside};

/// The cache starts anew when it has more files than this.
const MOST_CACHED_FILES: usize = 8192;

/// The disk with the open documents laid over it, for the time of one request. Its names are absolute.
pub struct EditorFiles<'a> {
    documents: &'a Documents,
    /// Following links costs a system call for each part of a path, so each folder is followed once.
    real_folders: Mutex<FxHashMap<PathBuf, PathBuf>>,
}

/// A file that exists, on the disk or in the editor.
pub struct Found<'a> {
    pub identity: Identity,
    path: PathBuf,
    document: Option<&'a Document>,
    /// When it was last written, and its size.
    stamp: Option<(SystemTime, u64)>,
}

impl<'a> EditorFiles<'a> {
    pub fn new(documents: &'a Documents) -> Self {
        Self { documents, real_folders: Mutex::default() }
    }

    pub fn find(&self, path: &Path) -> Option<Found<'a>> {
        let mut metadata = path.symlink_metadata().ok();
        let real = if metadata.as_ref().is_some_and(fs::Metadata::is_symlink) {
            metadata = path.metadata().ok();
            real_path(path)
        } else {
            let mut folders = self.real_folders.lock();
            folders.entry(path.parent()?.into()).or_insert_with_key(|it| real_path(it)).join(path.file_name()?)
        };
        let stamp = metadata.filter(fs::Metadata::is_file).and_then(|it| Some((it.modified().ok()?, it.len())));
        let identity = Identity::of_real(&real);
        let document = self.documents.by_identity(&identity);
        (stamp.is_some() || document.is_some()).then_some(Found { identity, path: real, document, stamp })
    }
}

impl Files for EditorFiles<'_> {
    fn read(&self, name: &FileName) -> Result<File, ReadError> {
        let Found { identity, path, document, .. } = self.find(Path::new(name.as_str())).ok_or(ReadError::Missing)?;
        let text = document.map(|it| it.text.clone()).or_else(|| saved_text(&path)).ok_or(ReadError::Missing)?;
        Ok(File { name: name.clone(), identity: identity.as_path().into(), bytes: text.into() })
    }

    fn resolve(&self, folder: &FileName, path: &str) -> FileName {
        // What `..` means depends on the links in the folder's path.
        let leaves = path.split(['/', '\\']).any(|part| part == "..");
        if leaves { absolute_name(&real_path(Path::new(folder.as_str()))).join(path) } else { folder.join(path) }
    }
}

pub fn absolute_name(path: &Path) -> FileName {
    FileName::new(&path.to_string_lossy())
}

pub struct Parsed {
    pub outline: Arc<Outline>,
    /// That of the file on the disk, unless the text is a document's.
    stamp: Option<(SystemTime, u64)>,
    prelude: OnceCell<Option<Arc<Outline>>>,
}

impl Parsed {
    /// What the file's host declares above it.
    pub fn prelude(&self, files: &EditorFiles, name: &FileName) -> Option<Arc<Outline>> {
        let read = || {
            let text = reglow_project::hosts::prelude(files, name)?.replace(INFERRED_SAMPLER, "sampler2D");
            Some(Arc::new(Outline::new(text, self.outline.language)))
        };
        self.prelude.get_or_init(read).clone()
    }
}

#[derive(Default)]
pub struct FileCache {
    parsed: RefCell<FxHashMap<(Identity, Language), Rc<Parsed>>>,
    /// A copy of the built-in library, since editors open only files.
    library: OnceCell<Option<TempDir>>,
}

impl FileCache {
    pub fn parse(&self, found: &Found, language: Language) -> Option<Rc<Parsed>> {
        let (mut cache, key) = (self.parsed.borrow_mut(), (found.identity.clone(), language));
        let is_current = |parsed: &&Rc<Parsed>| match found.document {
            Some(document) => **parsed.outline.source() == document.text,
            None => parsed.stamp == found.stamp,
        };
        if let Some(parsed) = cache.get(&key).filter(is_current) {
            return Some(parsed.clone());
        }
        let (outline, stamp) = match found.document {
            Some(document) => (Outline::as_written(document.text.as_str(), language), None),
            None => (Outline::as_written(saved_text(&found.path)?, language), found.stamp),
        };
        if cache.len() > MOST_CACHED_FILES {
            cache.clear();
        }
        let parsed = Rc::new(Parsed { outline: outline.into(), stamp, prelude: OnceCell::new() });
        cache.insert(key, parsed.clone());
        Some(parsed)
    }

    pub fn outline_of(&self, document: &Document) -> Arc<Outline> {
        let (identity, path) = (document.identity.clone(), document.path.clone());
        let found = Found { identity, path, document: Some(document), stamp: None };
        self.parse(&found, document.language()).expect("a document has a text").outline.clone()
    }

    /// Where an editor can open a file, which for the built-in library is a copy.
    pub fn path(&self, name: &FileName) -> Option<PathBuf> {
        if !is_builtin(name) {
            return Some(name.as_str().into());
        }
        let library = builtin_file("");
        Some(self.library()?.join(name.as_str()[library.as_str().len()..].trim_start_matches('/')))
    }

    pub fn is_in_library(&self, path: &Path) -> bool {
        self.library.get().and_then(Option::as_ref).is_some_and(|folder| is_inside(path, folder.path()))
    }

    fn library(&self) -> Option<&Path> {
        let write = || {
            let folder = TempDir::with_prefix("reglow-library-").ok()?;
            for name in library_paths() {
                let path = folder.path().join(name);
                fs::create_dir_all(path.parent()?).ok()?;
                fs::write(path, builtin_text(&builtin_file(name))?).ok()?;
            }
            Some(folder)
        };
        self.library.get_or_init(write).as_ref().map(TempDir::path)
    }
}

/// A folder's entries as completions.
pub fn entries(folder: &Path) -> impl Iterator<Item = lsp::CompletionItem> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| {
        let name = entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'))?;
        Some(match entry.path().is_dir() {
            true => text::completion(name + "/", lsp::CompletionItemKind::FOLDER, None),
            false => text::completion(name, lsp::CompletionItemKind::FILE, None),
        })
    })
}
