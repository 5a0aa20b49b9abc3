//! The animations of a model.

use serde::{Deserialize, Serialize};

use crate::{Factor, Slot};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
    /// Zero hides the node.
    Visible,
    /// Colour times intensity.
    LightColor,
    LightRange,
    InnerCone,
    OuterCone,
    /// The field of view of the node's camera in degrees, or the height of an orthographic one.
    Lens,
    Near,
    Far,
    Material(MaterialProperty),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum MaterialProperty {
    Factor(Factor),
    /// The parts of a texture's transform, as `KHR_texture_transform` has them.
    UvOffset(Slot),
    UvRotation(Slot),
    UvScale(Slot),
}

impl Property {
    /// The numbers in one value. Weights have as many as their node.
    pub fn width(self) -> Option<usize> {
        Some(match self {
            Self::Weights => return None,
            Self::Rotation => 4,
            Self::Translation | Self::Scale | Self::LightColor => 3,
            Self::Material(MaterialProperty::Factor(factor)) => factor.default_value().len(),
            Self::Material(MaterialProperty::UvOffset(_) | MaterialProperty::UvScale(_)) => 2,
            _ => 1,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Interpolation {
    Step,
    Linear,
    /// Each key holds an in-tangent, a value and an out-tangent.
    CubicSpline,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Channel {
    /// The index of a node or, for a [`Property::Material`], of a material.
    pub target: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// At least one, in rising order.
    pub times: Vec<f32>,
    /// [`Property::width`] numbers for each value.
    pub values: Vec<f32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Animation {
    pub name: String,
    pub duration: f32,
    pub channels: Vec<Channel>,
}
