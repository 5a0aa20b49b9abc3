//! A node or pass that is broken keeps its last good version, and the rest of the scene goes on.

use std::collections::BTreeMap;
use std::sync::Arc;

use reglow_protocol::{Bindings, BufferSource, Effect, Pass, PerInstance, Scene, Source, TextureSource, Work};

use crate::keys::assembly::{Assembly, Record};

/// Swaps the broken nodes of `scene` for the versions that the previous scene showed, and notes that in their records.
pub fn restore_nodes(scene: &mut Scene, records: &mut [Arc<Record>], origins: &[Option<usize>], previous: &Assembly) {
    for (index, record) in records.iter_mut().enumerate().filter(|(_, record)| record.is_broken) {
        let Some(old) = origins[index] else { continue };
        let (Some(good), Some(drawable)) = (good_version(&previous.nodes[old].1), &previous.scene.nodes[old].drawable)
        else {
            continue;
        };
        let node = Arc::make_mut(&mut scene.nodes[index]);
        node.drawable.insert(drawable.clone()).effect.label.clone_from(&node.name);
        drawable.effects().for_each(|effect| keep_inputs(scene, &previous.scene, effect));
        Arc::make_mut(record).stand_in = Some(good);
    }
}

/// As [`restore_nodes`].
pub fn restore_passes(scene: &mut Scene, records: &mut [Arc<Record>], origins: &[Option<usize>], previous: &Assembly) {
    for (index, record) in records.iter_mut().enumerate().filter(|(_, record)| record.is_broken) {
        let Some((old, good)) = origins[index].and_then(|old| Some((old, good_version(&previous.passes[old])?))) else {
            continue;
        };
        let (pass, old) = (&mut scene.passes[index], &previous.scene.passes[old]);
        match (&mut pass.work, &old.work) {
            (Work::Nodes { effect, .. }, Work::Nodes { effect: old, .. }) => effect.clone_from(old),
            (Work::Nodes { .. }, _) | (_, Work::Nodes { .. }) => continue,
            _ => {
                *pass = Pass { label: pass.label.clone(), ..old.clone() };
                old.targets.iter().for_each(|name| keep_entry(&mut scene.targets, &previous.scene.targets, name));
            }
        }
        let Pass { label, work, .. } = &mut scene.passes[index];
        if let Work::Nodes { effect: Some(effect), .. } | Work::FullScreen(effect) | Work::Compute { effect, .. } = work
        {
            effect.label.clone_from(label);
        }
        old.effect().into_iter().for_each(|effect| keep_inputs(scene, &previous.scene, effect));
        Arc::make_mut(record).stand_in = Some(good);
    }
}

fn good_version(record: &Arc<Record>) -> Option<Arc<Record>> {
    let good = if record.is_broken { record.stand_in.clone() } else { Some(record.clone()) };
    good.inspect(|good| {
        tracing::debug!(label = good.effects.first().map(|it| &it.label), "keeping the last good version")
    })
}

/// Keeps the parameters, targets and buffers that an earlier effect reads.
fn keep_inputs(scene: &mut Scene, previous: &Scene, effect: &Effect) {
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
            keep_entry(&mut scene.targets, &previous.targets, name);
        }
    }
    let Bindings { buffers, attributes, indirect, .. } = &effect.bindings;
    let bound =
        buffers.values().filter_map(|source| if let BufferSource::Named(name) = source { Some(name) } else { None });
    let fed = attributes
        .values()
        .filter_map(|values| if let PerInstance::Buffer { start, .. } = values { Some(start) } else { None });
    for name in bound.chain(fed.chain(indirect).map(|place| &place.buffer)) {
        if let Some(old) = previous.buffers.get(name)
            && scene.buffers.get(name).is_none_or(|new| new.bytes < old.bytes)
        {
            scene.buffers.insert(name.clone(), old.clone());
        }
    }
}

fn keep_entry<T: Clone>(new: &mut BTreeMap<String, T>, old: &BTreeMap<String, T>, name: &String) {
    if let Some(entry) = old.get(name) {
        new.entry(name.clone()).or_insert_with(|| entry.clone());
    }
}
