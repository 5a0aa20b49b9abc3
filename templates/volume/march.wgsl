// The surface where the volume first rises above a threshold, warmer towards its heart.

#include <reglow/volume.wgsl>

@group(0) @binding(0) var<uniform> u_threshold: f32;

@fragment
fn fragment(pixel: VolumeFragment) -> VolumePixel {
    let ray = volume_ray(pixel);
    let point = volume_point(ray, f32(volume_hit(ray, u_threshold)));
    let light = saturate(dot(volume_normal(point), normalize(vec3f(0.2, 0.8, 0.6))));
    let color = mix(vec3f(1.0, 0.35, 0.1), vec3f(0.45, 0.8, 1.0), smoothstep(0.25, 0.47, length(point)));
    return VolumePixel(vec4f(color * (0.25 + 0.8 * light), 1.0), volume_depth(point));
}
