//! A node's `light`.

use glam::Vec3;
use reglow_protocol::{self as protocol, LightKind};

use crate::read::tables;
use crate::shapes::words;
use crate::{Fault, Keyword, Positive, Span, Spanned};

tables! {
    /// A light for the built-in material and the library. It shines down its node's −Z.
    pub struct Light checked by check {
        /// Its kind.
        pub r#type: Keyword<LightType>,
        /// Linear red, green and blue. Default: white.
        pub color: Option<[f32; 3]>,
        /// In lux for a directional light, and otherwise in candela. White matte paper is white under 3.14 lux. Default: 1.
        pub intensity: Option<f32>,
        /// The distance at which a point or spot light has faded out. Default: none.
        pub range: Option<Positive>,
        /// For a spot light: the angles from its axis at which it begins to fade and is gone, in degrees. Default: 0 and 45.
        pub cone: Option<Spanned<[f32; 2]>>,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LightType {
    Directional,
    Point,
    Spot,
}

words! {
    LightType { "directional" => Directional, "point" => Point, "spot" => Spot }
}

impl Light {
    fn check(&self, _: Span) -> Result<(), Fault> {
        match self.cone {
            Some(cone) if self.r#type.0 != LightType::Spot => Err(cone.span.fault("only a spot light has a `cone`")),
            Some(Spanned { span, value: [inner, outer] }) if ![0.0, inner, outer, 90.0].is_sorted() => {
                Err(span.fault("a `cone` is two rising angles from 0 to 90 degrees"))
            }
            _ => Ok(()),
        }
    }

    pub fn resolve(&self) -> protocol::Light {
        let [inner, outer] = self.cone.map_or([0.0, 45.0], |cone| cone.value).map(f32::to_radians);
        let kind = match self.r#type.0 {
            LightType::Directional => LightKind::Directional,
            LightType::Point => LightKind::Point,
            LightType::Spot => LightKind::Spot { inner, outer },
        };
        let color = self.color.map_or(Vec3::ONE, Vec3::from) * self.intensity.unwrap_or(1.0);
        protocol::Light { kind, color, range: self.range.map(|range| range.0) }
    }
}
