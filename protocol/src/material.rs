//! A model's own materials, as values and textures that any shader can ask for by name.

use std::collections::BTreeMap;

use glam::Mat3;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString};

use crate::{ImageId, Sampling};

/// A value of a material. Its uniform is `u_` and this name.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display, EnumIter, EnumString,
)]
pub enum Factor {
    BaseColorFactor,
    MetallicFactor,
    RoughnessFactor,
    NormalScale,
    OcclusionStrength,
    /// Times the emissive strength.
    EmissiveFactor,
    /// 0 opaque, 1 mask, 2 blend.
    AlphaMode,
    AlphaCutoff,
    /// 0 metallic-roughness, 1 specular-glossiness (whose diffuse is the base colour), 2 unlit.
    Workflow,
    SpecularFactor,
    GlossinessFactor,
}

impl Factor {
    /// glTF's default.
    pub fn default_value(self) -> &'static [f32] {
        match self {
            Self::BaseColorFactor => &[1.0; 4],
            Self::SpecularFactor => &[1.0; 3],
            Self::EmissiveFactor => &[0.0; 3],
            Self::AlphaMode | Self::Workflow => &[0.0],
            Self::AlphaCutoff => &[0.5],
            _ => &[1.0],
        }
    }
}

/// A texture of a material: `u_<Slot>Texture`, with `u_<Slot>UVSet` (−1 when absent) and `u_<Slot>UVTransform`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display, EnumIter, EnumString,
)]
pub enum Slot {
    BaseColor,
    MetallicRoughness,
    Normal,
    Occlusion,
    Emissive,
    SpecularGlossiness,
}

impl Slot {
    /// The texel that stands in for an absent texture.
    pub fn neutral(self) -> [u8; 4] {
        if self == Self::Normal { [128, 128, 255, 255] } else { [255; 4] }
    }

    pub fn is_srgb(self) -> bool {
        matches!(self, Self::BaseColor | Self::Emissive | Self::SpecularGlossiness)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MaterialTexture {
    pub image: ImageId,
    pub sampling: Sampling,
    pub uv_set: u32,
    pub uv_transform: Mat3,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Material {
    pub name: String,
    pub factors: BTreeMap<Factor, Vec<f32>>,
    pub textures: BTreeMap<Slot, MaterialTexture>,
    pub double_sided: bool,
}

impl Material {
    pub fn factor(&self, factor: Factor) -> &[f32] {
        self.factors.get(&factor).map_or(factor.default_value(), Vec::as_slice)
    }

    pub fn is_blended(&self) -> bool {
        self.factor(Factor::AlphaMode) == [2.0]
    }
}
