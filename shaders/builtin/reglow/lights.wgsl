// The punctual lights of the scene's glTF models.

#include <reglow/brdf.wgsl>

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

fn punctual_light(surface: Surface, to_eye: vec3f) -> vec3f {
    var sum = vec3f(0.0);
    for (var index = 0u; index < reglow_lighting.u_LightCount; index++) {
        let light = reglow_lights[index];
        // A directional light acts as a point that is always one unit away.
        let offset = select(light.position - surface.position, -light.direction, light.kind == 0.0);
        let squared = max(dot(offset, offset), 1e-8);
        let to_light = offset * inverseSqrt(squared);
        let reach = select(0.0, squared / (light.range * light.range), light.range > 0.0 && light.kind != 0.0);
        let cone = saturate((dot(-to_light, light.direction) - light.cone.y) / max(light.cone.x - light.cone.y, 0.001));
        let falloff = saturate(1.0 - reach * reach) / squared * select(1.0, cone * cone, light.kind == 2.0);
        sum += light.color.rgb * falloff * reflected_light(surface, to_eye, to_light);
    }
    return sum;
}
