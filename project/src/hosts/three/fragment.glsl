#define varying in
uniform bool u_LinearOutput;
vec4 reglow_to_srgb(vec4 linear) {
    vec3 c = max(linear.rgb, 0.0);
    return vec4(mix(12.92 * c, 1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, c)), linear.a);
}
vec4 reglow_from_srgb(vec4 encoded) {
    vec3 c = max(encoded.rgb, 0.0);
    return vec4(mix(c / 12.92, pow((c + 0.055) / 1.055, vec3(2.4)), step(0.04045, c)), encoded.a);
}
vec4 linearToOutputTexel(vec4 linear) { return u_LinearOutput ? linear : reglow_to_srgb(linear); }
