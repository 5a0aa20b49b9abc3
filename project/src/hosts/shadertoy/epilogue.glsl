#undef out
#if __VERSION__ >= 130
out vec4 reglow_output;
void main() { reglow_at = gl_FragCoord.xy; CALL; reglow_output = reglow_color; }
#else
void main() { reglow_at = gl_FragCoord.xy; CALL; gl_FragColor = reglow_color; }
#endif
