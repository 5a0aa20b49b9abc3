//! Where in a material's JSON each of its values and textures lies. Importing and animation pointers share these paths.

use reglow_protocol::{Factor, Slot};

pub const EMISSIVE_STRENGTH: &str = "/extensions/KHR_materials_emissive_strength/emissiveStrength";
pub const SPECULAR_GLOSSINESS: &str = "/extensions/KHR_materials_pbrSpecularGlossiness";
pub const UNLIT: &str = "/extensions/KHR_materials_unlit";

/// The path of a key in the extension `KHR_materials_NAME`.
macro_rules! key {
    ($name:literal, $key:literal) => {
        concat!("/extensions/KHR_materials_", $name, "/", $key)
    };
}

pub const FACTORS: &[(&str, Factor)] = &[
    ("/pbrMetallicRoughness/baseColorFactor", Factor::BaseColorFactor),
    ("/pbrMetallicRoughness/metallicFactor", Factor::MetallicFactor),
    ("/pbrMetallicRoughness/roughnessFactor", Factor::RoughnessFactor),
    ("/normalTexture/scale", Factor::NormalScale),
    ("/occlusionTexture/strength", Factor::OcclusionStrength),
    ("/emissiveFactor", Factor::EmissiveFactor),
    ("/alphaCutoff", Factor::AlphaCutoff),
    (key!("pbrSpecularGlossiness", "diffuseFactor"), Factor::BaseColorFactor),
    (key!("pbrSpecularGlossiness", "specularFactor"), Factor::SpecularFactor),
    (key!("pbrSpecularGlossiness", "glossinessFactor"), Factor::GlossinessFactor),
    (key!("ior", "ior"), Factor::IorFactor),
    (key!("specular", "specularFactor"), Factor::SpecularWeightFactor),
    (key!("specular", "specularColorFactor"), Factor::SpecularColorFactor),
    (key!("transmission", "transmissionFactor"), Factor::TransmissionFactor),
    (key!("volume", "thicknessFactor"), Factor::ThicknessFactor),
    (key!("volume", "attenuationColor"), Factor::AttenuationColorFactor),
    (key!("volume", "attenuationDistance"), Factor::AttenuationDistanceFactor),
    (key!("clearcoat", "clearcoatFactor"), Factor::ClearcoatFactor),
    (key!("clearcoat", "clearcoatRoughnessFactor"), Factor::ClearcoatRoughnessFactor),
    (key!("clearcoat", "clearcoatNormalTexture/scale"), Factor::ClearcoatNormalScale),
    (key!("sheen", "sheenColorFactor"), Factor::SheenColorFactor),
    (key!("sheen", "sheenRoughnessFactor"), Factor::SheenRoughnessFactor),
    (key!("iridescence", "iridescenceFactor"), Factor::IridescenceFactor),
    (key!("iridescence", "iridescenceIor"), Factor::IridescenceIorFactor),
    (key!("iridescence", "iridescenceThicknessMinimum"), Factor::IridescenceThicknessMinimum),
    (key!("iridescence", "iridescenceThicknessMaximum"), Factor::IridescenceThicknessMaximum),
    (key!("anisotropy", "anisotropyStrength"), Factor::AnisotropyFactor),
    (key!("anisotropy", "anisotropyRotation"), Factor::AnisotropyRotationFactor),
];

pub const SLOTS: &[(&str, Slot)] = &[
    ("/pbrMetallicRoughness/baseColorTexture", Slot::BaseColor),
    ("/pbrMetallicRoughness/metallicRoughnessTexture", Slot::MetallicRoughness),
    ("/normalTexture", Slot::Normal),
    ("/occlusionTexture", Slot::Occlusion),
    ("/emissiveTexture", Slot::Emissive),
    (key!("pbrSpecularGlossiness", "diffuseTexture"), Slot::BaseColor),
    (key!("pbrSpecularGlossiness", "specularGlossinessTexture"), Slot::SpecularGlossiness),
    (key!("specular", "specularTexture"), Slot::SpecularWeight),
    (key!("specular", "specularColorTexture"), Slot::SpecularColor),
    (key!("transmission", "transmissionTexture"), Slot::Transmission),
    (key!("volume", "thicknessTexture"), Slot::Thickness),
    (key!("clearcoat", "clearcoatTexture"), Slot::Clearcoat),
    (key!("clearcoat", "clearcoatRoughnessTexture"), Slot::ClearcoatRoughness),
    (key!("clearcoat", "clearcoatNormalTexture"), Slot::ClearcoatNormal),
    (key!("sheen", "sheenColorTexture"), Slot::SheenColor),
    (key!("sheen", "sheenRoughnessTexture"), Slot::SheenRoughness),
    (key!("iridescence", "iridescenceTexture"), Slot::Iridescence),
    (key!("iridescence", "iridescenceThicknessTexture"), Slot::IridescenceThickness),
    (key!("anisotropy", "anisotropyTexture"), Slot::Anisotropy),
];
