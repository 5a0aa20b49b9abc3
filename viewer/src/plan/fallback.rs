//! What a plan leaves out keeps its last good version, and holds back as little else as can be.

use std::collections::BTreeMap;
use std::sync::Arc;

use reglow_protocol::{EffectId, ImageId, Item, ModelId, Pass, ProgramId, Refusal, Scene, Snapshot, Target, Work};
use rustc_hash::{FxHashMap, FxHashSet};

use super::variant::Variants;

/// A snapshot, and what runs in place of each of its programs.
#[derive(Clone)]
pub struct Version {
    pub snapshot: Snapshot,
    pub variants: Variants,
}

/// Something that a plan leaves out, and whatever might work in an earlier version.
#[derive(Default)]
pub struct Omission {
    pub programs: Vec<ProgramId>,
    pub model: Option<ModelId>,
    pub images: Vec<ImageId>,
    /// The effects whose own settings may be what the device refuses.
    pub effects: Vec<EffectId>,
    /// `None` if it only waits for its pipeline.
    pub refusal: Option<Refusal>,
}

impl From<Refusal> for Omission {
    fn from(refusal: Refusal) -> Self {
        Self { refusal: Some(refusal), ..Self::default() }
    }
}

impl Version {
    /// Puts back the `last` programs, models and images that are to blame. False if none of them has changed since.
    pub fn restore_assets(&mut self, last: &Self, omissions: &[Omission]) -> bool {
        let (snapshot, mut is_changed) = (&mut self.snapshot, false);
        for omission in omissions {
            is_changed |= restore(&mut self.variants, &last.variants, &omission.programs);
            restore(&mut snapshot.programs, &last.snapshot.programs, &omission.programs);
            is_changed |= restore(&mut snapshot.models, &last.snapshot.models, &omission.model);
            is_changed |= restore(&mut snapshot.images, &last.snapshot.images, &omission.images);
        }
        is_changed
    }

    /// Puts back the `last` settings of each refused target, buffer, pass and node. A target that has none that work
    /// gets the plainest ones, so that the passes around it still run. False if nothing changes.
    pub fn restore_settings(&mut self, last: Option<&Self>, omissions: &[Omission]) -> bool {
        if omissions.iter().all(|omission| omission.refusal.is_none()) {
            return false;
        }
        let (mut scene, old) =
            (Scene::clone(&self.snapshot.scene), last.map(|last| &last.snapshot.scene).cloned().unwrap_or_default());
        let (mut nodes, mut passes) = (FxHashSet::default(), FxHashSet::default());
        for (omission, refusal) in omissions.iter().filter_map(|omission| Some((omission, omission.refusal.as_ref()?)))
        {
            match &refusal.item {
                Some(Item::Target(name)) => {
                    if let Some(target) = scene.targets.get_mut(name) {
                        let plain = Target {
                            is_cube: target.is_cube,
                            layers: target.layers.min(1),
                            slices: target.slices.min(1),
                            ..Target::new(target.format)
                        };
                        *target = old.targets.get(name).filter(|old| **old != *target).cloned().unwrap_or(plain);
                    }
                }
                Some(Item::Buffer(name)) => {
                    scene.buffers.extend(old.buffers.get(name).map(|old| (name.clone(), old.clone())))
                }
                _ => {}
            }
            for effect in &omission.effects {
                match effect {
                    EffectId::Node(node) | EffectId::Material(node, _) => nodes.insert(*node),
                    EffectId::Pass(pass) => passes.insert(*pass),
                };
            }
        }
        let drawables: FxHashMap<_, _> =
            old.nodes.iter().filter_map(|node| Some((node.id, node.drawable.as_ref()?))).collect();
        for node in scene.nodes.iter_mut().filter(|node| nodes.contains(&node.id)) {
            if let Some(&drawable) = drawables.get(&node.id) {
                Arc::make_mut(node).drawable = Some(drawable.clone());
            }
        }
        for pass in scene.passes.iter_mut().filter(|pass| passes.contains(&pass.id)) {
            if let Some(old) = old.passes.iter().find(|old| old.id == pass.id) {
                restore_pass(pass, old);
            }
        }
        if scene == *self.snapshot.scene {
            return false;
        }
        fill(&mut scene.targets, &old.targets);
        fill(&mut scene.buffers, &old.buffers);
        fill(&mut scene.params, &old.params);
        self.set_scene(Arc::new(scene), last);
        true
    }

    /// Puts back the whole `last` scene. False if that is the present one.
    pub fn restore_scene(&mut self, last: &Self) -> bool {
        let is_changed = !Arc::ptr_eq(&self.snapshot.scene, &last.snapshot.scene);
        self.set_scene(Arc::clone(&last.snapshot.scene), Some(last));
        is_changed
    }

    /// An earlier part of a scene may need assets that the newest snapshot has dropped.
    fn set_scene(&mut self, scene: Arc<Scene>, last: Option<&Self>) {
        self.snapshot.scene = scene;
        if let Some(last) = last {
            fill(&mut self.variants, &last.variants);
            fill(&mut self.snapshot.programs, &last.snapshot.programs);
            fill(&mut self.snapshot.models, &last.snapshot.models);
            fill(&mut self.snapshot.images, &last.snapshot.images);
        }
    }
}

/// A pass keeps its present nodes, since the old indices may stand for others by now.
fn restore_pass(pass: &mut Pass, old: &Pass) {
    match (&mut pass.work, &old.work) {
        (Work::Nodes { effect, .. }, Work::Nodes { effect: old_effect, .. }) => {
            effect.clone_from(old_effect);
            pass.targets.clone_from(&old.targets);
        }
        (_, Work::Nodes { .. }) => {}
        _ => pass.clone_from(old),
    }
}

fn restore<'a, K: Ord + Clone + 'a, V>(
    now: &mut BTreeMap<K, Arc<V>>,
    last: &BTreeMap<K, Arc<V>>,
    ids: impl IntoIterator<Item = &'a K>,
) -> bool {
    let mut is_changed = false;
    for (id, good) in ids.into_iter().filter_map(|id| last.get_key_value(id)) {
        is_changed |= now.insert(id.clone(), Arc::clone(good)).is_none_or(|bad| !Arc::ptr_eq(&bad, good));
    }
    is_changed
}

fn fill<K: Ord + Clone, V: Clone>(now: &mut BTreeMap<K, V>, last: &BTreeMap<K, V>) {
    for (id, value) in last {
        now.entry(id.clone()).or_insert_with(|| value.clone());
    }
}
