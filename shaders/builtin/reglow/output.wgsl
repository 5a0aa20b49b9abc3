// Colour that looks the same whichever `output` the project has.

#include <reglow/color.wgsl>

struct ReglowOutput {
    u_LinearOutput: u32,
}

@group(3) @binding(0) var<uniform> reglow_output: ReglowOutput;

// What a fragment stage returns to show a linear colour.
fn output_color(linear: vec3f) -> vec3f {
    return select(linear_to_srgb(linear), linear, reglow_output.u_LinearOutput != 0u);
}
