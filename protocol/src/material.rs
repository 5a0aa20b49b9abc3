//! A model's own materials, as values and textures that any shader can ask for by name.

mod features;

use std::collections::BTreeMap;

use glam::Mat3;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString};

pub use self::features::MaterialFeatures;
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
    IorFactor,
    /// The `specularFactor` of `KHR_materials_specular`.
    SpecularWeightFactor,
    SpecularColorFactor,
    TransmissionFactor,
    ThicknessFactor,
    AttenuationColorFactor,
    /// 0 for a volume that absorbs nothing.
    AttenuationDistanceFactor,
    ClearcoatFactor,
    ClearcoatRoughnessFactor,
    ClearcoatNormalScale,
    SheenColorFactor,
    SheenRoughnessFactor,
    IridescenceFactor,
    IridescenceIorFactor,
    /// In nanometres, as is the maximum.
    IridescenceThicknessMinimum,
    IridescenceThicknessMaximum,
    AnisotropyFactor,
    /// In radians, from the tangent towards the bitangent.
    AnisotropyRotationFactor,
}

impl Factor {
    /// glTF's default.
    pub fn default_value(self) -> &'static [f32] {
        use Factor::*;
        match self {
            BaseColorFactor => &[1.0; 4],
            SpecularFactor | SpecularColorFactor | AttenuationColorFactor => &[1.0; 3],
            EmissiveFactor | SheenColorFactor => &[0.0; 3],
            MetallicFactor | RoughnessFactor | GlossinessFactor | SpecularWeightFactor => &[1.0],
            NormalScale | ClearcoatNormalScale | OcclusionStrength => &[1.0],
            AlphaCutoff => &[0.5],
            IorFactor => &[1.5],
            IridescenceIorFactor => &[1.3],
            IridescenceThicknessMinimum => &[100.0],
            IridescenceThicknessMaximum => &[400.0],
            _ => &[0.0],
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
    SpecularWeight,
    SpecularColor,
    Transmission,
    Thickness,
    Clearcoat,
    ClearcoatRoughness,
    ClearcoatNormal,
    SheenColor,
    SheenRoughness,
    Iridescence,
    IridescenceThickness,
    Anisotropy,
}

impl Slot {
    /// The texel that stands in for an absent texture.
    pub fn neutral(self) -> [u8; 4] {
        match self {
            Self::Normal | Self::ClearcoatNormal => [128, 128, 255, 255],
            Self::Anisotropy => [255, 128, 255, 255],
            _ => [255; 4],
        }
    }

    pub fn is_srgb(self) -> bool {
        matches!(
            self,
            Self::BaseColor | Self::Emissive | Self::SpecularGlossiness | Self::SpecularColor | Self::SheenColor
        )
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
