#version 330
uniform sampler2D u_dish;
uniform float u_feed;
uniform float u_kill;
out vec4 next;

// Food is in X, and what eats it in Y.
vec2 cell(int x, int y) {
    ivec2 size = textureSize(u_dish, 0);
    return texelFetch(u_dish, (ivec2(gl_FragCoord.xy) + ivec2(x, y) + size) % size, 0).xy;
}

void main() {
    vec2 here = cell(0, 0);

    // A target starts as zeros, also after a restart or a resize: fill it with food, and sow it.
    if (here == vec2(0.0)) {
        vec2 plot = floor(gl_FragCoord.xy / 5.0);
        next = vec4(1.0, step(0.95, fract(dot(plot * plot.yx + plot, vec2(0.7549, 0.5698)))), 0.0, 1.0);
        return;
    }

    vec2 sides = cell(-1, 0) + cell(1, 0) + cell(0, -1) + cell(0, 1);
    vec2 corners = cell(-1, -1) + cell(1, -1) + cell(-1, 1) + cell(1, 1);
    vec2 spread = (0.2 * sides + 0.05 * corners - here) * vec2(1.0, 0.5);
    float eaten = here.x * here.y * here.y;
    vec2 change = vec2(u_feed * (1.0 - here.x) - eaten, eaten - (u_feed + u_kill) * here.y);
    next = vec4(clamp(here + spread + change, 0.0, 1.0), 0.0, 1.0);
}
