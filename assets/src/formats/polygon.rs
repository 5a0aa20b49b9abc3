//! Cuts the faces of OBJ and PLY files into triangles.

use glam::{Vec2, Vec3};

/// Clipping ears takes cubic time at worst, so a face with more corners than this is cut as if it were convex.
const MOST_CONCAVE_CORNERS: usize = 1024;

/// Appends the triangles of a face, whose corners index `positions`. A concave face keeps its outline.
pub fn triangulate(face: &[u32], positions: &[[f32; 3]], triangles: &mut Vec<u32>) {
    let fan = |face: &[u32], triangles: &mut Vec<u32>| {
        face.array_windows().skip(1).for_each(|&[b, c]| triangles.extend([face[0], b, c]));
    };
    if !(4..=MOST_CONCAVE_CORNERS).contains(&face.len()) {
        return fan(face, triangles);
    }
    let position = |vertex: u32| Vec3::from(positions[vertex as usize]) - Vec3::from(positions[face[0] as usize]);
    let normal: Vec3 = face.array_windows().map(|&[a, b]| position(a).cross(position(b))).sum();
    if face.array_windows().all(|&[a, b]| position(a).cross(position(b)).dot(normal) >= 0.0) {
        // The first corner sees all the others.
        return fan(face, triangles);
    }

    let (right, up) = normal.normalize_or(Vec3::Z).any_orthonormal_pair();
    let flat = |vertex| Vec2::new(position(vertex).dot(right), position(vertex).dot(up));
    let mut left = Vec::from_iter(face.iter().map(|&vertex| (vertex, flat(vertex))));
    let (mut at, mut misses) = (0, 0);
    while left.len() > 3 && misses < left.len() {
        let ear = [at, at + 1, at + 2].map(|corner| left[corner % left.len()]);
        let [a, b, c] = ear.map(|(_, point)| point);
        let covers = |point: Vec2| {
            ![a, b, c].contains(&point)
                && [(a, b), (b, c), (c, a)].iter().all(|&(from, to)| (to - from).perp_dot(point - from) >= 0.0)
        };
        if (b - a).perp_dot(c - b) > 0.0 && !left.iter().any(|&(_, point)| covers(point)) {
            triangles.extend(ear.map(|(vertex, _)| vertex));
            left.remove((at + 1) % left.len());
            misses = 0;
        } else {
            misses += 1;
        }
        at = (at + 1) % left.len();
    }
    fan(&Vec::from_iter(left.into_iter().map(|(vertex, _)| vertex)), triangles);
}
