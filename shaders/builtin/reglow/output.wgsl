// Colour that looks the same whichever `output` the project has.

#include <reglow/color.wgsl>

struct ReglowOutput {
    u_LinearOutput: u32,
    u_SceneToneMap: u32,
    u_SceneExposure: f32,
}

@group(3) @binding(0) var<uniform> reglow_output: ReglowOutput;

// What a fragment stage returns to show a linear colour.
fn output_color(linear: vec3f) -> vec3f {
    return select(linear_to_srgb(linear), linear, reglow_output.u_LinearOutput != 0u);
}

// Light as a linear colour, after the project's `exposure` and `tone_map`.
fn reglow_develop(light: vec3f) -> vec3f {
    let exposed = light * reglow_output.u_SceneExposure;
    return select(exposed, tone_map_neutral(exposed), reglow_output.u_SceneToneMap != 0u);
}

// What a fragment stage returns to show light as the built-in material does.
fn output_light(light: vec3f) -> vec3f {
    return output_color(reglow_develop(light));
}
