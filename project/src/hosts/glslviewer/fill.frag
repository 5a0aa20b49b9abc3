#version 330
// A pyramid's default algorithm: it fills the transparent parts of a picture smoothly from the colours around them.
uniform sampler2D u_pyramidTex0, u_pyramidTex1;
uniform bool u_pyramidUpscaling;
in vec2 v_texcoord;
out vec4 color;

// The average of the texels around this pixel, each weighted by its alpha.
vec4 blurred(sampler2D level) {
    vec4 sum = vec4(0);
    for (int tap = 0; tap < 9; tap++) {
        vec2 offset = vec2(tap % 3, tap / 3) - 1.0;
        vec4 texel = textureLod(level, v_texcoord + offset / vec2(textureSize(level, 0)), 0.0);
        sum += vec4(texel.rgb, 1) * texel.a * exp2(-dot(offset, offset)) / 4.0;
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
