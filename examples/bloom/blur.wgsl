#include <reglow/blur.wgsl>

@group(0) @binding(0) var u_source: texture_2d<f32>;
@group(0) @binding(1) var u_source_sampler: sampler;
@group(0) @binding(2) var<uniform> u_spacing: vec2f;

@fragment
fn fragment(@location(0) uv: vec2f) -> @location(0) vec4f {
    return gaussian_blur(u_source, u_source_sampler, uv, u_spacing);
}
