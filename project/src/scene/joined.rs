//! A pass whose effect has no vertex stage leaves each node its own, so that a deformed mesh casts a deformed shadow.

use std::collections::BTreeMap;
use std::sync::Arc;

use reglow_protocol::{Pass, ProgramId, Work};

use crate::keys::assembly::{EffectUse, Record};
use crate::keys::{Context, Key};

/// Has the programs built that this takes, and returns them as [`reglow_protocol::Scene::joined_programs`].
pub fn join_programs(
    context: &Context,
    passes: &[Pass],
    pass_records: &[Arc<Record>],
    node_records: &[Arc<Record>],
) -> BTreeMap<(ProgramId, ProgramId), ProgramId> {
    let has_own_vertex = |used: &&EffectUse| used.facts.interface.as_ref().is_some_and(|it| it.has_own_vertex);
    let mut joined = BTreeMap::new();
    for (pass, record) in passes.iter().zip(pass_records) {
        let Work::Nodes { nodes, .. } = &pass.work else { continue };
        let Some(of_pass) = record.shown().effects.first().filter(|used| !has_own_vertex(used)) else { continue };
        for of_node in nodes.iter().flat_map(|&node| &node_records[node].shown().effects).filter(has_own_vertex) {
            let (node, pass) = (&of_node.program, &of_pass.program);
            joined.entry((node.id(), pass.id())).or_insert_with(|| {
                context.want(Key::Joined { node: node.clone(), pass: pass.clone() });
                node.joined_id(pass)
            });
        }
    }
    joined
}
