// Light from the scene's environment.

#include <reglow/brdf.wgsl>

// Six panoramas, from the top: five ever rougher reflections, then the diffuse light.
@group(3) @binding(2) var u_Environment: texture_2d<f32>;
@group(3) @binding(3) var u_Environment_sampler: sampler;

// Where a unit vector points to in an equirectangular picture.
fn panorama_uv(direction: vec3f) -> vec2f {
    // atan2(0, 0) is undefined.
    let around = atan2(direction.x, select(-direction.z, 1e-9, direction.z == 0.0));
    return vec2f(around * (0.5 / REGLOW_PI) + 0.5, acos(clamp(direction.y, -1.0, 1.0)) / REGLOW_PI);
}

fn environment_strip(uv: vec2f, strip: f32) -> vec3f {
    let row = 1.0 / f32(textureDimensions(u_Environment).y);
    let top = 1.0 - exp2(-strip);
    let height = exp2(-min(strip + 1.0, 5.0));
    let v = top + 0.5 * row + uv.y * (height - row);
    return textureSampleLevel(u_Environment, u_Environment_sampler, vec2f(uv.x, v), 0.0).rgb;
}

// The light that comes from a direction, as a mirror of this roughness shows it.
fn environment_radiance(direction: vec3f, roughness: f32) -> vec3f {
    let uv = panorama_uv(direction);
    let level = 4.0 * roughness * (2.0 - roughness);
    let sharper = min(floor(level), 3.0);
    return mix(environment_strip(uv, sharper), environment_strip(uv, sharper + 1.0), level - sharper);
}

// The light that a white matte surface with this normal gives back.
fn environment_diffuse(normal: vec3f) -> vec3f {
    return environment_strip(panorama_uv(normal), 5.0);
}

// What a surface of this normal and roughness mirrors of the environment.
fn environment_reflection(normal: vec3f, to_eye: vec3f, roughness: f32) -> vec3f {
    // A rough surface reflects mostly from near its normal.
    let direction = normalize(mix(reflect(-to_eye, normal), normal, roughness * roughness) + 1e-6);
    return environment_radiance(direction, roughness);
}

fn environment_light(surface: Surface, to_eye: vec3f) -> vec3f {
    let mirrored = specular_albedo(surface, saturate(dot(surface.normal, to_eye)));
    let specular = environment_reflection(surface.normal, to_eye, surface.roughness);
    return mix(surface.diffuse * environment_diffuse(surface.normal), specular, mirrored) * surface.occlusion;
}
