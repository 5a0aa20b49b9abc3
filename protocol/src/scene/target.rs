//! The textures that passes draw to.

use serde::{Deserialize, Serialize};

use crate::{Formula, Scalar};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::EnumIter,
    strum::VariantNames,
)]
#[strum(serialize_all = "lowercase")]
pub enum TargetFormat {
    R8,
    Rg8,
    Rgba8,
    R16f,
    Rg16f,
    Rgba16f,
    R32f,
    Rg32f,
    Rgba32f,
    R8ui,
    Rgba8ui,
    R16ui,
    Rgba16ui,
    R32ui,
    Rg32ui,
    Rgba32ui,
    R8i,
    Rgba8i,
    R16i,
    Rgba16i,
    R32i,
    Rg32i,
    Rgba32i,
}

impl TargetFormat {
    /// How a shader declares a storage texture of this format.
    pub fn storage(self) -> naga::StorageFormat {
        use naga::StorageFormat::*;
        match self {
            Self::R8 => R8Unorm,
            Self::Rg8 => Rg8Unorm,
            Self::Rgba8 => Rgba8Unorm,
            Self::R16f => R16Float,
            Self::Rg16f => Rg16Float,
            Self::Rgba16f => Rgba16Float,
            Self::R32f => R32Float,
            Self::Rg32f => Rg32Float,
            Self::Rgba32f => Rgba32Float,
            Self::R8ui => R8Uint,
            Self::Rgba8ui => Rgba8Uint,
            Self::R16ui => R16Uint,
            Self::Rgba16ui => Rgba16Uint,
            Self::R32ui => R32Uint,
            Self::Rg32ui => Rg32Uint,
            Self::Rgba32ui => Rgba32Uint,
            Self::R8i => R8Sint,
            Self::Rgba8i => Rgba8Sint,
            Self::R16i => R16Sint,
            Self::Rgba16i => Rgba16Sint,
            Self::R32i => R32Sint,
            Self::Rg32i => Rg32Sint,
            Self::Rgba32i => Rgba32Sint,
        }
    }

    /// What a shader reads from it and writes to it.
    pub fn scalar(self) -> Scalar {
        match naga::Scalar::from(self.storage()).kind {
            naga::ScalarKind::Uint => Scalar::Uint,
            naga::ScalarKind::Sint => Scalar::Int,
            _ => Scalar::Float,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TargetSize {
    /// A share of the window's size.
    Scale(f32),
    Pixels([u32; 2]),
    /// Width and height, which follow the window's size and the live values of parameters.
    Formula(Box<[Formula; 2]>),
}

/// What becomes of a target's content when its size changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Resize {
    /// The picture is scaled to the new size.
    #[default]
    Stretch,
    /// Each texel keeps its distance from the bottom left corner, as state that is kept in texels needs.
    KeepTexels,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub format: TargetFormat,
    pub size: TargetSize,
    pub samples: u32,
    pub resize: Resize,
    /// Whether it has six square faces. A pass that draws to it runs once for each, as
    /// [`Builtin::CubeFace`](crate::Builtin::CubeFace) tells.
    pub is_cube: bool,
    /// Whether it holds samples of sound. A pass that draws to it is no part of a frame: it runs once for each block
    /// of [`SOUND_TARGET_SIZE`](crate::SOUND_TARGET_SIZE) samples, whose number it is given as the frame's.
    pub is_sound: bool,
    /// If this is not zero, the target is an array of so many layers.
    pub layers: u32,
    /// If this is not zero, the target is a 3D texture of so many slices.
    pub slices: u32,
}

impl Target {
    /// A flat target of the window's size, with one sample a pixel.
    pub fn new(format: TargetFormat) -> Self {
        Self {
            format,
            size: TargetSize::Scale(1.0),
            samples: 1,
            resize: Resize::Stretch,
            is_cube: false,
            is_sound: false,
            layers: 0,
            slices: 0,
        }
    }
}
