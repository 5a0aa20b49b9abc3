//! Shaders from tutorials and other engines, with the options that their build lines had.

use crate::harness::*;

#[test]
fn a_tutorials_pair_draws_without_a_warning() {
    let vertex = "#version 330 core\nin vec3 aPos; in vec3 aNormal; out vec3 n; uniform mat4 model, view, projection;\n\
        uniform mat3 normalMatrix; void main() { n = normalMatrix * aNormal; gl_Position = projection * view * model * vec4(aPos, 1); }";
    let fragment = "#version 330 core\nin vec3 n; out vec4 o; uniform vec3 viewPos; uniform float time;\n\
        void main() { o = vec4(time, step(0.9, dot(n, normalize(viewPos))), 0, 1); }";
    let project = Project::new(&[("a.vert", vertex), ("a.frag", fragment)]);
    project.render(&["a.vert", "a.frag", "--time", "1"]).assert_at(0.5, 0.5, YELLOW);
    assert_eq!(project.check(&["a.vert", "a.frag"]).diagnostics, []);
}

#[test]
fn any_other_value_wins_over_a_common_name() {
    for (declaration, uniforms, expected) in [
        ("uniform float time;", "", YELLOW),
        ("uniform float time = 0.0;", "", GREEN),
        ("// @default time = 0\nuniform float time;", "", GREEN),
        ("uniform float time;", "time = 0", GREEN),
        ("uniform int time;", "", GREEN),
    ] {
        let shader = format!("{declaration}\nvoid main() {{ gl_FragColor = vec4(time, 1, 0, 1); }}");
        let pass = format!("[[pass]]\neffect = 'a.frag'\nuniforms = {{ {uniforms} }}");
        Project::new(&[("a.frag", &shader), ("reglow.toml", &pass)])
            .render(&["--time", "1"])
            .assert_at(0.5, 0.5, expected);
    }
}

#[test]
fn an_unset_uniforms_hint_names_the_likely_cure() {
    for (declaration, read, hint) in [
        ("mat4 cameraProjection2", "cameraProjection2[0]", "`cameraProjection2 = { builtin = \"view_projection\" }`"),
        ("mat4 perspective", "perspective[0]", "{ builtin = \"projection\" }"),
        ("vec2 pointer", "pointer.x", "{ builtin = \"mouse\" }"),
        ("float u_tmie", "u_tmie", "did you mean `u_time`"),
        ("float u_gain", "u_gain", "{ link = \"gain\" }"),
        ("sampler2D u_glow", "texture2D(u_glow, vec2(0))", "{ target = \"glow\" }"),
        ("float u_size", "u_size", "set it to a number"),
    ] {
        let shader = format!("uniform {declaration};\nvoid main() {{ gl_FragColor = vec4({read}); }}");
        let toml = "params.gain = 1\n[[pass]]\neffect = 'a.frag'\ntarget = 'glow'";
        let printed = Project::new(&[("a.frag", &shader), ("reglow.toml", toml)]).run(&["check"]).stderr;
        assert!(printed.contains(hint), "{printed}");
        assert_eq!(printed.contains("did you mean"), hint.contains("did you mean"), "{printed}");
    }
}

#[test]
fn include_folders_and_defines_reach_every_command_that_builds() {
    let project = Project::new(&[
        ("sub/reglow.toml", "[[pass]]\neffect = 'a.effect.toml'"),
        ("sub/a.effect.toml", "shader = 'a.frag'\ndefines.R = 0"),
        ("sub/a.frag", "#include <c.glsl>\nvoid main() { gl_FragColor = C; }"),
        ("../far away/c.glsl", "#define C vec4(R, G, 0, 1)"),
    ]);
    let options = ["-I", "../far away", "-DG", "-D", "R=2.0 - 1.0"];
    project.render(&[&["sub"], &options[..]].concat()).assert_at(0.5, 0.5, YELLOW);
    let commands: [&[&str]; 5] = [
        &["check", "sub"],
        &["graph", "sub"],
        &["why", "../far away/c.glsl", "sub"],
        &["build", "sub", "-o", "../out"],
        &["inspect", "sub/a.frag"],
    ];
    commands.iter().for_each(|command| drop(project.succeed(&[command, &options[..]].concat())));
    assert_eq!(project.run(&["check", "sub", "-D", "1x"]).code, 2);
    assert_eq!(project.run(&["check", "sub", "--host", "nobody"]).code, 2);
}

#[test]
fn two_glsl_files_make_a_pair_whose_own_textures_get_the_images() {
    let vertex = "#version 330\nin vec3 aPos; uniform mat4 mvp; out float on; void main() { on = 1.0; gl_Position = mvp * vec4(aPos, 1); }";
    let fragment = "#version 330\nuniform sampler2D texture1, texture2; in float on; out vec4 colour;
        void main() { colour = on * vec4(texture(texture1, vec2(0)).r, texture(texture2, vec2(0)).g, 0, 1); }";
    let project = Project::new(&[("vertex.glsl", vertex), ("fragment.glsl", fragment)]);
    project.write("red.png", super::plain(RED)).write("green.png", super::plain(GREEN));
    project.render(&["fragment.glsl", "vertex.glsl", "red.png", "green.png"]).assert_at(0.5, 0.5, YELLOW);
}
