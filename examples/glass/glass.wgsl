#include <reglow/camera.wgsl>
#include <reglow/environment.wgsl>
#include <reglow/mesh.wgsl>

@group(0) @binding(0) var u_behind: texture_2d<f32>;
@group(0) @binding(1) var u_behind_sampler: sampler;
@group(0) @binding(2) var<uniform> u_VPMatrix: mat4x4f;
@group(0) @binding(3) var<uniform> u_index: f32;
@group(0) @binding(4) var<uniform> u_radius: f32;

// How far past the ball a ray is taken to meet what is behind it.
const REACH = 3.0;

// What a ray sees after it has entered the ball and left it again.
fn through(position: vec3f, normal: vec3f, ray: vec3f, index: f32) -> vec3f {
    let inside = refract(ray, normal, 1.0 / index);
    let exit_normal = reflect(normal, inside);
    let exit = position + u_radius * (exit_normal - normal);
    let clip = u_VPMatrix * vec4f(exit + REACH * refract(inside, -exit_normal, index), 1.0);
    return textureSampleLevel(u_behind, u_behind_sampler, 0.5 + vec2f(0.5, -0.5) * clip.xy / clip.w, 0.0).rgb;
}

@fragment
fn fragment(mesh: MeshFragment) -> @location(0) vec4f {
    let position = mesh.v_position.xyz;
    let normal = normalize(mesh.v_normal);
    let ray = -direction_to_camera(position);

    // Blue bends more than red, which leaves coloured fringes.
    let passed = vec3f(
        through(position, normal, ray, u_index).r,
        through(position, normal, ray, u_index + 0.008).g,
        through(position, normal, ray, u_index + 0.016).b,
    );
    let mirrored = environment_radiance(reflect(ray, normal), 0.03);
    return vec4f(mix(passed, mirrored, fresnel_schlick(vec3f(0.05), saturate(-dot(ray, normal)))), 1.0);
}
