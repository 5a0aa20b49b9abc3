//! Live values: numbers from the panel or `reglow set` that override the files'.
//!
//! A value lasts until that same value is edited in a file. While the scene has no use for it, because a keystroke has
//! left its uniform unused or its node commented out, it lies dormant and viewers are not told of it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use reglow_protocol::{
    Drawable, Effect, EffectId, Knob, NodeId, Numbers, Part, Pass, Program, ProgramId, Snapshot, Source, Stage, Uniform,
};
use rustc_hash::{FxHashMap, FxHashSet};

pub type Applied = Arc<BTreeMap<Knob, Numbers>>;

/// A uniform's value is meant for the program that it was set for, and not for another that takes its place.
type Subject = (Knob, Option<ProgramId>);

/// What the files say of a value.
#[derive(PartialEq)]
enum Written {
    Param(Numbers),
    Bound(Vec<Part>),
    Default(Option<Source>),
}

struct Override {
    numbers: Numbers,
    written: Written,
    is_dormant: bool,
}

#[derive(Default)]
pub struct LiveValues {
    overrides: BTreeMap<Subject, Override>,
    /// The knobs of the latest request, and the others that were set since the viewer last finished a frame.
    latest: Vec<Knob>,
    unproven: BTreeSet<Knob>,
    /// The scene and the programs that the overrides were last checked against.
    checked: Snapshot,
}

impl LiveValues {
    /// `None` returns the knobs to the files' values.
    pub fn set(&mut self, knobs: Vec<Knob>, numbers: Option<&Numbers>, snapshot: &Snapshot) -> Applied {
        self.note_checked(snapshot);
        // A slider sets one knob at a time, and a search for that costs less than an index of all.
        let is_wanted = |effect: &&Effect| match &knobs[..] {
            [Knob::Param(_)] => false,
            [Knob::Uniform { effect: only, .. }] => effect.id == *only,
            _ => true,
        };
        let mut scene = SceneIndex::new(snapshot, snapshot.scene.effects().filter(is_wanted));
        for knob in &knobs {
            let subject = (knob.clone(), scene.program(knob).cloned());
            match numbers.zip(scene.written(knob)) {
                Some((numbers, (written, count))) => {
                    let is_dormant = numbers.len() != count;
                    self.overrides.insert(subject, Override { numbers: numbers.clone(), written, is_dormant })
                }
                None => self.overrides.remove(&subject),
            };
        }
        if numbers.is_some() {
            self.unproven.extend(std::mem::replace(&mut self.latest, knobs));
        }
        self.applied()
    }

    /// Follows a reload. Returns the values that apply now, if they are others than before.
    pub fn follow(&mut self, snapshot: &Snapshot) -> Option<Applied> {
        if self.overrides.is_empty() {
            return None;
        }
        let untouched = untouched_nodes(&self.checked, snapshot);
        self.note_checked(snapshot);
        let touched = snapshot.scene.nodes.iter().filter(|node| !untouched.contains(&node.id));
        let effects = touched.filter_map(|node| node.drawable.as_ref()).flat_map(Drawable::effects);
        let effects = effects.chain(snapshot.scene.passes.iter().filter_map(Pass::effect));
        let (mut scene, mut has_changed) = (SceneIndex::new(snapshot, effects), false);
        self.overrides.retain(|(knob, program), value| {
            if let Knob::Uniform { effect: EffectId::Node(node) | EffectId::Material(node, _), .. } = knob
                && untouched.contains(node)
            {
                return true;
            }
            let found = (scene.program(knob) == program.as_ref()).then(|| scene.written(knob)).flatten();
            let found = found.filter(|(_, count)| *count == value.numbers.len());
            let is_edited = found.as_ref().is_some_and(|(written, _)| *written != value.written);
            let was_dormant = std::mem::replace(&mut value.is_dormant, found.is_none() || is_edited);
            has_changed |= was_dormant != value.is_dormant;
            !is_edited
        });
        has_changed.then(|| self.applied())
    }

    fn note_checked(&mut self, Snapshot { scene, programs, .. }: &Snapshot) {
        self.checked = Snapshot { scene: scene.clone(), programs: programs.clone(), ..Snapshot::default() };
    }

    /// Notes that the viewer has finished a frame. The latest request may still be on its way there.
    pub fn survived(&mut self) {
        self.unproven.clear();
    }

    /// Drops the values that no frame is known to have survived, and returns their knobs.
    pub fn withdraw_unproven(&mut self) -> Vec<Knob> {
        let mut suspects = std::mem::take(&mut self.unproven);
        suspects.extend(self.latest.drain(..));
        let withdrawn = self.overrides.extract_if(.., |(knob, _), value| !value.is_dormant && suspects.contains(knob));
        withdrawn.map(|((knob, _), _)| knob).collect()
    }

    pub fn applied(&self) -> Applied {
        let awake = self.overrides.iter().filter(|(_, value)| !value.is_dormant);
        Arc::new(awake.map(|((knob, _), value)| (knob.clone(), value.numbers.clone())).collect())
    }
}

/// The nodes for which neither the files' values nor any program's uniforms have changed.
fn untouched_nodes(old: &Snapshot, new: &Snapshot) -> FxHashSet<NodeId> {
    let has_same_uniforms = |((old_id, old), (new_id, new)): ((_, &Arc<Program>), (_, &Arc<Program>))| {
        let uniforms = Stage::uniforms;
        old_id == new_id
            && (Arc::ptr_eq(old, new) || old.stages().flat_map(uniforms).eq(new.stages().flat_map(uniforms)))
    };
    if old.programs.len() != new.programs.len() || !old.programs.iter().zip(&new.programs).all(has_same_uniforms) {
        return FxHashSet::default();
    }
    let pairs = old.scene.nodes.iter().zip(&new.scene.nodes);
    pairs.filter(|(old, new)| Arc::ptr_eq(old, new)).map(|(_, node)| node.id).collect()
}

/// Finds what thousands of knobs refer to, without a search for each.
struct SceneIndex<'a> {
    snapshot: &'a Snapshot,
    effects: FxHashMap<&'a EffectId, &'a Effect>,
    uniforms: FxHashMap<&'a ProgramId, FxHashMap<&'a str, &'a Uniform>>,
}

impl<'a> SceneIndex<'a> {
    fn new(snapshot: &'a Snapshot, effects: impl Iterator<Item = &'a Effect>) -> Self {
        let effects = effects.map(|effect| (&effect.id, effect)).collect();
        Self { snapshot, effects, uniforms: FxHashMap::default() }
    }

    fn program(&self, knob: &Knob) -> Option<&'a ProgramId> {
        let Knob::Uniform { effect, .. } = knob else { return None };
        Some(&self.effects.get(effect).copied()?.program)
    }

    /// What the files say of a knob, and how many numbers it takes, if the scene uses it.
    fn written(&mut self, knob: &Knob) -> Option<(Written, usize)> {
        let (effect, name) = match knob {
            Knob::Param(name) => {
                let numbers = &self.snapshot.scene.params.get(name)?.value;
                return Some((Written::Param(numbers.clone()), numbers.len()));
            }
            Knob::Uniform { effect, name } => (*self.effects.get(effect)?, name),
        };
        let program = self.snapshot.programs.get(&effect.program)?;
        let uniforms = self.uniforms.entry(&effect.program).or_insert_with(|| {
            program.stages().flat_map(|stage| stage.uniforms()).map(|it| (it.name.as_str(), it)).collect()
        });
        let uniform = uniforms.get(name.as_str())?;
        let written = match effect.bindings.uniforms.get(name) {
            Some(parts) => Written::Bound(parts.clone()),
            None => Written::Default(uniform.default.clone()),
        };
        Some((written, uniform.count() as usize))
    }
}
