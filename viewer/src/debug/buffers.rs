//! A scene's storage buffers, read back with the types that its shaders declare for them.

use std::collections::BTreeMap;

use anyhow::Context;
use reglow_debug::BufferType;
use reglow_protocol::{BufferSource, ResourceKind, Stage};

use super::visit::quoted;
use crate::frame::player::Player;
use crate::gpu::picture::read_buffer;
use crate::plan::planned::Plan;

/// A buffer, and a stage that declares it with the name that it has there.
type Listed<'a> = (&'a wgpu::Buffer, Option<(&'a Stage, &'a str)>);

/// The scene's buffers by their names, and by the shader's name for it each one that a shader writes and nothing sets.
/// The first stage that writes a buffer declares it, or else the first that reads it.
fn list(plan: &Plan) -> BTreeMap<&str, Listed<'_>> {
    let mut listed = BTreeMap::from_iter(plan.resources.buffers.iter().map(|(name, buffer)| (&**name, (buffer, None))));
    for wants_writer in [true, false] {
        for prepared in plan.passes.iter().flat_map(|pass| pass.prepared.iter().flatten()) {
            let stages = plan.snapshot.programs.get(&prepared.kind.program).into_iter().flat_map(|it| it.stages());
            let mut written = prepared.needs.written_buffers.iter();
            for (stage, effect) in stages.zip(&prepared.kind.effects) {
                for resource in &stage.resources {
                    let ResourceKind::Buffer { writable, .. } = resource.kind else { continue };
                    let own = writable.then(|| written.next()).flatten();
                    let entry = match (effect.bindings.buffers.get(&resource.name), own) {
                        _ if writable != wants_writer => None,
                        (Some(BufferSource::Named(name)), _) => listed.get_mut(&**name),
                        (None, Some(buffer)) => Some(listed.entry(&resource.name).or_insert((buffer, None))),
                        _ => None,
                    };
                    if let Some((_, declaration)) = entry {
                        declaration.get_or_insert((stage, &*resource.name));
                    }
                }
            }
        }
    }
    listed
}

impl Player {
    /// Each buffer's name and its size in bytes.
    pub fn buffers(&self) -> Vec<(String, u64)> {
        self.plan.iter().flat_map(list).map(|(name, (buffer, _))| (name.into(), buffer.size())).collect()
    }

    /// Fails with the names of the buffers that there are.
    pub fn buffer_size(&self, name: &str) -> anyhow::Result<u64> {
        Ok(self.listed(name)?.0.size())
    }

    /// Up to `most_bytes` from the start of a buffer, after all that has been submitted. Waits for the GPU.
    pub fn read_buffer(&self, name: &str, most_bytes: u64) -> anyhow::Result<Vec<u8>> {
        let (buffer, _) = self.listed(name)?;
        read_buffer(&self.gpu, buffer, 0..buffer.size().min(most_bytes.saturating_add(3) & !3))
    }

    /// Fails if no shader uses the buffer.
    pub fn buffer_type(&self, name: &str) -> anyhow::Result<BufferType> {
        let declared = self.listed(name)?.1.and_then(|(stage, name)| BufferType::of(stage, name));
        declared.with_context(|| format!("no shader uses the buffer `{name}`, so it has bytes but no type"))
    }

    fn listed(&self, name: &str) -> anyhow::Result<Listed<'_>> {
        let listed = self.plan.as_ref().map(list).unwrap_or_default();
        listed.get(name).copied().with_context(|| match listed.is_empty() {
            true => format!("there is no buffer `{name}`, nor any other"),
            false => format!("there is no buffer `{name}`; the buffers are {}", quoted(listed.keys())),
        })
    }
}
