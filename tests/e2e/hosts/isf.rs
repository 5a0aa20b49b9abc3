//! The Interactive Shader Format.

use super::*;

fn shader(header: &str, colour: &str) -> String {
    format!("/*{{{header}}}*/\nvoid main() {{ gl_FragColor = {colour}; }}\n")
}

#[test]
fn inputs_have_their_defaults_in_sloppy_json() {
    let header = r#""INPUTS": [
        { "NAME": "on", "TYPE": "bool", "DEFAULT": 1 }, // a comment
        { "NAME": "bang", "TYPE": "event" },
        { "NAME": "mode", "TYPE": "long", "VALUES": [3, 7], "DEFAULT": "7" },
        { "NAME": "time", "TYPE": "float", "MIN": 0, "MAX": 2 },
        { "NAME": "at", "TYPE": "point2D", "DEFAULT": [0.25, 0.75] },
        { "NAME": "ink", "TYPE": "color", "DEFAULT": [0, 1, 0, 1], },
    ]"#;
    let colour =
        "on && !bang && mode == 7 && time == 1.0 && at == vec2(0.25, 0.75) && TIME == 3.0 ? ink : vec4(1, 0, 0, 1)";
    let text = format!("\u{feff}{}", shader(header, colour).replace('\n', "\r\n"));
    Project::new(&[("a.fs", &text)]).render(&["a.fs", "--time", "3"]).assert_at(0.5, 0.5, GREEN);
}

#[test]
fn images_come_from_the_command_line_then_a_test_picture() {
    let header = r#""INPUTS": [{ "NAME": "one", "TYPE": "image" }, { "NAME": "two", "TYPE": "image" }],
        "IMPORTED": { "logo": { "PATH": "./logo.png" } }"#;
    let colour =
        "IMG_PIXEL(one, isf_FragNormCoord * IMG_SIZE(one)) + IMG_THIS_PIXEL(logo) * float(IMG_SIZE(two).x > 99.0)";
    let project = Project::new(&[("fx/a.fs", &shader(header, colour))]);
    let picture =
        project.write("t.png", red_over_blue()).write("fx/logo.png", plain(GREEN)).render(&["fx/a.fs", "t.png"]);
    picture.assert_at(0.5, 0.25, YELLOW);
    picture.assert_at(0.5, 0.75, [0, 255, 255]);
    assert_eq!(project.check(&["fx/a.fs"]).diagnostics, []);
}

#[test]
fn buffers_have_their_sizes_and_persist_only_if_they_say_so() {
    let header = r#""INPUTS": [{ "NAME": "rows", "TYPE": "float", "DEFAULT": 5 }], "PERSISTENT_BUFFERS": ["kept"], "PASSES": [
        { "TARGET": "kept", "FLOAT": true, "WIDTH": "max(floor($WIDTH / 3.0), 1)", "HEIGHT": "-(1 - 2 * $rows)" },
        { "TARGET": "fresh" }, {}]"#;
    let last = "vec4(IMG_THIS_PIXEL(kept).r / 12.0, IMG_THIS_PIXEL(fresh).g, IMG_SIZE(kept) == vec2(42, 9), 1)";
    let colour =
        format!("PASSINDEX == 0 ? IMG_THIS_PIXEL(kept) + 4.0 : PASSINDEX == 1 ? IMG_THIS_PIXEL(fresh) + 0.25 : {last}");
    Project::new(&[("a.fs", &shader(header, &colour))]).render(&["a.fs", "--frames", "3"]).assert_at(
        0.5,
        0.5,
        [255, 64, 255],
    );
}

#[test]
fn a_vertex_shader_works_at_the_corners_of_the_picture() {
    let vertex = "varying vec2 at; void main() { isf_vertShaderInit(); at = min(isf_FragNormCoord, 1.0) * gain; }";
    let header = r#""INPUTS": [{ "NAME": "gain", "TYPE": "float", "DEFAULT": 1 }]"#;
    let fragment = shader(header, "vec4(at, 0, 1)").replace("void", "varying vec2 at; void");
    let project = Project::new(&[("a.fs", &fragment), ("a.vs", vertex)]);
    project.render(&["a.fs"]).assert_at(0.75, 0.25, [192, 190, 0]);
    assert_eq!(project.check(&["a.vs"]).diagnostics, []);
}

#[test]
fn a_shader_with_passes_is_an_effect_twice_in_one_project() {
    let header = r#""INPUTS": [{ "NAME": "inputImage", "TYPE": "image" }, { "NAME": "ink", "TYPE": "color" }],
        "PASSES": [{ "TARGET": "sum" }]"#;
    let passes = "[[pass]]\neffect = 'add.fs'\ntarget = 'first'\nuniforms = { inputImage = 'black.png', ink = [1, 0, 0, 1] }\n\
        [[pass]]\neffect = 'add.fs'\nuniforms = { inputImage = { target = 'first' }, ink = [0, 1, 0, 1] }";
    let project =
        Project::new(&[("add.fs", &shader(header, "IMG_THIS_PIXEL(inputImage) + ink")), ("reglow.toml", passes)]);
    project.write("black.png", plain(BLACK)).render(&[]).assert_at(0.5, 0.5, YELLOW);
    assert_eq!(project.check(&[]).diagnostics, []);
}

#[test]
fn an_edit_of_the_header_shows() {
    let with_default =
        |ink| shader(&format!(r#""INPUTS": [{{ "NAME": "ink", "TYPE": "color", "DEFAULT": {ink} }}]"#), "ink");
    let project = Project::new(&[("a.fs", &with_default("[1, 0, 0]"))]);
    let window = project.window(&["watch", "--no-ui", "a.fs"], [SIZE; 2]);
    window.shows(RED);
    project.write("a.fs", with_default("[0, 1, 0]"));
    window.shows(GREEN);
    project.write(
        "a.fs",
        shader(r#""PASSES": [{ "TARGET": "b" }, {}]"#, "PASSINDEX == 0 ? vec4(0, 0, 1, 1) : IMG_THIS_PIXEL(b)"),
    );
    window.shows(BLUE);
}

#[test]
fn errors_are_on_the_user_s_lines() {
    let project = Project::empty();
    for (header, colour, expected) in [
        ("\n\n", "nope", "4: cannot find `nope`"),
        ("\n\"INPUTS\" [", "vec4(1)", "2: this JSON is damaged"),
        ("\"INPUTS\": [\n{ \"NAME\": \"a\", \"TYPE\": \"flaot\" }]", "vec4(1)", "2: "),
        (
            "\"INPUTS\": [\n{ \"NAME\": \"a; int b\", \"TYPE\": \"float\" }]",
            "vec4(1)",
            "2: \"a; int b\" cannot be the name",
        ),
        ("\"PASSES\": [\n{ \"TARGET\": \"a\", \"WIDTH\": \"$WIDTH *\" }]", "vec4(1)", "2: this formula ends"),
        (
            "\"IMPORTED\": {\n\"a\": { \"PATH\": \"../a.png\" } }",
            "vec4(1)",
            "2: `../a.png` is no file in this shader's folder",
        ),
    ] {
        let errors = errors(project.write("a.fs", shader(header, colour)), &["a.fs"]);
        assert!(errors.len() == 1 && errors[0].starts_with(&format!("a.fs:{expected}")), "{errors:?}");
    }
}

#[test]
fn an_effect_file_s_values_reach_every_pass() {
    let header = r#""INPUTS": [{ "NAME": "ink", "TYPE": "color" }], "PASSES": [{ "TARGET": "first" }, {}]"#;
    let effect = "shader = 'a.fs'\nuniforms = { ink = [0, 0.5, 0, 1] }";
    let project = Project::new(&[("a.fs", &shader(header, "IMG_THIS_PIXEL(first) + ink")), ("a.effect.toml", effect)]);
    project.render(&["a.effect.toml"]).assert_at(0.5, 0.5, GREEN);
    project.write("a.effect.toml", format!("host = 'none'\n{effect}"));
    assert!(errors(&project, &["a.effect.toml"]).iter().any(|error| error.contains("cannot find `ink`")));
}
