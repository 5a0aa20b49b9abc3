//! Follows one shader's directives.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use naga::ShaderStage;
use reglow_protocol::{Diagnostic, FileName, Outcome, Place, Severity};
use reglow_syntax::{Language, entry_stages, is_name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::expanded::{Expanded, Inclusion, Origin, Version};
use super::limits::{MAX_SOURCE_BYTES, TOO_LONG};
use super::loader::{Job, Loader, SourceFile, language};
use super::macros::Macros;
use super::scan::{Directive, Item, Scanned, lex};
use super::{condition, wrapping};
use crate::glsl;
use crate::wrapper::Wrapper;

const MAX_WARNINGS: usize = 20;

/// A Bevy shader gets this error, whether it imports with `#import` or with WESL.
pub(super) const NEEDS_BEVY: &str = "this is a Bevy shader: it needs Bevy's own modules and the bindings that the engine fills, so Reglow cannot draw it";

pub(super) type Step<T = ()> = Result<T, Box<Diagnostic>>;

/// Follows the directives of a file, but not its WESL imports. After an error, the value holds what came before it.
pub(super) fn expand(loader: &Loader, job: Job) -> Outcome<Expanded> {
    let run = |unexpanded| Run::new(loader, job, unexpanded).finish();
    let result = match run(FxHashSet::default()) {
        // A name may have been expanded before its `override` or its `@if` came to light.
        Ok((_, unexpanded)) if !unexpanded.is_empty() => run(unexpanded),
        first => first,
    };
    result.map_or_else(|error| Err(*error).into(), |(outcome, _)| outcome)
}

pub(super) struct Run<'a> {
    pub loader: &'a Loader,
    pub job: Job<'a>,
    pub language: Language,
    pub wrapper: Option<&'a Wrapper>,
    pub output: Expanded,
    pub macros: Macros,
    /// The effect's defines that set a WGSL `override` or a WESL feature, and so are not expanded as macros.
    pub unexpanded: FxHashSet<String>,
    /// The files being read, outermost first, with their inclusions.
    pub open: Vec<(SourceFile, usize)>,
    pub once: FxHashSet<Arc<Path>>,
    /// What each include led to, by the folder that it was written in.
    pub found: FxHashMap<(FileName, String), SourceFile>,
    /// Bytes of directives followed, which count towards the limit as code does.
    pub followed: usize,
    warnings: Vec<Diagnostic>,
}

impl<'a> Run<'a> {
    fn new(loader: &'a Loader, job: Job<'a>, unexpanded: FxHashSet<String>) -> Self {
        Self {
            loader,
            job,
            language: language(job.file),
            output: Expanded::default(),
            macros: Macros::default(),
            unexpanded,
            wrapper: job.spec.wrappers.get(job.file),
            open: Vec::new(),
            once: FxHashSet::default(),
            found: FxHashMap::default(),
            followed: 0,
            warnings: Vec::new(),
        }
    }

    /// Fails outright only when there is no file to start from.
    fn finish(mut self) -> Step<(Outcome<Expanded>, FxHashSet<String>)> {
        let root = self.load_root(self.job.file)?;
        let error = self.read_all(root).err();
        if error.is_some() {
            self.output.epilogue_start = self.output.text.len();
        }
        let diagnostics = self.warnings.into_iter().chain(error.map(|error| *error)).collect();
        Ok((Outcome { value: Some(self.output), diagnostics }, self.unexpanded))
    }

    fn load_root(&self, file: &FileName) -> Step<SourceFile> {
        let failed = |error| Diagnostic::error(Place::file(file), format!("cannot read `{file}`: {error}")).into();
        self.loader.load(&self.job, file).map_err(failed)
    }

    fn read_all(&mut self, root: SourceFile) -> Step {
        self.begin(root.clone(), Origin::File, None);
        // Common files come first, and should see the shader's version.
        self.output.version = root
            .scanned
            .items
            .iter()
            .find_map(|item| match item {
                Item::Directive(directive) => Some(version(&directive.rest).filter(|_| directive.name == "version")),
                Item::Code(_) | Item::Assertion(_) => None,
            })
            .flatten();
        if let Some(wrapper) = self.wrapper {
            self.output.assumed = wrapper.version;
            self.output.entry_error = wrapper.entry_error.clone();
            self.output.exports_bare = wrapper.is_left_out_of_exports;
        }
        let half = self.job.half.map(|stage| (if stage == ShaderStage::Vertex { "VERTEX" } else { "FRAGMENT" }, "1"));
        for (name, value) in self.job.spec.defines.iter().map(|(name, value)| (&**name, &**value)).chain(half) {
            let definition = format!("{name} {}", value.replace(['\n', '\r'], " "));
            let defined = self.macros.define(&definition);
            defined.map_err(|_| self.error(0..0, format!("`{name}` cannot be the name of a define")))?;
            if self.language == Language::Glsl {
                self.insert(&format!("#define {definition}\n"), 0..0);
            }
        }
        let prelude_start = self.output.text.len();
        if let Some(wrapper) = self.wrapper {
            self.read_wrapper(&wrapper.prelude, Origin::Prelude)?;
        }
        let prelude = prelude_start..self.output.text.len();
        for file in self.job.spec.common.iter().filter(|file| language(file) == language(self.job.file)) {
            self.begin(self.load_root(file)?, Origin::File, None);
            self.read()?;
        }
        self.read()?;

        self.output.epilogue_start = self.output.text.len();
        if let Some(wrapper) = self.wrapper {
            let users_code = &self.output.text[prelude.end..];
            if self.language == Language::Wgsl || entry_stages(users_code, self.language).is_empty() {
                self.read_wrapper(&wrapper.epilogue, Origin::Epilogue)?;
            }
            wrapping::yield_to_user(&mut self.output, prelude, self.language);
            if self.language == Language::Wgsl {
                wrapping::hoist_directives(&mut self.output);
            }
            if wrapper.is_early_wgsl {
                wrapping::update_early_wgsl(&mut self.output);
            }
        }
        Ok(())
    }

    fn read_wrapper(&mut self, text: &str, origin: Origin) -> Step {
        self.begin(wrapping::as_file(text, origin, self.language), origin, None);
        self.read()
    }

    pub fn begin(&mut self, source: SourceFile, origin: Origin, parent: Option<(usize, Range<usize>)>) {
        if self.language == Language::Wgsl {
            self.once.insert(source.identity.clone());
        }
        let (file, text) = (source.name.clone(), source.scanned.text.clone());
        self.output.inclusions.push(Inclusion { file, text, origin, parent });
        self.open.push((source, self.output.inclusions.len() - 1));
    }

    pub fn current(&self) -> &(SourceFile, usize) {
        self.open.last().expect("a file is open")
    }

    /// An error in the file being read.
    pub fn error(&self, range: Range<usize>, message: impl Into<String>) -> Box<Diagnostic> {
        self.output.error_in(self.current().1, range, message).into()
    }

    pub fn warn(&mut self, range: Range<usize>, message: &str) {
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(Diagnostic { severity: Severity::Warning, ..*self.error(range, message) });
        }
    }

    /// Reads the innermost open file, and closes it.
    pub fn read(&mut self) -> Step {
        let scanned = self.current().0.scanned.clone();
        if let Some((range, message)) = &scanned.error {
            return Err(self.error(range.clone(), *message));
        }
        // `entering` is for a branch that was jumped to, as opposed to one reached from the end of the branch taken.
        let (mut index, mut entering) = (0, false);
        while let Some(item) = scanned.items.get(index) {
            index += 1;
            let range = match item {
                Item::Code(range) => self.code(&scanned, range.clone()).map(|()| range)?,
                Item::Assertion(assertion) => self.assertion(&scanned, assertion).map(|()| &assertion.comment)?,
                Item::Directive(directive) => {
                    self.followed += directive.range.len();
                    let jumps = match directive.name.as_str() {
                        "elif" | "else" if !entering => true,
                        "if" | "ifdef" | "ifndef" | "elif" => {
                            entering = !self.holds(directive)?;
                            entering
                        }
                        _ => self.directive(&scanned, directive).map(|()| false)?,
                    };
                    (index, entering) = if jumps { (directive.end, entering) } else { (index, false) };
                    &directive.range
                }
            };
            if self.output.text.len() + self.followed > MAX_SOURCE_BYTES {
                return Err(self.error(range.clone(), TOO_LONG));
            }
        }
        self.end_line(scanned.clean.len());
        self.open.pop();
        Ok(())
    }

    fn holds(&mut self, directive: &Directive) -> Step<bool> {
        let mut names = lex(&directive.rest);
        self.output.has_halves |= self.open.len() == 1 && names.clone().any(|name| name.text == "VERTEX");
        let (language, version) = (self.language, self.output.version.or(self.output.assumed));
        let predefined = |name: &str| (language == Language::Glsl).then(|| glsl::predefined(version, name)).flatten();
        match (directive.name.as_str(), names.word()) {
            ("if" | "elif", _) => condition::holds(&directive.rest, &self.macros, &predefined),
            (kind, name) if is_name(name) => {
                Ok((self.macros.contains(name) || predefined(name).is_some()) == (kind == "ifdef"))
            }
            (kind, _) => Err(format!("`#{kind}` needs a name")),
        }
        .map_err(|message| self.error(directive.range.clone(), message))
    }

    fn directive(&mut self, scanned: &Scanned, directive: &Directive) -> Step {
        let Directive { range, name, rest, .. } = directive;
        let is_glsl = self.language == Language::Glsl;
        let first = lex(rest).word();
        let declaring = self.wrapper.and_then(|wrapper| wrapper.declaring).filter(|(directive, _)| directive == name);
        if let Some((_, start)) = declaring {
            return self.declare(scanned, range.clone(), start);
        }
        match (name.as_str(), first) {
            _ if self.wrapper.is_some_and(|it| it.directives.iter().any(|start| name.starts_with(start))) => {
                return Ok(());
            }
            ("include", _) => return self.include(scanned, directive),
            ("define", _) => self.macros.define(rest).map_err(|message| self.error(range.clone(), message))?,
            ("undef", _) => self.macros.undefine(first),
            ("pragma", "once") => {
                self.once.insert(self.current().0.identity.clone());
                return Ok(());
            }
            ("version", _) if is_glsl => {
                let version =
                    version(rest).ok_or_else(|| self.error(range.clone(), "expected a version like `300 es`"))?;
                self.output.version.get_or_insert(version);
                return Ok(());
            }
            ("error", _) => return Err(self.error(range.clone(), format!("#error {rest}"))),
            ("warning", _) => {
                self.warn(range.clone(), rest);
                return Ok(());
            }
            // Diagnostics name the lines that the user sees, whatever `#line` says.
            ("" | "line" | "else" | "endif", _) => return Ok(()),
            ("extension", "GL_GOOGLE_include_directive" | "GL_ARB_shading_language_include") => return Ok(()),
            ("pragma", _) => {}
            ("extension", _) if is_glsl => {}
            ("import" | "define_import_path", _) if !is_glsl && scanned.clean.contains("bevy_") => {
                return Err(self.error(range.clone(), NEEDS_BEVY));
            }
            ("import", _) if !is_glsl => {
                let hint = "write WESL's `import package::module::name;`, or `#include \"file\"`";
                return Err(self.error(range.clone(), "there is no directive `#import`").with_hint(hint).into());
            }
            _ => return Err(self.error(range.clone(), format!("there is no directive `#{name}`"))),
        }
        if is_glsl {
            self.copy(scanned, range.clone());
            self.end_line(range.end);
        }
        Ok(())
    }
}

fn version(text: &str) -> Option<Version> {
    let mut tokens = lex(text);
    let (number, profile) = (tokens.word().parse().ok()?, tokens.word());
    let version = Version { number, es: profile == "es" || number == 100, compatibility: profile == "compatibility" };
    matches!(profile, "" | "es" | "core" | "compatibility").then_some(version)
}
