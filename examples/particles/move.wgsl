#include "particle.wgsl"

@group(0) @binding(0) var<storage, read_write> particles: array<Particle>;

const STEP = 1.0 / 60.0;

fn flow(p: vec3f) -> vec3f {
    let up = p.y + 0.7;
    let lift = 0.6 + 0.95 * up - up * up * up / 3.0 - dot(p.xz, p.xz) * (1.0 + 0.25 * up) + 0.1 * up * p.x * p.x * p.x;
    return vec3f(p.y * p.x - 3.5 * p.z, lift, 3.5 * p.x + p.y * p.z);
}

fn advance(position: vec3f, seconds: f32) -> vec3f {
    return position + seconds * flow(position + 0.5 * seconds * flow(position));
}

fn random(seed: u32) -> vec4f {
    var bits = seed * vec4u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu, 0x9e3779b1u);
    bits = (bits ^ (bits >> vec4u(15u))) * 0x2c1b3c6du;
    return vec4f(bits >> vec4u(8u)) / 16777216.0;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var particle = particles[id.x];
    if particle.life <= 0.0 {
        let luck = random(id.x);
        particle = Particle((luck.xyz - 0.5) * vec3f(1.6, 0.6, 1.6), 4.0 + 20.0 * luck.w);
        // A head start, so that it is born on the attractor.
        for (var ahead = 0.0; ahead < particle.life; ahead += 0.04) {
            particle.position = advance(particle.position, 0.04);
        }
    }
    particles[id.x] = Particle(advance(particle.position, STEP), particle.life - STEP);
}
