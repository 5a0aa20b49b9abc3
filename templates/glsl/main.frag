#version 330
#include "noise.glsl"

// Reglow sets these two.
uniform vec2 u_resolution;
uniform float u_time;

// The panel has a control for each of your own.
uniform vec3 u_glow_color = vec3(1.0, 0.55, 0.25);
uniform float u_haze = 0.75; // 0..1

out vec4 color;

void main() {
    vec2 p = (gl_FragCoord.xy - 0.5 * u_resolution) / u_resolution.y;

    float from_sun = length(p - vec2(0.2, 0.16));
    vec3 sky = mix(vec3(0.12, 0.1, 0.32), u_glow_color, smoothstep(0.65, -0.05, p.y));
    sky += u_glow_color * 0.35 * exp(-5.0 * from_sun);
    vec3 picture = mix(sky, vec3(1.0, 0.95, 0.8), smoothstep(0.073, 0.07, from_sun));

    // Ranges of hills, from the farthest to the nearest.
    for (float near = 0.0; near <= 1.0; near += 0.2) {
        float along = p.x * (3.5 - 2.0 * near) + u_time * (0.02 + 0.15 * near);
        float height = 0.3 * ridges(vec2(along, 40.0 * near)) - 0.45 * near - 0.05;
        float mist = u_haze * (1.0 - near) * (0.8 + 1.5 * min(height - p.y, 0.2));
        vec3 hill = mix(vec3(0.05, 0.03, 0.12), u_glow_color * vec3(0.95, 0.8, 1.4), mist);
        picture = mix(picture, hill, clamp((height - p.y) * u_resolution.y, 0.0, 1.0));
    }
    color = vec4(picture, 1.0);
}
