#include "shapes.wgsl"

// Reglow sets these two by their names.
@group(0) @binding(0) var<uniform> u_resolution: vec2f;
@group(0) @binding(1) var<uniform> u_time: f32;

fn scene(point: vec3f) -> f32 {
    let spun = turn(point.xz, 0.4 * u_time + 0.6);
    let p = vec3f(spun.x, turn(vec2f(point.y, spun.y), 0.5));
    let rings = blend(ring(p, 1.0, 0.11), ring(p.yxz, 1.0, 0.11), 0.25);
    let ball = length(p) - 0.5 - 0.04 * sin(9.0 * p.y + 2.0 * u_time);
    return blend(rings, ball, 0.3);
}

fn normal_at(p: vec3f) -> vec3f {
    let e = vec2f(0.002, 0.0);
    return normalize(vec3f(scene(p + e.xyy), scene(p + e.yxy), scene(p + e.yyx)) - scene(p));
}

@fragment
fn fragment(@location(0) uv: vec2f) -> @location(0) vec4f {
    let pixel = (uv - 0.5) * vec2f(u_resolution.x / u_resolution.y, -1.0);
    let ray = normalize(vec3f(pixel, -1.3));
    var color = mix(vec3f(0.13, 0.12, 0.25), vec3f(0.02, 0.02, 0.05), saturate(1.3 * length(pixel)));

    var p = vec3f(0.0, 0.0, 3.8);
    for (var step = 0; step < 64 && p.z > -2.0; step++) {
        let gap = scene(p);
        if gap < 0.002 {
            let normal = normal_at(p);
            let light = normalize(vec3f(-0.5, 0.8, 0.6));
            let film = 0.55 + 0.45 * cos(5.0 * dot(normal, ray) + 2.5 * length(p) + vec3f(0.0, 1.4, 2.8));
            let shine = pow(saturate(dot(reflect(ray, normal), light)), 40.0);
            color = film * (0.35 + 0.75 * saturate(dot(normal, light))) + 0.6 * shine;
            break;
        }
        p += gap * ray;
    }
    return vec4f(color, 1.0);
}
