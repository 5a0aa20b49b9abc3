#include "particle.wgsl"

@group(0) @binding(0) var<storage, read_write> particles: array<Particle>;

const STEP = 1.0 / 60.0;

fn flow(p: vec3f) -> vec3f {
    let up = p.y + 0.7;
    let lift = 0.6 + 0.95 * up - up * up * up / 3.0 - dot(p.xz, p.xz) * (1.0 + 0.25 * up) + 0.1 * up * p.x * p.x * p.x;
    return vec3f(p.y * p.x - 3.5 * p.z, lift, 3.5 * p.x + p.y * p.z);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var particle = particles[id.x];
    if particle.life <= 0.0 {
        // Multiples of irrational numbers spread evenly.
        let spread = fract(f32(id.x) * vec4f(0.8566749, 0.7338919, 0.6287067, 0.5385973));
        particle = Particle((spread.xyz - 0.5) * vec3f(1.6, 0.6, 1.6), 4.0 + 20.0 * spread.w);
    }
    let halfway = particle.position + 0.5 * STEP * flow(particle.position);
    particles[id.x] = Particle(particle.position + STEP * flow(halfway), particle.life - STEP);
}
