// The vertex stage, rays and samples of a ray marcher for a volume node.
//
// Points are in the box's own space, which spans −0.5…0.5 along each axis whatever the volume's proportions.

struct ReglowVolume {
    u_MVPMatrix: mat4x4f,
    u_InverseMVPMatrix: mat4x4f,
    u_MMatrix: mat4x4f,
    u_WorldNormalMatrix: mat4x4f,
}

@group(2) @binding(13) var<uniform> reglow_volume: ReglowVolume;
@group(2) @binding(14) var u_volume: texture_3d<f32>;
@group(2) @binding(15) var u_volume_sampler: sampler;

struct VolumeFragment {
    @builtin(position) clip: vec4f,
    // The back faces are drawn, since they stay in view when the camera is inside the box.
    @location(0) exit: vec3f,
    // Where the ray leaves the near plane, before the division by W.
    @location(1) near: vec4f,
}

struct VolumePixel {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

// The samples lie at `start + step * i`, from front to back, for each `i` below `count`.
struct VolumeRay {
    start: vec3f,
    step: vec3f,
    count: i32,
}

@vertex
fn volume_vertex(@location(0) a_Position: vec3f) -> VolumeFragment {
    let clip = reglow_volume.u_MVPMatrix * vec4f(a_Position, 1.0);
    let near = reglow_volume.u_InverseMVPMatrix * vec4f(clip.xy, 0.0, clip.w);
    // A back face beyond the far plane would take the volume in front of it along.
    return VolumeFragment(vec4f(clip.xy, min(clip.z, clip.w * 0.99999), clip.w), a_Position, near);
}

// The part of this pixel's ray that is inside the box, with two samples a voxel.
fn volume_ray(fragment: VolumeFragment) -> VolumeRay {
    let back = fragment.near.xyz / fragment.near.w - fragment.exit;
    let to_walls = (0.5 - fragment.exit * sign(back)) / max(abs(back), vec3f(1e-20));
    let span = -back * saturate(min(to_walls.x, min(to_walls.y, to_walls.z)));
    let count = clamp(ceil(2.0 * length(span * vec3f(textureDimensions(u_volume)))), 1.0, 8192.0);
    return VolumeRay(fragment.exit - span + 0.5 * span / count, span / count, i32(count));
}

fn volume_point(ray: VolumeRay, index: f32) -> vec3f {
    return ray.start + ray.step * index;
}

// From 0 to 1.
fn volume_value(point: vec3f) -> f32 {
    return textureSampleLevel(u_volume, u_volume_sampler, 0.5 + point * vec3f(1.0, -1.0, -1.0), 0.0).r;
}

// The index of the first sample above the threshold, or `ray.count` if there is none.
fn volume_first_above(ray: VolumeRay, threshold: f32) -> i32 {
    var index = 0;
    while index < ray.count && volume_value(volume_point(ray, f32(index))) <= threshold {
        index++;
    }
    return index;
}

fn volume_world_position(point: vec3f) -> vec3f {
    return (reglow_volume.u_MMatrix * vec4f(point, 1.0)).xyz;
}

// The unit vector in the world along which the values fall fastest. Outside the box they count as 0.
fn volume_normal(point: vec3f) -> vec3f {
    let size = vec3f(textureDimensions(u_volume));
    var fall = vec3f(0.0);
    for (var side = 0; side < 6; side++) {
        let direction = select(vec3f(0.0), vec3f(f32(side % 2) * 2.0 - 1.0), vec3i(0, 1, 2) == vec3i(side / 2));
        let neighbour = point + direction / size;
        fall -= direction * select(volume_value(neighbour), 0.0, any(abs(neighbour) > vec3f(0.5)));
    }
    return normalize((reglow_volume.u_WorldNormalMatrix * vec4f(fall * size + 1e-6, 0.0)).xyz);
}

// What `frag_depth` must be for a point to hide, and be hidden by, meshes. It is above 1 beyond the far plane.
fn volume_depth(point: vec3f) -> f32 {
    let clip = reglow_volume.u_MVPMatrix * vec4f(point, 1.0);
    return clip.z / clip.w;
}

// As `volume_first_above`, but the pixel is discarded if it has no such sample in front of the far plane.
fn volume_hit(ray: VolumeRay, threshold: f32) -> i32 {
    let index = volume_first_above(ray, threshold);
    if index == ray.count || volume_depth(volume_point(ray, f32(index))) > 1.0 {
        discard;
    }
    return index;
}
