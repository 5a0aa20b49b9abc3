// Sets gl_Position and isf_FragNormCoord for this corner of the picture.
void isf_vertShaderInit() {
    v_texcoord = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4(2.0 * v_texcoord - 1.0, 0.0, 1.0);
}
// The name of isf_vertShaderInit in ISF 1.
#define vv_vertShaderInit isf_vertShaderInit
