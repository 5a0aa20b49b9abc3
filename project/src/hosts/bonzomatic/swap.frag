#version 430
// Before each frame, what the last one wrote to computeTex moves to computeTexBack, and computeTex is emptied.
buffer ReglowCompute { uint reglow_texels[]; };
uniform vec2 u_resolution;
out vec4 color;

void main() {
    int first = (int(gl_FragCoord.y) * int(u_resolution.x) + int(gl_FragCoord.x)) * 6;
    for (int index = first; index < first + 3; index++) {
        reglow_texels[index + 3] = reglow_texels[index];
        reglow_texels[index] = 0u;
    }
    color = vec4(0);
}
