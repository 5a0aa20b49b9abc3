//! A node or pass that is wrong keeps its last good version, and the rest of the scene goes on.

use std::collections::BTreeMap;
use std::sync::Arc;

use reglow_protocol::{BufferSource, Effect, Pass, Scene, Source, TextureSource, Work};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Assembly, Draft, Unit};
use crate::Context;
use crate::load::{Load, Slot};

/// Swaps the spoilt nodes and passes of `scene` for earlier ones, and has everything that it refers to built.
pub fn settle(
    context: &Context,
    previous: Option<&Assembly>,
    scene: &mut Scene,
    drafts: Vec<Draft>,
    loads: &mut BTreeMap<Slot, Load>,
) -> Vec<Arc<Unit>> {
    let previous = previous.filter(|_| drafts.iter().any(|draft| draft.is_spoilt));
    let counterparts = previous.map(|previous| {
        let nodes = |scene: &Scene| scene.nodes.iter().map(|node| node.name.clone()).collect::<Vec<_>>();
        let passes = |scene: &Scene| scene.passes.iter().map(|pass| pass.label.clone()).collect::<Vec<_>>();
        let of_passes = counterparts(&passes(&previous.scene), &passes(scene)).into_iter();
        let mut all = counterparts(&nodes(&previous.scene), &nodes(scene));
        all.extend(of_passes.map(|old| Some(old? + previous.scene.nodes.len())));
        (previous, all)
    });
    let mut hold = |unit: &Unit| {
        unit.want(context);
        for (slot, load) in &unit.loads {
            loads.entry(slot.clone()).or_insert_with(|| load.clone());
        }
    };
    let settled = drafts.into_iter().enumerate().map(|(index, draft)| {
        hold(&draft.unit);
        let old = counterparts
            .as_ref()
            .filter(|_| draft.is_spoilt)
            .and_then(|(previous, all)| Some((*previous, all[index]?)));
        Arc::new(match old.filter(|(previous, old)| previous.units[*old].is_good) {
            Some((previous, old)) if restore(scene, index, &previous.scene, old) => {
                hold(&previous.units[old]);
                Unit { is_stand_in: true, ..Unit::clone(&previous.units[old]) }
            }
            _ => Unit { is_good: !draft.is_spoilt, ..draft.unit },
        })
    });
    settled.collect()
}

/// For each new name, the index of the old one that it continues. Something that is named after its file changes
/// its name with a slip in the path, so a name that has gone is continued by a new one in its place.
fn counterparts(old: &[String], new: &[String]) -> Vec<Option<usize>> {
    let indices: FxHashMap<_, _> = old.iter().zip(0..).collect();
    let kept: FxHashSet<_> = new.iter().collect();
    let in_place = |index: usize| old.get(index).filter(|name| !kept.contains(name)).map(|_| index);
    new.iter().enumerate().map(|(index, name)| indices.get(name).copied().or_else(|| in_place(index))).collect()
}

/// Returns whether there was something to put back.
fn restore(scene: &mut Scene, index: usize, previous: &Scene, old: usize) -> bool {
    if let Some(node) = scene.nodes.get_mut(index) {
        let Some(drawable) = &previous.nodes[old].drawable else { return false };
        Arc::make_mut(node).drawable = Some(drawable.clone());
        drawable.materials.values().chain([&drawable.effect]).for_each(|effect| carry(scene, previous, effect));
        return true;
    }
    let (pass, old) = (&mut scene.passes[index - scene.nodes.len()], &previous.passes[old - previous.nodes.len()]);
    let effect = match (&mut pass.work, &old.work) {
        (Work::Nodes { effect, .. }, Work::Nodes { effect: old, .. }) => {
            effect.clone_from(old);
            old.as_ref()
        }
        (Work::Nodes { .. }, _) | (_, Work::Nodes { .. }) => return false,
        (_, Work::FullScreen(effect) | Work::Compute { effect, .. }) => {
            *pass = Pass { id: pass.id, label: pass.label.clone(), ..old.clone() };
            old.targets.iter().for_each(|name| carry_entry(&mut scene.targets, &previous.targets, name));
            Some(effect)
        }
    };
    effect.into_iter().for_each(|effect| carry(scene, previous, effect));
    true
}

/// Keeps the parameters, targets and buffers that an earlier effect reads.
fn carry(scene: &mut Scene, previous: &Scene, effect: &Effect) {
    for part in effect.bindings.uniforms.values().flatten() {
        if let Source::Param { name, .. } = &part.source
            && let Some(old) = previous.params.get(name)
            && scene.params.get(name).is_none_or(|new| new.value.len() < old.value.len())
        {
            scene.params.insert(name.clone(), old.clone());
        }
    }
    for texture in effect.bindings.textures.values() {
        if let TextureSource::Target(name) | TextureSource::Depth(name) = &texture.source {
            carry_entry(&mut scene.targets, &previous.targets, name);
        }
    }
    for source in effect.bindings.buffers.values() {
        if let BufferSource::Named(name) = source
            && let Some(old) = previous.buffers.get(name)
            && scene.buffers.get(name).is_none_or(|new| new.bytes < old.bytes)
        {
            scene.buffers.insert(name.clone(), old.clone());
        }
    }
}

fn carry_entry<T: Clone>(new: &mut BTreeMap<String, T>, old: &BTreeMap<String, T>, name: &String) {
    if let Some(entry) = old.get(name) {
        new.entry(name.clone()).or_insert_with(|| entry.clone());
    }
}
