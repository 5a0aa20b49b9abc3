//! Gathers the files that bear on an open shader, and links them for the syntax layer's resolver.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use reglow_protocol::FileName;
use reglow_shaders::{FileType, Holds, Module, Packages, include_candidates};
use reglow_syntax::{Language, LinkedFile, Outline, Resolver, Target};
use rustc_hash::{FxHashMap, FxHashSet};

use super::context::Context;
use super::documents::Document;
use super::files::{EditorFiles, Parsed, absolute_name};
use super::folders;
use crate::identity::Identity;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// The files whose names the shader can use.
    Visible,
    /// Also every shader in the workspace, since any of them may use its names.
    Workspace,
}

/// The open shader's file has the index 0.
pub struct Sources<'a> {
    context: &'a Context,
    pub files: EditorFiles<'a>,
    pub resolver: Resolver,
    /// By the resolver's indices. A host's prelude has no path.
    pub paths: Vec<Option<PathBuf>>,
    include_dirs: Vec<FileName>,
    language: Language,
    by_path: FxHashMap<PathBuf, Option<usize>>,
    by_identity: FxHashMap<Identity, usize>,
    /// The files whose includes are yet to be followed.
    unlinked: VecDeque<usize>,
    parsed: FxHashMap<usize, Rc<Parsed>>,
}

impl<'a> Sources<'a> {
    pub fn new(context: &'a Context, document: &Document, reach: Reach) -> Self {
        let include_dirs = context.workspace.include_dirs(document).iter().map(|it| absolute_name(it)).collect();
        let (files, language) = (EditorFiles::new(&context.documents), document.language());
        let (resolver, paths, by_path, by_identity, unlinked, parsed) = Default::default();
        let mut sources =
            Self { context, files, resolver, paths, include_dirs, language, by_path, by_identity, unlinked, parsed };
        sources.add(&document.path).expect("an open document can be read");
        sources.follow_includes();
        let included = sources.paths.len();

        let is_shader = |path: &PathBuf| FileType::of(&absolute_name(path)).is_some_and(|it| it.language == language);
        let companions = context.workspace.companions(document).into_iter().chain(other_stages(&document.path));
        let companions = Vec::from_iter(companions.filter(is_shader).filter_map(|path| sources.add(&path)));
        if reach == Reach::Workspace {
            let roots = context.workspace.roots(&context.documents, document);
            folders::files_in(&roots).into_iter().filter(is_shader).for_each(|path| _ = sources.add(&path));
        }
        sources.follow_includes();
        let modules = if language == Language::Wgsl { sources.follow_imports() } else { FxHashSet::default() };

        // A WESL module shares no names with the files that it is compiled with.
        let companions = Vec::from_iter(companions.into_iter().filter(|it| *it >= included && !modules.contains(it)));
        for file in [0].into_iter().chain(companions.iter().copied()) {
            sources.add_prelude(file);
        }
        sources.resolver.files[0].companions = if modules.contains(&0) { Vec::new() } else { companions };
        sources
    }

    /// The index of a file, if it exists.
    fn add(&mut self, path: &Path) -> Option<usize> {
        if let Some(&known) = self.by_path.get(path) {
            return known;
        }
        let index = self.files.find(path).and_then(|found| {
            if let Some(&known) = self.by_identity.get(&found.identity) {
                return Some(known);
            }
            let (parsed, index) = (self.context.cache.parse(&found, self.language)?, self.paths.len());
            self.resolver.files.push(LinkedFile::new(parsed.outline.clone()));
            self.paths.push(Some(path.into()));
            self.by_identity.insert(found.identity, index);
            self.parsed.insert(index, parsed);
            self.unlinked.push_back(index);
            Some(index)
        });
        self.by_path.insert(path.into(), index);
        index
    }

    fn add_prelude(&mut self, file: usize) {
        if let Some(prelude) = self.parsed[&file].prelude(&self.files, &self.name(file)) {
            self.resolver.files[file].includes.push(self.paths.len());
            self.resolver.files.push(LinkedFile::new(prelude));
            self.paths.push(None);
        }
    }

    /// The file that has this prelude above it.
    pub fn file_under(&self, prelude: usize) -> Option<usize> {
        let is_prelude = self.paths[prelude].is_none();
        self.resolver.files.iter().position(|file| is_prelude && file.includes.contains(&prelude))
    }

    pub fn name(&self, file: usize) -> FileName {
        self.paths[file].as_deref().map(absolute_name).unwrap_or_default()
    }

    /// Where an include may be, in the order that the preprocessor tries. `include` is its path with the opening quote.
    pub fn candidates(&self, file: usize, include: &Range<usize>) -> Vec<PathBuf> {
        let written = self.resolver.outline(file).text(include);
        let names = include_candidates(&self.files, &self.name(file), written, &self.include_dirs);
        names.iter().filter_map(|name| self.context.cache.path(name)).collect()
    }

    /// The index of the file that an include leads to.
    pub fn included(&self, file: usize, include: &Range<usize>) -> Option<usize> {
        self.candidates(file, include).iter().find_map(|path| *self.by_path.get(path)?)
    }

    fn follow_includes(&mut self) {
        while let Some(file) = self.unlinked.pop_front() {
            for include in self.resolver.outline(file).includes.clone() {
                let found = self.candidates(file, &include).iter().find_map(|path| self.add(path));
                self.resolver.files[file].includes.extend(found);
            }
        }
    }

    /// Links each file's WESL imports, and gives the files that some import leads to.
    ///
    /// Without a `wesl.toml`, `package::` is the folder of the shader that is compiled. So each file is tried as that
    /// shader, and its modules then get any links that they could not find from their own folder.
    fn follow_imports(&mut self) -> FxHashSet<usize> {
        let (files, mut imported) = (EditorFiles::new(&self.context.documents), FxHashSet::default());
        let mut missing = FxHashMap::<usize, BTreeSet<String>>::default();
        for root in 0..self.paths.len() {
            if missing.entry(root).or_insert_with(|| module_names(self.resolver.outline(root))).is_empty() {
                continue;
            }
            let Ok((mut packages, module)) = Packages::around(&files, &self.name(root)) else { continue };
            let (mut waiting, mut seen) = (vec![(root, module)], FxHashSet::from_iter([root]));
            while let Some((file, module)) = waiting.pop() {
                let names = missing.entry(file).or_insert_with(|| module_names(self.resolver.outline(file)));
                for name in names.clone() {
                    let Some((index, found)) = self.add_module(&mut packages, &module, &name) else { continue };
                    names.remove(&name);
                    self.resolver.files[file].modules.insert(name, index);
                    imported.insert(index);
                    waiting.extend(seen.insert(index).then_some((index, found)));
                }
            }
        }
        self.follow_includes();
        imported
    }

    fn add_module(&mut self, packages: &mut Packages, from: &Module, name: &str) -> Option<(usize, Module)> {
        let module = packages.module(from, &Vec::from_iter(name.split("::"))).ok()?;
        Some((packages.candidates(&module).iter().find_map(|file| self.add(Path::new(file.as_str())))?, module))
    }
}

/// The paths in a file that may be those of modules: each import and inline path, with and without its last segment.
fn module_names(outline: &Outline) -> BTreeSet<String> {
    let segments = outline.uses.iter().filter(|it| it.target == Target::PathSegment).map(|it| &it.name);
    let paths = segments.chain(outline.imports.iter().map(|it| &it.name)).filter_map(|name| outline.import_path(name));
    let names = paths.flat_map(|path| [outline.path_name(&path[..path.len() - 1]), outline.path_name(&path)]);
    names.filter(|name| !name.is_empty()).collect()
}

/// `a.vert` for `a.frag`, and likewise for the other extensions of a single stage.
fn other_stages(path: &Path) -> impl Iterator<Item = PathBuf> {
    let is_stage =
        |name: &str| FileType::of(&FileName::new(name)).is_some_and(|it| matches!(it.holds, Holds::Stage(_)));
    let extensions = FileType::extensions().filter(move |it| is_stage(it) && is_stage(&path.to_string_lossy()));
    extensions.filter(|extension| extension.rfind('.') == Some(0)).map(|extension| path.with_extension(&extension[1..]))
}
