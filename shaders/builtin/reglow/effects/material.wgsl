// A model's own materials. Reglow defines the `MATERIAL_…` macros for what the model uses.

#include <reglow/material.wgsl>
#include <reglow/output.wgsl>
#include <reglow/shade.wgsl>
#ifdef MATERIAL_LAYERS
#include <reglow/backdrop.wgsl>
#include <reglow/extensions.wgsl>
#endif

@fragment
fn fragment(given: MeshFragment) -> @location(0) vec4f {
    var mesh = given;
#ifdef MATERIAL_FLAT_NORMALS
    mesh.v_normal = select(mesh_flat_normal(mesh), mesh.v_normal, dot(mesh.v_normal, mesh.v_normal) > 0.0);
#endif
    var surface = material_surface(mesh);
#ifdef MATERIAL_LAYERS
    let layers = material_layers(mesh, &surface);
#endif
    if surface.alpha <= 0.0 {
        discard;
    }
#ifdef MATERIAL_LAYERS
    let lit = layered_color(surface, layers);
#else
    let lit = reglow_develop(shade_surface(surface));
#endif
    return vec4f(output_color(select(lit, surface.emissive, material_is_unlit(mesh))), surface.alpha);
}
