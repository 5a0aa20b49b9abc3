// How a surface reflects light: Lambert and GGX, as glTF defines them. It needs no uniforms.

#include <reglow/surface.wgsl>

const REGLOW_PI = 3.14159265;

fn fresnel_schlick(head_on: vec3f, cosine: f32) -> vec3f {
    let grazing = 1.0 - cosine;
    let squared = grazing * grazing;
    return mix(head_on, vec3f(1.0), squared * squared * grazing);
}

// `alpha` is the roughness squared.
fn ggx_distribution(n_dot_h: f32, alpha: f32) -> f32 {
    let root = alpha / (1.0 - n_dot_h * n_dot_h + n_dot_h * n_dot_h * alpha * alpha);
    return root * root / REGLOW_PI;
}

// Smith's height-correlated masking and shadowing, divided by 4 (n·l) (n·v).
fn ggx_visibility(n_dot_l: f32, n_dot_v: f32, alpha: f32) -> f32 {
    let cosines = vec2f(n_dot_l, n_dot_v);
    return 0.5 / max(dot(cosines.yx, sqrt(mix(cosines * cosines, vec2f(1.0), alpha * alpha))), 1e-6);
}

// The light that reaches the eye for each unit that comes from `to_light`. Both directions are unit vectors.
fn reflected_light(surface: Surface, to_eye: vec3f, to_light: vec3f) -> vec3f {
    let half_way = normalize(to_eye + to_light + 1e-6);
    let n_dot_l = saturate(dot(surface.normal, to_light));
    // A perfect mirror would show a point of light in no pixel at all.
    let alpha = max(surface.roughness * surface.roughness, 0.002);
    let lobe = ggx_distribution(saturate(dot(surface.normal, half_way)), alpha)
        * ggx_visibility(n_dot_l, saturate(dot(surface.normal, to_eye)), alpha);
    let fresnel = fresnel_schlick(surface.specular, saturate(dot(to_eye, half_way)));
    return mix(surface.diffuse / REGLOW_PI, vec3f(lobe), fresnel) * n_dot_l;
}

// How much of an even environment a surface mirrors: X times its reflectance head on, plus Y times that at a grazing angle.
fn reglow_split_sum(roughness: f32, n_dot_v: f32) -> vec2f {
    // Brian Karis's fit of the split-sum table, which spares a texture.
    let fit = roughness * vec4f(-1.0, -0.0275, -0.572, 0.022) + vec4f(1.0, 0.0425, 1.04, -0.04);
    let edge = min(fit.x * fit.x, exp2(-9.28 * n_dot_v)) * fit.x + fit.y;
    return vec2f(-1.04, 1.04) * edge + fit.zw;
}

// The share of an even environment that the surface mirrors.
fn specular_albedo(surface: Surface, n_dot_v: f32) -> vec3f {
    let scale_and_bias = reglow_split_sum(surface.roughness, n_dot_v);
    let once = max(surface.specular * scale_and_bias.x + scale_and_bias.y, vec3f(0.0));
    // Light that bounces again between facets, without which rough metal is too dark.
    return once * (1.0 + surface.specular * (1.0 / (scale_and_bias.x + scale_and_bias.y) - 1.0));
}
