//! Collects the declarations that a WESL shader uses, from its own file outwards.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use reglow_protocol::{Diagnostic, Files, Place, ReadError};
use reglow_syntax::{Language, Lexer, Outline, Target, did_you_mean};
use rustc_hash::{FxHashMap, FxHashSet};

use super::conditions;
use super::packages::{Module, Packages};
use crate::preprocess::expanded::{Expanded, Origin};
use crate::preprocess::limits::{MAX_SOURCE_BYTES, TOO_LONG};
use crate::preprocess::loader::{Job, Loader};
use crate::preprocess::run::{self, Step};
use crate::preprocess::splice::Edit;
use crate::spec::ProgramSpec;

/// A global declaration: the index of its module, and its own index in that module's outline.
pub(super) type Item = (usize, usize);

/// A module with a file. The first is the shader's own.
pub(super) struct Loaded {
    module: Module,
    pub source: Expanded,
    pub outline: Outline,
    /// The module that first used this one, and the bytes of its text that did.
    importer: (usize, Range<usize>),
    /// The bytes of the declarations and assertions that go into the shader, by their start.
    kept: BTreeMap<usize, Range<usize>>,
    /// The names and paths in those that refer to a global.
    pub references: Vec<(Range<usize>, Item)>,
}

pub(super) struct Linker<'a> {
    loader: &'a Loader,
    job: Job<'a>,
    /// An imported module gets the shader's defines and include folders, but no common files and no prelude.
    module_spec: ProgramSpec,
    pub modules: Vec<Loaded>,
    by_path: FxHashMap<Module, usize>,
    by_identity: FxHashMap<Arc<Path>, usize>,
    /// The stretches whose names are yet to be followed, each with its module.
    pending: Vec<(usize, Range<usize>)>,
    /// The names in the kept code that no module declares: the language's own, and mistakes.
    pub undeclared: FxHashSet<String>,
}

impl<'a> Linker<'a> {
    pub fn new(loader: &'a Loader, job: Job<'a>) -> Self {
        let module_spec = ProgramSpec { common: Vec::new(), wrappers: BTreeMap::new(), ..job.spec.clone() };
        let (modules, by_path, by_identity, pending, undeclared) = Default::default();
        Self { loader, job, module_spec, modules, by_path, by_identity, pending, undeclared }
    }

    pub fn collect(&mut self, root: &Expanded) -> Step {
        let job = self.job;
        let (mut packages, module) = Packages::around(&job, job.file)?;
        self.by_identity.extend(job.read(job.file).map(|file| (file.identity, 0)));
        self.add(module, root.clone(), (0, 0..0));
        self.keep(0, 0..root.text.len());
        while let Some((index, range)) = self.pending.pop() {
            for path in self.paths(index, range) {
                let range = path[0].start..path[path.len() - 1].end;
                let item = self.resolve(&mut packages, index, &path)?;
                let Some((module, declaration)) = item else {
                    self.undeclared.insert(self.modules[index].outline.text(&range).into());
                    continue;
                };
                self.modules[index].references.push((range, (module, declaration)));
                if module != 0 {
                    self.keep(module, self.modules[module].outline.declarations[declaration].whole.clone());
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, module: Module, source: Expanded, importer: (usize, Range<usize>)) {
        let outline = Outline::new(source.text.as_str(), Language::Wgsl);
        let (kept, references) = Default::default();
        self.modules.push(Loaded { module, source, outline, importer, kept, references });
    }

    fn keep(&mut self, module: usize, range: Range<usize>) {
        if self.modules[module].kept.insert(range.start, range.clone()).is_none() {
            self.pending.push((module, range));
        }
    }

    /// The names in some code that may refer to a global, each as the segments of its path.
    fn paths(&self, module: usize, range: Range<usize>) -> Vec<Vec<Range<usize>>> {
        let outline = &self.modules[module].outline;
        let first = outline.uses.partition_point(|it| it.name.start < range.start);
        let is_in_import = |at: usize| {
            let next = outline.imports.partition_point(|import| import.statement.end <= at);
            outline.imports.get(next).is_some_and(|import| import.statement.contains(&at))
        };
        let uses = outline.uses[first..].iter().take_while(|it| it.name.end <= range.end);
        let names = uses.filter(|it| matches!(it.target, Target::Global | Target::PathSegment));
        let names = Vec::from_iter(names.map(|it| it.name.clone()).filter(|name| !is_in_import(name.start)));
        names.chunk_by(|one, next| outline.text(&(one.end..next.start)).trim() == "::").map(Vec::from).collect()
    }

    /// The declaration that a name or a path refers to. A plain name without one may be the language's own.
    fn resolve(&mut self, packages: &mut Packages, from: usize, written: &[Range<usize>]) -> Step<Option<Item>> {
        let Loaded { outline, source, module, .. } = &self.modules[from];
        let first = outline.text(&written[0]);
        let import = outline.imports.iter().find(|import| outline.text(&import.name) == first);
        let own = outline.global(first).filter(|_| written.len() == 1);
        let path = match (own, import) {
            (Some(_), Some(import)) => {
                return Err(source
                    .error(import.name.clone(), format!("`{first}` is both imported and declared"))
                    .into());
            }
            (Some(own), None) => return Ok(Some((from, outline.index_of(own)))),
            (None, Some(import)) => [&import.path[..], &written[1..]].concat(),
            (None, None) if written.len() == 1 => return Ok(None),
            (None, None) => written.to_vec(),
        };
        let segments = Vec::from_iter(path.iter().map(|segment| outline.text(segment)));
        let (name, last) = (segments[path.len() - 1].to_owned(), path[path.len() - 1].clone());
        // A path of one segment is a package, whose own error says more than that it is no item.
        let module = packages.module(module, &segments[..(path.len() - 1).max(1)]);
        let module = module.map_err(|error| self.placed(error, from, path[0].clone()))?;
        let index = self.load(packages, module, from, path[path.len().saturating_sub(2)].clone())?;

        let (outline, file) = (&self.modules[index].outline, self.modules[index].source.file());
        match outline.global(&name).map(|found| outline.index_of(found)) {
            Some(declaration) => Ok(Some((index, declaration))),
            None => {
                let hint = did_you_mean(&name, outline.globals().map(|it| outline.text(&it.name)));
                let error = self.modules[from].source.error(last, format!("`{file}` declares no `{name}`"));
                Err(Diagnostic { hint, ..error }.into())
            }
        }
    }

    /// Gives an error that has no place that of some bytes of a module.
    fn placed(&self, error: Diagnostic, module: usize, range: Range<usize>) -> Box<Diagnostic> {
        Box::new(match error.place == Place::default() {
            true => Diagnostic { hint: error.hint, ..self.modules[module].source.error(range, error.message) },
            false => error,
        })
    }

    /// The index of a module, which is read on its first use. `range` is its name in the text of the module `from`.
    fn load(&mut self, packages: &Packages, module: Module, from: usize, range: Range<usize>) -> Step<usize> {
        if let Some(&index) = self.by_path.get(&module) {
            return Ok(index);
        }
        let error = |message: String| self.modules[from].source.error(range.clone(), message);
        let candidates = packages.candidates(&module);
        let mut reads = candidates.iter().map(|name| (name, self.job.read(name)));
        let file = match reads.find(|(_, read)| !matches!(read, Err(ReadError::Missing))) {
            Some((_, Ok(file))) => file,
            Some((name, Err(cause))) => return Err(error(format!("cannot read `{name}`: {cause}")).into()),
            None => {
                let error = error(format!("cannot find the module `{}`", self.modules[from].outline.text(&range)));
                return Err(error.with_hint(format!("looked for `{}`, `{}`", candidates[0], candidates[1])).into());
            }
        };
        if self.modules.iter().map(|loaded| loaded.source.text.len()).sum::<usize>() > MAX_SOURCE_BYTES {
            return Err(error(TOO_LONG.into()).into());
        }
        let (inclusion, written) = self.modules[from].source.source(range.clone());
        self.modules[from].source.includes.push((inclusion, written, file.name.clone()));
        let index = *self.by_identity.entry(file.identity).or_insert(self.modules.len());
        self.by_path.insert(module.clone(), index);
        if index < self.modules.len() {
            return Ok(index);
        }

        let expanded = run::expand(self.loader, Job { file: &file.name, spec: &self.module_spec, ..self.job });
        if let Some(error) = expanded.diagnostics.into_iter().find(Diagnostic::is_error) {
            return Err(error.with_trace("imported from here", self.modules[from].source.place(range)).into());
        }
        let mut source = expanded.value.expect("an expansion without errors has a value");
        source.inclusions[0].origin = Origin::Module;
        conditions::apply(&mut source, &self.job.spec.defines)?;
        self.add(module, source, (from, range));
        assertions(&self.modules[index].outline).into_iter().for_each(|assertion| self.keep(index, assertion));
        Ok(index)
    }

    /// The shader's own text and what it uses of the others, with each module's `edits`.
    pub fn join(self, edits: Vec<Vec<Edit>>) -> Option<Expanded> {
        let own = Vec::from_iter(directives(&self.modules.first()?.source.text));
        let others = self.modules.iter().skip(1).flat_map(|loaded| directives(&loaded.source.text));
        let mut seen = FxHashSet::from_iter(own);
        let hoisted: String = others.filter(|it| seen.insert(*it)).map(|it| format!("{it}\n")).collect();
        let importers = self.modules.iter().map(|it| (it.importer.0, it.importer.1.clone()));
        let importers =
            Vec::from_iter(importers.map(|(index, range)| (index, self.modules[index].source.source(range))));

        // The index in the result of each module's first inclusion.
        let (mut joined, mut firsts) = (None::<Expanded>, vec![0]);
        let mut edits = edits.into_iter();
        for (Loaded { mut source, outline, kept, .. }, (importer, site)) in self.modules.into_iter().zip(importers) {
            let mut edits = edits.next().unwrap_or_default();
            match &mut joined {
                None => {
                    edits.insert(0, Edit { range: 0..0, text: hoisted.clone() });
                    edits.extend(outline.imports.iter().map(|import| Edit::remove(import.statement.clone())));
                    source.edit(edits);
                    joined = Some(source);
                }
                Some(joined) => {
                    source.edit(removals(&source.text, kept.into_values()).into_iter().chain(edits).collect());
                    firsts.push(joined.append(&source, (firsts[importer] + site.0, site.1)));
                }
            }
        }
        joined
    }
}

/// The edits that leave only the `kept` ranges of a text, each with its ending.
fn removals(text: &str, kept: impl Iterator<Item = Range<usize>>) -> Vec<Edit> {
    let (mut edits, mut end, mut ending) = (Vec::new(), 0, "\n");
    for range in kept.chain(Some(text.len()..text.len())) {
        edits.push(Edit { range: end..range.start.max(end), text: ending.into() });
        (end, ending) = (range.end.max(end), if text[range].ends_with('}') { "\n" } else { ";\n" });
    }
    edits
}

/// The `const_assert`s outside functions, which come with any use of their module.
fn assertions(outline: &Outline) -> Vec<Range<usize>> {
    let keywords = outline.uses.iter().map(|it| &it.name).filter(|name| outline.text(name) == "const_assert");
    let outside = keywords.filter(|keyword| outline.function_at(keyword.start).is_none());
    let length = |start: usize| outline.source()[start..].find(';').unwrap_or(0);
    outside.map(|keyword| keyword.start..keyword.start + length(keyword.start)).collect()
}

/// The `enable` and `requires` directives that a module starts with, after any imports.
fn directives(text: &str) -> impl Iterator<Item = &str> {
    let statements = text.split_inclusive(';').map(|it| (Lexer::new(it, Language::Wgsl).word(), it.trim()));
    let leading = statements.take_while(|(word, _)| matches!(*word, "import" | "enable" | "requires" | "diagnostic"));
    leading.filter(|(word, _)| matches!(*word, "enable" | "requires")).map(|(_, statement)| statement)
}
