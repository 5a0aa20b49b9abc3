// One image, as large as fits the window. A checkerboard shows through its transparent parts.

@group(0) @binding(0) var<uniform> u_resolution: vec2f;
@group(0) @binding(1) var u_tex0: texture_2d<f32>;
@group(0) @binding(2) var u_tex0_sampler: sampler;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(u_tex0));
    let zoom = min(u_resolution.x / size.x, u_resolution.y / size.y);
    let uv = (pixel.xy - 0.5 * u_resolution) / (zoom * size) + 0.5;
    // An enlarged image shows its texels as squares.
    let centre = (floor(uv * size) + 0.5) / size;
    let texel = textureSampleLevel(u_tex0, u_tex0_sampler, select(uv, centre, zoom >= 1.0), max(0.0, -log2(zoom)));
    let square = vec2u(pixel.xy / 8.0);
    let board = vec3f(select(0.2, 0.3, (square.x + square.y) % 2u == 0u));
    let inside = all(uv >= vec2f(0.0)) && all(uv < vec2f(1.0));
    return vec4f(select(vec3f(0.0), mix(board, texel.rgb, texel.a), inside), 1.0);
}
