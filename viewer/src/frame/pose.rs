//! Where everything in a scene is at one time.

use glam::{Mat4, Vec3};
use reglow_protocol::{AnimationChoice, Geometry, Light, Model, ModelNode, Property, Snapshot};
use rustc_hash::FxHashMap;

use super::animation;

/// Where in the scene a draw is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Site {
    /// An index among the scene's nodes.
    pub node: usize,
    /// A node of that node's model.
    pub inner: Option<usize>,
    pub instance: Option<usize>,
}

pub struct Pose<'a>(Vec<Placed<'a>>);

/// A node of the scene, and the nodes of its model.
#[derive(Default)]
struct Placed<'a> {
    world: Mat4,
    model: Option<&'a Model>,
    /// The length of what plays, in seconds.
    duration: f32,
    /// Whether the animation can turn something inside out. Only the pose at time zero, which plans use, looks.
    may_mirror: bool,
    inner: Vec<Mat4>,
    /// The morph weights that the animation sets, by node.
    weights: FxHashMap<usize, Vec<f32>>,
    /// The joint matrices of each skin.
    joints: Vec<Vec<Mat4>>,
}

impl<'a> Pose<'a> {
    pub fn new(snapshot: &'a Snapshot, time: f64) -> Self {
        let mut nodes = Vec::<Placed>::with_capacity(snapshot.scene.nodes.len());
        for node in &snapshot.scene.nodes {
            let world = node.parent.map_or(node.transform, |parent| nodes[parent].world * node.transform);
            let mut placed = Placed { world, ..Placed::default() };
            if let Some(Geometry::Model { model, animation }) =
                node.drawable.as_ref().map(|drawable| &drawable.geometry)
                && let Some(model) = snapshot.models.get(model)
            {
                placed.pose(model, animation, time);
            }
            nodes.push(placed);
        }
        Self(nodes)
    }

    /// Every node of every model, and where it is.
    pub fn model_nodes(&self) -> impl Iterator<Item = (&'a ModelNode, Mat4)> {
        self.0.iter().flat_map(|placed| {
            placed.model.into_iter().flat_map(|model| &model.nodes).zip(placed.inner.iter().copied())
        })
    }

    pub(crate) fn lights(&self) -> impl Iterator<Item = (Light, Mat4)> {
        self.model_nodes().filter_map(|(node, world)| Some((node.light?, world)))
    }

    /// The places at which a node's model has a mesh.
    pub(crate) fn sites(&self, node: usize) -> impl Iterator<Item = Site> {
        let inner = self.0[node].model.into_iter().flat_map(|model| model.nodes.iter().enumerate());
        inner.filter(|(_, inner)| inner.mesh.is_some()).flat_map(move |(index, inner)| {
            let instances = (0..inner.instances.len()).map(Some).chain(inner.instances.is_empty().then_some(None));
            instances.map(move |instance| Site { node, inner: Some(index), instance })
        })
    }

    pub(crate) fn world(&self, site: Site) -> Mat4 {
        let placed = &self.0[site.node];
        match (placed.model, site.inner, site.instance) {
            (Some(model), Some(inner), Some(instance)) => placed.inner[inner] * model.nodes[inner].instances[instance],
            (_, Some(inner), _) => placed.inner[inner],
            _ => placed.world,
        }
    }

    pub(crate) fn is_mirrored(&self, site: Site) -> bool {
        glam::Mat3A::from_mat4(self.world(site)).determinant() < 0.0
    }

    /// Whether a site is unmirrored at some time, and whether mirrored.
    pub(crate) fn handedness(&self, site: Site) -> [bool; 2] {
        let (mirrored, either) = (self.is_mirrored(site), self.0[site.node].may_mirror);
        [either || !mirrored, either || mirrored]
    }

    pub(crate) fn joints(&self, node: usize, inner: usize) -> &[Mat4] {
        let placed = &self.0[node];
        placed.model.and_then(|model| model.nodes[inner].skin).map_or(&[], |skin| &placed.joints[skin])
    }

    pub(crate) fn weights(&self, node: usize, inner: usize) -> &[f32] {
        let placed = &self.0[node];
        placed.weights.get(&inner).or(placed.model.map(|model| &model.nodes[inner].weights)).map_or(&[], Vec::as_slice)
    }

    /// The length of the longest animation, in seconds.
    pub(crate) fn duration(&self) -> f32 {
        self.0.iter().map(|placed| placed.duration).fold(0.0, f32::max)
    }

    /// Each model, with the index of its node.
    pub(crate) fn models(&self) -> impl Iterator<Item = (usize, &'a Model)> {
        self.0.iter().enumerate().filter_map(|(node, placed)| Some((node, placed.model?)))
    }
}

impl<'a> Placed<'a> {
    fn pose(&mut self, model: &'a Model, choice: &AnimationChoice, time: f64) {
        self.model = Some(model);
        let playing = animation::chosen(&model.animations, choice);
        // They share one timeline, as they did in the program that exported them.
        self.duration = playing.iter().map(|animation| animation.duration).fold(0.0, f32::max);
        let time = time.rem_euclid(f64::from(self.duration).max(f64::MIN_POSITIVE)) as f32;
        let mut moved = FxHashMap::default();
        for channel in playing.iter().flat_map(|animation| &animation.channels) {
            let value = animation::sample(channel, time);
            let transform = moved.entry(channel.node).or_insert(model.nodes[channel.node].transform);
            match channel.property {
                Property::Translation => transform.translation = Vec3::from_slice(&value),
                Property::Rotation => transform.rotation = animation::rotation(&value),
                Property::Scale => {
                    transform.scale = Vec3::from_slice(&value);
                    self.may_mirror |= time == 0.0 && channel.values.iter().any(|&value| value < 0.0);
                }
                Property::Weights => drop(self.weights.insert(channel.node, value)),
            }
        }
        for (index, node) in model.nodes.iter().enumerate() {
            let local = node.matrix.unwrap_or_else(|| moved.get(&index).unwrap_or(&node.transform).matrix());
            self.inner.push(node.parent.map_or(self.world, |parent| self.inner[parent]) * local);
        }
        let matrices = |skin: &reglow_protocol::Skin| {
            skin.joints.iter().map(|&(node, inverse)| self.inner[node] * inverse).collect()
        };
        self.joints = model.skins.iter().map(matrices).collect();
    }
}
