#version 330
uniform sampler2D shown;
in vec2 v_texcoord;
out vec4 color;

void main() {
    color = texture(shown, v_texcoord);
}
