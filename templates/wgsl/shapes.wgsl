// The distance to a ring around the Y axis.
fn ring(p: vec3f, radius: f32, thickness: f32) -> f32 {
    return length(vec2f(length(p.xz) - radius, p.y)) - thickness;
}

// The nearer of two distances, with the crease between them filled.
fn blend(a: f32, b: f32, width: f32) -> f32 {
    let share = saturate(0.5 + 0.5 * (b - a) / width);
    return mix(b, a, share) - width * share * (1.0 - share);
}

fn turn(p: vec2f, angle: f32) -> vec2f {
    return cos(angle) * p + sin(angle) * vec2f(-p.y, p.x);
}
