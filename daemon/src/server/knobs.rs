//! Values that override the files', each until its own value is edited in a file.

use std::collections::BTreeMap;
use std::sync::Arc;

use reglow_protocol::{Digest, Knob, Numbers, Snapshot};

pub type Values = Arc<BTreeMap<Knob, Numbers>>;

/// What the files said of each overridden value.
#[derive(Default)]
pub struct Knobs(BTreeMap<Knob, Digest>);

impl Knobs {
    pub fn set(&mut self, knob: Knob, numbers: Option<Numbers>, snapshot: &Snapshot) -> Values {
        let mut values = BTreeMap::clone(&snapshot.knobs);
        if let Some((numbers, written)) = numbers.zip(as_written(&knob, snapshot)) {
            self.0.insert(knob.clone(), written);
            values.insert(knob, numbers);
        } else {
            self.0.remove(&knob);
            values.remove(&knob);
        }
        values.into()
    }

    /// The values that are left after a reload, if it dropped any.
    pub fn drop_edited(&mut self, snapshot: &Snapshot) -> Option<Values> {
        self.0.retain(|knob, written| as_written(knob, snapshot) == Some(*written));
        let left = snapshot.knobs.iter().filter(|(knob, _)| self.0.contains_key(knob));
        let left = || left.map(|(knob, numbers)| (knob.clone(), numbers.clone())).collect::<BTreeMap<_, _>>().into();
        (self.0.len() < snapshot.knobs.len()).then(left)
    }
}

fn as_written(knob: &Knob, snapshot: &Snapshot) -> Option<Digest> {
    match knob {
        Knob::Param(name) => Some(Digest::of(&snapshot.scene.params.get(name)?.value)),
        Knob::Uniform { effect, name } => {
            let effect = snapshot.scene.effects().find(|it| it.id == *effect)?;
            let stages = snapshot.programs.get(&effect.program).into_iter().flat_map(|program| program.stages());
            let uniform = stages.flat_map(|stage| stage.uniforms()).find(|uniform| uniform.name == *name);
            Some(Digest::of(&(effect.bindings.uniforms.get(name), uniform.and_then(|it| it.default.as_ref()))))
        }
    }
}
