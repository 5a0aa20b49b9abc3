#version 330
// Row 0 of `spectrum` runs from 0 to 11 kHz, and row 1 is the wave.
uniform sampler2D spectrum;
uniform vec2 u_resolution;
uniform float u_time;
uniform float glow;
uniform float spin;
out vec4 color;

const float PI = 3.14159265;
const float BARS = 36.0;

float level(float hertz) {
    return texture(spectrum, vec2(hertz / 11025.0 + 0.5 / 512.0, 0.25)).r;
}

vec3 palette(float along) {
    return 0.55 + 0.45 * cos(2.0 * PI * (0.55 * along + vec3(0.0, 0.72, 0.5)));
}

void main() {
    vec2 at = (2.0 * gl_FragCoord.xy - u_resolution) / u_resolution.y;
    float radius = length(at), pixel = 2.0 / u_resolution.y;
    // From 0 to 1 down either side of the circle.
    float along = abs(mod(atan(at.x, at.y) / PI + spin * u_time + 1.0, 2.0) - 1.0);
    float bass = smoothstep(0.75, 1.0, level(50.0));
    float rim = 0.36 + 0.05 * bass;

    // The bars are spaced by pitch, over seven octaves.
    float bar = (floor(along * BARS) + 0.5) / BARS;
    float tip = rim + 0.03 + 0.5 * pow(level(60.0 * exp2(7.0 * bar)), 2.0);
    float aside = abs(along - bar) * PI * radius;
    float edge = length(vec2(aside, radius - clamp(radius, rim + 0.03, tip))) - 0.009;
    vec3 light = palette(bar) * (smoothstep(pixel, -pixel, edge) + glow * 0.25 * exp(-40.0 * max(edge, 0.0)));

    float wave = texture(spectrum, vec2(along, 0.75)).r - 0.5;
    light += vec3(0.75, 0.9, 1.0) * glow * 0.004 / (0.002 + abs(radius - rim + 0.09 - 0.16 * wave));
    light += vec3(0.35, 0.08, 0.3) * (0.25 + glow * bass) * exp(-2.0 * radius * radius);
    color = vec4(1.0 - exp(-1.6 * light), 1.0);
}
