//! The arguments of a draw or dispatch: vertex buffers, counts and workgroups.

use reglow_protocol::{Indices, PipelineState, ResourceKind, TextureClass, Topology, VertexInput};
use wgpu::IndexFormat;

use super::provoking::last_vertex_first;
use super::subject::Subject;
use super::textures::texture_size;
use crate::gpu::store::{Raster, Store, VertexFeed};
use crate::plan::prepared::{Call, Culprit, Needs, Obstacle};

/// The most vertices of one instanced draw in a render pass, where a driver needs a limit.
const BATCH_VERTICES: u32 = 1 << 20;

pub fn draw(
    store: &mut Store,
    subject: &Subject,
    mut state: PipelineState,
    inputs: &[VertexInput],
    outputs: &[u32],
) -> Result<(Call, Raster), Obstacle> {
    let attachments = subject.pass.attachments.clone().ok_or("it has no compute stage".to_string())?;
    if let Some(format) =
        attachments.colors.iter().find(|&&format| state.blend.is_some() && !store.gpu.can_blend(format))
    {
        return Err(format!("this device cannot blend in a target of the format {format:?}").into());
    }
    let of_model = |reason| Obstacle::Refused(Culprit::Model, reason);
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
    let (mut count, mut indices) = (subject.vertices(), None);
    let stored = subject.primitive.and_then(|primitive| primitive.indices.as_ref());
    state.topology = state.topology.or(subject.primitive.map(|primitive| primitive.topology));
    let wants_last = subject.variant.program.stages().any(|stage| stage.flat_from_last_vertex);
    let turned = wants_last.then(|| last_vertex_first(state.topology.unwrap_or(Topology::TriangleList), stored, count));
    let turned = turned.flatten().inspect(|(topology, _)| state.topology = Some(*topology));
    if let Some(stored) = turned.as_ref().map(|(_, indices)| indices).or(stored) {
        let (blob, format) = match stored {
            Indices::U16(blob) => (blob, IndexFormat::Uint16),
            Indices::U32(blob) => (blob, IndexFormat::Uint32),
        };
        count = (blob.bytes().len() / format.byte_size() as usize) as u32;
        indices = Some((store.meshes.stored(&store.gpu, &mut store.uploads, blob).map_err(of_model)?, format));
    }
    let is_strip = matches!(state.topology, Some(Topology::LineStrip | Topology::TriangleStrip));
    let strip_indices = indices.as_ref().map(|(_, format)| *format).filter(|_| is_strip);
    let batch = if store.gpu.quirks.splits_instances { (BATCH_VERTICES / count.max(1)).max(1) } else { u32::MAX };
    let call = Call::Draw { buffers, indices, count, instances: subject.kind.geometry.instances, batch };
    Ok((call, Raster { state, strip_indices, feeds, outputs: outputs.to_vec(), attachments }))
}

/// Unless the pass gives a number of workgroups, there are enough to cover the target that it names, or else the
/// first storage texture that it writes.
pub fn dispatch(store: &Store, subject: &Subject, workgroup: [u32; 3], needs: &mut Needs) -> Result<Call, Obstacle> {
    let mut resources = subject.variant.program.stages().flat_map(|stage| &stage.resources);
    let image = resources
        .find(|it| matches!(it.kind, ResourceKind::Texture { class: TextureClass::Storage { write: true, .. }, .. }));
    let named =
        subject.pass.covers.as_ref().map(|name| subject.scene.resources.targets.get(name).ok_or(Obstacle::Absent));
    let named = named.transpose()?.map(|canvas| [canvas.size()[0], canvas.size()[1], 1]);
    let covered = named.or_else(|| image.map(|image| texture_size(subject, 0, &image.name, needs)));
    let workgroups = subject.kind.geometry.dispatch.unwrap_or_else(|| {
        std::array::from_fn(|axis| covered.map_or(1, |size| size[axis].div_ceil(workgroup[axis].max(1))))
    });
    let limit = store.gpu.limits.max_compute_workgroups_per_dimension;
    if workgroups.iter().any(|&count| count > limit) {
        return Err(
            format!("a dispatch of {workgroups:?} is past this device's limit of {limit} workgroups a side").into()
        );
    }
    Ok(Call::Dispatch {
        workgroups,
        covered: covered.filter(|size| size[0] > 0).map(|[width, height, _]| [width, height]),
    })
}
