#include "../lib/dusk.wgsl"
#include "../lib/noise.wgsl"

@group(0) @binding(0) var<uniform> u_time: f32;

fn stars(direction: vec3f) -> f32 {
    let point = direction * 90.0;
    let luck = hash(floor(point));
    let twinkle = 0.75 + 0.25 * sin(u_time * 2.0 + luck * 900.0);
    return pow(luck, 40.0) * twinkle * (1.0 - smoothstep(0.0, 0.22, length(fract(point) - 0.5)));
}

fn aurora(direction: vec3f) -> vec3f {
    let around = normalize(direction.xz + 1e-6);
    let hem = 0.04 + 0.2 * noise(vec3f(around * 3.5, u_time * 0.05));
    let rays = noise(vec3f(around * 45.0, u_time * 0.3));
    let above = direction.y - hem;
    let curtain = smoothstep(-0.015, 0.02, above) * exp(-(16.0 - 7.0 * rays) * max(above, 0.0)) * (0.6 + 0.4 * rays);
    return curtain * mix(vec3f(0.02, 0.42, 0.24), vec3f(0.3, 0.06, 0.5), saturate(above * 7.0));
}

@fragment
fn fragment(@location(1) v_position: vec4f) -> @location(0) vec4f {
    let seen = -direction_to_camera(v_position.xyz);
    let direction = vec3f(seen.x, abs(seen.y), seen.z);
    return vec4f(sky(direction) + aurora(direction) + 3.0 * stars(direction) * saturate(8.0 * direction.y), 1.0);
}
