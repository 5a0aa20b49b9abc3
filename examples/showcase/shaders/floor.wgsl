// Polished stone with a brass inlay. Its alpha lets the mirrored scene show through.

#include "../lib/dusk.wgsl"

@group(0) @binding(0) var u_inlay: texture_2d<f32>;
@group(0) @binding(1) var u_inlay_sampler: sampler;
@group(0) @binding(2) var<uniform> u_radius: f32;
@group(0) @binding(3) var<uniform> u_stone: vec3f;

@fragment
fn fragment(@location(1) v_position: vec4f) -> @location(0) vec4f {
    let position = v_position.xyz;
    let from_stand = length(position.xz);
    let uv = 0.5 + 0.5 * position.xz / u_radius;
    let inlay = textureSample(u_inlay, u_inlay_sampler, uv).r * step(from_stand, u_radius);
    let surface = make_surface(position, vec3f(0, 1, 0), mix(u_stone, vec3f(0.95, 0.7, 0.36), inlay), 0.3 * inlay, 0.7);
    let to_eye = direction_to_camera(position);

    let shadow = mix(0.25, 1.0, smoothstep(0.55, 1.0, from_stand));
    let light = (3.5 * sunlit(surface, to_eye) + surface.diffuse * HAZE) * shadow;
    let mirrored = fresnel_schlick(vec3f(0.15), abs(to_eye.y)).x * (1.0 - inlay);
    return vec4f(light, (1.0 - mirrored) * (1.0 - smoothstep(12.0, 40.0, from_stand)));
}
