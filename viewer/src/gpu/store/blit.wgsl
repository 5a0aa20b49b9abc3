// `Source` is declared by the code that loads this.
@group(0) @binding(0) var source: Source;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

// Instance 1 turns the picture upside down.
@vertex fn corner(@builtin(vertex_index) index: u32, @builtin(instance_index) flip: u32) -> Corner {
    let uv = vec2f(f32(index & 1), f32(index >> 1)) * 2.0;
    return Corner(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), vec2f(uv.x, select(uv.y, 1.0 - uv.y, flip == 1)));
}

fn texel(at: vec2f) -> vec4f {
    return textureLoad(source, clamp(vec2i(at), vec2i(0), vec2i(textureDimensions(source)) - 1), 0);
}

fn place(uv: vec2f) -> vec2f {
    return uv * vec2f(textureDimensions(source));
}

@fragment fn nearest(in: Corner) -> @location(0) vec4f {
    return texel(place(in.uv));
}

@fragment fn depth(in: Corner) -> @builtin(frag_depth) f32 {
    return texel(place(in.uv)).r;
}

// By hand, since not every format can be filtered.
@fragment fn bilinear(in: Corner) -> @location(0) vec4f {
    let at = place(in.uv) - 0.5;
    let low = floor(at);
    let part = at - low;
    let top = mix(texel(low), texel(low + vec2f(1, 0)), part.x);
    return mix(top, mix(texel(low + vec2f(0, 1)), texel(low + 1.0), part.x), part.y);
}
