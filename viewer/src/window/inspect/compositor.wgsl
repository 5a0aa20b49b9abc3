// `Source` is declared by the code that loads this.
@group(0) @binding(0) var source: Source;
@group(0) @binding(1) var<uniform> look: Parameters;

struct Parameters {
    // Where the source lies in the window, in pixels.
    corner: vec2f,
    texel_size: vec2f,
    // The texel that `probe` reads.
    texel: vec2u,
    // 0 for colour, then one for each of R, G, B and A.
    channel: u32,
    is_flipped: u32,
    is_linear: u32,
    is_depth: u32,
    fits_range: u32,
    marks_invalid: u32,
    has_grid: u32,
}

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) range: vec2f,
}

const INFINITY_BITS = 0x7f800000u;

// The range is taken from this many texels a side.
const GRID = 64u;

fn texel(at: vec2u) -> vec4f {
    let last = textureDimensions(source) - 1;
    let inside = min(at, last);
    return textureLoad(source, vec2u(inside.x, select(inside.y, last.y - inside.y, look.is_flipped == 1)), 0);
}

fn shown(at: vec2f) -> vec3f {
    let value = texel(vec2u(at));
    return select(vec3f(value[max(look.channel, 1) - 1]), value.rgb, look.channel == 0);
}

// By the bits, since a compiler may assume that no number is NaN.
fn magnitude_bits(value: vec3f) -> vec3u {
    return bitcast<vec3u>(value) & vec3u(0x7fffffff);
}

fn range() -> vec2f {
    var ends = vec2f(3e38, -3e38);
    for (var index = 0u; index < GRID * GRID * look.fits_range; index++) {
        let value = shown((vec2f(vec2u(index % GRID, index / GRID)) + 0.5) / f32(GRID) * vec2f(textureDimensions(source)));
        let is_background = look.is_depth == 1 && value.r == 1.0;
        if all(magnitude_bits(value) < vec3u(INFINITY_BITS)) && !is_background {
            ends = vec2f(min(ends.x, min(value.r, min(value.g, value.b))), max(ends.y, max(value.r, max(value.g, value.b))));
        }
    }
    return select(vec2f(0.0, 1.0), ends, ends.x < ends.y);
}

@vertex fn corner(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(f32(index & 1), f32(index >> 1)) * 2.0;
    return Corner(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), range());
}

@fragment fn show(in: Corner) -> @location(0) vec4f {
    let at = (in.position.xy - look.corner) / look.texel_size;
    if any(at < vec2f(0.0)) || any(at >= vec2f(textureDimensions(source))) {
        return vec4f(0.0, 0.0, 0.0, 1.0);
    }
    let value = shown(at);
    let is_nan = magnitude_bits(value) > vec3u(INFINITY_BITS);
    var color = saturate((select(value, vec3f(0.0), is_nan) - in.range.x) / (in.range.y - in.range.x));
    if look.is_linear == 1 && look.channel == 0 {
        color = select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3f(0.0031308));
    }
    if look.marks_invalid == 1 {
        color = vec3f(dot(color, vec3f(0.18, 0.35, 0.07)));
        color = select(color, vec3f(0.0, 1.0, 1.0), any(magnitude_bits(value) == vec3u(INFINITY_BITS)));
        color = select(color, vec3f(1.0, 0.0, 1.0), any(is_nan));
    }
    if look.has_grid == 1 && any(fract(at) * look.texel_size < vec2f(1.0)) {
        color = mix(color, vec3f(0.5), 0.3);
    }
    return vec4f(color, 1.0);
}

@fragment fn probe(in: Corner) -> @location(0) vec4u {
    return bitcast<vec4u>(texel(look.texel));
}
