//! What one step of a simulation leaves for the next, and going back to before a step.
//!
//! A paused scene that is drawn again must show the same step, and a frame that is given up halfway must leave no
//! trace. For both, the targets and buffers are copied before the step. A scene that runs freely is never copied.

use reglow_protocol::{BufferSource, Digest, PassId, Source};
use rustc_hash::FxHashMap;
use wgpu::CommandEncoder;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use super::record;
use super::values::Values;
use crate::gpu::backup::Backup;
use crate::gpu::device::Gpu;
use crate::gpu::submission::PassCount;
use crate::plan::planned::{PassOutput, Plan};

/// For each pass that runs only once, a digest of its program and values when it ran.
type RanOnce = FxHashMap<PassId, Digest>;

#[derive(Default)]
pub struct Steps {
    ran_once: RanOnce,
    backup: Backup,
    /// The number of the step from before which `backup` is, and `ran_once` as it was then.
    saved: Option<(u64, RanOnce)>,
}

impl Steps {
    pub fn can_undo(&self, step: u64) -> bool {
        self.saved.as_ref().is_some_and(|(saved, _)| *saved == step)
    }

    /// Makes it possible to undo the step that is about to be drawn.
    pub fn save(&mut self, gpu: &Gpu, encoder: &mut CommandEncoder, plan: &Plan, step: u64) {
        match plan.motion.feedback {
            true => self.backup.save(gpu, encoder, &plan.state_textures, &plan.state_buffers),
            false => self.backup = Backup::default(),
        }
        self.saved = Some((step, self.ran_once.clone()));
    }

    /// Goes back to before the step that was saved, if there is one.
    pub fn undo(&mut self, encoder: &mut CommandEncoder) {
        if let Some((_, ran_once)) = &self.saved {
            self.backup.restore(encoder);
            self.ran_once.clone_from(ran_once);
        }
    }

    pub fn forget(&mut self) {
        (self.saved, self.backup) = (None, Backup::default());
    }

    /// Zeroes the targets, and gives the buffers their first content.
    pub fn restart(&mut self, gpu: &Gpu, encoder: &mut CommandEncoder, plan: &Plan) {
        *self = Self::default();
        let mut passes = PassCount::default();
        for canvas in plan.resources.targets.values() {
            let output = PassOutput { canvases: vec![canvas.clone()], clear: Some([0.0; 4]), depth: None };
            for layer in 0..canvas.color.layers.len() {
                passes.submit_if_full(gpu, encoder, 1);
                record::begin(encoder, "restart", &output, (layer, true), None);
            }
        }
        plan.state_buffers.iter().for_each(|buffer| encoder.clear_buffer(buffer, 0, None));
        for (name, buffer) in &plan.resources.buffers {
            let Some(content) = plan.resources.contents.get(name) else { continue };
            let (label, usage) = (Some("first content"), wgpu::BufferUsages::COPY_SRC);
            let staged =
                gpu.device.create_buffer_init(&BufferInitDescriptor { label, contents: content.bytes(), usage });
            encoder.copy_buffer_to_buffer(&staged, 0, buffer, 0, None);
        }
        for renewal in &plan.renewals {
            passes.submit_if_full(gpu, encoder, 1);
            renewal.record(encoder);
        }
    }

    /// Whether the pass with this index is to run in the frame that has these values.
    pub fn is_due(&mut self, plan: &Plan, index: usize, values: &Values) -> bool {
        let Some(pass) = values.scene.passes.get(index).filter(|pass| pass.once) else { return true };
        let effects = values.scene.effects_of(pass).map(|effect| {
            let stages = plan.snapshot.programs.get(&effect.program).into_iter().flat_map(|program| program.stages());
            let params = effect.bindings.uniforms.values().flatten().filter_map(|part| match &part.source {
                Source::Param { name, .. } => Some(values.param(name)),
                _ => None,
            });
            let code = Vec::from_iter(stages.map(|stage| (&stage.module, &stage.resources)));
            let contents = Vec::from_iter(effect.bindings.buffers.values().filter_map(|source| match source {
                BufferSource::Named(name) => plan.resources.contents.get(name),
                _ => None,
            }));
            (code, contents, &effect.bindings, Vec::from_iter(params), Vec::from_iter(values.live_values(&effect.id)))
        });
        let planned = &plan.passes[index];
        let size = (planned.output.is_some()
            || planned.prepared.iter().flatten().any(|it| !it.needs.written_textures.is_empty()))
        .then_some(planned.size);
        let is_whole = planned.prepared.iter().all(Option::is_some);
        let digest = Digest::of(&(Vec::from_iter(effects), &pass.targets, size, is_whole));
        self.ran_once.insert(pass.id, digest) != Some(digest)
    }
}
