// Morphs, skins and places a mesh. `READS_name` is defined for each varying that the fragment stage reads, so that no
// other attribute is asked for. Varyings have four components, of which a fragment stage takes what it likes.

var<uniform> u_MMatrix: mat4x4f;
var<uniform> u_VPMatrix: mat4x4f;
var<uniform> u_JointCount: i32;
var<uniform> u_MorphCount: i32;
var<uniform> u_VertexCount: i32;
var<storage> reglow_joints: array<mat4x4f>;
var<storage> reglow_morph_weights: array<f32>;
var<storage> reglow_morph_deltas: array<f32>;

struct Vertex {
    @builtin(vertex_index) index: u32,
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

// `part` is 0 for the position, 1 for the normal and 2 for the tangent.
fn morph(vertex: u32, part: u32) -> vec3f {
    var sum = vec3f();
    for (var i = 0u; i < u32(u_MorphCount); i++) {
        let at = (i * u32(u_VertexCount) + vertex) * 9u + part * 3u;
        let delta = vec3f(reglow_morph_deltas[at], reglow_morph_deltas[at + 1u], reglow_morph_deltas[at + 2u]);
        sum += reglow_morph_weights[i] * delta;
    }
    return sum;
}

fn skin(joints: vec4f, weights: vec4f) -> mat4x4f {
    let at = min(vec4u(joints), vec4u(u32(u_JointCount - 1)));
    return weights.x * reglow_joints[at.x] + weights.y * reglow_joints[at.y]
        + weights.z * reglow_joints[at.z] + weights.w * reglow_joints[at.w];
}

// Scaled first, since the square of a tiny model's vector is below the range of a float.
fn unit(direction: vec3f) -> vec3f {
    let size = max(abs(direction.x), max(abs(direction.y), abs(direction.z)));
    return select(vec3f(), normalize(direction / size), size > 0.0);
}

@vertex
fn mesh(in: Vertex) -> Varyings {
    var world = u_MMatrix;
    if u_JointCount > 0 {
        // Exporters round weights, and a sum that is not 1 would scale the vertex about the world's origin.
        let total = dot(in.a_Weights0 + in.a_Weights1, vec4f(1));
        if total > 0.0 {
            world = skin(in.a_Joints0, in.a_Weights0 / total) + skin(in.a_Joints1, in.a_Weights1 / total);
        }
    }
    let linear = mat3x3f(world[0].xyz, world[1].xyz, world[2].xyz);
    let cofactors = mat3x3f(cross(linear[1], linear[2]), cross(linear[2], linear[0]), cross(linear[0], linear[1]));
    let handedness = select(1.0, -1.0, dot(linear[0], cofactors[0]) < 0.0);

    var out: Varyings;
    out.v_position = vec4f((world * vec4f(in.a_Position + morph(in.index, 0u), 1)).xyz, 1);
    out.clip = u_VPMatrix * out.v_position;
#ifdef READS_v_normal
    out.v_normal = vec4f(unit(cofactors * (in.a_Normal + morph(in.index, 1u))) * handedness, 0);
#endif
#ifdef READS_v_tangent
    out.v_tangent = vec4f(unit(linear * (in.a_Tangent.xyz + morph(in.index, 2u))), in.a_Tangent.w * handedness);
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
