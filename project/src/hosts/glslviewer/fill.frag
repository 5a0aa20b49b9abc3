#version 330
// A pyramid's default algorithm: it fills the transparent parts of a picture smoothly from the colours around them.
uniform sampler2D u_pyramidTex0, u_pyramidTex1;
uniform bool u_pyramidUpscaling;
in vec2 v_texcoord;
out vec4 color;

// The average of the texels around this pixel, each weighted by its alpha and by how near it is.
vec4 blurred(sampler2D level) {
    ivec2 size = textureSize(level, 0);
    vec2 centre = v_texcoord * vec2(size) - 0.5;
    vec4 sum = vec4(0);
    for (int tap = 0; tap < 16; tap++) {
        ivec2 at = ivec2(floor(centre)) + ivec2(tap % 4, tap / 4) - 1;
        vec2 nearness = (2.0 - abs(vec2(at) - centre)) / 4.0;
        vec4 texel = texelFetch(level, clamp(at, ivec2(0), size - 1), 0);
        sum += vec4(texel.rgb, 1) * texel.a * nearness.x * nearness.y;
    }
    return sum.a > 0.0 ? vec4(sum.rgb / sum.a, sum.a) : sum;
}

void main() {
    vec4 own = textureLod(u_pyramidTex0, v_texcoord, 0.0);
    if (u_pyramidUpscaling) {
        color = vec4(mix(blurred(u_pyramidTex1).rgb, own.rgb, clamp(own.a, 0.0, 1.0)), 1);
    } else {
        color = blurred(u_pyramidTex0);
        color.a = min(2.0 * color.a, 1.0);
    }
}
