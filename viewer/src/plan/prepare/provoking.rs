//! OpenGL's flat varyings, which take the value of a primitive's last vertex. WebGPU takes that of the first, so such a
//! draw gets indices that start each primitive at its last vertex.

use reglow_protocol::{Blob, Indices, Topology};

/// The indices of a draw with more vertices would take too much memory.
const MOST_VERTICES: u32 = 1 << 25;

/// The same primitives as a list, each facing as before. `None` where the order of vertices cannot matter.
pub fn last_vertex_first(topology: Topology, stored: Option<&Indices>, vertices: u32) -> Option<(Topology, Indices)> {
    let indices: Vec<u32> = match stored {
        Some(Indices::U16(blob)) => {
            bytemuck::pod_collect_to_vec::<_, u16>(blob.bytes()).into_iter().map(u32::from).collect()
        }
        Some(Indices::U32(blob)) => bytemuck::pod_collect_to_vec(blob.bytes()),
        None if vertices <= MOST_VERTICES => (0..vertices).collect(),
        None => return None,
    };
    let (topology, turned): (_, Vec<u32>) = match topology {
        Topology::PointList => return None,
        Topology::LineList => (topology, indices.chunks_exact(2).flat_map(|line| [line[1], line[0]]).collect()),
        Topology::LineStrip => (Topology::LineList, indices.windows(2).flat_map(|line| [line[1], line[0]]).collect()),
        Topology::TriangleList => (topology, indices.as_chunks().0.iter().flat_map(|&[a, b, c]| [c, a, b]).collect()),
        Topology::TriangleStrip => {
            // Every second triangle of a strip is given in the opposite order.
            let turn = |(index, it): (usize, &[u32])| [it[2], it[index % 2], it[1 - index % 2]];
            (Topology::TriangleList, indices.windows(3).enumerate().flat_map(turn).collect())
        }
    };
    (!turned.is_empty()).then(|| (topology, Indices::U32(Blob::new(bytemuck::pod_collect_to_vec::<_, u8>(&turned)))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_primitive_starts_at_its_last_vertex_and_keeps_its_winding() {
        let turned = |topology, vertices| match last_vertex_first(topology, None, vertices) {
            Some((_, Indices::U32(blob))) => bytemuck::pod_collect_to_vec::<_, u32>(blob.bytes()),
            _ => Vec::new(),
        };
        assert_eq!(turned(Topology::TriangleList, 7), [2, 0, 1, 5, 3, 4]);
        assert_eq!(turned(Topology::TriangleStrip, 4), [2, 0, 1, 3, 2, 1]);
        assert_eq!(turned(Topology::LineStrip, 3), [1, 0, 2, 1]);
    }
}
