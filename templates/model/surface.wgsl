// The model's own material, with light along its edges. Reglow adds a vertex stage that skins and morphs.

#include <reglow/material.wgsl>
#include <reglow/output.wgsl>
#include <reglow/shade.wgsl>

@group(0) @binding(0) var<uniform> u_rim_color: vec3f;
@group(0) @binding(1) var<uniform> u_rim: f32;

@fragment
fn fragment(mesh: MeshFragment) -> @location(0) vec4f {
    var surface = material_surface(mesh);
    let facing = saturate(dot(surface.normal, direction_to_camera(surface.position)));
    surface.emissive += u_rim * u_rim_color * pow(1.0 - facing, 3.0);
    return vec4f(output_color(tone_map_neutral(shade_surface(surface))), 1.0);
}
