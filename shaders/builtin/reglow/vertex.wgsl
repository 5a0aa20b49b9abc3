// Morphing, skinning and instancing, for a vertex stage.

struct ReglowVertex {
    u_MMatrix: mat4x4f,
    u_JointCount: i32,
    u_MorphCount: i32,
    u_VertexCount: i32,
    u_InstanceMatrixCount: i32,
}

@group(1) @binding(0) var<uniform> reglow_vertex: ReglowVertex;
@group(1) @binding(1) var<storage> reglow_joints: array<mat4x4f>;
@group(1) @binding(2) var<storage> reglow_morph_weights: array<f32>;
@group(1) @binding(3) var<storage> reglow_morph_deltas: array<f32>;
@group(1) @binding(4) var<storage> reglow_instances: array<mat4x4f>;

// What the morph targets add to a vertex. `part` is 0 for its position, 1 for its normal and 2 for its tangent.
fn vertex_morph(vertex: u32, part: u32) -> vec3f {
    var sum = vec3f(0.0);
    // The cap shows that the loop ends, which spares it the budget.
    for (var i = 0u; i < min(u32(reglow_vertex.u_MorphCount), 4096u); i++) {
        let at = (i * u32(reglow_vertex.u_VertexCount) + vertex) * 9u + part * 3u;
        let delta = vec3f(reglow_morph_deltas[at], reglow_morph_deltas[at + 1u], reglow_morph_deltas[at + 2u]);
        sum += reglow_morph_weights[i] * delta;
    }
    return sum;
}

fn reglow_skin(joints: vec4f, weights: vec4f) -> mat4x4f {
    let at = min(vec4u(joints), vec4u(u32(reglow_vertex.u_JointCount - 1)));
    return weights.x * reglow_joints[at.x] + weights.y * reglow_joints[at.y]
        + weights.z * reglow_joints[at.z] + weights.w * reglow_joints[at.w];
}

// The matrix from the mesh's space to the world, for a vertex with up to eight joints.
fn vertex_to_world8(instance: u32, joints: vec4f, weights: vec4f, more_joints: vec4f, more_weights: vec4f) -> mat4x4f {
    // Exporters round weights, and a sum that is not 1 would scale the vertex about the world's origin.
    let total = dot(weights + more_weights, vec4f(1.0));
    if reglow_vertex.u_JointCount > 0 && total > 0.0 {
        return reglow_skin(joints, weights / total) + reglow_skin(more_joints, more_weights / total);
    }
    if reglow_vertex.u_InstanceMatrixCount > 0 {
        return reglow_vertex.u_MMatrix * reglow_instances[instance];
    }
    return reglow_vertex.u_MMatrix;
}

// The same for four joints. A mesh without a skin has no weights, and follows its node and instance.
fn vertex_to_world(instance: u32, joints: vec4f, weights: vec4f) -> mat4x4f {
    return vertex_to_world8(instance, joints, weights, vec4f(0.0), vec4f(0.0));
}

// Scaled first, since the square of a tiny model's vector is below the range of a float.
fn reglow_unit(direction: vec3f) -> vec3f {
    let size = max(abs(direction.x), max(abs(direction.y), abs(direction.z)));
    return select(vec3f(0.0), normalize(direction / size), size > 0.0);
}

// −1 for a matrix that mirrors, and otherwise 1.
fn reglow_handedness(to_world: mat4x4f) -> f32 {
    return select(1.0, -1.0, dot(to_world[0].xyz, cross(to_world[1].xyz, to_world[2].xyz)) < 0.0);
}

// A unit normal in the world, whatever scale and mirroring the matrix has.
fn vertex_normal(to_world: mat4x4f, normal: vec3f) -> vec3f {
    let x = to_world[0].xyz;
    let y = to_world[1].xyz;
    let z = to_world[2].xyz;
    return reglow_unit(mat3x3f(cross(y, z), cross(z, x), cross(x, y)) * normal) * reglow_handedness(to_world);
}

fn vertex_tangent(to_world: mat4x4f, tangent: vec4f) -> vec4f {
    return vec4f(reglow_unit((to_world * vec4f(tangent.xyz, 0.0)).xyz), tangent.w * reglow_handedness(to_world));
}
