#version 330
uniform vec2 u_resolution;
uniform float u_time;
out vec4 color;

// Three rings, twelve times as bright as white.
void main() {
    vec2 point = (2.0 * gl_FragCoord.xy - u_resolution) / u_resolution.y;
    color = vec4(0, 0, 0, 1);
    for (int ring = 0; ring < 3; ring++) {
        float angle = 0.4 * u_time + radians(120.0) * float(ring);
        float away = abs(distance(point, 0.3 * vec2(sin(angle), cos(angle))) - 0.42);
        vec3 tint = vec3(0.04);
        tint[ring] = 1.0;
        tint[(ring + 1) % 3] = 0.2;
        color.rgb += 12.0 * tint * (1.0 - smoothstep(0.008, 0.02, away));
    }
}
