//! Following one shader's directives.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use naga::ShaderStage;
use reglow_protocol::{Diagnostic, FileName, Language, Outcome, Place, Severity};
use rustc_hash::{FxHashMap, FxHashSet};

use super::expanded::Inclusion;
use super::macros::Macros;
use super::scan::{Directive, Item, Scanned};
use super::{Expanded, Job, MAX_SOURCE_BYTES, Preprocessor, Source, TOO_LONG, Version, condition, language};
use crate::glsl;
use crate::tokens::{Tokens, is_name};

const MAX_WARNINGS: usize = 20;

pub(super) type Step<T = ()> = Result<T, Box<Diagnostic>>;

pub(super) struct Run<'a> {
    pub preprocessor: &'a Preprocessor,
    pub job: Job<'a>,
    pub language: Language,
    pub output: Expanded,
    pub macros: Macros,
    /// The effect's defines that WGSL declares with `override`, which are set there and not expanded.
    pub overrides: FxHashSet<String>,
    /// The files being read, outermost first, with their inclusions.
    pub open: Vec<(Source, usize)>,
    pub once: FxHashSet<Arc<Path>>,
    /// What each include led to, by the folder that it was written in.
    pub found: FxHashMap<(FileName, String), Source>,
    /// Bytes of directives followed, which count towards the limit as code does.
    pub followed: usize,
    /// The version of GLSL that has no `#version`.
    implied: Option<Version>,
    warnings: Vec<Diagnostic>,
}

impl<'a> Run<'a> {
    pub fn new(preprocessor: &'a Preprocessor, job: Job<'a>, overrides: FxHashSet<String>) -> Self {
        Self {
            preprocessor,
            job,
            language: language(job.file),
            output: Expanded::default(),
            macros: Macros::default(),
            overrides,
            open: Vec::new(),
            once: FxHashSet::default(),
            found: FxHashMap::default(),
            followed: 0,
            implied: None,
            warnings: Vec::new(),
        }
    }

    /// Fails outright only when there is no file to start from.
    pub fn finish(mut self) -> Step<(Outcome<Expanded>, FxHashSet<String>)> {
        let root = self.load_root(self.job.file)?;
        let error = self.read_all(root).err();
        let diagnostics = self.warnings.into_iter().chain(error.map(|error| *error)).collect();
        Ok((Outcome { value: Some(self.output), diagnostics }, self.overrides))
    }

    fn load_root(&self, file: &FileName) -> Step<Source> {
        let failed = |error| Diagnostic::error(Place::file(file), format!("cannot read `{file}`: {error}")).into();
        self.preprocessor.load(self.job.files, file, self.language).map_err(failed)
    }

    fn read_all(&mut self, root: Source) -> Step {
        self.begin(root.clone(), None);
        // Common files come first, and should see the shader's version.
        self.output.version = root
            .scanned
            .items
            .iter()
            .find_map(|item| match item {
                Item::Directive(directive) => Some(version(&directive.rest).filter(|_| directive.name == "version")),
                Item::Code(_) => None,
            })
            .flatten();
        self.implied = glsl::implied(&root.scanned.clean);
        let half = self.job.half.map(|stage| (if stage == ShaderStage::Vertex { "VERTEX" } else { "FRAGMENT" }, "1"));
        for (name, value) in self.job.spec.defines.iter().map(|(name, value)| (&**name, &**value)).chain(half) {
            let definition = format!("{name} {}", value.replace(['\n', '\r'], " "));
            let defined = self.macros.define(&definition);
            defined.map_err(|_| self.error(0..0, format!("`{name}` cannot be the name of a define")))?;
            if self.language == Language::Glsl {
                self.insert(&format!("#define {definition}\n"), 0..0);
            }
        }
        for file in self.job.spec.common.iter().filter(|file| language(file) == language(self.job.file)) {
            self.begin(self.load_root(file)?, None);
            self.read()?;
        }
        self.read()
    }

    pub fn begin(&mut self, source: Source, parent: Option<(usize, Range<usize>)>) {
        if self.language == Language::Wgsl {
            self.once.insert(source.identity.clone());
        }
        self.output.inclusions.push(Inclusion { file: source.name.clone(), text: source.scanned.text.clone(), parent });
        self.open.push((source, self.output.inclusions.len() - 1));
    }

    pub fn current(&self) -> &(Source, usize) {
        self.open.last().expect("a file is open")
    }

    /// An error in the file being read.
    pub fn error(&self, range: Range<usize>, message: impl Into<String>) -> Box<Diagnostic> {
        self.output.error_in(self.current().1, range, message).into()
    }

    /// Reads the innermost open file, and closes it.
    pub fn read(&mut self) -> Step {
        let scanned = self.current().0.scanned.clone();
        if let Some((range, message)) = &scanned.fault {
            return Err(self.error(range.clone(), *message));
        }
        // `entering` is for a branch that was jumped to, as opposed to one reached from the end of the branch taken.
        let (mut index, mut entering) = (0, false);
        while let Some(item) = scanned.items.get(index) {
            index += 1;
            let range = match item {
                Item::Code(range) => self.code(&scanned, range.clone()).map(|()| range)?,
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
        self.open.pop();
        Ok(())
    }

    fn holds(&mut self, directive: &Directive) -> Step<bool> {
        let mut names = Tokens::new(&directive.rest);
        self.output.has_halves |= self.open.len() == 1 && names.clone().any(|(_, name)| name == "VERTEX");
        let (language, version) = (self.language, self.output.version.or(self.implied));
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
        let first = Tokens::new(rest).word();
        match (name.as_str(), first) {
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
                if self.warnings.len() < MAX_WARNINGS {
                    self.warnings.push(Diagnostic { severity: Severity::Warning, ..*self.error(range.clone(), rest) });
                }
                return Ok(());
            }
            // Diagnostics name the lines that the user sees, whatever `#line` says.
            ("" | "line" | "else" | "endif", _) => return Ok(()),
            ("extension", "GL_GOOGLE_include_directive" | "GL_ARB_shading_language_include") => return Ok(()),
            ("pragma", _) => {}
            ("extension", _) if is_glsl => {}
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
    let mut tokens = Tokens::new(text);
    let (number, profile) = (tokens.word().parse().ok()?, tokens.word());
    let version = Version { number, es: profile == "es" || number == 100, compatibility: profile == "compatibility" };
    matches!(profile, "" | "es" | "core" | "compatibility").then_some(version)
}
