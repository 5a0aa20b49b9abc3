// A model's own materials.

#include <reglow/material.wgsl>
#include <reglow/output.wgsl>
#include <reglow/shade.wgsl>

@fragment
fn fragment(mesh: MeshFragment) -> @location(0) vec4f {
    let surface = material_surface(mesh);
    if surface.alpha <= 0.0 {
        discard;
    }
    let color = select(tone_map_neutral(shade_surface(surface)), surface.emissive, material_is_unlit(mesh));
    return vec4f(output_color(color), surface.alpha);
}
