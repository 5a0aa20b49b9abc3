// A volume as a glowing fog: each sample above the threshold adds light, and dims what is behind it.

#include <reglow/output.wgsl>
#include <reglow/volume.wgsl>

@group(0) @binding(0) var<uniform> u_threshold: f32;
@group(0) @binding(1) var<uniform> u_density: f32;

@fragment
fn fragment(pixel: VolumeFragment) -> VolumePixel {
    // How many times the light is halved across a box full of ones.
    const HALVINGS = 24.0;

    let ray = volume_ray(pixel);
    let first = volume_hit(ray, u_threshold);
    let thickness = HALVINGS * u_density * length(ray.step);
    var light = vec3f(0.0);
    var clarity = 1.0;
    for (var index = first; index < ray.count && clarity > 0.004; index++) {
        let value = volume_value(volume_point(ray, f32(index)));
        let alpha = select(0.0, 1.0 - exp2(-thickness * value), value > u_threshold);
        let glow = value * mix(vec3f(0.25, 0.5, 1.0), vec3f(1.0, 0.9, 0.75), value);
        light += clarity * alpha * glow;
        clarity *= 1.0 - alpha;
    }
    let color = output_color(light / max(1.0 - clarity, 1e-6));
    return VolumePixel(vec4f(color, 1.0 - clarity), volume_depth(volume_point(ray, f32(first))));
}
