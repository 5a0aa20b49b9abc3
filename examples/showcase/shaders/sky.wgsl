#include "../lib/dusk.wgsl"
#include "../lib/noise.wgsl"

@group(0) @binding(0) var<uniform> u_time: f32;

fn stars(direction: vec3f) -> f32 {
    let point = direction * 170.0;
    let luck = hash(floor(point));
    let twinkle = 0.75 + 0.25 * sin(u_time * 2.0 + luck * 900.0);
    return pow(luck, 40.0) * twinkle * (1.0 - smoothstep(0.0, 0.22, length(fract(point) - 0.5)));
}

fn aurora(direction: vec3f) -> vec3f {
    let around = normalize(direction.xz + 1e-6);
    let hem = 0.07 + 0.13 * noise(around * 6.0 + u_time * 0.05);
    let rays = noise(around * 70.0 + u_time * 0.3);
    let above = direction.y - hem;
    let curtain = smoothstep(-0.008, 0.014, above) * exp(-(30.0 - 16.0 * rays) * max(above, 0.0)) * (0.6 + 0.4 * rays);
    return curtain * mix(vec3f(0.005, 0.26, 0.12), vec3f(0.16, 0.02, 0.34), saturate(above * 10.0));
}

// 1 on the far hills, and 0 in the sky above them.
fn hills(direction: vec3f) -> f32 {
    let around = normalize(direction.xz + 1e-6);
    let ridge = 0.036 * noise(around * 11.0 + 3.0) + 0.007 * noise(around * 55.0) - 0.004;
    return 1.0 - smoothstep(0.0, 0.001, direction.y - ridge);
}

@fragment
fn fragment(@location(1) v_position: vec4f) -> @location(0) vec4f {
    let seen = -direction_to_camera(v_position.xyz);
    let direction = vec3f(seen.x, abs(seen.y), seen.z);
    let above = sky(direction) + aurora(direction) + 2.0 * stars(direction) * saturate(8.0 * direction.y);
    return vec4f(mix(above, 0.25 * HAZE + 0.04 * above, hills(direction)), 1.0);
}
