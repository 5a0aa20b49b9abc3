#version 330
uniform sampler2D u_dish;
in vec2 v_texcoord;
out vec4 color;

void main() {
    float amount = texture(u_dish, v_texcoord).y;
    float slope = amount - textureOffset(u_dish, v_texcoord, ivec2(-1, 1)).y;
    vec3 paint = mix(vec3(0.03, 0.1, 0.2), vec3(1.0, 0.55, 0.4), smoothstep(0.08, 0.3, amount));
    color = vec4(paint * (1.0 + 3.0 * slope), 1.0);
}
