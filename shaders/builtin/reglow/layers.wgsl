// A surface with what glTF's material extensions add to it, under all of the scene's light. Only the layers whose
// `MATERIAL_…` macro is defined are compiled.

#include <reglow/shade.wgsl>

struct Layers {
    // The reflectance at a grazing angle.
    grazing: f32,
    ior: f32,
    // The share of the diffuse light that passes through.
    transmission: f32,
    // How far light goes inside, in the world's units. A thin wall has 0.
    thickness: f32,
    // The share of light that is left after that distance.
    attenuation: vec3f,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal: vec3f,
    sheen: vec3f,
    sheen_roughness: f32,
    iridescence: f32,
    film_ior: f32,
    // In nanometres.
    film_thickness: f32,
    anisotropy: f32,
    // The unit vector along the surface in which highlights stretch.
    grain: vec3f,
}

struct LayeredLight {
    // Linear light, before any tone map.
    reflected: vec3f,
    // The share of what lies behind that shows through.
    passed: vec3f,
}

// The reflectance under a thin film, whose echoes interfere. This is the model of Belcour and Barla (2017).
fn reglow_film(layers: Layers, base: vec3f, n_dot_v: f32) -> vec3f {
    // A film that is far thinner than light fades into the air.
    let film = mix(1.0, layers.film_ior, smoothstep(0.0, 0.03, layers.film_thickness));
    let inside = sqrt(max(1.0 - (1.0 - n_dot_v * n_dot_v) / (film * film), 0.0));
    let outer_root = (film - 1.0) / (film + 1.0);
    let outer = fresnel_schlick(vec3f(outer_root * outer_root), n_dot_v).x;
    let base_root = sqrt(min(base, vec3f(0.9999)));
    let base_ior = (1.0 + base_root) / (1.0 - base_root);
    let inner_root = (base_ior - film) / (base_ior + film);
    let inner = inner_root * inner_root + (1.0 - inner_root * inner_root) * pow(1.0 - inside + 1e-6, 5.0);
    let round_trip = clamp(outer * inner, vec3f(1e-5), vec3f(0.9999));
    let emerging = (1.0 - outer) * (1.0 - outer) * inner / (1.0 - round_trip);
    // A reflection from a denser medium turns the wave over.
    let turn = select(vec3f(0.0), vec3f(REGLOW_PI), base_ior < vec3f(film)) + select(REGLOW_PI, 0.0, film < 1.0);
    let path = 2.0 * film * layers.film_thickness * inside;
    var strength = emerging - (1.0 - outer);
    var sum = outer + emerging;
    for (var echo = 1.0; echo <= 2.0; echo += 1.0) {
        strength *= sqrt(round_trip);
        // The eye's response to this beat of the spectrum, from Gaussian fits of X (two lobes), Y and Z. The unit is 1/µm.
        let phase = 2.0 * REGLOW_PI * echo * path * 1e-3;
        let spread = vec4f(4.3278e-3, 9.3046e-3, 6.6121e-3, 4.5282e-3);
        let lobes = vec4f(0.8466, 1.0002, 1.0011, 0.1539) * exp(-phase * phase * spread)
            * cos(vec4f(1.681, 1.7953, 2.2084, 2.2399) * phase + echo * turn.xyzx);
        let xyz = vec3f(lobes.x + lobes.w, lobes.yz);
        sum += 2.0 * strength * (mat3x3f(3.2405, -0.9693, 0.0556, -1.5371, 1.876, -0.204, -0.4985, 0.0416, 1.0572) * xyz);
    }
    return max(sum, vec3f(0.0));
}

// The share of an even light that white cloth scatters back. It is a least-squares fit to the integral of the lobe.
fn reglow_sheen_albedo(roughness: f32, n_dot_v: f32) -> f32 {
    return exp2(-0.357 + 0.132 * roughness + n_dot_v * (-2.278 - 0.928 / roughness + 0.792 * n_dot_v));
}

// GGX, with the cosine of the light included.
fn reglow_lobe(normal: vec3f, to_eye: vec3f, to_light: vec3f, roughness: f32) -> f32 {
    let alpha = max(roughness * roughness, 0.002);
    let n_dot_l = saturate(dot(normal, to_light));
    return ggx_distribution(saturate(dot(normal, normalize(to_eye + to_light + 1e-6))), alpha)
        * ggx_visibility(n_dot_l, saturate(dot(normal, to_eye)), alpha) * n_dot_l;
}

// The same, stretched along the grain.
fn reglow_brushed_lobe(surface: Surface, layers: Layers, to_eye: vec3f, to_light: vec3f) -> f32 {
    let across = max(surface.roughness * surface.roughness, 0.002);
    let stretch = vec3f(mix(across, 1.0, layers.anisotropy * layers.anisotropy), across, 1.0);
    let frame = mat3x3f(layers.grain, cross(surface.normal, layers.grain), surface.normal);
    let eye = to_eye * frame;
    let light = to_light * frame;
    let half_way = normalize(eye + light + 1e-6) / stretch;
    let distribution = 1.0 / (REGLOW_PI * stretch.x * stretch.y * dot(half_way, half_way) * dot(half_way, half_way));
    let masking = saturate(light.z) * length(eye * stretch) + saturate(eye.z) * length(light * stretch);
    return distribution * 0.5 / max(masking, 1e-6) * saturate(light.z);
}

fn reglow_greatest(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

fn shade_layers(surface: Surface, layers: Layers) -> LayeredLight {
    let to_eye = direction_to_camera(surface.position);
    let n_dot_v = saturate(dot(surface.normal, to_eye));
    let matte = surface.diffuse * (1.0 - layers.transmission);
    let clear = surface.diffuse * layers.transmission * layers.attenuation;
    let split = reglow_split_sum(surface.roughness, n_dot_v);
    var mirrored = max(surface.specular * split.x + layers.grazing * split.y, vec3f(0.0))
        * (1.0 + surface.specular * (1.0 / (split.x + split.y) - 1.0));
#ifdef MATERIAL_IRIDESCENCE
    let film = reglow_film(layers, surface.specular, n_dot_v);
    mirrored = mix(mirrored, film, layers.iridescence);
#endif
    var facing = surface.normal;
#ifdef MATERIAL_ANISOTROPY
    // Brushed metal mirrors as the side of a rod does that lies across the grain.
    let rod = cross(surface.normal, layers.grain);
    let flatness = 1.0 - layers.anisotropy * (1.0 - surface.roughness);
    facing = normalize(mix(cross(cross(rod, to_eye), rod), surface.normal, flatness * flatness * flatness * flatness) + 1e-6);
#endif
    var through = 1.0 - reglow_greatest(mirrored);
    var light = environment_reflection(facing, to_eye, surface.roughness) * mirrored
        + environment_diffuse(surface.normal) * matte * through;
    light *= surface.occlusion;

    // The light that the layers on top scatter back.
    var cloth = vec3f(0.0);
    var coat = vec3f(0.0);
    let fuzz = max(layers.sheen_roughness, 0.07);
    for (var index = 0u; index < min(reglow_lighting.u_LightCount, REGLOW_MAX_LIGHTS); index++) {
        let beam = reglow_beam(index, surface.position);
        let half_way = normalize(to_eye + beam.to_light + 1e-6);
        let n_dot_l = saturate(dot(surface.normal, beam.to_light));
        var fresnel = mix(surface.specular, vec3f(layers.grazing), fresnel_schlick(vec3f(0.0), saturate(dot(to_eye, half_way))));
#ifdef MATERIAL_IRIDESCENCE
        fresnel = mix(fresnel, film, layers.iridescence);
#endif
#ifdef MATERIAL_ANISOTROPY
        let lobe = reglow_brushed_lobe(surface, layers, to_eye, beam.to_light);
#else
        let lobe = reglow_lobe(surface.normal, to_eye, beam.to_light, surface.roughness);
#endif
        light += beam.light * (fresnel * lobe + (1.0 - reglow_greatest(fresnel)) * matte * n_dot_l / REGLOW_PI);
#ifdef MATERIAL_TRANSMISSION
        let blur = surface.roughness * sqrt(saturate(2.0 * layers.ior - 2.0));
        light += beam.light * clear * through * reglow_lobe(surface.normal, to_eye, reflect(beam.to_light, surface.normal), blur);
#endif
#ifdef MATERIAL_SHEEN
        // The distribution of Estevez and Kulla (2017), with Neubelt's visibility.
        let n_dot_h = dot(surface.normal, half_way);
        let fibres = (2.0 + 1.0 / (fuzz * fuzz)) * pow(max(1.0 - n_dot_h * n_dot_h, 1e-4), 0.5 / (fuzz * fuzz)) / (2.0 * REGLOW_PI);
        cloth += beam.light * fibres * n_dot_l / max(4.0 * (n_dot_l + n_dot_v - n_dot_l * n_dot_v), 1e-4);
#endif
#ifdef MATERIAL_CLEARCOAT
        coat += beam.light * reglow_lobe(layers.clearcoat_normal, to_eye, beam.to_light, layers.clearcoat_roughness);
#endif
    }

#ifdef MATERIAL_SHEEN
    let scattered = reglow_sheen_albedo(fuzz, n_dot_v);
    let uncovered = 1.0 - reglow_greatest(layers.sheen) * scattered;
    cloth += environment_reflection(surface.normal, to_eye, fuzz) * scattered * surface.occlusion;
    light = light * uncovered + cloth * layers.sheen;
    through *= uncovered;
#endif
    light += surface.emissive;
#ifdef MATERIAL_CLEARCOAT
    let gloss = layers.clearcoat * fresnel_schlick(vec3f(0.04), saturate(dot(layers.clearcoat_normal, to_eye))).x;
    coat += environment_reflection(layers.clearcoat_normal, to_eye, layers.clearcoat_roughness) * surface.occlusion;
    light = mix(light, coat, gloss);
    through *= 1.0 - gloss;
#endif
    return LayeredLight(light, clear * through);
}
