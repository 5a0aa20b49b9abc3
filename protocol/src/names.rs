//! The names that users call uniforms by, in files, in the panel and in `reglow set`.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{Knob, Program, Snapshot, Source, Stage, Uniform};

/// The second name of a member of a struct or block: `tint` for `u.tint`. A member of an array's item has none, and nor
/// has one whose short name `is_taken` as the full name of something else.
pub fn short_name(full: &str, is_taken: impl FnOnce(&str) -> bool) -> Option<&str> {
    let (outer, inner) = full.split_once('.')?;
    (!outer.contains('[') && !is_taken(inner)).then_some(inner)
}

impl Program {
    /// The uniforms that go by `name`, in full or for short. One that two stages read comes once.
    pub fn uniforms_named(&self, name: &str) -> Vec<&Uniform> {
        let all = || self.stages().flat_map(Stage::uniforms);
        let is_taken = all().any(|uniform| uniform.name == name);
        let mut seen = BTreeSet::new();
        let named = all().filter(|it| it.name == name || short_name(&it.name, |_| is_taken) == Some(name));
        named.filter(|uniform| seen.insert(&uniform.name)).collect()
    }
}

/// Why a name that a user typed sets nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum BadSetting {
    #[error("the scene has no parameter or settable uniform `{name}`{}", advice(name, params, uniforms))]
    Unknown { name: String, params: Vec<String>, uniforms: Vec<String> },
    #[error("`{name}` takes {wanted} number{}, not {given}", if *wanted == 1 { "" } else { "s" })]
    WrongCount { name: String, wanted: usize, given: usize },
}

fn advice(name: &str, params: &[String], uniforms: &[String]) -> String {
    // The panel shows `u_soft` as `soft`.
    let wanted = name.rsplit(':').next().unwrap_or(name).to_lowercase();
    match params.iter().chain(uniforms).find(|known| known.to_lowercase().ends_with(&wanted)) {
        Some(known) if *known != wanted => format!("; did you mean `{known}`?"),
        _ if params.is_empty() => String::new(),
        _ => format!("; its parameters are {}", params.join(", ")),
    }
}

impl Snapshot {
    /// As [`Snapshot::knobs_named`], where `tint[1]` may also stand for the second number of `tint`.
    pub fn knobs_of_item(&self, name: &str) -> Result<(Vec<Knob>, Option<usize>), BadSetting> {
        self.knobs_named(name, None).map(|knobs| (knobs, None)).or_else(|error| {
            let item = name.strip_suffix(']').and_then(|name| name.rsplit_once('['));
            let (whole, index) = item.and_then(|(whole, index)| Some((whole, index.parse().ok()?))).ok_or(error)?;
            Ok((self.knobs_named(whole, None)?, Some(index)))
        })
    }

    /// What `name` sets: a parameter, a uniform of every effect that has it, or with `LABEL:UNIFORM` that of one effect.
    /// Each must take the `given` count of numbers, if there is one.
    pub fn knobs_named(&self, name: &str, given: Option<usize>) -> Result<Vec<Knob>, BadSetting> {
        let check = |wanted: usize| match given {
            Some(given) if given != wanted => Err(BadSetting::WrongCount { name: name.into(), wanted, given }),
            _ => Ok(()),
        };
        if let Some(param) = self.scene.params.get(name) {
            return check(param.value.len()).map(|()| vec![Knob::Param(name.into())]);
        }
        let (label, wanted) = name.rsplit_once(':').map_or((None, name), |(label, uniform)| (Some(label), uniform));
        let named = FxHashMap::from_iter(self.programs.iter().map(|(id, it)| (id, it.uniforms_named(wanted))));
        let mut knobs = Vec::new();
        for effect in self.scene.effects().filter(|effect| label.is_none_or(|label| effect.label == label)) {
            for uniform in named.get(&effect.program).into_iter().flatten() {
                let is_bound = effect.bindings.uniforms.contains_key(&uniform.name);
                if is_bound || uniform.is_guessed || !matches!(uniform.default, Some(Source::Builtin(_))) {
                    check(uniform.count() as usize)?;
                    knobs.push(Knob::Uniform { effect: effect.id.clone(), name: uniform.name.clone() });
                }
            }
        }
        if knobs.is_empty() {
            let all = self.programs.values().flat_map(|program| program.stages()).flat_map(Stage::uniforms);
            let uniforms =
                all.filter(|it| !matches!(it.default, Some(Source::Builtin(_)))).map(|it| it.name.clone()).collect();
            return Err(BadSetting::Unknown {
                name: name.into(),
                params: self.scene.params.keys().cloned().collect(),
                uniforms,
            });
        }
        Ok(knobs)
    }
}
