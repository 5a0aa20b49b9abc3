#version 300 es
// Plain OpenGL GLSL, drawn in the same pass as the WGSL around it.
precision highp float;

uniform float u_time;
uniform float u_brightness;
uniform vec3 u_sunlight;
uniform vec3 u_CameraWorldPosition;

in vec4 v_position;
in vec3 v_normal;
out vec4 color;

void main() {
    vec3 normal = normalize(v_normal);

    // Folding space with sines, ever finer, makes it boil.
    vec3 point = normal * 6.0;
    for (float scale = 1.0; scale < 7.0; scale *= 1.55) {
        point += 0.8 * sin(point.yzx * scale + u_time * 0.5) / scale;
    }
    float heat = 0.5 + dot(sin(point * 1.5), vec3(1.0)) / 6.0;

    float rim = pow(1.0 - abs(dot(normal, normalize(u_CameraWorldPosition - v_position.xyz))), 3.0);
    color = vec4(u_sunlight * u_brightness * (0.03 + pow(heat, 4.0) + 0.9 * rim), 1.0);
}
