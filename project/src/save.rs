//! Writing changed knobs into the files that set them.

use std::collections::BTreeMap;
use std::sync::Arc;

use reglow_config::{Document, Effect, Rewrite, Span, Spanned, Text};
use reglow_graph::Graph;
use reglow_protocol::{Diagnostic, EffectId, FileName, Item, Knob, Numbers, Place, Scalar, Source, Stage};
use reglow_shaders::Compiled;

use super::key::Kind;
use super::scene::{Assembly, Settings};
use super::{Importer, Key};

/// Writes the overridden values into the project's files. If any cannot be saved, none is.
pub fn save_knobs(graph: &Graph<Importer>, knobs: &BTreeMap<Knob, Numbers>) -> Result<(), Diagnostic> {
    let Some(assembly) = graph.value(&Key::Scene).and_then(|value| Assembly::of(value)) else { return Ok(()) };
    let mut saver = Saver { graph, assembly, rewrites: BTreeMap::new() };
    for (knob, numbers) in knobs {
        match knob {
            Knob::Param(name) => saver.param(name, numbers),
            Knob::Uniform { effect, name } => saver.uniform(effect, name, numbers)?,
        }
    }
    let folder = graph.rules().input.folder();
    let staged = saver.rewrites.iter().map(|(name, rewrite)| rewrite.stage(&folder.join(name.as_str())));
    staged.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().try_for_each(|staged| staged.commit())
}

struct Saver<'a> {
    graph: &'a Graph<Importer>,
    assembly: &'a Assembly,
    rewrites: BTreeMap<FileName, Rewrite>,
}

impl Saver<'_> {
    fn rewrite(&mut self, text: &Arc<Text>) -> &mut Rewrite {
        self.rewrites.entry(text.name.clone()).or_insert_with(|| Rewrite::new(text.clone()))
    }

    fn param(&mut self, name: &str, numbers: &[f64]) {
        let Some(project) = &self.assembly.project else { return };
        let (Some(param), Some(shown)) = (project.value.params.0.get(name), self.assembly.scene.params.get(name))
        else {
            return;
        };
        for (&written, &number) in param.numbers.iter().zip(numbers) {
            self.rewrite(&project.text).set(written, number, shown.scalar);
        }
    }

    fn uniform(&mut self, id: &EffectId, name: &str, numbers: &[f64]) -> Result<(), Diagnostic> {
        let Assembly { scene, units, project, .. } = self.assembly;
        let all = || units.iter().flat_map(|unit| unit.effects.iter().map(move |settings| (unit, settings)));
        let Some(effect) = scene.effects().find(|effect| effect.id == *id) else { return Ok(()) };
        let (label, place) = (&effect.label, scene.places.of(&Item::Effect(id.clone())));
        let Some((unit, settings)) = all().find(|(_, settings)| settings.label == *label) else { return Ok(()) };
        let Some(scalar) = self.scalar(settings, name, numbers.len()) else { return Ok(()) };
        let refuse =
            |place: &Place, why: &str| Diagnostic::error(place.clone(), format!("cannot save `{name}`: {why}"));
        if unit.is_stand_in || !unit.is_good {
            return Err(refuse(&place, &format!("`{label}` has errors")));
        }
        let whole = effect.bindings.uniforms.get(name).and_then(|parts| parts.first());
        if whole.is_some_and(|part| part.count as usize == numbers.len() && !matches!(part.source, Source::Value(_))) {
            return Err(refuse(&place, "its value comes from a `link` or a `builtin`"));
        }

        // A value in an effect file that others use too stays theirs.
        let is_shared = all().filter(|(_, other)| other.program.effect == settings.program.effect).count() > 1;
        let mut written: Vec<Option<(&Arc<Text>, Spanned<f64>)>> = vec![None; numbers.len()];
        for literal in settings.literals.get(name).into_iter().flatten() {
            let is_own = !is_shared || literal.text.name != settings.program.effect;
            let places = written.iter_mut().skip(literal.start as usize);
            places
                .zip(&literal.numbers)
                .for_each(|(place, &number)| *place = is_own.then_some((&literal.text, number)));
        }
        for (&(text, old), &number) in written.iter().zip(numbers).filter_map(|(old, new)| Some((old.as_ref()?, new))) {
            self.rewrite(text).set(old, number, scalar);
        }
        if written.iter().all(Option::is_some) {
            return Ok(());
        }
        let document = self.graph.value(&Key::Effect(settings.program.effect.clone()));
        let (text, owner) = match (project, document.and_then(|value| Document::<Effect>::of(value))) {
            (Some(project), _) => (&project.text, settings.owner),
            (None, Some(effect)) => (&effect.text, Span::default()),
            (None, None) => {
                let error = refuse(&place, "a loose file has no project to save it in");
                return Err(error.with_hint("make an effect file or a `reglow.toml` for it"));
            }
        };
        self.rewrite(text).add(owner, name, numbers, scalar);
        Ok(())
    }

    /// The type of a uniform's numbers, if the program still has it in this size.
    fn scalar(&self, settings: &Settings, name: &str, count: usize) -> Option<Scalar> {
        let compiled = Compiled::of(self.graph.value(&Key::Program(settings.program.clone()))?)?;
        let uniform = compiled.program.stages().flat_map(Stage::uniforms).find(|uniform| uniform.name == name)?;
        (uniform.count() as usize == count).then_some(uniform.scalar)
    }
}
