//! What a primitive needs of the built-in material beyond plain glTF. Each combination is a program of its own, so that
//! no primitive pays for what it does not use.

use serde::{Deserialize, Serialize};

use super::{Factor, Material, Slot};
use crate::ProgramId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MaterialFeatures(u16);

/// Each extension's part of a macro's name, the values that switch it on unless they are the default, and its textures.
const EXTENSIONS: [(&str, &[Factor], &[Slot]); 7] = {
    use {Factor::*, Slot::*};
    [
        ("SPECULAR", &[IorFactor, SpecularWeightFactor, SpecularColorFactor], &[SpecularWeight, SpecularColor]),
        ("TRANSMISSION", &[TransmissionFactor], &[Transmission]),
        ("VOLUME", &[ThicknessFactor], &[Thickness]),
        ("CLEARCOAT", &[ClearcoatFactor], &[Clearcoat, ClearcoatRoughness, ClearcoatNormal]),
        ("SHEEN", &[SheenColorFactor], &[SheenColor, SheenRoughness]),
        ("IRIDESCENCE", &[IridescenceFactor], &[Iridescence, IridescenceThickness]),
        ("ANISOTROPY", &[AnisotropyFactor], &[Anisotropy]),
    ]
};

/// An extension has two bits: for its values, then for its textures.
const VALUES: u16 = 1;
const TEXTURES: u16 = 2;

impl MaterialFeatures {
    /// For triangles that have no normals.
    pub const FLAT_NORMALS: Self = Self(1 << (2 * EXTENSIONS.len()));

    pub fn of(material: &Material) -> Self {
        let mut features = Self::default();
        for (index, (_, factors, slots)) in EXTENSIONS.iter().enumerate() {
            if slots.iter().any(|slot| material.textures.contains_key(slot)) {
                features.0 |= (VALUES | TEXTURES) << (2 * index);
            } else if factors.iter().any(|&factor| material.factor(factor) != factor.default_value()) {
                features.0 |= VALUES << (2 * index);
            }
        }
        features
    }

    /// What a material needs if an animation moves this value.
    pub fn of_factor(factor: Factor) -> Self {
        Self(EXTENSIONS.iter().position(|(_, factors, _)| factors.contains(&factor)).map_or(0, |at| VALUES << (2 * at)))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// The macros that the built-in material tests.
    pub fn macros(self) -> Vec<String> {
        let of_extensions = EXTENSIONS.iter().flat_map(|(name, ..)| [name.to_string(), format!("{name}_TEXTURES")]);
        let names = of_extensions.chain(["FLAT_NORMALS".into()]).enumerate();
        let names = names.filter_map(|(bit, name)| (self.0 >> bit & 1 == 1).then_some(name));
        let layers = (self.0 & !Self::FLAT_NORMALS.0 != 0).then(|| "LAYERS".into());
        names.chain(layers).map(|name| format!("MATERIAL_{name}")).collect()
    }

    /// The name of the version of a program that has these features. Only the built-in material has such versions.
    pub fn program(self, plain: &ProgramId) -> ProgramId {
        if self.is_empty() { plain.clone() } else { ProgramId(format!("{plain} with features {:x}", self.0).into()) }
    }
}

impl std::ops::BitOrAssign for MaterialFeatures {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
