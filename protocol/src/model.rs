//! Models. Importers check every index and length, so that a viewer can follow them blindly.

mod animation;

use std::collections::BTreeMap;
use std::fmt;

use glam::{Mat4, Quat, Vec3, Vec4};
use serde::{Deserialize, Serialize};

pub use self::animation::{Animation, Channel, Interpolation, MaterialProperty, Property};
use crate::{Blob, Lens, Material, MaterialFeatures, Topology};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Semantic {
    Position,
    Normal,
    /// With the sign in W.
    Tangent,
    /// Never stored: the viewer derives it from the normal and tangent.
    Bitangent,
    TexCoord(u32),
    Color(u32),
    Joints(u32),
    Weights(u32),
    PositionMorph(u32),
    NormalMorph(u32),
    TangentMorph(u32),
    /// One that glTF gives no meaning, such as `_WIND`.
    Custom(CustomName),
}

/// The name of a custom attribute. Case makes no difference, nor does anything after its first 32 bytes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CustomName([u8; 32]);

impl CustomName {
    pub fn new(name: &str) -> Self {
        Self(std::array::from_fn(|at| name.as_bytes().get(at).map_or(0, u8::to_ascii_uppercase)))
    }
}

impl fmt::Display for CustomName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(String::from_utf8_lossy(&self.0).trim_end_matches('\0'))
    }
}

impl fmt::Debug for CustomName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Semantic {
    /// The semantic of a vertex input called `a_Position`, `a_Color1`, `a_Normal_Morph_0`, `_WIND`…
    pub fn from_name(name: &str) -> Option<Self> {
        if name.starts_with('_') {
            return Some(Self::Custom(CustomName::new(name)));
        }
        let name = name.strip_prefix("a_")?;
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let set = if stem == name { 0 } else { name[stem.len()..].parse().ok()? };
        Some(match (stem, set) {
            ("Position", 0) => Self::Position,
            ("Normal", 0) => Self::Normal,
            ("Tangent", 0) => Self::Tangent,
            ("Bitangent", 0) => Self::Bitangent,
            ("TextureCoordinate", _) => Self::TexCoord(set),
            ("Color", _) => Self::Color(set),
            ("Joints", _) => Self::Joints(set),
            ("Weights", _) => Self::Weights(set),
            ("Position_Morph_", _) => Self::PositionMorph(set),
            ("Normal_Morph_", _) => Self::NormalMorph(set),
            ("Tangent_Morph_", _) => Self::TangentMorph(set),
            _ => return None,
        })
    }
}

/// One to four little-endian `f32` for each vertex, tightly packed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attribute {
    pub components: u8,
    pub data: Blob,
}

impl Attribute {
    /// A vertex's value, filled up from (0, 0, 0, 1).
    pub fn get(&self, vertex: usize) -> Option<Vec4> {
        let stride = 4 * usize::from(self.components);
        let floats = self.data.bytes().get(vertex * stride..(vertex + 1) * stride)?.as_chunks().0;
        let mut value = Vec4::W;
        for (component, bytes) in floats.iter().enumerate() {
            value[component] = f32::from_le_bytes(*bytes);
        }
        Some(value)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Indices {
    U16(Blob),
    U32(Blob),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    /// The smallest box around the finite ones of `points`.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        let boxes = points.into_iter().filter(|point| point.is_finite()).map(|point| Self { min: point, max: point });
        boxes.reduce(|a, b| Self { min: a.min.min(b.min), max: a.max.max(b.max) })
    }

    pub fn center(&self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    pub fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|corner| {
            Vec3::select(glam::BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0), self.max, self.min)
        })
    }

    /// False if `to_clip` takes the whole box past one edge of the picture.
    pub fn may_show(&self, to_clip: Mat4) -> bool {
        let corners = self.corners().map(|corner| to_clip * corner.extend(1.0));
        let edges = [Vec4::X, Vec4::NEG_X, Vec4::Y, Vec4::NEG_Y];
        edges.iter().all(|edge| corners.iter().any(|corner| corner.dot(*edge) <= corner.w))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Primitive {
    /// A list; importers unroll strips, fans and loops.
    pub topology: Topology,
    pub vertex_count: u32,
    /// Morph deltas have three components.
    pub attributes: BTreeMap<Semantic, Attribute>,
    pub indices: Option<Indices>,
    /// An index into [`Model::materials`].
    pub material: usize,
    pub features: MaterialFeatures,
    /// Of the positions, before morphing and skinning.
    pub bounds: Bounds,
}

impl Primitive {
    pub fn morph_targets(&self) -> u32 {
        let count = |semantic: &Semantic| match *semantic {
            Semantic::PositionMorph(target) | Semantic::NormalMorph(target) | Semantic::TangentMorph(target) => {
                target + 1
            }
            _ => 0,
        };
        self.attributes.keys().map(count).max().unwrap_or(0)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mesh {
    pub name: String,
    pub primitives: Vec<Primitive>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transform {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }
}

impl Transform {
    pub fn matrix(&self) -> Mat4 {
        Mat4::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModelNode {
    pub name: String,
    /// An earlier node.
    pub parent: Option<usize>,
    pub transform: Transform,
    /// A matrix that the file gives in place of `transform`. No animation moves such a node.
    pub matrix: Option<Mat4>,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    /// One for each morph target of the mesh.
    pub weights: Vec<f32>,
    /// If there are any, the mesh is drawn at each of them, inside the node's own transform. Those that mirror come last.
    pub instances: Vec<Mat4>,
    /// Custom attributes that have a value for each instance.
    pub instance_attributes: BTreeMap<CustomName, Attribute>,
    /// Whether its mesh and light are switched off, and those of its descendants.
    pub is_hidden: bool,
    pub camera: Option<ModelCamera>,
    pub light: Option<Light>,
}

/// It looks down its node's −Z.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelCamera {
    pub lens: Lens,
    pub near: f32,
    pub far: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum LightKind {
    Directional,
    Point,
    /// Half-angles in radians.
    Spot {
        inner: f32,
        outer: f32,
    },
}

/// It shines down its node's −Z.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Light {
    pub kind: LightKind,
    /// Linear colour times intensity.
    pub color: Vec3,
    pub range: Option<f32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skin {
    /// Each joint's node and inverse bind matrix.
    pub joints: Vec<(usize, Mat4)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Model {
    /// In depth-first order. Nodes outside the shown scene have no mesh, camera or light.
    pub nodes: Vec<ModelNode>,
    pub meshes: Vec<Mesh>,
    pub materials: Vec<Material>,
    pub skins: Vec<Skin>,
    pub animations: Vec<Animation>,
}
