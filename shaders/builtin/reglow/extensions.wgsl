// What glTF's extensions add to the material of the primitive being drawn. An extension counts only if its `MATERIAL_…`
// macro is defined, and its textures only if `MATERIAL_…_TEXTURES` is too, since a device binds as few as sixteen.

#include <reglow/layers.wgsl>
#include <reglow/material.wgsl>

struct ReglowExtensions {
    u_MMatrix: mat4x4f,
    u_SpecularColorFactor: vec3f,
    u_SpecularWeightFactor: f32,
    u_AttenuationColorFactor: vec3f,
    u_AttenuationDistanceFactor: f32,
    u_SheenColorFactor: vec3f,
    u_SheenRoughnessFactor: f32,
    u_IorFactor: f32,
    u_TransmissionFactor: f32,
    u_ThicknessFactor: f32,
    u_ClearcoatFactor: f32,
    u_ClearcoatRoughnessFactor: f32,
    u_ClearcoatNormalScale: f32,
    u_IridescenceFactor: f32,
    u_IridescenceIorFactor: f32,
    u_IridescenceThicknessMinimum: f32,
    u_IridescenceThicknessMaximum: f32,
    u_AnisotropyFactor: f32,
    u_AnisotropyRotationFactor: f32,
    u_SpecularWeightUVSet: i32,
    u_SpecularColorUVSet: i32,
    u_TransmissionUVSet: i32,
    u_ThicknessUVSet: i32,
    u_ClearcoatUVSet: i32,
    u_ClearcoatRoughnessUVSet: i32,
    u_ClearcoatNormalUVSet: i32,
    u_SheenColorUVSet: i32,
    u_SheenRoughnessUVSet: i32,
    u_IridescenceUVSet: i32,
    u_IridescenceThicknessUVSet: i32,
    u_AnisotropyUVSet: i32,
    u_SpecularWeightUVTransform: mat3x3f,
    u_SpecularColorUVTransform: mat3x3f,
    u_TransmissionUVTransform: mat3x3f,
    u_ThicknessUVTransform: mat3x3f,
    u_ClearcoatUVTransform: mat3x3f,
    u_ClearcoatRoughnessUVTransform: mat3x3f,
    u_ClearcoatNormalUVTransform: mat3x3f,
    u_SheenColorUVTransform: mat3x3f,
    u_SheenRoughnessUVTransform: mat3x3f,
    u_IridescenceUVTransform: mat3x3f,
    u_IridescenceThicknessUVTransform: mat3x3f,
    u_AnisotropyUVTransform: mat3x3f,
}

@group(2) @binding(13) var<uniform> reglow_extensions: ReglowExtensions;
@group(2) @binding(14) var u_SpecularWeightTexture: texture_2d<f32>;
@group(2) @binding(15) var u_SpecularWeightTexture_sampler: sampler;
@group(2) @binding(16) var u_SpecularColorTexture: texture_2d<f32>;
@group(2) @binding(17) var u_SpecularColorTexture_sampler: sampler;
@group(2) @binding(18) var u_TransmissionTexture: texture_2d<f32>;
@group(2) @binding(19) var u_TransmissionTexture_sampler: sampler;
@group(2) @binding(20) var u_ThicknessTexture: texture_2d<f32>;
@group(2) @binding(21) var u_ThicknessTexture_sampler: sampler;
@group(2) @binding(22) var u_ClearcoatTexture: texture_2d<f32>;
@group(2) @binding(23) var u_ClearcoatTexture_sampler: sampler;
@group(2) @binding(24) var u_ClearcoatRoughnessTexture: texture_2d<f32>;
@group(2) @binding(25) var u_ClearcoatRoughnessTexture_sampler: sampler;
@group(2) @binding(26) var u_ClearcoatNormalTexture: texture_2d<f32>;
@group(2) @binding(27) var u_ClearcoatNormalTexture_sampler: sampler;
@group(2) @binding(28) var u_SheenColorTexture: texture_2d<f32>;
@group(2) @binding(29) var u_SheenColorTexture_sampler: sampler;
@group(2) @binding(30) var u_SheenRoughnessTexture: texture_2d<f32>;
@group(2) @binding(31) var u_SheenRoughnessTexture_sampler: sampler;
@group(2) @binding(32) var u_IridescenceTexture: texture_2d<f32>;
@group(2) @binding(33) var u_IridescenceTexture_sampler: sampler;
@group(2) @binding(34) var u_IridescenceThicknessTexture: texture_2d<f32>;
@group(2) @binding(35) var u_IridescenceThicknessTexture_sampler: sampler;
@group(2) @binding(36) var u_AnisotropyTexture: texture_2d<f32>;
@group(2) @binding(37) var u_AnisotropyTexture_sampler: sampler;

fn material_texel(mesh: MeshFragment, picture: texture_2d<f32>, sampling: sampler, uv_set: i32, transform: mat3x3f, absent: vec4f) -> vec4f {
    if uv_set < 0 {
        return absent;
    }
    return textureSample(picture, sampling, material_uv(mesh, uv_set, transform));
}

#define REGLOW_TEXEL(slot, absent) material_texel(mesh, u_##slot##Texture, u_##slot##Texture_sampler, reglow_extensions.u_##slot##UVSet, reglow_extensions.u_##slot##UVTransform, absent)

// Also changes the surface's `specular`, as its index of refraction and specular colour ask.
fn material_layers(mesh: MeshFragment, surface: ptr<function, Surface>) -> Layers {
    var layers: Layers;
    layers.grazing = 1.0;
    // An index of 0 stands for an infinite one.
    layers.ior = select(reglow_extensions.u_IorFactor, 1e4, reglow_extensions.u_IorFactor == 0.0);
    layers.attenuation = vec3f(1.0);

#ifdef MATERIAL_SPECULAR
    var tint = vec4f(reglow_extensions.u_SpecularColorFactor, reglow_extensions.u_SpecularWeightFactor);
#ifdef MATERIAL_SPECULAR_TEXTURES
    tint *= vec4f(REGLOW_TEXEL(SpecularColor, vec4f(1.0)).rgb, REGLOW_TEXEL(SpecularWeight, vec4f(1.0)).a);
#endif
    let dielectric = (1.0 - material_metallic_roughness(mesh).x) * f32(reglow_material.u_Workflow == 0);
    let root = (layers.ior - 1.0) / (layers.ior + 1.0);
    (*surface).specular = max((*surface).specular + dielectric * (min(root * root * tint.rgb, vec3f(1.0)) * tint.a - 0.04), vec3f(0.0));
    layers.grazing = mix(1.0, tint.a, dielectric);
#endif

#ifdef MATERIAL_TRANSMISSION
    layers.transmission = reglow_extensions.u_TransmissionFactor;
#ifdef MATERIAL_TRANSMISSION_TEXTURES
    layers.transmission *= REGLOW_TEXEL(Transmission, vec4f(1.0)).r;
#endif
#endif

#ifdef MATERIAL_VOLUME
    let model = reglow_extensions.u_MMatrix;
    layers.thickness = reglow_extensions.u_ThicknessFactor * (length(model[0].xyz) + length(model[1].xyz) + length(model[2].xyz)) / 3.0;
#ifdef MATERIAL_VOLUME_TEXTURES
    layers.thickness *= REGLOW_TEXEL(Thickness, vec4f(1.0)).g;
#endif
    if reglow_extensions.u_AttenuationDistanceFactor > 0.0 {
        let distances = layers.thickness / reglow_extensions.u_AttenuationDistanceFactor;
        layers.attenuation = pow(max(reglow_extensions.u_AttenuationColorFactor, vec3f(1e-6)), vec3f(distances));
    }
#endif

#ifdef MATERIAL_CLEARCOAT
    layers.clearcoat = reglow_extensions.u_ClearcoatFactor;
    layers.clearcoat_roughness = saturate(reglow_extensions.u_ClearcoatRoughnessFactor);
    var bend = vec3f(0.0, 0.0, 1.0);
#ifdef MATERIAL_CLEARCOAT_TEXTURES
    layers.clearcoat *= REGLOW_TEXEL(Clearcoat, vec4f(1.0)).r;
    layers.clearcoat_roughness *= REGLOW_TEXEL(ClearcoatRoughness, vec4f(1.0)).g;
    bend = REGLOW_TEXEL(ClearcoatNormal, vec4f(0.5, 0.5, 1.0, 1.0)).xyz * 2.0 - 1.0;
#endif
    layers.clearcoat_normal = mesh_normal(mesh, vec3f(bend.xy * reglow_extensions.u_ClearcoatNormalScale, bend.z));
#endif

#ifdef MATERIAL_SHEEN
    layers.sheen = reglow_extensions.u_SheenColorFactor;
    layers.sheen_roughness = saturate(reglow_extensions.u_SheenRoughnessFactor);
#ifdef MATERIAL_SHEEN_TEXTURES
    layers.sheen *= REGLOW_TEXEL(SheenColor, vec4f(1.0)).rgb;
    layers.sheen_roughness *= REGLOW_TEXEL(SheenRoughness, vec4f(1.0)).a;
#endif
#endif

#ifdef MATERIAL_IRIDESCENCE
    var film = vec2f(reglow_extensions.u_IridescenceFactor, 1.0);
#ifdef MATERIAL_IRIDESCENCE_TEXTURES
    film *= vec2f(REGLOW_TEXEL(Iridescence, vec4f(1.0)).r, REGLOW_TEXEL(IridescenceThickness, vec4f(1.0)).g);
#endif
    layers.film_thickness = mix(reglow_extensions.u_IridescenceThicknessMinimum, reglow_extensions.u_IridescenceThicknessMaximum, film.y);
    layers.film_ior = reglow_extensions.u_IridescenceIorFactor;
    layers.iridescence = film.x * f32(layers.film_thickness > 0.0);
#endif

#ifdef MATERIAL_ANISOTROPY
    var brush = vec3f(1.0, 0.0, 1.0);
#ifdef MATERIAL_ANISOTROPY_TEXTURES
    brush = REGLOW_TEXEL(Anisotropy, vec4f(1.0, 0.5, 1.0, 1.0)).rgb * vec3f(2.0, 2.0, 1.0) - vec3f(1.0, 1.0, 0.0);
#endif
    let turn = vec2f(cos(reglow_extensions.u_AnisotropyRotationFactor), sin(reglow_extensions.u_AnisotropyRotationFactor));
    let along = mesh_normal(mesh, vec3f(mat2x2f(turn, vec2f(-turn.y, turn.x)) * brush.xy, 0.0));
    layers.grain = normalize(along - (*surface).normal * dot(along, (*surface).normal) + 1e-6);
    layers.anisotropy = saturate(reglow_extensions.u_AnisotropyFactor * brush.z);
#endif
    return layers;
}

#undef REGLOW_TEXEL
