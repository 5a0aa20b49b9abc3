//! `// @assert`.

use super::refusal;
use crate::harness::*;

fn limited(limit: &str) -> String {
    format!(
        "uniform float limit = {limit};\nvoid main() {{\n    // @assert gl_FragCoord.x < limit\n    gl_FragColor = vec4(1);\n}}"
    )
}

#[test]
fn a_failure_names_its_line_and_the_first_pixel() {
    Project::new(&[("a.frag", &limited("200.0"))]).render(&["a.frag"]).assert_at(0.5, 0.5, WHITE);
    let project = Project::new(&[("a.frag", &limited("40.0"))]);
    let message = refusal(&project, &["render", "a.frag", "-o", "../o.png", "--message-format", "short"]);
    assert!(message.starts_with("a.frag:3:5: error: this assertion fails at pixel 40,0"), "{message}");
}

#[test]
fn every_stage_and_frame_is_checked() {
    let source = "var<uniform> u_frame: u32;
        @vertex fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
            // @assert index != 2 || u_frame != 1
            return vec4f(array(vec2f(-1, -1), vec2f(3, -1), vec2f(-1, 3))[index], 0, 1);
        }
        @fragment fn shade() -> @location(0) vec4f { return vec4f(1); }";
    let compute = "@compute @workgroup_size(2, 2) fn check(@builtin(global_invocation_id) id: vec3u) {
            // @assert id.x + id.y < 4
        }";
    let scene = "[[pass]]\neffect = 'b.wgsl'\ndispatch = [2, 2]";
    let project = Project::new(&[("a.wgsl", source), ("b.wgsl", compute), ("reglow.toml", scene)]);
    project.render(&["a.wgsl"]);
    assert!(refusal(&project, &["render", "a.wgsl", "-o", "../o.png", "--frames", "3"]).contains("fails at vertex 2"));
    assert!(refusal(&project, &["render", "-o", "../o.png"]).contains("fails at invocation 3,1,0"));
}

#[test]
fn the_window_checks_them_too() {
    let project = Project::new(&[("a.frag", &limited("40.0")), ("reglow.toml", "[[pass]]\neffect = 'a.frag'")]);
    let mut window = project.watch();
    let errors = window.process.next("built", |event| !event.errors().is_empty()).errors();
    assert!(errors[0].line == 3 && errors[0].message.contains("pixel 40,0"), "{errors:?}");
    project.write("a.frag", limited("200.0"));
    window.process.next("built", |event| event.errors().is_empty());
}
