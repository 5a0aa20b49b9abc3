// Makes one slice of a volume's mip level from the level before. `Source` is declared by the code that loads this.
@group(0) @binding(0) var source: Source;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) slice: u32,
}

@vertex fn corner(@builtin(vertex_index) index: u32, @builtin(instance_index) slice: u32) -> Corner {
    return Corner(vec4f(vec2f(f32(index & 1), f32(index >> 1)) * 4.0 - 1.0, 0.0, 1.0), slice);
}

@fragment fn halve(in: Corner) -> @location(0) vec4f {
    let first = 2 * vec3u(vec2u(in.position.xy), in.slice);
    var sum = vec4f();
    for (var corner = 0u; corner < 8; corner++) {
        let at = first + vec3u(corner & 1, (corner >> 1) & 1, corner >> 2);
        sum += textureLoad(source, min(at, textureDimensions(source) - 1), 0);
    }
    return sum / 8.0;
}
