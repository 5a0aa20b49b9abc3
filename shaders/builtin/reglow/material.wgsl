// The glTF material of the primitive being drawn.

#include <reglow/mesh.wgsl>
#include <reglow/surface.wgsl>

struct ReglowMaterial {
    u_BaseColorFactor: vec4f,
    u_EmissiveFactor: vec3f,
    u_MetallicFactor: f32,
    u_SpecularFactor: vec3f,
    u_RoughnessFactor: f32,
    u_GlossinessFactor: f32,
    u_NormalScale: f32,
    u_OcclusionStrength: f32,
    u_AlphaCutoff: f32,
    // 0 opaque, 1 mask, 2 blend.
    u_AlphaMode: i32,
    // 0 metallic-roughness, 1 specular-glossiness, 2 unlit.
    u_Workflow: i32,
    // −1 where there is no texture.
    u_BaseColorUVSet: i32,
    u_MetallicRoughnessUVSet: i32,
    u_SpecularGlossinessUVSet: i32,
    u_NormalUVSet: i32,
    u_OcclusionUVSet: i32,
    u_EmissiveUVSet: i32,
    u_BaseColorUVTransform: mat3x3f,
    u_MetallicRoughnessUVTransform: mat3x3f,
    u_SpecularGlossinessUVTransform: mat3x3f,
    u_NormalUVTransform: mat3x3f,
    u_OcclusionUVTransform: mat3x3f,
    u_EmissiveUVTransform: mat3x3f,
}

@group(2) @binding(0) var<uniform> reglow_material: ReglowMaterial;
@group(2) @binding(1) var u_BaseColorTexture: texture_2d<f32>;
@group(2) @binding(2) var u_BaseColorTexture_sampler: sampler;
@group(2) @binding(3) var u_MetallicRoughnessTexture: texture_2d<f32>;
@group(2) @binding(4) var u_MetallicRoughnessTexture_sampler: sampler;
@group(2) @binding(5) var u_SpecularGlossinessTexture: texture_2d<f32>;
@group(2) @binding(6) var u_SpecularGlossinessTexture_sampler: sampler;
@group(2) @binding(7) var u_NormalTexture: texture_2d<f32>;
@group(2) @binding(8) var u_NormalTexture_sampler: sampler;
@group(2) @binding(9) var u_OcclusionTexture: texture_2d<f32>;
@group(2) @binding(10) var u_OcclusionTexture_sampler: sampler;
@group(2) @binding(11) var u_EmissiveTexture: texture_2d<f32>;
@group(2) @binding(12) var u_EmissiveTexture_sampler: sampler;

fn material_uv(mesh: MeshFragment, uv_set: i32, transform: mat3x3f) -> vec2f {
    return (transform * vec3f(select(mesh.v_texcoord, mesh.v_texcoord1, uv_set > 0), 1.0)).xy;
}

// Linear colour and alpha: the factor, times the texture, times the vertex colour.
fn material_base_color(mesh: MeshFragment) -> vec4f {
    var color = reglow_material.u_BaseColorFactor * mesh.v_color;
    if reglow_material.u_BaseColorUVSet >= 0 {
        let uv = material_uv(mesh, reglow_material.u_BaseColorUVSet, reglow_material.u_BaseColorUVTransform);
        color *= textureSample(u_BaseColorTexture, u_BaseColorTexture_sampler, uv);
    }
    // A mask's alpha is 0 or 1.
    let masked = select(1.0, step(reglow_material.u_AlphaCutoff, color.a), reglow_material.u_AlphaMode == 1);
    return vec4f(color.rgb, select(masked, color.a, reglow_material.u_AlphaMode == 2));
}

fn material_normal(mesh: MeshFragment) -> vec3f {
    var bend = vec3f(0.0, 0.0, 1.0);
    if reglow_material.u_NormalUVSet >= 0 {
        let uv = material_uv(mesh, reglow_material.u_NormalUVSet, reglow_material.u_NormalUVTransform);
        let texel = textureSample(u_NormalTexture, u_NormalTexture_sampler, uv).xyz * 2.0 - 1.0;
        bend = vec3f(texel.xy * reglow_material.u_NormalScale, texel.z);
    }
    return mesh_normal(mesh, bend);
}

fn material_occlusion(mesh: MeshFragment) -> f32 {
    var occlusion = 1.0;
    if reglow_material.u_OcclusionUVSet >= 0 {
        let uv = material_uv(mesh, reglow_material.u_OcclusionUVSet, reglow_material.u_OcclusionUVTransform);
        occlusion = textureSample(u_OcclusionTexture, u_OcclusionTexture_sampler, uv).r;
    }
    return mix(1.0, occlusion, reglow_material.u_OcclusionStrength);
}

fn material_emissive(mesh: MeshFragment) -> vec3f {
    var emissive = reglow_material.u_EmissiveFactor;
    if reglow_material.u_EmissiveUVSet >= 0 {
        let uv = material_uv(mesh, reglow_material.u_EmissiveUVSet, reglow_material.u_EmissiveUVTransform);
        emissive *= textureSample(u_EmissiveTexture, u_EmissiveTexture_sampler, uv).rgb;
    }
    return emissive;
}

// Metallic in X and roughness in Y.
fn material_metallic_roughness(mesh: MeshFragment) -> vec2f {
    var value = vec2f(reglow_material.u_MetallicFactor, reglow_material.u_RoughnessFactor);
    if reglow_material.u_MetallicRoughnessUVSet >= 0 {
        let transform = reglow_material.u_MetallicRoughnessUVTransform;
        let uv = material_uv(mesh, reglow_material.u_MetallicRoughnessUVSet, transform);
        value *= textureSample(u_MetallicRoughnessTexture, u_MetallicRoughnessTexture_sampler, uv).bg;
    }
    return saturate(value);
}

// The specular colour, and glossiness in W.
fn material_specular_glossiness(mesh: MeshFragment) -> vec4f {
    var value = vec4f(reglow_material.u_SpecularFactor, reglow_material.u_GlossinessFactor);
    if reglow_material.u_SpecularGlossinessUVSet >= 0 {
        let transform = reglow_material.u_SpecularGlossinessUVTransform;
        let uv = material_uv(mesh, reglow_material.u_SpecularGlossinessUVSet, transform);
        value *= textureSample(u_SpecularGlossinessTexture, u_SpecularGlossinessTexture_sampler, uv);
    }
    return saturate(value);
}

// True for an unlit material, and for points and lines without normals, which glTF also leaves unlit.
fn material_is_unlit(mesh: MeshFragment) -> bool {
    return reglow_material.u_Workflow == 2 || !(dot(mesh.v_normal, mesh.v_normal) > 0.0);
}

// An unlit surface has its whole colour in `emissive`, and reflects nothing.
fn material_surface(mesh: MeshFragment) -> Surface {
    let base = material_base_color(mesh);
    let metal = material_metallic_roughness(mesh);
    var surface = make_surface(mesh.v_position.xyz, material_normal(mesh), base.rgb, metal.x, metal.y);
    if reglow_material.u_Workflow == 1 {
        let glossy = material_specular_glossiness(mesh);
        surface.diffuse = base.rgb;
        surface.specular = glossy.rgb;
        surface.roughness = 1.0 - glossy.a;
    }
    surface.occlusion = material_occlusion(mesh);
    surface.emissive = material_emissive(mesh);
    surface.alpha = base.a;
    if material_is_unlit(mesh) {
        let emissive = select(surface.emissive, vec3f(0.0), reglow_material.u_Workflow == 2);
        surface = Surface(surface.position, surface.normal, vec3f(0.0), vec3f(0.0), 1.0, 0.0, base.rgb + emissive, base.a);
    }
    return surface;
}
