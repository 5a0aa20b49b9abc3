//! The shaders of glslViewer and glslCanvas.

use super::*;

#[test]
fn buffers_have_the_sizes_of_their_comments() {
    let code =
        "uniform sampler2D u_buffer0; // 0.25\nuniform sampler2D u_doubleBuffer0; // 7x3\nuniform vec2 u_resolution;
        void main() {
            vec4 first = texture2D(u_buffer0, vec2(0.5)), second = texture2D(u_doubleBuffer0, vec2(0.5));
        #ifdef BUFFER_0
            gl_FragColor = vec4(u_resolution, 0, 0);
        #elif defined( DOUBLE_BUFFER_0 )
            gl_FragColor = vec4(u_resolution, second.z + 1.0, 0);
        #else
            gl_FragColor = vec4(first.xy == vec2(32), second.xyz == vec3(7, 3, 2), 0, 1);
        #endif
        }";
    Project::new(&[("a.frag", code)]).render(&["a.frag", "--frames", "2"]).assert_at(0.5, 0.5, YELLOW);
}

#[test]
fn a_model_stands_between_its_background_and_the_postprocessing() {
    let code = "uniform sampler2D u_scene, u_sceneDepth; uniform vec3 u_camera; uniform float u_cameraNearClip;
        varying vec2 v_texcoord;
        #ifdef MODEL_VERTEX_NORMAL
        varying vec3 v_normal;
        #endif
        void main() {
        #if defined(BACKGROUND)
            gl_FragColor = vec4(0, 0, 1, 1);
        #elif defined(POSTPROCESSING)
            gl_FragColor = texture2D(u_scene, v_texcoord);
            gl_FragColor.g = float(texture2D(u_sceneDepth, v_texcoord).r < 1.0 && u_cameraNearClip > 0.0);
        #else
            gl_FragColor = vec4(dot(v_normal, normalize(u_camera)) > 0.9, 0, 0, 1);
        #endif
        }";
    let picture = Project::new(&[("a.frag", code)]).render(&["a.frag"]);
    picture.assert_at(0.5, 0.5, YELLOW);
    picture.assert_at(0.02, 0.02, BLUE);
}

#[test]
fn the_postprocessing_reads_further_pictures_of_the_model() {
    let code = "uniform sampler2D u_sceneNormal, u_scenePosition, u_sceneBuffer0; varying vec2 v_texcoord;
        void main() {
        #if defined(POSTPROCESSING)
            bool is_ahead = texture2D(u_scenePosition, v_texcoord).z < 0.0;
            gl_FragColor = vec4(texture2D(u_sceneNormal, v_texcoord).z, is_ahead, texture2D(u_sceneBuffer0, v_texcoord).b, 1);
        #elif defined(SCENE_BUFFER_0)
            gl_FragColor = vec4(0, 0, 1, 1);
        #elif defined(MODEL_VERTEX_NORMAL)
            gl_FragColor = vec4(0);
        #endif
        }";
    let picture = Project::new(&[("a.frag", code)]).render(&["a.frag"]);
    picture.assert_at(0.5, 0.5, WHITE);
    picture.assert_at(0.02, 0.02, BLACK);
}

#[test]
fn a_pyramid_fills_what_is_transparent() {
    let code = "uniform sampler2D u_pyramid0; varying vec2 v_texcoord;
        void main() {
        #ifdef PYRAMID_0
            gl_FragColor = v_texcoord.x < 0.1 ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 0);
        #else
            gl_FragColor = texture2D(u_pyramid0, v_texcoord);
        #endif
        }";
    Project::new(&[("a.frag", code)]).render(&["a.frag"]).assert_at(0.9, 0.5, GREEN);
}

#[test]
fn a_shader_s_own_macros_and_values_stay_its_own() {
    let code = "#define BUFFER_0\nuniform sampler2D u_buffer0; uniform vec4 u_light; uniform float u_area = 0.0;
        void main() {
        #ifdef BUFFER_0
            gl_FragColor = vec4(u_area, 1, 0, 1) + u_light;
        #endif
        }";
    let project = Project::new(&[("a.frag", code)]);
    project.render(&["a.frag"]).assert_at(0.5, 0.5, GREEN);
}

#[test]
fn a_sampler_s_comment_names_its_image() {
    let code = "uniform sampler2D u_moon; // data/moon.png\nvoid main() { gl_FragColor = texture2D(u_moon, vec2(0)); }";
    Project::new(&[("a.frag", code)])
        .write("data/moon.png", plain(GREEN))
        .render(&["a.frag"])
        .assert_at(0.5, 0.5, GREEN);
}
