// Where the picture is seen from.

struct ReglowCamera {
    u_InverseVMatrix: mat4x4f,
    u_PMatrix: mat4x4f,
}

@group(3) @binding(1) var<uniform> reglow_camera: ReglowCamera;

// The unit vector from a point in the world towards the camera, be it perspective or orthographic.
fn direction_to_camera(position: vec3f) -> vec3f {
    let frame = reglow_camera.u_InverseVMatrix;
    let is_orthographic = reglow_camera.u_PMatrix[3].w != 0.0;
    return normalize(select(frame[3].xyz - position, frame[2].xyz, is_orthographic));
}
