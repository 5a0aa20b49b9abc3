// A point to be lit. It needs no uniforms.

// Colours are linear, and vectors are in world space.
struct Surface {
    position: vec3f,
    // A unit vector.
    normal: vec3f,
    diffuse: vec3f,
    // The share of light that is mirrored when the surface is seen head on.
    specular: vec3f,
    // From 0 to 1, as an artist sets it.
    roughness: f32,
    // The share of the environment's light that arrives.
    occlusion: f32,
    emissive: vec3f,
    alpha: f32,
}

// An opaque surface of the metallic-roughness model.
fn make_surface(position: vec3f, normal: vec3f, color: vec3f, metallic: f32, roughness: f32) -> Surface {
    let specular = mix(vec3f(0.04), color, metallic);
    return Surface(position, normal, color * (1.0 - metallic), specular, roughness, 1.0, vec3f(0.0), 1.0);
}
