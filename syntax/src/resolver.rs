//! Follows a name to its declaration, across files.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::outline::{Declaration, Outline, Target};
use crate::types::{Symbol, Type};

/// One file, with the indices of the files that it leads to.
pub struct LinkedFile {
    pub outline: Arc<Outline>,
    pub includes: Vec<usize>,
    /// WESL modules, by the path that this file reaches them under, such as `package::lights`.
    pub modules: FxHashMap<String, usize>,
    /// The files that are compiled with it and that it does not name, such as a common file or the other stage.
    pub companions: Vec<usize>,
    /// The files whose globals it can use, in three groups from near to far.
    visible: OnceCell<[Vec<usize>; 3]>,
}

impl LinkedFile {
    pub fn new(outline: Arc<Outline>) -> Self {
        let (includes, modules, companions, visible) = Default::default();
        Self { outline, includes, modules, companions, visible }
    }
}

/// Every link must be in place before the first question.
#[derive(Default)]
pub struct Resolver {
    pub files: Vec<LinkedFile>,
    pub(crate) types: RefCell<FxHashMap<Symbol, Option<Type>>>,
}

impl Resolver {
    /// For a text that stands alone, such as the preprocessor's output. Its file has the index 0.
    pub fn of(outline: Outline) -> Self {
        Self { files: vec![LinkedFile::new(outline.into())], ..Self::default() }
    }

    pub fn outline(&self, file: usize) -> &Outline {
        &self.files[file].outline
    }

    pub fn declaration(&self, symbol: Symbol) -> &Declaration {
        &self.outline(symbol.file).declarations[symbol.declaration]
    }

    pub fn name(&self, symbol: Symbol) -> &str {
        self.outline(symbol.file).text(&self.declaration(symbol).name)
    }

    /// `declaration` must be one of that file's.
    pub fn symbol(&self, file: usize, declaration: &Declaration) -> Symbol {
        Symbol { file, declaration: self.outline(file).index_of(declaration) }
    }

    /// The files whose globals `file` can use: itself with its includes, then the files that include it with theirs,
    /// then its companions with theirs.
    pub fn visible(&self, file: usize) -> &[Vec<usize>; 3] {
        self.files[file].visible.get_or_init(|| {
            let includers = |of: usize| (0..self.files.len()).filter(move |&it| self.files[it].includes.contains(&of));
            let above = closure([file], &mut vec![false; self.files.len()], includers);
            let companions = above.iter().flat_map(|&it| self.files[it].companions.clone()).collect();
            let mut seen = vec![false; self.files.len()];
            let mut with_includes = |starts: Vec<usize>, skipped: usize| {
                let includes = |of: usize| self.files[of].includes.iter().copied();
                closure(starts.into_iter().skip(skipped), &mut seen, includes)
            };
            [with_includes(vec![file], 0), with_includes(above, 1), with_includes(companions, 0)]
        })
    }

    /// The declarations of a global name in the nearest group of files that has any: overloads, prototypes, and one for
    /// each branch of an `#if`.
    pub fn globals(&self, file: usize, name: &str) -> Vec<Symbol> {
        let mut found = self.visible(file).iter().map(|group| self.globals_in(group, name));
        found.find(|symbols| !symbols.is_empty()).unwrap_or_default()
    }

    pub fn globals_in(&self, files: &[usize], name: &str) -> Vec<Symbol> {
        let named = |&file: &usize| self.outline(file).globals_named(name).map(move |it| self.symbol(file, it));
        files.iter().flat_map(named).collect()
    }

    /// What the name at these bytes declares or refers to.
    pub fn resolve(&self, file: usize, name: &Range<usize>) -> Vec<Symbol> {
        self.resolve_within(file, name, 0)
    }

    /// `depth` counts the types and values that led here, since a member's name depends on them in turn.
    pub(crate) fn resolve_within(&self, file: usize, name: &Range<usize>, depth: usize) -> Vec<Symbol> {
        let (outline, text) = (self.outline(file), self.outline(file).text(name));
        let Some(target) = outline.use_at(name.start).map(|it| it.target) else {
            return match outline.declarations.iter().find(|it| it.name == *name) {
                Some(declaration) if outline.is_global(declaration) => self.globals(file, text),
                other => Vec::from_iter(other.map(|declaration| self.symbol(file, declaration))),
            };
        };
        match target {
            Target::Local(declaration) => vec![Symbol { file, declaration }],
            Target::Member => match self.operand_type_within(file, name.start, depth + 1) {
                Some(Type::Struct(_, owner)) => self.members(owner).filter(|&it| self.name(it) == text).collect(),
                _ => Vec::new(),
            },
            Target::Global | Target::PathSegment => match outline.import_path(name) {
                Some(path) => {
                    let module = self.files[file].modules.get(&outline.path_name(&path[..path.len() - 1]));
                    let item = outline.text(&path[path.len() - 1]);
                    module.map(|&module| self.globals_in(&self.visible(module)[0], item)).unwrap_or_default()
                }
                None => self.globals(file, text),
            },
        }
    }

    /// The members of a struct or block, or the parameters and locals of a function.
    pub fn members(&self, owner: Symbol) -> impl Iterator<Item = Symbol> {
        self.outline(owner.file).children(self.declaration(owner)).map(move |it| self.symbol(owner.file, it))
    }
}

/// All that `starts` lead to and that is not yet `seen`, nearest first.
fn closure<I: Iterator<Item = usize>>(
    starts: impl IntoIterator<Item = usize>,
    seen: &mut [bool],
    next: impl Fn(usize) -> I,
) -> Vec<usize> {
    let mut is_new = |&file: &usize| !std::mem::replace(&mut seen[file], true);
    let (mut found, mut done) = (Vec::from_iter(starts.into_iter().filter(&mut is_new)), 0);
    while let Some(&file) = found.get(done) {
        found.extend(next(file).filter(&mut is_new));
        done += 1;
    }
    found
}
