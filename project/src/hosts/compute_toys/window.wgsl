#include <reglow/output.wgsl>

var picture_sampler: sampler;

@fragment
fn show(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let uv = picture_uv(pixel.xy);
    let color = textureSampleLevel(picture, picture_sampler, uv, 0.0).rgb;
    return vec4f(output_color(select(vec3f(), color, all(uv == saturate(uv)))), 1.0);
}
