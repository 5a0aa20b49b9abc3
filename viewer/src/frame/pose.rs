//! Where everything in a scene is at one time.

use glam::{Mat3, Mat4, Vec2, Vec3};
use reglow_protocol::{
    AnimationChoice, Factor, Geometry, Lens, Light, LightKind, MaterialProperty, Model, ModelCamera, ModelNode,
    Property, Slot, Snapshot,
};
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
    light: Option<Light>,
    model: Option<&'a Model>,
    /// The length of what plays, in seconds.
    duration: f32,
    /// Whether the animation can turn something inside out. Only the pose at time zero, which plans use, looks.
    may_mirror: bool,
    inner: Vec<Mat4>,
    /// What the animation sets, apart from transforms: by node or material, and property.
    values: FxHashMap<(usize, Property), Vec<f32>>,
    /// For each node of the model, whether it or an ancestor is hidden.
    hidden: Vec<bool>,
    /// The joint matrices of each skin.
    joints: Vec<Vec<Mat4>>,
}

impl<'a> Pose<'a> {
    pub fn new(snapshot: &'a Snapshot, time: f64) -> Self {
        let mut nodes = Vec::<Placed>::with_capacity(snapshot.scene.nodes.len());
        for node in &snapshot.scene.nodes {
            let world = node.parent.map_or(node.transform, |parent| nodes[parent].world * node.transform);
            let mut placed = Placed { world, light: node.light, ..Placed::default() };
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

    /// The lights of the project's own nodes.
    pub(crate) fn project_lights(&self) -> impl Iterator<Item = (Light, Mat4)> {
        self.0.iter().filter_map(|placed| Some((placed.light?, placed.world)))
    }

    /// A light that is hidden is black, so that their number never changes.
    pub(crate) fn model_lights(&self) -> impl Iterator<Item = (Light, Mat4)> {
        self.0.iter().flat_map(|placed| {
            (0..placed.inner.len()).filter_map(|inner| Some((placed.light_of(inner)?, placed.inner[inner])))
        })
    }

    /// Each camera of a model, with its node and where that is.
    pub fn cameras(&self) -> impl Iterator<Item = (&'a ModelNode, ModelCamera, Mat4)> {
        self.0.iter().flat_map(|placed| {
            let nodes = placed.model.into_iter().flat_map(|model| model.nodes.iter().enumerate());
            nodes.filter_map(|(inner, node)| Some((node, placed.camera_of(inner, node.camera?), placed.inner[inner])))
        })
    }

    pub(crate) fn is_shown(&self, site: Site) -> bool {
        site.inner.is_none_or(|inner| !self.0[site.node].hidden[inner])
    }

    /// What the animation of a node's model makes of one of its materials' values, if it moves that.
    pub(crate) fn factor(&self, node: usize, material: usize, factor: Factor) -> Option<&[f32]> {
        self.0[node].value(material, Property::Material(MaterialProperty::Factor(factor)))
    }

    pub(crate) fn uv_transform(&self, node: usize, material: usize, slot: Slot) -> Option<Mat3> {
        let placed = &self.0[node];
        let value = |part: fn(Slot) -> MaterialProperty| placed.value(material, Property::Material(part(slot)));
        let still = placed.model?.materials[material].textures.get(&slot)?.uv_transform;
        let (scale, angle, offset) = glam::Affine2::from_mat3(still).to_scale_angle_translation();
        Some(Mat3::from_scale_angle_translation(
            value(MaterialProperty::UvScale).map_or(scale, Vec2::from_slice),
            value(MaterialProperty::UvRotation).map_or(angle, |angle| -angle[0]),
            value(MaterialProperty::UvOffset).map_or(offset, Vec2::from_slice),
        ))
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
        placed
            .value(inner, Property::Weights)
            .or(placed.model.map(|model| &model.nodes[inner].weights[..]))
            .unwrap_or_default()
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
    fn value(&self, target: usize, property: Property) -> Option<&[f32]> {
        self.values.get(&(target, property)).map(Vec::as_slice)
    }

    fn number(&self, target: usize, property: Property) -> Option<f32> {
        Some(self.value(target, property)?[0])
    }

    fn light_of(&self, inner: usize) -> Option<Light> {
        let mut light = self.model?.nodes[inner].light?;
        let color = self.value(inner, Property::LightColor).map_or(light.color, Vec3::from_slice);
        light.color = if self.hidden[inner] { Vec3::ZERO } else { color };
        light.range = self.number(inner, Property::LightRange).or(light.range);
        if let LightKind::Spot { inner: core, outer } = &mut light.kind {
            *core = self.number(inner, Property::InnerCone).unwrap_or(*core);
            *outer = self.number(inner, Property::OuterCone).unwrap_or(*outer);
        }
        Some(light)
    }

    fn camera_of(&self, inner: usize, mut camera: ModelCamera) -> ModelCamera {
        let (Lens::Perspective { fov: extent } | Lens::Orthographic { height: extent }) = &mut camera.lens;
        *extent = self.number(inner, Property::Lens).unwrap_or(*extent);
        camera.near = self.number(inner, Property::Near).unwrap_or(camera.near);
        camera.far = self.number(inner, Property::Far).or(camera.far);
        camera
    }

    fn pose(&mut self, model: &'a Model, choice: &AnimationChoice, time: f64) {
        self.model = Some(model);
        let playing = animation::chosen(&model.animations, choice);
        // They share one timeline, as they did in the program that exported them.
        self.duration = playing.iter().map(|animation| animation.duration).fold(0.0, f32::max);
        let time = time.rem_euclid(f64::from(self.duration).max(f64::MIN_POSITIVE)) as f32;
        let mut moved = FxHashMap::default();
        for channel in playing.iter().flat_map(|animation| &animation.channels) {
            let value = animation::sample(channel, time);
            if !matches!(channel.property, Property::Translation | Property::Rotation | Property::Scale) {
                self.values.insert((channel.target, channel.property), value);
                continue;
            }
            let transform = moved.entry(channel.target).or_insert(model.nodes[channel.target].transform);
            match channel.property {
                Property::Translation => transform.translation = Vec3::from_slice(&value),
                Property::Rotation => transform.rotation = animation::rotation(&value),
                _ => {
                    transform.scale = Vec3::from_slice(&value);
                    self.may_mirror |= time == 0.0 && channel.values.iter().any(|&value| value < 0.0);
                }
            }
        }
        for (index, node) in model.nodes.iter().enumerate() {
            let local = node.matrix.unwrap_or_else(|| moved.get(&index).unwrap_or(&node.transform).matrix());
            self.inner.push(node.parent.map_or(self.world, |parent| self.inner[parent]) * local);
            let is_hidden = self.number(index, Property::Visible).map_or(node.is_hidden, |visible| visible == 0.0);
            self.hidden.push(is_hidden || node.parent.is_some_and(|parent| self.hidden[parent]));
        }
        let matrices = |skin: &reglow_protocol::Skin| {
            skin.joints.iter().map(|&(node, inverse)| self.inner[node] * inverse).collect()
        };
        self.joints = model.skins.iter().map(matrices).collect();
    }
}
