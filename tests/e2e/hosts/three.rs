//! ShaderMaterials of three.js.

use super::{errors, red_over_blue};
use crate::harness::*;

const SPHERE: &str = "varying vec2 vUv;\nvoid main() {\nvUv = uv;\ngl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);\n}";
const PLANE: &str = "varying vec2 vUv; void main() { vUv = uv; gl_Position = vec4(position, 1.0); }";

fn fragment(colour: &str) -> String {
    format!("uniform sampler2D map;\nvarying vec2 vUv;\nvoid main() {{\ngl_FragColor = {colour};\n}}")
}

#[test]
fn a_vertex_shader_without_a_camera_fills_the_window_with_v_upwards() {
    let project = Project::new(&[("a.vert", PLANE), ("a.frag", &fragment("vec4(step(0.5, vUv), 0, 1)"))]);
    let picture = project.render(&["a.vert", "a.frag"]);
    picture.assert_at(0.02, 0.02, GREEN);
    picture.assert_at(0.98, 0.98, RED);
}

#[test]
fn an_image_is_upright_on_the_sphere() {
    let project = Project::new(&[("a.vert", SPHERE), ("a.frag", &fragment("texture2D(map, vUv)"))]);
    let picture = project.write("t.png", red_over_blue()).render(&["a.vert", "a.frag", "t.png"]);
    picture.assert_at(0.5, 0.35, RED);
    picture.assert_at(0.5, 0.65, BLUE);
    picture.assert_at(0.02, 0.02, [0; 3]);
    assert_eq!(project.check(&["a.vert", "a.frag", "t.png"]).diagnostics, []);
}

#[test]
fn chunks_work_and_encode_the_colour_once() {
    let vertex = "#include <common>\n#include <normal_pars_vertex>\n#include <fog_pars_vertex>\nvoid main() {\n\
        #include <beginnormal_vertex>\n#include <defaultnormal_vertex>\n#include <normal_vertex>\n\
        #include <begin_vertex>\n#include <skinning_vertex>\n#include <project_vertex>\n}";
    let fragment = "\u{feff}#include <common>\r\n#include <packing>\r\n#include <normal_pars_fragment>\r\nvoid main() {\r\n\
        gl_FragColor = vec4(0.214, saturate(PI * packNormalToRGB(vNormal).z), 0, 1);\r\n\
        #include <tonemapping_fragment>\r\n#include <colorspace_fragment>\r\n}";
    let effect = "vertex = 'a.vert'\nfragment = 'a.frag'";
    let project = Project::new(&[("a.vert", vertex), ("a.frag", fragment), ("a.effect.toml", effect)]);
    for output in ["raw", "srgb"] {
        project
            .write("reglow.toml", format!("output = '{output}'\n[[node]]\nmesh = 'sphere'\neffect = 'a.effect.toml'"));
        project.render(&[]).assert_at(0.5, 0.5, [127, 255, 0]);
    }
}

#[test]
fn a_fragment_shader_alone_may_declare_its_own_output() {
    let fragment = "in vec3 vNormal; out vec4 colour; void main() { colour = vec4(0, step(0.9, vNormal.z), 0, 1); }";
    Project::new(&[("a.frag", fragment)]).render(&["a.frag", "--host", "three"]).assert_at(0.5, 0.5, GREEN);
}

#[test]
fn errors_are_at_the_users_lines() {
    let project = Project::new(&[("a.vert", &SPHERE.replace("= uv", "= nope")), ("a.frag", &fragment("vec4(1)"))]);
    for arguments in [&["a.vert", "a.frag"][..], &["a.vert"]] {
        assert!(
            matches!(&errors(&project, arguments)[..], [only, ..] if only.starts_with("a.vert:3:") && only.contains("nope"))
        );
    }
    project.write("a.vert", SPHERE).write("a.frag", format!("#include <lights_pars_begin>\n{}", fragment("vec4(1)")));
    let found = errors(&project, &["a.vert", "a.frag"]);
    assert!(found[0].starts_with("a.frag:1:") && found[0].contains("lights_pars_begin"), "{found:?}");
}

#[test]
fn both_shaders_reload() {
    let project = Project::new(&[("a.vert", PLANE), ("a.frag", &fragment("vec4(1, 0, 0, 1)"))]);
    let window = project.window(&["watch", "a.vert", "a.frag", "--no-ui"], [SIZE; 2]);
    window.shows(RED);
    project.write("a.frag", fragment("vec4(0, step(2.0, vUv.x), 1.0 - step(2.0, vUv.x), 1)"));
    window.shows(BLUE);
    project.write("a.vert", SPHERE.replace("= uv", "= uv + 2.0"));
    window.shows(GREEN);
}

#[test]
fn colour_and_depth_functions_are_there_unless_the_shader_has_its_own() {
    let shader = "#include <packing>
        vec4 sRGBToLinear(vec4 color) { return vec4(1); }
        void main() {
            float depth = unpackRGBAToDepth(packDepthToRGBA(0.3)), grey = sRGBTransferEOTF(sRGBTransferOETF(vec4(0.2))).r;
            gl_FragColor = sRGBToLinear(vec4(0)) * vec4(abs(depth - 0.3) < 1e-6, abs(grey - 0.2) < 1e-3, luminance(vec3(1)), 1);
        }";
    Project::new(&[("a.frag", shader)]).render(&["a.frag"]).assert_at(0.5, 0.5, WHITE);
}

#[test]
fn a_fragment_shader_that_needs_only_its_uv_fills_the_window_or_a_pass() {
    let shader = "varying vec2 vUv;\nvoid main() { gl_FragColor = vec4(step(0.5, vUv), 0, 1); }";
    let project = Project::new(&[("a.frag", shader), ("reglow.toml", "[[pass]]\neffect = 'a.frag'")]);
    for picture in [project.render(&["a.frag"]), project.render(&[])] {
        picture.assert_at(0.01, 0.01, GREEN);
        picture.assert_at(0.99, 0.99, RED);
    }
}
