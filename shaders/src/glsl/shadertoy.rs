//! What Shadertoy puts around a `mainImage`.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::source::{Reading, Shader};
use super::words::globals;

/// Each with its type, and what follows its name.
pub const UNIFORMS: [(&str, &str, &str); 15] = [
    ("vec3", "iResolution", ""),
    ("float", "iTime", ""),
    ("float", "iGlobalTime", ""),
    ("float", "iTimeDelta", ""),
    ("float", "iFrameRate", ""),
    ("int", "iFrame", ""),
    ("float", "iChannelTime", "[4]"),
    ("vec3", "iChannelResolution", "[4]"),
    ("vec4", "iMouse", ""),
    ("vec4", "iDate", ""),
    ("float", "iSampleRate", ""),
    ("sampler2D", "iChannel0", ""),
    ("sampler2D", "iChannel1", ""),
    ("sampler2D", "iChannel2", ""),
    ("sampler2D", "iChannel3", ""),
];

/// What goes above the shader and what goes below. Whatever the shader declares itself is left out.
pub fn frame(shader: &Shader, reading: &Reading) -> (String, String) {
    let declared: BTreeSet<_> = globals(&shader.words).collect();
    let mut above = String::new();
    if reading.dialect.es {
        above += "precision highp float; precision highp int;\n";
    }
    for (ty, name, length) in UNIFORMS.into_iter().filter(|(_, name, _)| !declared.contains(name)) {
        let ty = if reading.cubes.contains(name) { "samplerCube" } else { ty };
        _ = writeln!(above, "uniform {ty} {name}{length};");
    }
    if !shader.words.windows(2).any(|pair| pair[0].text == "define" && pair[1].text == "HW_PERFORMANCE") {
        above += "#define HW_PERFORMANCE 1\n";
    }
    if declared.contains("main") {
        return (above, String::new());
    }
    // The variables are declared above, out of the reach of the shader's macros.
    above += "vec4 reglow_color; vec2 reglow_at;\n";
    let output = if reading.dialect.is_modern() {
        above += "out vec4 reglow_output;\n";
        "reglow_output"
    } else {
        "gl_FragColor"
    };
    let call = "reglow_at = gl_FragCoord.xy; mainImage(reglow_color, reglow_at);";
    (above, format!("void main() {{ {call} {output} = reglow_color; }}"))
}
