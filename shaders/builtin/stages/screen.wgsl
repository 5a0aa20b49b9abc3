// One triangle that covers the target.

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) v_texcoord: vec2f,
    @location(1) v_position: vec4f,
    @location(2) v_normal: vec3f,
    @location(3) v_tangent: vec4f,
    @location(4) v_color: vec4f,
}

@vertex
fn screen(@builtin(vertex_index) index: u32) -> Corner {
    let from_bottom = vec2f(vec2u(index & 1u, index >> 1u)) * 2.0;
    let clip = vec4f(from_bottom * 2.0 - 1.0, 0.0, 1.0);
#ifdef REGLOW_GLSL
    // OpenGL puts a quad at z = 0 half way into the depth range.
    return Corner(vec4f(clip.xy, 0.5, 1.0), from_bottom, clip, vec3f(0, 0, 1), vec4f(1, 0, 0, 1), vec4f(1));
#else
    return Corner(clip, vec2f(from_bottom.x, 1.0 - from_bottom.y), clip, vec3f(0, 0, 1), vec4f(1, 0, 0, 1), vec4f(1));
#endif
}
