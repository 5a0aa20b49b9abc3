//! Primitives that OpenGL draws and WebGPU does not, made into others that look the same.

use reglow_protocol::{Blob, Indices, Primitive, Topology};

use crate::plan::prepared::SQUARE;

/// The indices of a draw with more vertices would take too much memory.
pub const MOST_VERTICES: u32 = 1 << 25;

fn decode(stored: Option<&Indices>, vertices: u32) -> Option<Vec<u32>> {
    match stored {
        Some(Indices::U16(blob)) => {
            Some(bytemuck::pod_collect_to_vec::<_, u16>(blob.bytes()).into_iter().map(u32::from).collect())
        }
        Some(Indices::U32(blob)) => Some(bytemuck::pod_collect_to_vec(blob.bytes())),
        None => (vertices <= MOST_VERTICES).then(|| (0..vertices).collect()),
    }
}

fn encode(indices: &[u32]) -> Indices {
    Indices::U32(Blob::new(bytemuck::pod_collect_to_vec::<_, u8>(indices)))
}

/// Two triangles for each point, between the four copies of its vertex.
pub fn squares(stored: Option<&Indices>, vertices: u32) -> Option<(Topology, Indices)> {
    let square = |point: u32| SQUARE.map(|corner| 4 * point + corner);
    Some((Topology::TriangleList, encode(&Vec::from_iter(decode(stored, vertices)?.into_iter().flat_map(square)))))
}

/// The attributes for [`squares`].
pub fn with_corners(primitive: &Primitive) -> Primitive {
    let mut corners = primitive.clone();
    for attribute in corners.attributes.values_mut() {
        let vertices = attribute.data.bytes().chunks(4 * usize::from(attribute.components));
        attribute.data = Blob::new(Vec::from_iter(vertices.flat_map(|vertex| [vertex; 4])).concat());
    }
    corners
}

/// OpenGL's flat varyings take the value of a primitive's last vertex, and WebGPU's that of the first. This gives the same
/// primitives as a list, each facing as before and starting at its last vertex, or `None` where the order cannot matter.
pub fn last_vertex_first(topology: Topology, stored: Option<&Indices>, vertices: u32) -> Option<(Topology, Indices)> {
    let indices = decode(stored, vertices)?;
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
    (!turned.is_empty()).then(|| (topology, encode(&turned)))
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
