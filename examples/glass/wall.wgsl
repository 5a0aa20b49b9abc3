// Dots, warm above and cool below.
@fragment
fn fragment(@location(1) v_position: vec4f) -> @location(0) vec4f {
    let paint = mix(vec3f(0.02, 0.25, 0.8), vec3f(0.95, 0.25, 0.04), smoothstep(-1.0, 1.0, v_position.y));
    let spot = 1.0 - smoothstep(0.2, 0.24, length(fract(2.0 * v_position.xy) - 0.5));
    return vec4f(paint * mix(0.45, 1.0, spot) + 0.3 * spot, 1.0);
}
