#define varying in
uniform bool u_LinearOutput;
vec4 linearToOutputTexel(vec4 linear) {
    vec3 c = max(linear.rgb, 0.0);
    vec3 encoded = mix(12.92 * c, 1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, c));
    return u_LinearOutput ? linear : vec4(encoded, linear.a);
}
