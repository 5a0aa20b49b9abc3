//! The arguments of a draw or dispatch: vertex buffers, counts and workgroups.

use reglow_protocol::{
    Indices, PerInstance, PipelineState, Primitive, ResourceKind, Semantic, TextureClass, Topology, VertexInput,
};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BufferUsages, IndexFormat, VertexStepMode};

use super::opengl::{last_vertex_first, squares, with_corners};
use super::subject::Subject;
use super::textures::texture_size;
use crate::gpu::store::{Raster, Store, VertexFeed};
use crate::plan::prepared::{Call, Culprit, Indirect, Needs, Obstacle, VertexBuffer};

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
    let corners = subject.point_corners();
    let repeated = subject.primitive.filter(|_| corners > 1).map(with_corners);
    let primitive = repeated.as_ref().or(subject.primitive);
    let (buffers, feeds) =
        inputs.iter().map(|input| feed(store, subject, primitive, input)).collect::<Result<(Vec<_>, Vec<_>), _>>()?;
    let (mut count, mut indices) = (subject.vertices(), None);
    let stored = subject.primitive.and_then(|primitive| primitive.indices.as_ref());
    state.topology = subject.topology();
    let wants_last = subject.variant.program.stages().any(|stage| stage.flat_from_last_vertex);
    let turned = if corners > 1 {
        state.cull = None;
        squares(stored, count)
    } else {
        wants_last.then(|| last_vertex_first(state.topology.unwrap_or(Topology::TriangleList), stored, count)).flatten()
    };
    let turned = turned.inspect(|(topology, _)| state.topology = Some(*topology));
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
    let [first, end] = subject.kind.geometry.placed_instances.unwrap_or([0, subject.kind.geometry.instances]);
    let call = Call::Draw { buffers, indices, count, corners, instances: first..end, batch };
    Ok((call, Raster { state, strip_indices, feeds, outputs: outputs.to_vec(), attachments }))
}

/// Finds the values of a vertex input: those of the project's node, of the model's instances, or of the mesh.
fn feed(
    store: &mut Store,
    subject: &Subject,
    primitive: Option<&Primitive>,
    input: &VertexInput,
) -> Result<(VertexBuffer, VertexFeed), Obstacle> {
    let Store { gpu, uploads, meshes, .. } = store;
    let of_model = |reason| Obstacle::Refused(Culprit::Model, reason);
    let name = if let Some(Semantic::Custom(name)) = &input.semantic { Some(name) } else { None };
    let of_node = name.and_then(|name| subject.kind.effects[0].bindings.attributes.get(name));
    let of_instances = name.and_then(|name| subject.instanced_node()?.instance_attributes.get(name));
    let whole = |buffer| VertexBuffer { buffer, offset: 0, instance_stride: 0 };
    let packed = |components: u8, step| VertexFeed {
        location: input.location,
        components,
        stride: 4 * u32::from(components),
        step,
    };
    Ok(match (of_node, of_instances) {
        (Some(PerInstance::Buffer { start, stride }), _) => {
            let buffer = subject.scene.resources.buffers.get(&start.buffer).ok_or(Obstacle::Absent)?;
            let components = ((stride - start.offset % stride) / 4).min(4) as u8;
            let feed = VertexFeed { stride: *stride, ..packed(components, VertexStepMode::Instance) };
            (VertexBuffer { offset: start.offset.into(), ..whole(buffer.clone()) }, feed)
        }
        (Some(PerInstance::Values(values)), _) | (None, Some(values)) => {
            let buffer = whole(meshes.stored(gpu, uploads, &values.data).map_err(of_model)?);
            let feed = packed(values.components, VertexStepMode::Instance);
            if of_node.is_some() || subject.kind.geometry.placed_instances.is_some() {
                (buffer, feed)
            } else {
                (VertexBuffer { instance_stride: feed.stride.into(), ..buffer }, VertexFeed { stride: 0, ..feed })
            }
        }
        (None, None) => {
            let semantic = match input.semantic {
                Some(Semantic::TexCoord(set @ ..2)) => Some(Semantic::TexCoord(subject.uv_sets()[set as usize])),
                other => other,
            };
            let (buffer, components) = meshes.attribute(gpu, uploads, primitive, semantic).map_err(of_model)?;
            let feed = packed(components.unwrap_or(4), VertexStepMode::Vertex);
            (whole(buffer), VertexFeed { stride: components.map_or(0, |_| feed.stride), ..feed })
        }
    })
}

/// The arguments of a call that takes its number of instances or workgroups from a buffer.
pub fn indirect(store: &Store, subject: &Subject, call: &Call) -> Result<Option<Indirect>, Obstacle> {
    let Some(place) = &subject.kind.effects[0].bindings.indirect else { return Ok(None) };
    let source = subject.scene.resources.buffers.get(&place.buffer).ok_or(Obstacle::Absent)?.clone();
    let (vertices, offset, length) = match *call {
        Call::Draw { count, .. } => (count, 4, 4),
        Call::Dispatch { .. } => (0, 0, 12),
    };
    let arguments = store.gpu.device.create_buffer_init(&BufferInitDescriptor {
        label: Some("indirect arguments"),
        contents: bytemuck::cast_slice(&[vertices, 0, 0, 0, 0]),
        usage: BufferUsages::INDIRECT | BufferUsages::COPY_DST,
    });
    let start = u64::from(place.offset);
    Ok(Some(Indirect { source, bytes: start..start + length, arguments, offset }))
}

/// Unless the pass gives a number of workgroups, there are enough to cover the target that it names, or else the
/// first storage texture that it writes.
pub fn dispatch(store: &Store, subject: &Subject, workgroup: [u32; 3], needs: &mut Needs) -> Result<Call, Obstacle> {
    let mut resources = subject.variant.program.stages().flat_map(|stage| &stage.resources);
    let image = resources
        .find(|it| matches!(it.kind, ResourceKind::Texture { class: TextureClass::Storage { write: true, .. }, .. }));
    let named =
        subject.pass.covers.as_ref().map(|name| subject.scene.resources.targets.get(name).ok_or(Obstacle::Absent));
    let named = named.transpose()?.map(|canvas| {
        // The invocations of a 2D shader would all write the same layer.
        [
            canvas.size()[0],
            canvas.size()[1],
            if canvas.color.is_volume() { canvas.color.layers.len() as u32 } else { 1 },
        ]
    });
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
