//! The values that can be set, as reflection and the project tell of them.

use std::collections::HashSet;

use reglow_protocol::{Effect, Knob, Numbers, Param, Scalar, Snapshot, Source, Uniform};

const COLOR_WORDS: [&str; 9] =
    ["col", "tint", "albedo", "rgb", "emissi", "diffuse", "specular", "ambient", "background"];
const SPACE_WORDS: [&str; 12] =
    ["pos", "dir", "offset", "scale", "size", "axis", "center", "centre", "origin", "normal", "weight", "rot"];

/// The parameters, or the uniforms of one effect.
#[derive(Clone, Copy)]
pub struct Group<'a> {
    snapshot: &'a Snapshot,
    effect: Option<&'a Effect>,
}

impl<'a> Group<'a> {
    /// Those that have anything to set.
    pub fn all(snapshot: &'a Snapshot) -> impl Iterator<Item = Self> {
        let effects = std::iter::once(None).chain(snapshot.scene.effects().map(Some));
        effects.map(move |effect| Self { snapshot, effect }).filter(|group| group.candidates().next().is_some())
    }

    pub fn label(&self) -> &'a str {
        self.effect.map_or("Parameters", |effect| &effect.label)
    }

    /// A uniform that both stages declare is one setting.
    pub fn settings(&self) -> impl Iterator<Item = Setting<'a>> + use<'a> {
        let mut seen = HashSet::new();
        self.candidates().filter(move |setting| seen.insert(setting.name))
    }

    fn candidates(&self) -> impl Iterator<Item = Setting<'a>> + use<'a> {
        let Self { snapshot, effect } = *self;
        let params = snapshot.scene.params.iter().take(if effect.is_none() { usize::MAX } else { 0 });
        let program = effect.and_then(|effect| snapshot.programs.get(&effect.program));
        let uniforms = program.into_iter().flat_map(|program| program.stages()).flat_map(|stage| stage.uniforms());
        let uniforms = uniforms.filter_map(move |uniform| Setting::of_uniform(effect?, uniform));
        params.map(|(name, param)| Setting { name, origin: Origin::Param(param) }).chain(uniforms)
    }
}

#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub name: &'a str,
    origin: Origin<'a>,
}

#[derive(Clone, Copy)]
enum Origin<'a> {
    Param(&'a Param),
    Uniform(&'a Effect, &'a Uniform),
}

impl<'a> Setting<'a> {
    /// `None` if Reglow or a parameter supplies any of its numbers.
    fn of_uniform(effect: &'a Effect, uniform: &'a Uniform) -> Option<Self> {
        let parts = effect.bindings.uniforms.get(&uniform.name).map_or(&[][..], Vec::as_slice);
        let whole = parts.iter().rposition(|part| part.start == 0 && part.count >= uniform.count());
        let default = uniform.default.iter().filter(|_| whole.is_none());
        let mut sources = default.chain(parts[whole.unwrap_or(0)..].iter().map(|part| &part.source));
        let setting = Self { name: &uniform.name, origin: Origin::Uniform(effect, uniform) };
        sources.all(|source| matches!(source, Source::Value(_))).then_some(setting)
    }

    pub fn knob(&self) -> Knob {
        match self.origin {
            Origin::Param(_) => Knob::Param(self.name.into()),
            Origin::Uniform(effect, _) => Knob::Uniform { effect: effect.id.clone(), name: self.name.into() },
        }
    }

    /// Its name for `reglow set`, which no other setting has.
    pub fn full_name(&self) -> String {
        match self.origin {
            Origin::Param(_) => self.name.into(),
            Origin::Uniform(effect, _) => format!("{}:{}", effect.label, self.name),
        }
    }

    pub fn scalar(&self) -> Scalar {
        match self.origin {
            Origin::Param(param) => param.scalar,
            Origin::Uniform(_, uniform) => uniform.scalar,
        }
    }

    /// Its lines in the panel, and the numbers on each: one line for each item of an array or column of a matrix.
    pub fn shape(&self) -> (usize, usize) {
        let (count, width) = match self.origin {
            Origin::Param(Param { value, .. }) => (value.len(), if value.len() > 4 { 1 } else { value.len().max(1) }),
            Origin::Uniform(_, uniform) => (uniform.count() as usize, uniform.rows.into()),
        };
        (count / width, width)
    }

    /// The struct that it is a member of, and the rest of its name.
    pub fn path(&self) -> (Option<&'a str>, &'a str) {
        self.name.rsplit_once('.').map_or((None, self.name), |(owner, member)| (Some(owner), member))
    }

    /// The name of one of its lines, as short as it can be.
    pub fn line_name(&self, line: usize) -> String {
        let name = self.path().1;
        let name = name.strip_prefix("u_").unwrap_or(name);
        match self.origin {
            Origin::Uniform(_, Uniform { items: Some(_), columns: columns @ 2.., .. }) => {
                format!("{name}[{}][{}]", line / usize::from(*columns), line % usize::from(*columns))
            }
            _ if self.shape().0 > 1 => format!("{name}[{line}]"),
            _ => name.into(),
        }
    }

    /// The lowest and the highest value, as far as the files give them.
    pub fn limits(&self) -> [Option<f64>; 2] {
        match self.origin {
            Origin::Param(param) => [param.min, param.max],
            Origin::Uniform(_, uniform) => uniform.range.map_or([None; 2], |range| range.map(Some)),
        }
    }

    /// As the files have it.
    pub fn written(&self) -> Numbers {
        let (effect, uniform) = match self.origin {
            Origin::Param(param) => return param.value.clone(),
            Origin::Uniform(effect, uniform) => (effect, uniform),
        };
        let mut numbers = uniform.initialiser().cloned().unwrap_or_default();
        numbers.resize(uniform.count() as usize, 0.0);
        for part in effect.bindings.uniforms.get(self.name).into_iter().flatten() {
            if let Source::Value(given) = &part.source {
                numbers.iter_mut().skip(part.start as usize).zip(given).for_each(|(old, new)| *old = *new);
            }
        }
        numbers
    }

    /// No shader says which vectors are colours, so this goes by the name, and then by the line's `written` numbers.
    pub fn is_color(&self, written: &[f64]) -> bool {
        let is_matrix = matches!(self.origin, Origin::Uniform(_, Uniform { columns: 2.., .. }));
        let name = self.path().1.to_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        let looks_so = !has(&SPACE_WORDS) && written.iter().all(|number| (0.0..=1.0).contains(number));
        self.scalar() == Scalar::Float && written.len() >= 3 && !is_matrix && (has(&COLOR_WORDS) || looks_so)
    }
}
