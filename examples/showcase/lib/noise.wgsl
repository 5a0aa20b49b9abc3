// A number in 0…1 for each point of a whole-numbered grid.
fn hash(cell: vec3f) -> f32 {
    let bits = bitcast<vec3u>(vec3i(cell)) * vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu);
    let mixed = bits.x ^ bits.y ^ bits.z;
    return f32(((mixed ^ (mixed >> 15u)) * 0x2c1b3c6du) >> 8u) / 16777216.0;
}

fn noise(point: vec2f) -> f32 {
    let cell = vec3f(floor(point), 0.0);
    let blend = smoothstep(vec2f(0.0), vec2f(1.0), fract(point));
    let below = mix(hash(cell), hash(cell + vec3f(1, 0, 0)), blend.x);
    let above = mix(hash(cell + vec3f(0, 1, 0)), hash(cell + vec3f(1, 1, 0)), blend.x);
    return mix(below, above, blend.y);
}
