@group(0) @binding(0) var u_shadow: texture_depth_2d;
@group(0) @binding(1) var u_shadow_sampler: sampler_comparison;
@group(0) @binding(2) var<uniform> u_to_shadow: mat4x4f;
@group(0) @binding(3) var<uniform> u_sun: vec3f;
@group(0) @binding(4) var<uniform> u_color: vec3f;

// The share of nine nearby samples that the sun reaches.
fn sunlight(position: vec3f) -> f32 {
    let clip = u_to_shadow * vec4f(position, 1.0);
    let uv = 0.5 + vec2f(0.5, -0.5) * clip.xy / clip.w;
    var lit = 0.0;
    for (var index = 0; index < 9; index++) {
        let offset = vec2f(vec2i(index % 3, index / 3) - 1) / vec2f(textureDimensions(u_shadow));
        lit += textureSampleCompareLevel(u_shadow, u_shadow_sampler, uv + offset, clip.z / clip.w);
    }
    return lit / 9.0;
}

@fragment
fn fragment(@location(1) v_position: vec4f, @location(2) v_normal: vec3f) -> @location(0) vec4f {
    let normal = normalize(v_normal);
    // A step along the normal keeps a surface from shadowing itself.
    let direct = saturate(dot(normal, normalize(u_sun))) * sunlight(v_position.xyz + 0.03 * normal);
    let ambient = vec3f(0.14, 0.18, 0.26) * (0.75 + 0.25 * normal.y);
    return vec4f(u_color * (ambient + vec3f(1.1, 1.0, 0.85) * direct), 1.0);
}
