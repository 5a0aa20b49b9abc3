// One direction of a Gaussian blur. It needs no uniforms.

// Thirteen samples, `spacing` texels apart. A pass along X and then one along Y blur a picture evenly.
fn gaussian_blur(picture: texture_2d<f32>, filtering: sampler, uv: vec2f, spacing: vec2f) -> vec4f {
    let stride = spacing / vec2f(textureDimensions(picture));
    var sum = vec4f(0.0);
    var total = 0.0;
    for (var offset = -6.0; offset <= 6.0; offset += 1.0) {
        let weight = exp(-offset * offset / 12.0);
        sum += weight * textureSampleLevel(picture, filtering, uv + stride * offset, 0.0);
        total += weight;
    }
    return sum / total;
}
