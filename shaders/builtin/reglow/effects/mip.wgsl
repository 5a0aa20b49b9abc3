// Maximum intensity projection: the greatest value along each ray, as that shade of grey.

#include <reglow/output.wgsl>
#include <reglow/volume.wgsl>

@group(0) @binding(0) var<uniform> u_threshold: f32;

@fragment
fn fragment(pixel: VolumeFragment) -> VolumePixel {
    let ray = volume_ray(pixel);
    let first = volume_hit(ray, u_threshold);
    var greatest = 0.0;
    for (var index = first; index < ray.count && greatest < 1.0; index++) {
        greatest = max(greatest, volume_value(volume_point(ray, f32(index))));
    }
    let color = output_color(srgb_to_linear(vec3f(greatest)));
    return VolumePixel(vec4f(color, 1.0), volume_depth(volume_point(ray, f32(first))));
}
