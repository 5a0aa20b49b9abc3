// Colour spaces and tone mapping. It needs no uniforms.

fn srgb_to_linear(color: vec3f) -> vec3f {
    return select(pow(max(color + 0.055, vec3f(0.0)) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045));
}

fn linear_to_srgb(color: vec3f) -> vec3f {
    return select(1.055 * pow(max(color, vec3f(0.0)), vec3f(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3f(0.0031308));
}

// The Khronos PBR Neutral tone map: linear light to linear 0…1. Base colours under white light come out as they are.
fn tone_map_neutral(light: vec3f) -> vec3f {
    const KNEE = 0.76;
    const DESATURATION = 0.15;

    // Takes away the 4% that every dielectric reflects.
    let least = min(light.r, min(light.g, light.b));
    let color = light - select(0.04, least - 6.25 * least * least, least < 0.08);

    let peak = max(KNEE, max(color.r, max(color.g, color.b)));
    let new_peak = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3f(new_peak), color * (new_peak / peak), 1.0 / (DESATURATION * (peak - new_peak) + 1.0));
}
