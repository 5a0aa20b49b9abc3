//! Save: writing live values into the files, each where its present value was written.
//!
//! That is a number in a project or effect file, or else the shader's initialiser. A value that others share and that
//! was changed for one user alone is added to that user's table.

mod disk;
pub mod settings;
mod shader;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::Path;
use std::sync::Arc;

use reglow_config::{Rewrite, Span, Spanned, Text, splice};
use reglow_graph::Graph;
use reglow_protocol::{Diagnostic, Effect, FileName, Knob, Numbers, Place, Source, Stage, Uniform};
use reglow_shaders::{Compiled, FileType, is_builtin};
use reglow_syntax::Outline;
use rustc_hash::FxHashMap;

use self::disk::Replacement;
use crate::files::FileKind;
use crate::importer::Importer;
use crate::keys::assembly::{Assembly, EffectUse, Record};
use crate::keys::{FromValue, Key};

/// Writes the live values into the project's files. If any cannot be saved, none is, and the warning says why.
pub fn save_knobs(graph: &Graph<Importer>, knobs: &BTreeMap<Knob, Numbers>) -> Result<(), Diagnostic> {
    let Some(assembly) = graph.value(&Key::Scene).and_then(|value| Assembly::of(value)) else { return Ok(()) };
    let effects: FxHashMap<_, _> = assembly.scene.effects().map(|effect| (&effect.id, effect)).collect();
    let uses = assembly.records().flat_map(|record| record.shown().effects.iter().map(move |used| (record, used)));
    let users = Vec::from_iter(uses.filter_map(|(record, used)| {
        let compiled = Compiled::of(graph.value(&Key::Program(used.program.clone()))?)?;
        Some(User { record, used, effect: effects.get(&used.id)?, compiled })
    }));
    let by_id: FxHashMap<_, _> = users.iter().map(|user| (&user.used.id, user)).collect();
    let folder = graph.rules().input().folder();
    let (tables, shaders, agreements) = Default::default();
    let mut saver = Saver { folder, assembly, users: &users, knobs, tables, shaders, agreements };
    for (knob, numbers) in knobs {
        match knob {
            Knob::Param(name) => saver.param(name, numbers)?,
            Knob::Uniform { effect, name } => {
                by_id.get(effect).map_or(Ok(()), |it| saver.uniform(it, name, numbers))?
            }
        }
    }
    disk::replace_all(folder, &saver.replacements()?)
}

/// One use of an effect.
struct User<'a> {
    record: &'a Record,
    used: &'a EffectUse,
    effect: &'a Effect,
    compiled: &'a Compiled,
}

impl User<'_> {
    fn uniform(&self, name: &str) -> Option<&Uniform> {
        self.compiled.program.stages().flat_map(Stage::uniforms).find(|uniform| uniform.name == name)
    }

    /// Where the shader declares a uniform, if that is what gives it its value here.
    fn default_place(&self, name: &str) -> Option<&Place> {
        self.compiled.declarations.get(name).filter(|_| !self.effect.bindings.uniforms.contains_key(name))
    }
}

struct Saver<'a> {
    folder: &'a Path,
    assembly: &'a Assembly,
    users: &'a [User<'a>],
    knobs: &'a BTreeMap<Knob, Numbers>,
    /// The edits of project and effect files, and of hosts' headers.
    tables: BTreeMap<FileName, Rewrite>,
    /// Each shader as the disk has it, with the edits for each of its uniforms.
    shaders: BTreeMap<FileName, (Outline, BTreeMap<String, Vec<shader::Edit>>)>,
    /// For a uniform's declaration: whether all who take their value from there have been given the same one.
    agreements: FxHashMap<(Place, String), bool>,
}

impl Saver<'_> {
    fn table(&mut self, text: &Arc<Text>) -> &mut Rewrite {
        self.tables.entry(text.name.clone()).or_insert_with(|| Rewrite::new(text.clone()))
    }

    fn param(&mut self, name: &str, numbers: &[f64]) -> Result<(), Diagnostic> {
        let Assembly { document, scene, .. } = self.assembly;
        let (Some(param), Some(shown)) = (document.value.params.0.get(name), scene.params.get(name)) else {
            return Ok(());
        };
        for (&written, &number) in param.numbers.iter().zip(numbers) {
            if !is_editable(&document.text, written) {
                return Err(refusal(document.text.place(written.span), name, NOT_EDITABLE));
            }
            self.table(&document.text).set(written, number, shown.scalar);
        }
        Ok(())
    }

    fn uniform(&mut self, user: &User, name: &str, numbers: &[f64]) -> Result<(), Diagnostic> {
        let (User { record, used, effect, .. }, project) = (user, &self.assembly.document.text);
        let Some(uniform) = user.uniform(name).filter(|it| it.count() as usize == numbers.len()) else { return Ok(()) };
        let refuse = |why: &str| Err(refusal(project.place(used.span), name, why));
        if record.is_broken {
            return refuse(&format!("`{}` has errors", effect.label));
        }
        let whole = effect.bindings.uniforms.get(name).and_then(|parts| parts.first());
        if whole.is_some_and(|part| part.count == uniform.count() && !matches!(part.source, Source::Value(_))) {
            return refuse("its value comes from a `link` or a `builtin`");
        }
        if self.replace_literals(used, uniform, numbers) {
            return Ok(());
        }
        let table = match (self.assembly.is_implied, &used.facts.document) {
            (false, _) => Some((project, used.owner)).filter(|(_, owner)| *owner != Span::default()),
            (true, effect_file) => effect_file.as_ref().map(|it| (&it.text, Span::default())),
        };
        let declared = user.default_place(name).filter(|place| !is_builtin(&place.file) && !place.text.is_empty());
        match (declared, table) {
            (Some(place), None) => self.edit_shader(place, uniform, numbers),
            (Some(place), Some(_)) if uniform.initialiser().is_some() && self.is_agreed(place, name) => {
                self.edit_shader(place, uniform, numbers)
            }
            (_, Some((text, owner))) => {
                self.table(text).add(owner, name, numbers, uniform.scalar);
                Ok(())
            }
            (None, None) => refuse(NOT_EDITABLE),
        }
    }

    /// Changes those of a uniform's numbers that a file spells out for this user alone. Returns whether that was all.
    fn replace_literals(&mut self, used: &EffectUse, uniform: &Uniform, numbers: &[f64]) -> bool {
        let project = &self.assembly.document.text;
        let is_shared =
            || self.users.iter().filter(|other| other.used.program.effect == used.program.effect).nth(1).is_some();
        let mut written: Vec<Option<(&Arc<Text>, Spanned<f64>)>> = vec![None; numbers.len()];
        for literal in used.literals.get(&uniform.name).into_iter().flatten() {
            let text = literal.text.as_ref().unwrap_or(project);
            let is_own = literal.text.is_none() || !is_shared();
            for (place, &number) in written.iter_mut().skip(literal.start as usize).zip(&literal.numbers) {
                *place = (is_own && is_editable(text, number)).then_some((text, number));
            }
        }
        for (&(text, old), &number) in written.iter().zip(numbers).filter_map(|(old, new)| Some((old.as_ref()?, new))) {
            self.table(text).set(old, number, uniform.scalar);
        }
        written.iter().all(Option::is_some)
    }

    fn is_agreed(&mut self, place: &Place, name: &str) -> bool {
        *self.agreements.entry((place.clone(), name.to_owned())).or_insert_with(|| {
            let sharers = self.users.iter().filter(|user| user.default_place(name) == Some(place));
            let knob = |user: &User| Knob::Uniform { effect: user.used.id.clone(), name: name.to_owned() };
            let mut values = sharers.map(|user| self.knobs.get(&knob(user)));
            let first = values.next();
            values.all(|value| Some(value) == first)
        })
    }

    fn edit_shader(&mut self, place: &Place, uniform: &Uniform, numbers: &[f64]) -> Result<(), Diagnostic> {
        let (outline, edits) = match self.shaders.entry(place.file.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let path = self.folder.join(place.file.as_str());
                let (_, text) = disk::read(&path).map_err(|error| disk::refusal(&place.file, &error))?;
                new.insert((Outline::new(text, reglow_shaders::language(&place.file)), BTreeMap::new()))
            }
        };
        if !edits.contains_key(&uniform.name) {
            let why = "its declaration is not where it was when the shader last compiled; save the shader first";
            let new = shader::edits(outline, place, uniform, numbers);
            edits.insert(uniform.name.clone(), new.ok_or_else(|| refusal(place.clone(), &uniform.name, why))?);
        }
        Ok(())
    }

    fn replacements(mut self) -> Result<Vec<Replacement>, Diagnostic> {
        let mut all = Vec::new();
        for (file, rewrite) in self.tables {
            let (mut old, mut new) = (rewrite.text().content.clone(), rewrite.apply()?);
            // A host keeps only the start of a shader's file, and the shader's own edits come after that.
            if FileType::of(&file).is_some() {
                let (_, text) = disk::read(&self.folder.join(file.as_str())).map_err(|it| disk::refusal(&file, &it))?;
                let edits = self.shaders.remove(&file).into_iter().flat_map(|(_, edits)| edits.into_values().flatten());
                if let Some(rest) = text.strip_prefix(&old) {
                    let edits = edits.filter_map(|(range, text)| {
                        Some((range.start.checked_sub(old.len())?..range.end - old.len(), text))
                    });
                    new += &splice(rest, edits);
                    old = text;
                }
            }
            all.push(Replacement { file, old, new });
        }
        all.extend(self.shaders.into_iter().map(|(file, (outline, edits))| {
            let new = splice(outline.source(), edits.into_values().flatten());
            Replacement { file, old: outline.source().to_string(), new }
        }));
        Ok(all)
    }
}

const NOT_EDITABLE: &str = "its value comes from another tool's settings, which Reglow only reads";

fn refusal(place: Place, name: &str, why: &str) -> Diagnostic {
    Diagnostic::warning(place, format!("cannot save `{name}`: {why}"))
}

/// Whether a number is spelt out at its span, in a file that Reglow may change.
fn is_editable(text: &Text, number: Spanned<f64>) -> bool {
    let spelling = text.content.get(text.range(number.span)).unwrap_or_default();
    let is_literal = spelling.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c));
    (is_literal || matches!(spelling, "true" | "false")) && FileKind::of(&text.name) != Some(FileKind::Export)
}
