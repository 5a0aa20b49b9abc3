// The shaded surface where a volume first rises above the threshold.

#include <reglow/camera.wgsl>
#include <reglow/output.wgsl>
#include <reglow/volume.wgsl>

@group(0) @binding(0) var<uniform> u_threshold: f32;

@fragment
fn fragment(pixel: VolumeFragment) -> VolumePixel {
    const BONE = vec3f(0.85, 0.76, 0.64);

    let ray = volume_ray(pixel);
    let index = f32(volume_hit(ray, u_threshold));
    let hit = volume_point(ray, index);

    // The surface lies between two samples. Shading the sample itself would draw contour lines.
    let value = volume_value(hit);
    let overshoot = saturate((value - u_threshold) / max(value - volume_value(hit - ray.step), 1e-6));
    let point = volume_point(ray, max(index - overshoot, 0.0));

    let to_eye = direction_to_camera(volume_world_position(point));
    let normal = volume_normal(point);
    // The lamp is over the viewer's left shoulder, so that no side of the volume is left dark.
    let to_light = normalize((reglow_camera.u_InverseVMatrix * vec4f(-0.45, 0.55, 0.7, 0.0)).xyz);
    let light = 0.04 + 0.16 * abs(dot(normal, to_eye)) + 0.75 * saturate(dot(normal, to_light));
    let shine = 0.15 * pow(saturate(dot(normal, normalize(to_light + to_eye))), 40.0);
    return VolumePixel(vec4f(output_color(BONE * light + shine), 1.0), volume_depth(hit));
}
