// A function comes first, so that a brace which the shader leaves open is a syntax error here.
void reglow_draw() { reglow_at = gl_FragCoord.xy; CALL; }
#undef out
#if __VERSION__ >= 130
out vec4 reglow_output;
void main() { reglow_draw(); reglow_output = reglow_color; }
#else
void main() { reglow_draw(); gl_FragColor = reglow_color; }
#endif
