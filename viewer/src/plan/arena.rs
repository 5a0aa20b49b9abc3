//! The memory for every draw's uniforms, joints and lights, sent to the GPU once a frame.

use rustc_hash::FxHashMap;
use wgpu::BufferUsages;

use crate::Gpu;
use crate::gpu::store::Store;

const CHUNK_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, Debug)]
pub struct Spot {
    chunk: usize,
    pub offset: usize,
    pub length: usize,
}

/// Storage that several draws read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shared {
    /// Of a node of a node's model.
    Joints(usize, usize),
    MorphWeights(usize, usize),
    Lights,
    Zeros,
}

struct Chunk {
    buffer: wgpu::Buffer,
    bytes: Vec<u8>,
}

#[derive(Default)]
pub struct Arena {
    chunks: Vec<Chunk>,
    /// By content and length.
    shared: FxHashMap<(Shared, usize), Spot>,
}

impl Arena {
    pub fn alignment(gpu: &Gpu) -> usize {
        gpu.limits.min_uniform_buffer_offset_alignment.max(gpu.limits.min_storage_buffer_offset_alignment) as usize
    }

    pub fn push(&mut self, store: &mut Store, content: &[u8]) -> Spot {
        let length = content.len().next_multiple_of(Self::alignment(&store.gpu));
        if self.chunks.last().is_none_or(|chunk| chunk.bytes.len() + length > chunk.buffer.size() as usize) {
            let size = length.next_power_of_two().max(CHUNK_BYTES) as u64;
            let usage = BufferUsages::UNIFORM | BufferUsages::STORAGE | BufferUsages::COPY_DST;
            let buffer = store.chunks.get((self.chunks.len(), size), |_| store.gpu.buffer(size, usage)).clone();
            self.chunks.push(Chunk { buffer, bytes: Vec::new() });
        }
        let chunk = self.chunks.len() - 1;
        let bytes = &mut self.chunks[chunk].bytes;
        let offset = bytes.len();
        bytes.extend_from_slice(content);
        bytes.resize(offset + length, 0);
        Spot { chunk, offset, length: content.len() }
    }

    pub fn share(&mut self, store: &mut Store, shared: Shared, length: usize) -> Spot {
        let known = self.shared.get(&(shared, length)).copied();
        let spot = known.unwrap_or_else(|| self.push(store, &vec![0; length]));
        self.shared.insert((shared, length), spot);
        spot
    }

    pub fn buffer(&self, spot: Spot) -> &wgpu::Buffer {
        &self.chunks[spot.chunk].buffer
    }

    pub fn bytes(&mut self, spot: Spot) -> &mut [u8] {
        &mut self.chunks[spot.chunk].bytes[spot.offset..][..spot.length]
    }

    pub fn fill_shared(&mut self, mut fill: impl FnMut(Shared, &mut [u8])) {
        for ((shared, _), spot) in &self.shared {
            fill(*shared, &mut self.chunks[spot.chunk].bytes[spot.offset..][..spot.length]);
        }
    }

    pub fn send(&self, gpu: &Gpu) {
        for chunk in self.chunks.iter().filter(|chunk| !chunk.bytes.is_empty()) {
            gpu.queue.write_buffer(&chunk.buffer, 0, &chunk.bytes);
        }
    }
}
