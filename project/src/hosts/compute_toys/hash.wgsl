// Four numbers between 0 and 1, each of which depends on every bit of the point.
fn reglow_hash(point: vec4f) -> vec4f {
    var state = bitcast<vec4u>(point + 0.0) + vec4u(1, 2, 3, 4);
    for (var turn = 0; turn < 3; turn++) {
        state = (state ^ (state >> vec4u(15))) * 0x9e3779b1u;
        state += state.yzwx ^ (state.zwxy >> vec4u(7));
    }
    return vec4f(state >> vec4u(8)) / 16777216.0;
}
