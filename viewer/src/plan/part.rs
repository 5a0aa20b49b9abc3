//! One effect on one primitive, or on a whole pass: its pipeline, vertex buffers and draws.

use std::sync::Arc;

use reglow_protocol::{
    BufferSource, Builtin, FrontFace, Indices, PipelineState, Program, State, TextureClass, Topology, VertexInput,
};
use wgpu::{IndexFormat, ShaderStages};

use super::bind::{Slot, StageSlots};
use super::draft::{Culprit, Draft, Fault, Subject};
use super::uniforms::Blocks;
use super::{Call, Draw, Feed, Part, Site};
use crate::gpu::store::{Pipeline, PipelineKey, Raster, VertexFeed};

/// A part, and what it takes to make draws of it.
pub(super) struct Template {
    part: Arc<Part>,
    stages: Vec<StageSlots>,
    uniforms: Vec<u8>,
}

impl Draft<'_> {
    pub(super) fn draw(&mut self, template: &Template, site: Option<Site>) -> Result<Draw, Fault> {
        let spot = self.arena.push(self.store, &template.uniforms);
        let groups = template.stages.iter().map(|stage| self.group(stage, site, spot)).collect::<Result<_, _>>()?;
        Ok(Draw { part: Arc::clone(&template.part), site, spot, groups })
    }

    pub(super) fn template(&mut self, subject: &Subject) -> Result<Template, Fault> {
        self.note_stores(subject);
        let visibilities: &[_] = match subject.program {
            Program::Render { .. } => &[ShaderStages::VERTEX, ShaderStages::FRAGMENT],
            Program::Compute { .. } => &[ShaderStages::COMPUTE],
        };
        let mut blocks = Blocks::default();
        let stages = subject.program.stages().zip(visibilities);
        let stages = stages.map(|(stage, &visibility)| self.bind_stage(subject, stage, visibility, &mut blocks));
        let stages: Vec<_> = stages.collect::<Result<_, _>>()?;
        let state = subject.effect.state.unwrap_or_else(|| material_state(subject));
        let (call, raster) = match subject.program {
            Program::Render { inputs, outputs, .. } => {
                let (call, raster) = self.raster(subject, state.pipeline, inputs, outputs)?;
                (call, Some(raster))
            }
            Program::Compute { workgroup, .. } => (Call::Dispatch(self.dispatch(subject, *workgroup)?), None),
        };
        let modules =
            subject.program.stages().zip(&stages).map(|(stage, slots)| (stage.module.clone(), slots.entries.clone()));
        let key = PipelineKey { stages: modules.collect(), raster };
        // Both are asked for before either is awaited.
        let [plain, mirrored] =
            [0, 1].map(|side| subject.handedness[side].then(|| self.pipeline(subject, key.clone(), side == 1)));
        let reads_joints = blocks.live.iter().any(|live| matches!(live.feed, Feed::Builtin(Builtin::Joints, _)))
            || stages
                .iter()
                .flat_map(|stage| &stage.slots)
                .any(|slot| matches!(slot, Slot::Shared { source: BufferSource::Joints, .. }));
        let part = Part {
            pipelines: [plain.transpose()?, mirrored.transpose()?],
            state,
            call,
            live: blocks.live,
            skinned: subject.joints > 0 && reads_joints,
            center: subject.primitive.map(|primitive| primitive.bounds.center()).unwrap_or_default(),
        };
        Ok(Template { part: Arc::new(part), stages, uniforms: blocks.bytes })
    }

    fn pipeline(&mut self, subject: &Subject, mut key: PipelineKey, mirrored: bool) -> Result<Pipeline, Fault> {
        if let Some(raster) = key.raster.as_mut().filter(|_| mirrored) {
            raster.state.front_face =
                if raster.state.front_face == FrontFace::Ccw { FrontFace::Cw } else { FrontFace::Ccw };
        }
        Ok(self.store.pipelines.get(key, subject.visible).ok_or(Fault::Pending)??)
    }

    fn raster(
        &mut self,
        subject: &Subject,
        mut state: PipelineState,
        inputs: &[VertexInput],
        outputs: &[u32],
    ) -> Result<(Call, Raster), Fault> {
        let attachments = self.pass.attachments.clone().ok_or("it has no compute stage".to_string())?;
        let store = &mut *self.store;
        if state.blend.is_some() {
            self.motion.every_frame |= self.pass.keeps_last_frame;
            if let Some(format) = attachments.colors.iter().find(|&&format| !store.gpu.can_blend(format)) {
                return Err(format!("this device cannot blend in a target of the format {format:?}").into());
            }
        }
        let of_model = |reason| Fault::Refused(Culprit::Model, reason);
        let (mut buffers, mut feeds) = (Vec::new(), Vec::new());
        for input in inputs {
            let (buffer, components) = store
                .meshes
                .attribute(&store.gpu, &mut store.uploads, subject.primitive, input.semantic)
                .map_err(of_model)?;
            buffers.push(buffer);
            feeds.push(VertexFeed {
                location: input.location,
                components: components.unwrap_or(4),
                constant: components.is_none(),
            });
        }
        let mut count = subject.primitive.map_or(subject.vertices, |primitive| primitive.vertex_count);
        let mut indices = None;
        if let Some(stored) = subject.primitive.and_then(|primitive| primitive.indices.as_ref()) {
            let (blob, format) = match stored {
                Indices::U16(blob) => (blob, IndexFormat::Uint16),
                Indices::U32(blob) => (blob, IndexFormat::Uint32),
            };
            count = (blob.bytes().len() / format.byte_size() as usize) as u32;
            indices = Some((store.meshes.stored(&store.gpu, &mut store.uploads, blob).map_err(of_model)?, format));
        }
        state.topology = state.topology.or(subject.primitive.map(|primitive| primitive.topology));
        let is_strip = matches!(state.topology, Some(Topology::LineStrip | Topology::TriangleStrip));
        let strip_indices = indices.as_ref().map(|(_, format)| *format).filter(|_| is_strip);
        let call = Call::Draw { buffers, indices, count, instances: subject.instances };
        Ok((call, Raster { state, strip_indices, feeds, outputs: outputs.to_vec(), attachments }))
    }

    fn dispatch(&mut self, subject: &Subject, workgroup: [u32; 3]) -> Result<[u32; 3], Fault> {
        let resources = subject.program.stages().flat_map(|stage| &stage.resources);
        let mut images = resources.filter(|resource| {
            matches!(
                resource.kind,
                reglow_protocol::ResourceKind::Texture { class: TextureClass::Storage { write: true, .. }, .. }
            )
        });
        let covered = images.next().map(|image| self.texture_size(subject, &image.name).map(|side| side as u32));
        if let Some([width, height, _]) = covered.filter(|size| size[0] > 0) {
            self.pass.size = [width, height];
        }
        let groups = subject.dispatch.unwrap_or_else(|| {
            std::array::from_fn(|axis| covered.map_or(1, |size| size[axis].div_ceil(workgroup[axis].max(1))))
        });
        let limit = self.store.gpu.limits.max_compute_workgroups_per_dimension;
        if groups.iter().any(|&count| count > limit) {
            return Err(
                format!("a dispatch of {groups:?} is past this device's limit of {limit} workgroups a side").into()
            );
        }
        Ok(groups)
    }
}

fn material_state(subject: &Subject) -> State {
    let blended = subject.material.is_some_and(|material| material.is_blended());
    let mut state = PipelineState::from_byte(if blended { PipelineState::TRANSPARENT } else { PipelineState::OPAQUE });
    if subject.material.is_some_and(|material| material.double_sided) {
        state.cull = None;
    }
    state.into()
}
