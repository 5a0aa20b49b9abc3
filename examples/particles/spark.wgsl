#include "particle.wgsl"

@group(0) @binding(0) var<storage> particles: array<Particle>;
@group(0) @binding(1) var<uniform> u_VMatrix: mat4x4f;
@group(0) @binding(2) var<uniform> u_PMatrix: mat4x4f;

struct Spark {
    @builtin(position) clip: vec4f,
    @location(0) corner: vec2f,
    @location(1) color: vec3f,
}

// Each instance is a small square that faces the camera.
@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Spark {
    var corners = array(vec2f(-1, -1), vec2f(1, -1), vec2f(1, 1), vec2f(-1, -1), vec2f(1, 1), vec2f(-1, 1));
    let particle = particles[instance];
    let view = u_VMatrix * vec4f(particle.position, 1.0) + vec4f(0.018 * corners[index], 0.0, 0.0);
    let color = mix(vec3f(0.05, 0.25, 1.0), vec3f(1.0, 0.3, 0.05), smoothstep(-0.8, 1.0, particle.position.y));
    return Spark(u_PMatrix * view, corners[index], color * saturate(particle.life));
}

@fragment
fn fragment(spark: Spark) -> @location(0) vec4f {
    return vec4f(0.55 * spark.color * saturate(1.0 - length(spark.corner)), 1.0);
}
