// The face of the cube that is being drawn: +X, -X, +Y, -Y, +Z or -Z.
uniform int u_CubeFace;
vec3 reglow_direction() {
    vec2 at = 2.0 * gl_FragCoord.xy / iResolution.xy - 1.0;
    float side = u_CubeFace % 2 == 0 ? 1.0 : -1.0;
    return normalize(
        u_CubeFace < 2 ? vec3(side, -at.y, -side * at.x) :
        u_CubeFace < 4 ? vec3(at.x, side, side * at.y) : vec3(side * at.x, -at.y, side));
}
