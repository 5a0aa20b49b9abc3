//! The box that a scene stays in.

use glam::{Mat4, Vec3, Vec4};
use reglow_protocol::{Bounds, Primitive, Semantic, Snapshot};

use super::pose::Pose;

/// How many moments of an animation, and how many vertices of a primitive that deforms, are looked at.
const MOMENTS: u32 = 12;
const VERTICES: usize = 1024;

/// `start` is the pose at time zero.
pub fn of_scene(snapshot: &Snapshot, start: &Pose) -> Option<Bounds> {
    let duration = f64::from(start.duration());
    let later = (1..MOMENTS).filter(|_| duration > 0.0);
    let later = later.map(|moment| Pose::new(snapshot, duration * f64::from(moment) / f64::from(MOMENTS)));
    let boxes = start.bounds().into_iter().chain(later.filter_map(|pose| pose.bounds()));
    Bounds::around(boxes.flat_map(|bounds| [bounds.min, bounds.max]))
}

impl Pose<'_> {
    pub fn bounds(&self) -> Option<Bounds> {
        let mut points = Vec::new();
        for (node, model) in self.models() {
            for (site, inner) in self.sites(node).filter_map(|site| Some((site, site.inner?))) {
                let (world, joints, weights) = (self.world(site), self.joints(node, inner), self.weights(node, inner));
                let primitives = model.nodes[inner].mesh.iter().flat_map(|&mesh| &model.meshes[mesh].primitives);
                let bounds = primitives.filter_map(|primitive| of_primitive(primitive, world, joints, weights));
                points.extend(bounds.flat_map(|bounds| [bounds.min, bounds.max]));
            }
        }
        Bounds::around(points)
    }
}

fn of_primitive(primitive: &Primitive, world: Mat4, joints: &[Mat4], weights: &[f32]) -> Option<Bounds> {
    if joints.is_empty() && weights.iter().all(|&weight| weight == 0.0) {
        return Bounds::around(primitive.bounds.corners().map(|corner| world.transform_point3(corner)));
    }
    let count = primitive.vertex_count as usize;
    Bounds::around((0..count).step_by(count / VERTICES + 1).filter_map(|vertex| {
        let read = |semantic| primitive.attributes.get(&semantic)?.get(vertex);
        let targets = weights.iter().zip(0..).filter(|(weight, _)| **weight != 0.0);
        let deltas =
            targets.filter_map(|(weight, target)| Some(read(Semantic::PositionMorph(target))?.truncate() * weight));
        let position = read(Semantic::Position)? + deltas.sum::<Vec3>().extend(0.0);
        let moved: Vec4 = match read(Semantic::Joints(0)).zip(read(Semantic::Weights(0))).filter(|_| !joints.is_empty())
        {
            Some((indices, shares)) => {
                (0..4).filter_map(|at| Some(*joints.get(indices[at] as usize)? * position * shares[at])).sum()
            }
            None => world * position,
        };
        Some(moved.truncate() / moved.w)
    }))
}
