//! The directives of VS Code's Shader Toy extension.

use super::*;

#[test]
fn directives_set_channels_and_uniforms() {
    let header = "#iChannel5 \"file://t.png\"\r\n#iChannel5::WrapMode \"Clamp\"\r\n\
        #iUniform color3 tint = color3(0.0, 1.0, 0.0)\r\n#iUniform float shift = -1.0 in { -2.0, 2.0 }\r\n#iKeyboard\r\n";
    let code = main_image("texture(iChannel5, vec2(0.5, 0.75 + shift)) + vec4(tint, 1) + vec4(isKeyDown(Key_A))");
    let project = Project::new(&[("shaders/a.glsl", &format!("{header}{code}"))]);
    project.write("shaders/t.png", red_over_blue()).render(&["shaders/a.glsl"]).assert_at(0.5, 0.5, [0, 255, 255]);
    assert_eq!(project.check(&["shaders/a.glsl"]).diagnostics, []);
}

#[test]
fn shaders_feed_each_other_and_themselves() {
    let counter = format!("#iChannel0 \"self\"\n{}", main_image("texture(iChannel0, uv) + vec4(0.25, 0, 0, 0)"));
    let sum = "vec4(texture(iChannel0, uv).r, texture(iChannel1, uv).g + 0.25, 0, 1)";
    let main = format!("#iChannel0 \"file://lib/counter.glsl\"\n#iChannel1 \"self\"\n{}", main_image(sum));
    let project = Project::new(&[("a.glsl", &main), ("lib/counter.glsl", &counter)]);
    project.render(&["a.glsl", "--frames", "2"]).assert_at(0.5, 0.5, [128, 128, 0]);
}

#[test]
fn a_wrong_directive_is_an_error_on_its_line() {
    let project = Project::empty();
    for (directive, expected) in [
        ("#iChannel0 \"file://gone.png\"", "cannot read `gone.png`"),
        ("#iChannel0 \"file://gone.glsl\"", "cannot read `gone.glsl`"),
        ("#iChannel0::WrapMode \"Round\"", "a channel has no setting"),
        ("#iUniform mat2 turn", "expected a uniform like"),
    ] {
        project.write("a.glsl", format!("// A shader\n{directive}\n{}", main_image("texture(iChannel0, uv)")));
        let errors = errors(&project, &["a.glsl"]);
        assert!(errors.len() == 1 && errors[0].starts_with(&format!("a.glsl:2: {expected}")), "{errors:?}");
    }
}
