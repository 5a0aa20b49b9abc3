// The light of the scene. The sky, the floor and the orrery all include this, so an edit here changes all three.

#include <reglow/brdf.wgsl>
#include <reglow/camera.wgsl>

const ZENITH = vec3f(0.002, 0.004, 0.018);
const HAZE = vec3f(0.015, 0.035, 0.1);
const AFTERGLOW = vec3f(1.0, 0.24, 0.07);
const SUN_HEIGHT = 1.92;

@group(1) @binding(0) var<uniform> u_sunlight: vec3f;

// Below the horizon is the mirror image of what is above.
fn sky(direction: vec3f) -> vec3f {
    let height = abs(direction.y);
    let west = pow(0.5 + 0.5 * dot(direction.xz, vec2f(-0.6, -0.8)), 14.0);
    return mix(ZENITH, HAZE, exp(-8.0 * height)) + AFTERGLOW * exp(-36.0 * height) * (0.06 + 1.1 * west);
}

// What a surface reflects of the orrery's own sun.
fn sunlit(surface: Surface, to_eye: vec3f) -> vec3f {
    let offset = vec3f(0.0, SUN_HEIGHT, 0.0) - surface.position;
    return u_sunlight * 7.0 / dot(offset, offset) * reflected_light(surface, to_eye, normalize(offset));
}
