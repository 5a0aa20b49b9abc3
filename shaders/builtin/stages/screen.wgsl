// One triangle that covers the target. Varyings have four components, of which a fragment stage takes what it likes.

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) v_texcoord: vec4f,
    @location(1) v_position: vec4f,
    @location(2) v_normal: vec4f,
    @location(3) v_tangent: vec4f,
    @location(4) v_color: vec4f,
}

@vertex
fn screen(@builtin(vertex_index) index: u32) -> Corner {
    let from_bottom = vec2f(vec2u(index & 1u, index >> 1u)) * 2.0;
    let position = vec4f(from_bottom * 2.0 - 1.0, 0.0, 1.0);
#ifdef GLSL_FRAGMENT
    // OpenGL's depth range has z = 0 in the middle.
    let clip = vec4f(position.xy, 0.5, 1.0);
    let uv = from_bottom;
#else
    let clip = position;
    let uv = vec2f(from_bottom.x, 1.0 - from_bottom.y);
#endif
    return Corner(clip, vec4f(uv, 0, 1), position, vec4f(0, 0, 1, 0), vec4f(1, 0, 0, 1), vec4f(1));
}
