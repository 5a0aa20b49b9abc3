void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec3 light = texture(iChannel0, fragCoord / iResolution.xy).rgb;
    fragColor = vec4(pow(1.0 - exp(-light), vec3(0.8)), 1.0);
}
