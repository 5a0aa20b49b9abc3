#version 330
uniform sampler2D source;
uniform ivec2 from;
uniform ivec2 to;
uniform ivec2 size;
out vec4 color;

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy) - to;
    if (any(lessThan(at, ivec2(0))) || any(greaterThanEqual(at, size))) discard;
    color = texelFetch(source, from + at, 0);
}
