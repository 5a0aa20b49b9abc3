#extension GL_ARB_shader_storage_buffer_object : enable
// WebGPU has no atomics on images, so the three computeTex and the three computeTexBack are planes of one buffer.
buffer ReglowCompute { uint reglow_texels[]; };
uniform vec2 u_resolution;
const int reglow_computeTex[3] = int[](0, 1, 2);
const int reglow_computeTexBack[3] = int[](3, 4, 5);
bool reglow_is_inside(ivec2 at) { return all(lessThan(uvec2(at), uvec2(u_resolution))); }
int reglow_index(int plane, ivec2 at) { return (at.y * int(u_resolution.x) + at.x) * 6 + plane; }
uvec4 reglow_load(int plane, ivec2 at) {
    return reglow_is_inside(at) ? uvec4(reglow_texels[reglow_index(plane, at)], 0, 0, 1) : uvec4(0);
}
void reglow_store(int plane, ivec2 at, uvec4 value) {
    if (reglow_is_inside(at)) reglow_texels[reglow_index(plane, at)] = value.x;
}
uint reglow_compare_swap(int plane, ivec2 at, uint expected, uint value) {
    if (!reglow_is_inside(at)) return 0u;
    return atomicCompSwap(reglow_texels[reglow_index(plane, at)], expected, value);
}
#define REGLOW_ATOMIC(name, operation) uint name(int plane, ivec2 at, uint value) { \
    if (!reglow_is_inside(at)) return 0u; \
    return operation(reglow_texels[reglow_index(plane, at)], value); \
}
REGLOW_ATOMIC(reglow_add, atomicAdd)
REGLOW_ATOMIC(reglow_min, atomicMin)
REGLOW_ATOMIC(reglow_max, atomicMax)
REGLOW_ATOMIC(reglow_and, atomicAnd)
REGLOW_ATOMIC(reglow_or, atomicOr)
REGLOW_ATOMIC(reglow_xor, atomicXor)
REGLOW_ATOMIC(reglow_exchange, atomicExchange)
#define imageSize(image) ivec2(u_resolution)
#define imageLoad(image, at) reglow_load(reglow_##image, at)
#define imageStore(image, at, value) reglow_store(reglow_##image, at, value)
#define imageAtomicAdd(image, at, value) reglow_add(reglow_##image, at, value)
#define imageAtomicMin(image, at, value) reglow_min(reglow_##image, at, value)
#define imageAtomicMax(image, at, value) reglow_max(reglow_##image, at, value)
#define imageAtomicAnd(image, at, value) reglow_and(reglow_##image, at, value)
#define imageAtomicOr(image, at, value) reglow_or(reglow_##image, at, value)
#define imageAtomicXor(image, at, value) reglow_xor(reglow_##image, at, value)
#define imageAtomicExchange(image, at, value) reglow_exchange(reglow_##image, at, value)
#define imageAtomicCompSwap(image, at, expected, value) reglow_compare_swap(reglow_##image, at, expected, value)
