//! What every host's files have in the window: reloading, sliders, and errors that leave the last picture up.

use super::*;

/// The first file is opened. Its `BLUE` is on `line`, and its picture is `gain` in red, a 1 in green and that blue.
/// `gain` starts at 0. The files are saved with a byte-order mark and CRLF, in a folder with a space and an accent.
#[track_caller]
fn is_live(files: &[(&str, &str)], line: u32) {
    let project = Project::empty();
    let save = |blue: &str| {
        for (name, text) in files {
            let text = text.replace("BLUE", blue).replace('\n', "\r\n");
            project.write(&format!("my café/{name}"), format!("\u{feff}{text}"));
        }
    };
    save("0.0");
    let opened = format!("my café/{}", files[0].0);
    let mut window = project.window(&["watch", "--no-ui", &opened], [SIZE; 2]);
    window.shows(GREEN);
    project.succeed(&["set", "gain", "1", "--project", &opened]);
    window.shows(YELLOW);
    save("nope");
    let errors =
        window.process.next("built", |event| event.errors().iter().any(|it| it.message.contains("nope"))).errors();
    assert!(errors.len() == 1 && errors[0].file.starts_with(&opened) && errors[0].line == line, "{errors:?}");
    window.shows(YELLOW);
    save("1.0");
    window.shows(WHITE);
}

#[test]
fn a_shadertoy_export() {
    let export = r#"{"renderpass": [
        {"type": "buffer", "name": "Buffer A", "code": "uniform float gain;\nvoid mainImage(out vec4 o, vec2 p) { o = vec4(gain, 1, BLUE, 1); }"},
        {"type": "image", "inputs": [{"channel": 0, "type": "buffer", "id": 257}],
            "code": "void mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, vec2(0.5)); }"}]}"#;
    is_live(&[("a.json", export)], 2);
}

#[test]
fn a_shader_with_directives() {
    is_live(
        &[(
            "a.glsl",
            &format!("#iChannel0 \"self\"\n#iUniform float gain = 0.0\n{}", main_image("vec4(gain, 1, BLUE, 1)")),
        )],
        3,
    );
}

#[test]
fn isf() {
    let shader = r#"/*{"INPUTS": [{"NAME": "gain", "TYPE": "float", "DEFAULT": 0}], "PASSES": [{"TARGET": "red"}, {}]}*/
        void main() { gl_FragColor = vec4(PASSINDEX == 0 ? gain : gain * IMG_THIS_PIXEL(red).r, 1, BLUE, 1); }"#;
    is_live(&[("a.fs", shader)], 2);
}

#[test]
fn bonzomatic() {
    let shader = "#version 410 core
        uniform float fGlobalTime, gain; uniform sampler2D texPreviousFrame; out vec4 color;
        void main() { color = vec4(gain, 1.0 + texture(texPreviousFrame, vec2(fGlobalTime)).g, BLUE, 1); }";
    is_live(&[("a.glsl", shader)], 3);
}

#[test]
fn glslviewer() {
    let shader = "uniform sampler2D u_buffer0; uniform float gain;
        void main() {
        #ifdef BUFFER_0
            gl_FragColor = vec4(gain, 1, BLUE, 1);
        #else
            gl_FragColor = vec4(gain, 1, 1, 1) * texture2D(u_buffer0, vec2(0.5));
        #endif
        }";
    is_live(&[("a.frag", shader)], 4);
}

#[test]
fn compute_toys() {
    let shader = "#storage red f32
        @compute @workgroup_size(1) fn first() { red = custom.gain; }
        @compute @workgroup_size(8, 8) fn second(@builtin(global_invocation_id) id: uint3) {
            textureStore(screen, id.xy, float4(red * custom.gain, 1, BLUE, 1));
        }";
    is_live(&[("a.wgsl", shader), ("a.json", r#"{"uniforms": [{"name": "gain", "value": 0}]}"#)], 4);
}

#[test]
fn three() {
    let shader =
        "uniform float gain;\nvoid main() { gl_FragColor = vec4(gain, 1, BLUE, 1);\n#include <colorspace_fragment>\n}";
    is_live(&[("a.frag", shader)], 2);
}
