//! Vertex, index and morph buffers, found by their content.

use glam::{Mat4, Vec3};
use reglow_protocol::{Blob, Digest, Primitive, Semantic};
use wgpu::BufferUsages;
use wgpu::util::DeviceExt;

use super::pool::{Leases, Pool};
use super::uploads::Uploads;
use crate::gpu::device::Gpu;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Key {
    Stored(Digest),
    /// From these normals and tangents.
    Bitangents(Digest, Digest),
    /// From the attributes with this joint digest.
    MorphDeltas(Digest),
    /// One value for every vertex: white, or zero.
    Constant {
        white: bool,
    },
}

pub struct Meshes(Pool<Key, wgpu::Buffer>);

impl Meshes {
    pub fn new(leases: &Leases) -> Self {
        Self(Pool::new(leases))
    }

    fn get<B: AsRef<[u8]>>(
        &mut self,
        gpu: &Gpu,
        uploads: &mut Uploads,
        key: Key,
        content: impl FnOnce() -> B,
    ) -> Result<wgpu::Buffer, String> {
        let buffer = self.0.try_get(key, |key| {
            let content = content();
            // wgpu cannot bind an empty buffer.
            let contents = if content.as_ref().is_empty() { &[0; 16] } else { content.as_ref() };
            let limit = gpu.limits.max_buffer_size;
            if contents.len() as u64 > limit {
                return Err(format!(
                    "a mesh needs a buffer of {} bytes, past this device's limit of {limit}",
                    contents.len()
                ));
            }
            if !matches!(key, Key::Constant { .. }) {
                uploads.bytes += contents.len() as u64;
            }
            let usage = BufferUsages::VERTEX | BufferUsages::INDEX | BufferUsages::STORAGE;
            let label = format!("mesh data {key:?}");
            let descriptor = wgpu::util::BufferInitDescriptor { label: Some(&label), contents, usage };
            gpu.checked(|| gpu.device.create_buffer_init(&descriptor))
        });
        buffer.cloned()
    }

    pub fn stored(&mut self, gpu: &Gpu, uploads: &mut Uploads, blob: &Blob) -> Result<wgpu::Buffer, String> {
        self.get(gpu, uploads, Key::Stored(blob.digest()), || blob.bytes())
    }

    pub fn instances(&mut self, gpu: &Gpu, uploads: &mut Uploads, matrices: &[Mat4]) -> Result<wgpu::Buffer, String> {
        let bytes: &[u8] = bytemuck::cast_slice(matrices);
        self.get(gpu, uploads, Key::Stored(Digest::of_bytes(bytes)), || bytes)
    }

    /// The buffer for a vertex input, and its components a vertex, or `None` if it holds one `vec4` for them all.
    pub fn attribute(
        &mut self,
        gpu: &Gpu,
        uploads: &mut Uploads,
        primitive: Option<&Primitive>,
        semantic: Option<Semantic>,
    ) -> Result<(wgpu::Buffer, Option<u8>), String> {
        let find = |semantic| primitive?.attributes.get(&semantic);
        if let Some(attribute) = semantic.and_then(find) {
            return Ok((self.stored(gpu, uploads, &attribute.data)?, Some(attribute.components)));
        }
        if let (Some(Semantic::Bitangent), Some(normals), Some(tangents)) =
            (semantic, find(Semantic::Normal), find(Semantic::Tangent))
        {
            let bitangents = || {
                let pairs = (0..).map_while(|vertex| normals.get(vertex).zip(tangents.get(vertex)));
                floats(pairs.map(|(normal, tangent)| normal.truncate().cross(tangent.truncate()) * tangent.w))
            };
            let key = Key::Bitangents(normals.data.digest(), tangents.data.digest());
            return Ok((self.get(gpu, uploads, key, bitangents)?, Some(3)));
        }
        let white = matches!(semantic, Some(Semantic::Color(_)));
        let value = || bytemuck::cast::<_, [u8; 16]>([f32::from(white); 4]);
        Ok((self.get(gpu, uploads, Key::Constant { white }, value)?, None))
    }

    /// As [`reglow_protocol::BufferSource::MorphDeltas`] has them.
    pub fn morph_deltas(
        &mut self,
        gpu: &Gpu,
        uploads: &mut Uploads,
        primitive: &Primitive,
    ) -> Result<wgpu::Buffer, String> {
        let kinds = [Semantic::PositionMorph, Semantic::NormalMorph, Semantic::TangentMorph];
        let targets =
            (0..primitive.morph_targets()).map(|target| kinds.map(|kind| primitive.attributes.get(&kind(target))));
        let targets: Vec<_> = targets.collect();
        self.get(gpu, uploads, Key::MorphDeltas(Digest::of(&targets)), || {
            floats(targets.iter().flat_map(|target| {
                (0..primitive.vertex_count as usize).flat_map(move |vertex| {
                    target.map(|deltas| deltas.and_then(|deltas| deltas.get(vertex)).unwrap_or_default().truncate())
                })
            }))
        })
    }

    pub fn sweep(&mut self) {
        self.0.sweep();
    }
}

fn floats(vectors: impl Iterator<Item = Vec3>) -> Vec<u8> {
    vectors.flat_map(bytemuck::cast::<_, [u8; 12]>).collect()
}
