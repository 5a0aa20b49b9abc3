#version 330
uniform sampler2D u_scene;
uniform sampler2D u_glow;
uniform float u_strength;
in vec2 v_texcoord;
out vec4 color;

void main() {
    vec3 light = texture(u_scene, v_texcoord).rgb + u_strength * texture(u_glow, v_texcoord).rgb;
    color = vec4(1.0 - exp(-light), 1.0);
}
