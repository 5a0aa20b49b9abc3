// The environment behind everything else, from three vertices.

#include <reglow/camera.wgsl>
#include <reglow/environment.wgsl>
#include <reglow/output.wgsl>

// From 0 to 1: the roughness of a mirror that would show it so.
@group(0) @binding(0) var<uniform> u_blur: f32;
// The environment's own file, which is sharper than the copy that lights the scene.
@group(0) @binding(1) var u_sky: texture_cube<f32>;
@group(0) @binding(2) var u_sky_sampler: sampler;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) ray: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let corner = vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0;
    let lens = reglow_camera.u_PMatrix;
    // The rays of an orthographic camera are parallel, and would all show one point.
    let focal = select(vec2f(lens[0].x, lens[1].y), vec2f(2.0 * lens[0].x / lens[1].y, 2.0), lens[3].w != 0.0);
    return Corner(vec4f(corner, 0.9999999, 1.0), (reglow_camera.u_InverseVMatrix * vec4f(corner / focal, -1.0, 0.0)).xyz);
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    var light = environment_radiance(normalize(corner.ray), saturate(u_blur));
#ifdef SKY_HAS_FILE
    light = mix(textureSample(u_sky, u_sky_sampler, corner.ray).rgb, light, saturate(u_blur * 20.0));
#endif
    return vec4f(output_light(light), 1.0);
}
