// Sparks over the frame before, which drifts outwards and fades. Drag to move them.

const int SPARKS = 36;

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 centre = iMouse.z > 0.0 ? iMouse.xy : 0.5 * iResolution.xy;
    vec2 p = (fragCoord - centre) / iResolution.y;

    vec3 light = vec3(0.0);
    for (int i = 0; i < SPARKS; i++) {
        float share = float(i) / float(SPARKS);
        float angle = TAU * share + 0.3 * iTime;
        vec2 spark = (0.25 + 0.1 * sin(5.0 * TAU * share + 1.3 * iTime)) * vec2(cos(angle), sin(angle));
        light += rainbow(share + 0.05 * iTime) * 0.0002 / (dot(p - spark, p - spark) + 0.00003);
    }

    vec3 before = texture(iChannel0, mix(fragCoord, centre, 0.006) / iResolution.xy).rgb;
    fragColor = vec4(max(light, 0.96 * before), 1.0);
}
