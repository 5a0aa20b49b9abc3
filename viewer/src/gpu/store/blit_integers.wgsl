// Copies integers between textures of one size. `Source` and `Texel` are declared by the code that loads this.
@group(0) @binding(0) var source: Source;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) flip: u32,
}

// Instance 1 turns the picture upside down.
@vertex fn corner(@builtin(vertex_index) index: u32, @builtin(instance_index) flip: u32) -> Corner {
    return Corner(vec4f(vec2f(vec2u(index & 1, index >> 1)) * 4.0 - 1.0, 0.0, 1.0), flip);
}

@fragment fn copy_integers(in: Corner) -> @location(0) Texel {
    let at = vec2u(in.position.xy);
    return textureLoad(source, vec2u(at.x, select(at.y, textureDimensions(source).y - 1 - at.y, in.flip == 1)), 0);
}
