// A marcher of your own: it paints the first surface by its normal.

#include <reglow/volume.wgsl>

@group(0) @binding(0) var<uniform> u_threshold: f32;

@fragment
fn fragment(pixel: VolumeFragment) -> VolumePixel {
    let ray = volume_ray(pixel);
    let point = volume_point(ray, f32(volume_hit(ray, u_threshold)));
    return VolumePixel(vec4f(0.5 + 0.5 * volume_normal(point), 1.0), volume_depth(point));
}
