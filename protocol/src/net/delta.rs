//! The difference between two scenes, so that an edit of one node among thousands sends one node.

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{Node, Scene};

#[derive(Serialize, Deserialize)]
pub struct SceneDelta {
    /// The new scene without its nodes, unless that part is as it was.
    rest: Option<Scene>,
    nodes: Vec<Run>,
}

#[derive(Serialize, Deserialize)]
enum Run {
    /// These nodes of the old scene.
    Kept(Range<usize>),
    New(Arc<Node>),
}

impl SceneDelta {
    pub fn between(old: &Scene, new: &Scene) -> Self {
        let indices = LazyCell::new(|| FxHashMap::from_iter(old.nodes.iter().map(|node| node.id).zip(0..)));
        let (mut nodes, mut next) = (Vec::new(), 0);
        for node in &new.nodes {
            let is_next = old.nodes.get(next).is_some_and(|old| old.id == node.id);
            let index = if is_next { Some(next) } else { indices.get(&node.id).copied() };
            next = index.map_or(next, |index| index + 1);
            let kept = index.filter(|&index| Arc::ptr_eq(&old.nodes[index], node) || old.nodes[index] == *node);
            match (kept, nodes.last_mut()) {
                (Some(index), Some(Run::Kept(run))) if run.end == index => run.end += 1,
                (Some(index), _) => nodes.push(Run::Kept(index..index + 1)),
                (None, _) => nodes.push(Run::New(Arc::clone(node))),
            }
        }
        let rest = without_nodes(new);
        Self { rest: (rest != without_nodes(old)).then_some(rest), nodes }
    }

    /// The new scene, which is the very same `Arc` if nothing differs. `None` if the delta does not fit `old`.
    pub fn apply(self, old: &Arc<Scene>) -> Option<Arc<Scene>> {
        let mut nodes = Vec::with_capacity(old.nodes.len());
        for run in self.nodes {
            match run {
                Run::Kept(run) => nodes.extend_from_slice(old.nodes.get(run)?),
                Run::New(node) => nodes.push(node),
            }
        }
        let is_same = self.rest.is_none() && nodes.iter().map(Arc::as_ptr).eq(old.nodes.iter().map(Arc::as_ptr));
        let rest = || self.rest.unwrap_or_else(|| without_nodes(old));
        Some(if is_same { Arc::clone(old) } else { Arc::new(Scene { nodes, ..rest() }) })
    }
}

fn without_nodes(scene: &Scene) -> Scene {
    Scene { nodes: Vec::new(), places: Arc::default(), ..scene.clone() }
}
