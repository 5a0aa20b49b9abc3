// A number in 0…1 for each point of a whole-numbered grid.
fn hash(cell: vec3f) -> f32 {
    let bits = bitcast<vec3u>(vec3i(cell)) * vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu);
    let mixed = bits.x ^ bits.y ^ bits.z;
    return f32(((mixed ^ (mixed >> 15u)) * 0x2c1b3c6du) >> 8u) / 16777216.0;
}

fn noise(point: vec3f) -> f32 {
    let cell = floor(point);
    let blend = smoothstep(vec3f(0.0), vec3f(1.0), point - cell);
    var sum = 0.0;
    for (var index = 0u; index < 8u; index++) {
        let corner = vec3f((vec3u(index) >> vec3u(0u, 1u, 2u)) & vec3u(1u));
        let weight = mix(1.0 - blend, blend, corner);
        sum += hash(cell + corner) * weight.x * weight.y * weight.z;
    }
    return sum;
}
