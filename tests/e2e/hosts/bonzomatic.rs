//! Bonzomatic's shaders.

use super::*;

fn shader(body: &str) -> String {
    format!(
        "#version 420 core\nuniform float fGlobalTime, fMidiKnob; uniform vec2 v2Resolution;\n\
        uniform sampler2D texPreviousFrame, texLogo, texNoise;\n\
        layout(r32ui) uniform coherent uimage2D[3] computeTex;\nlayout(r32ui) uniform coherent uimage2D[3] computeTexBack;\n\
        in vec2 out_texcoord; layout(location = 0) out vec4 out_color;\nvoid main() {{ {body} }}"
    )
}

#[test]
fn the_previous_frame_comes_back_upright() {
    let body = "out_color = vec4(out_texcoord.y > 0.5, texture(texPreviousFrame, out_texcoord).r, fMidiKnob, 1);";
    let project = Project::new(&[("a.glsl", &shader(body))]);
    let picture = project.render(&["a.glsl", "--frames", "2"]);
    picture.assert_at(0.5, 0.25, YELLOW);
    picture.assert_at(0.5, 0.75, BLACK);
    assert_eq!(project.check(&["a.glsl"]).diagnostics, []);
}

#[test]
fn textures_come_from_its_configuration_top_row_first() {
    let config = r#"{ "textures": { "texLogo": "art/logo.png" } }"#;
    let project =
        Project::new(&[("a.glsl", &shader("out_color = texture(texLogo, out_texcoord);")), ("config.json", config)]);
    project.write("art/logo.png", red_over_blue()).render(&["a.glsl"]).assert_at(0.5, 0.25, BLUE);
    assert_eq!(project.check(&["a.glsl"]).diagnostics, []);
}

#[test]
fn compute_textures_count_for_one_frame() {
    let body = "imageAtomicAdd(computeTex[1], ivec2(3, 2), 1); imageStore(computeTex[0], ivec2(-1, 3), uvec4(9));\
        uint count = imageLoad(computeTexBack[1], ivec2(3, 2)).x, spilt = imageLoad(computeTexBack[0], ivec2(127, 2)).x;\
        out_color = vec4(spilt, float(count) == v2Resolution.x * v2Resolution.y, 0, 1);";
    Project::new(&[("a.glsl", &shader(body))]).render(&["a.glsl", "--frames", "3"]).assert_at(0.5, 0.5, GREEN);
}

#[test]
fn without_sound_the_spectrum_falls_from_bass_to_treble() {
    let body = "float bass = texture(texFFT, 0.01).r, treble = texture(texFFT, 0.9).r; out_color = vec4(bass > treble, treble > 0.0, 0, 1);";
    let code = shader(body).replace("in vec2", "uniform sampler1D texFFT; in vec2");
    Project::new(&[("a.glsl", &code)]).render(&["a.glsl"]).assert_at(0.5, 0.5, YELLOW);
}

#[test]
fn names_that_nvidia_s_driver_allows_compile() {
    let body = "float half = 0.5, union = half + half; out_color = vec4(0, union, 0, 1);";
    Project::new(&[("a.glsl", &shader(body))]).render(&["a.glsl"]).assert_at(0.5, 0.5, GREEN);
}
