// Adds the glow, darkens the corners, and fits the light into what a screen can show.

@group(0) @binding(0) var u_scene: texture_2d<f32>;
@group(0) @binding(1) var u_scene_sampler: sampler;
@group(0) @binding(2) var u_glow: texture_2d<f32>;
@group(0) @binding(3) var u_glow_sampler: sampler;
@group(0) @binding(4) var<uniform> u_exposure: f32;
@group(0) @binding(5) var<uniform> u_bloom: f32;

@fragment
fn fragment(@location(0) uv: vec2f) -> @location(0) vec4f {
    let light = textureSample(u_scene, u_scene_sampler, uv).rgb + u_bloom * textureSample(u_glow, u_glow_sampler, uv).rgb;
    let vignette = 1.0 - 1.2 * dot(uv - 0.5, uv - 0.5);
    return vec4f(1.0 - exp(-1.5 * u_exposure * vignette * light), 1.0);
}
