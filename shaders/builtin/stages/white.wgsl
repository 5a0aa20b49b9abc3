// For a vertex stage that comes alone, as one that draws a shadow map does.

@fragment
fn white() -> @location(0) vec4f {
    return vec4f(1);
}
