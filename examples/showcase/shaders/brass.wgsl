// The model's own glTF materials, under this scene's light.

#include <reglow/environment.wgsl>
#include <reglow/material.wgsl>
#include "../lib/dusk.wgsl"

@fragment
fn fragment(mesh: MeshFragment) -> @location(0) vec4f {
    var surface = material_surface(mesh);
    var to_eye = direction_to_camera(surface.position);

    // The copy under the floor is lit as the real one is.
    let mirror = vec3f(1.0, sign(surface.position.y), 1.0);
    surface.position *= mirror;
    surface.normal *= mirror;
    to_eye *= mirror;

    let shine = specular_albedo(surface, saturate(dot(surface.normal, to_eye)));
    let evening = shine * sky(reflect(-to_eye, surface.normal));
    return vec4f(sunlit(surface, to_eye) + evening + 0.28 * environment_light(surface, to_eye), 1.0);
}
