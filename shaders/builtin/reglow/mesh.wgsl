// What the built-in vertex stage gives a fragment stage. It needs no uniforms.

// Vectors are in world space.
struct MeshFragment {
    @location(0) v_texcoord: vec2f,
    @location(1) v_position: vec4f,
    @location(2) v_normal: vec3f,
    @location(3) v_tangent: vec4f,
    @location(4) v_color: vec4f,
    @location(5) v_texcoord1: vec2f,
    @builtin(front_facing) is_front: bool,
}

// The unit normal of the side that is seen, bent by a normal in tangent space: (0, 0, 1) leaves it as it is.
fn mesh_normal(mesh: MeshFragment, bend: vec3f) -> vec3f {
    // The small terms keep a missing normal or tangent, which is zero, from making NaN.
    let normal = mesh.v_normal * inverseSqrt(dot(mesh.v_normal, mesh.v_normal) + 1e-30);
    let tangent = mesh.v_tangent.xyz * inverseSqrt(dot(mesh.v_tangent.xyz, mesh.v_tangent.xyz) + 1e-30);
    let bitangent = cross(normal, tangent) * mesh.v_tangent.w;
    return normalize(mat3x3f(tangent, bitangent, normal) * bend + 1e-9) * select(-1.0, 1.0, mesh.is_front);
}

// The normal of the triangle itself, as `v_normal` would have it, for a mesh that has no normals.
fn mesh_flat_normal(mesh: MeshFragment) -> vec3f {
    // Each edge is scaled first, since the product of a tiny model's is below the range of a float.
    let right = dpdx(mesh.v_position.xyz);
    let down = dpdy(mesh.v_position.xyz);
    let seen = cross(down / (dot(abs(down), vec3f(1.0)) + 1e-30), right / (dot(abs(right), vec3f(1.0)) + 1e-30));
    return normalize(seen + 1e-12) * select(-1.0, 1.0, mesh.is_front);
}
