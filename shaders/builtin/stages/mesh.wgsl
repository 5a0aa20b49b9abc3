// Morphs, skins and places a mesh. `READS_name` is defined for each varying that the fragment stage reads, so that no
// other attribute is asked for. Varyings have four components, of which a fragment stage takes what it likes.

#include <reglow/vertex.wgsl>

var<uniform> u_VPMatrix: mat4x4f;

struct Vertex {
    @builtin(vertex_index) index: u32,
    @builtin(instance_index) instance: u32,
    @location(0) a_Position: vec3f,
    @location(1) a_Normal: vec3f,
    @location(2) a_Tangent: vec4f,
    @location(3) a_TextureCoordinate: vec2f,
    @location(4) a_TextureCoordinate1: vec2f,
    @location(5) a_Color: vec4f,
    @location(6) a_Joints0: vec4f,
    @location(7) a_Weights0: vec4f,
    @location(8) a_Joints1: vec4f,
    @location(9) a_Weights1: vec4f,
}

struct Varyings {
    @builtin(position) @invariant clip: vec4f,
    @location(0) v_texcoord: vec4f,
    @location(1) v_position: vec4f,
    @location(2) v_normal: vec4f,
    @location(3) v_tangent: vec4f,
    @location(4) v_color: vec4f,
    @location(5) v_texcoord1: vec4f,
}

@vertex
fn mesh(in: Vertex) -> Varyings {
    let world = vertex_to_world8(in.instance, in.a_Joints0, in.a_Weights0, in.a_Joints1, in.a_Weights1);
    var out: Varyings;
    out.v_position = vec4f((world * vec4f(in.a_Position + vertex_morph(in.index, 0u), 1)).xyz, 1);
    out.clip = u_VPMatrix * out.v_position;
#ifdef READS_v_normal
    out.v_normal = vec4f(vertex_normal(world, in.a_Normal + vertex_morph(in.index, 1u)), 0);
#endif
#ifdef READS_v_tangent
    out.v_tangent = vertex_tangent(world, in.a_Tangent + vec4f(vertex_morph(in.index, 2u), 0));
#endif
#ifdef READS_v_texcoord
    out.v_texcoord = vec4f(in.a_TextureCoordinate, 0, 1);
#endif
#ifdef READS_v_texcoord1
    out.v_texcoord1 = vec4f(in.a_TextureCoordinate1, 0, 1);
#endif
#ifdef READS_v_color
    out.v_color = in.a_Color;
#endif
    return out;
}
