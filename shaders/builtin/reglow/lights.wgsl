// The punctual lights of the scene and of its models.

#include <reglow/brdf.wgsl>

// It shows that a loop over the lights ends, which spares that loop the budget.
const REGLOW_MAX_LIGHTS = 4096u;

struct PunctualLight {
    position: vec3f,
    // 0 for none.
    range: f32,
    direction: vec3f,
    // 0 directional, 1 point, 2 spot.
    kind: f32,
    color: vec4f,
    // The cosines of the inner and outer half-angles, in X and Y.
    cone: vec4f,
}

struct ReglowLighting {
    u_LightCount: u32,
}

@group(3) @binding(4) var<uniform> reglow_lighting: ReglowLighting;
@group(3) @binding(5) var<storage> reglow_lights: array<PunctualLight>;

// What one light sends to one point.
struct ReglowBeam {
    to_light: vec3f,
    light: vec3f,
}

fn reglow_beam(index: u32, position: vec3f) -> ReglowBeam {
    let light = reglow_lights[index];
    // A directional light acts as a point that is always one unit away.
    let offset = select(light.position - position, -light.direction, light.kind == 0.0);
    let squared = max(dot(offset, offset), 1e-8);
    let to_light = offset * inverseSqrt(squared);
    let reach = select(0.0, squared / (light.range * light.range), light.range > 0.0 && light.kind != 0.0);
    let cone = saturate((dot(-to_light, light.direction) - light.cone.y) / max(light.cone.x - light.cone.y, 0.001));
    let falloff = saturate(1.0 - reach * reach) / squared * select(1.0, cone * cone, light.kind == 2.0);
    return ReglowBeam(to_light, light.color.rgb * falloff);
}

fn punctual_light(surface: Surface, to_eye: vec3f) -> vec3f {
    var sum = vec3f(0.0);
    for (var index = 0u; index < min(reglow_lighting.u_LightCount, REGLOW_MAX_LIGHTS); index++) {
        let beam = reglow_beam(index, surface.position);
        sum += beam.light * reflected_light(surface, to_eye, beam.to_light);
    }
    return sum;
}
