// A surface under all of the scene's light.

#include <reglow/camera.wgsl>
#include <reglow/environment.wgsl>
#include <reglow/lights.wgsl>

// Linear light, before any tone map.
fn shade_surface(surface: Surface) -> vec3f {
    let to_eye = direction_to_camera(surface.position);
    return environment_light(surface, to_eye) + punctual_light(surface, to_eye) + surface.emissive;
}
