//! The files whose names an open shader can use.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use reglow_daemon::real_path;
use reglow_shaders::{builtin_file, builtin_text, library_paths};
use tempfile::TempDir;

use super::buffer::{Buffer, Buffers};
use super::outline::Outline;
use super::workspace::Workspace;

/// A copy of the built-in library, since editors open only files.
#[derive(Default)]
pub struct Library(OnceCell<Option<TempDir>>);

impl Library {
    fn folder(&self) -> Option<&Path> {
        let write = || {
            let folder = TempDir::with_prefix("reglow-library-").ok()?;
            for name in library_paths() {
                let path = folder.path().join(name);
                fs::create_dir_all(path.parent()?).ok()?;
                fs::write(path, builtin_text(&builtin_file(name))?).ok()?;
            }
            Some(folder)
        };
        self.0.get_or_init(write).as_ref().map(TempDir::path)
    }
}

pub struct Source<'a> {
    pub path: PathBuf,
    pub text: Cow<'a, str>,
    pub outline: Outline,
}

impl Source<'_> {
    pub fn at(&self, bytes: &Range<usize>) -> &str {
        &self.text[bytes.clone()]
    }
}

pub struct Sources<'a> {
    buffers: &'a Buffers,
    include_dirs: Vec<PathBuf>,
    /// The open file, then what it includes, then the files that it is compiled with.
    pub files: Vec<Source<'a>>,
}

impl<'a> Sources<'a> {
    pub fn new(buffer: &'a Buffer, buffers: &'a Buffers, workspace: &Workspace, library: &Library) -> Self {
        let mut include_dirs = workspace.include_dirs(buffer);
        include_dirs.extend(library.folder().map(PathBuf::from));
        let mut sources = Self { buffers, include_dirs, files: Vec::new() };
        let (mut waiting, mut seen) = (VecDeque::new(), BTreeSet::from([buffer.identity.clone()]));
        let mut companions = workspace.companions(buffer).into_iter();
        let mut next = Some((buffer.path.clone(), Cow::from(buffer.text.as_str())));
        while let Some((path, text)) = next {
            let source = Source { outline: Outline::new(&text, buffer.language()), path, text };
            waiting.extend(source.outline.includes.iter().filter_map(|path| sources.included(&source, path)));
            sources.files.push(source);
            next = std::iter::from_fn(|| waiting.pop_front().or_else(|| companions.next()))
                .filter(|path| seen.insert(real_path(path)))
                .find_map(|path| Some((path.clone(), buffers.text(&path)?)));
        }
        sources
    }

    /// Where one of the includes of `source` may be, in the order that the preprocessor tries.
    pub fn candidates(&self, source: &Source, include: &Range<usize>) -> Vec<PathBuf> {
        let (quote, path) = source.at(include).split_at(1);
        let folders = source.path.parent().filter(|_| quote == "\"").into_iter();
        let path = path.replace('\\', "/");
        folders.chain(self.include_dirs.iter().map(PathBuf::as_path)).map(|folder| folder.join(&path)).collect()
    }

    pub fn included(&self, source: &Source, include: &Range<usize>) -> Option<PathBuf> {
        self.candidates(source, include).into_iter().find(|path| path.is_file() || self.buffers.by_path(path).is_some())
    }
}

/// A folder's entries as completions.
pub fn entries(folder: &Path) -> impl Iterator<Item = lsp_types::CompletionItem> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| {
        let name = entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'))?;
        Some(match entry.path().is_dir() {
            true => super::text::completion(name + "/", lsp_types::CompletionItemKind::FOLDER, None),
            false => super::text::completion(name, lsp_types::CompletionItemKind::FILE, None),
        })
    })
}
