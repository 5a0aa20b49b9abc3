// What a pass has drawn behind a surface that lets light through.

#include <reglow/layers.wgsl>
#include <reglow/output.wgsl>

struct ReglowBackdrop {
    u_VPMatrix: mat4x4f,
}

@group(3) @binding(6) var<uniform> reglow_backdrop: ReglowBackdrop;
@group(3) @binding(7) var u_SceneBackdrop: texture_2d<f32>;
@group(3) @binding(8) var u_SceneBackdrop_sampler: sampler;

// The linear colour that is seen through a surface, bent by its volume and blurred by its roughness.
fn backdrop_color(surface: Surface, layers: Layers) -> vec3f {
    let inward = refract(-direction_to_camera(surface.position), surface.normal, 1.0 / layers.ior);
    let clip = reglow_backdrop.u_VPMatrix * vec4f(surface.position + inward * layers.thickness, 1.0);
    let uv = clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5;
    let size = vec2f(textureDimensions(u_SceneBackdrop));
    // The last levels have too few texels to stand for any one part of the picture.
    let level = min(log2(size.y) * surface.roughness * saturate(2.0 * layers.ior - 2.0), max(log2(size.y) - 2.0, 0.0));
    // Four samples of a finer level hide the squares of a coarse one.
    let reach = 0.4 * (exp2(level) - 1.0) / size;
    var sum = vec3f(0.0);
    var offset = vec2f(1.0, 0.4);
    for (var corner = 0; corner < 4; corner++) {
        sum += textureSampleLevel(u_SceneBackdrop, u_SceneBackdrop_sampler, uv + offset * reach, level - 0.5).rgb;
        offset = vec2f(-offset.y, offset.x);
    }
    return select(srgb_to_linear(sum / 4.0), sum / 4.0, reglow_output.u_LinearOutput != 0u);
}

// Light as a linear colour, in front of one that has been exposed and tone mapped already.
fn reglow_develop_over(light: vec3f, behind: vec3f) -> vec3f {
    // Below its knee the tone map only takes an offset away, which is put back here. What lies above bypasses it.
    let low = min(behind, vec3f(0.76));
    let least = max(min(low.r, min(low.g, low.b)), 0.0);
    let offset = select(0.04, 0.4 * sqrt(least) - least, least < 0.04) * f32(reglow_output.u_SceneToneMap != 0u);
    return reglow_develop(light + (low + offset) / reglow_output.u_SceneExposure) + behind - low;
}

// The linear colour of a surface with layers and of what shows through it, after the project's `exposure` and `tone_map`.
fn layered_color(surface: Surface, layers: Layers) -> vec3f {
    let light = shade_layers(surface, layers);
#ifdef MATERIAL_TRANSMISSION
    return reglow_develop_over(light.reflected, light.passed * backdrop_color(surface, layers));
#else
    return reglow_develop(light.reflected);
#endif
}
