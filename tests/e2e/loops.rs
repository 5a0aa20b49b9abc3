//! A loop that does not end costs an error on its line, and neither the window nor the picture.

use crate::harness::*;

const PROJECT: &str = "[[pass]]\neffect = \"a.frag\"";

/// Its loop is on line 4, and it draws `colour` if that ends.
fn shader(step: &str, colour: &str) -> String {
    format!(
        "uniform float u_step = 1.0;\nvoid main() {{\n    float x = 0.0;
        for (float i = 0.0; i < 4.0; i += {step})
            for (int j = 0; j < 3; j++) x += sin(x + gl_FragCoord.x);
        gl_FragColor = vec4({colour} + 1e-30 * x, 1.0);\n}}"
    )
}

#[track_caller]
fn assert_blames_the_loop(errors: &[Problem]) {
    assert!(
        matches!(errors, [error] if (&*error.file, error.line) == ("a.frag", 4) && error.message.contains("loop")),
        "{errors:?}"
    );
}

#[test]
fn render_ends_with_an_error_and_writes_nothing() {
    let compute = "@group(0) @binding(0) var<storage, read_write> sum: u32;\n@compute @workgroup_size(4) fn cs() {
        var i = 1u;\nwhile i != sum { i += 2u; }\nsum = i; }";
    let vertex = "#version 330\nuniform float u_zero; void main() {\nfloat x = 1.0;\nwhile (x > u_zero) x += u_zero;
        gl_Position = vec4(x); }";
    let project = Project::new(&[("a.frag", &shader("0.0", "vec3(1)")), ("a.wgsl", compute), ("a.vert", vertex)]);
    project.write("b.frag", "#version 330\nout vec4 o; void main() { o = vec4(1); }");
    project.write("reglow.toml", "[[pass]]\neffect = \"a.wgsl\"\ndispatch = [64, 1, 1]");
    for (files, blamed) in [(&["a.frag"][..], "a.frag:4:"), (&[], "a.wgsl:4:"), (&["a.vert", "b.frag"], "a.vert:4:")] {
        let output = project.run(&[&["render", "-o", "o.png", "--message-format", "short"], files].concat());
        assert!(output.code == 1 && output.stderr.contains(blamed), "{}", output.stderr);
        assert!(!project.path("o.png").exists());
    }
}

#[test]
fn the_debugger_is_on_the_budget_too() {
    let asserting = shader("0.0", "vec3(1)").replace("gl_FragColor", "// @assert x < 1e30\ngl_FragColor");
    let project = Project::new(&[("a.frag", &shader("0.0", "vec3(1)")), ("b.frag", &asserting)]);
    for (arguments, blamed) in [
        (&["render", "a.frag", "-o", "o.png", "--show", "a.frag:5:x"][..], "a.frag:4:"),
        (&["render", "b.frag", "-o", "o.png"], "b.frag:4:"),
        (&["debug", "a.frag", "--pixel", "1,1"], "a.frag:4:"),
    ] {
        let output = project.run(&[arguments, &["--size", "1024x1024", "--message-format", "short"]].concat());
        assert!(output.code == 1 && output.stderr.contains(blamed), "{}", output.stderr);
    }
}

#[test]
fn a_project_can_change_the_budget() {
    let long = "void main() { float x = 0.0;\n\n\nfor (int i = 0; i < 30000; i++) x = sin(x + gl_FragCoord.x);
        gl_FragColor = vec4(1, 1e-30 * x, 0, 1); }";
    let project = Project::new(&[("a.frag", long), ("reglow.toml", &format!("loop_budget = 1\n{PROJECT}"))]);
    let output = project.run(&["render", "-o", "o.png", "--size", "4x4"]);
    assert!(output.code == 1 && output.stderr.contains("raise `loop_budget`"), "{}", output.stderr);
    project.write("reglow.toml", format!("loop_budget = 3\n{PROJECT}"));
    project.render(&["--size", "4x4"]).assert_at(0.5, 0.5, RED);
}

#[test]
fn the_last_good_program_runs_on_in_the_same_window() {
    let project = Project::new(&[("a.frag", &shader("1.0", "vec3(u_step, 0, 0)")), ("reglow.toml", PROJECT)]);
    let mut window = project.watch();
    window.process.presented();
    window.shows(RED);
    #[cfg(target_os = "linux")]
    let viewer = window.process.viewer();
    project.write("a.frag", shader("0.0", "vec3(0, u_step, 1)"));
    assert_blames_the_loop(&window.process.next("built", |event| !event.errors().is_empty()).errors());
    window.screen.picture().assert_at(0.5, 0.5, RED);
    project.succeed(&["set", "u_step", "0"]);
    window.shows(BLACK);

    project.write("a.frag", shader("2.0", "vec3(0, 1, 0)"));
    window.shows(GREEN);
    window.process.next("built", |event| event.errors().is_empty());
    #[cfg(target_os = "linux")]
    assert_eq!(window.process.viewer(), viewer);
}

#[test]
fn a_long_loop_that_ends_is_shown_though_its_draft_takes_too_many_turns() {
    let long = "uniform int u_turns = 12000;
        float heavy(float x) { return sin(x) + cos(x) * tan(x) + exp(sin(x)) + atan(x) + pow(abs(x), 0.3); }
        void main() { float x = gl_FragCoord.x;
        for (int i = 0; i < u_turns; i++) x = heavy(heavy(heavy(heavy(heavy(heavy(heavy(heavy(x))))))));
        gl_FragColor = vec4(x == 12345.0 ? 1.0 : 0.0, 1, 0, 1); }";
    let project = Project::new(&[("a.frag", &shader("1.0", "vec3(1, 0, 0)")), ("reglow.toml", PROJECT)]);
    let screen = Screen::new(8, 8);
    let mut command = project.command(&["watch", "--no-ui", "--json", "--size", "8x8"]);
    let window = Window { process: Process::start(command.env("DISPLAY", &screen.display)), screen };
    window.shows(RED);
    project.write("a.frag", long);
    window.shows(GREEN);
}

#[test]
fn a_value_that_makes_a_loop_endless_holds_the_picture_until_it_changes() {
    let project =
        Project::new(&[("a.frag", &shader("u_step", "vec3(u_step, 1.0 - u_step, 0)")), ("reglow.toml", PROJECT)]);
    let mut window = project.watch();
    window.shows(RED);
    project.succeed(&["set", "u_step", "0"]);
    assert_blames_the_loop(&window.process.next("built", |event| !event.errors().is_empty()).errors());
    window.screen.picture().assert_at(0.5, 0.5, RED);
    project.succeed(&["set", "u_step", "0.002"]);
    window.process.next("built", |event| event.errors().is_empty());
    window.shows(GREEN);
}

/// Without its workaround, lavapipe of Mesa 22 would compile each of these for days.
#[test]
fn long_rows_of_loops_compile() {
    let counting = "for (int i = 0; i < 2 + int(gl_FragCoord.x); i++) x = mod(x + 1.0, 999.0);";
    let shader = |row: &str| {
        format!(
            "float x = 0.0; void count() {{ {counting} }}\nvoid main() {{ {row}\ngl_FragColor = vec4(x == 80.0, 0, 0, 1); }}"
        )
    };
    for row in [counting.repeat(40), "count();".repeat(40), "for (int j = 0; j < 20; j++) { count(); count(); }".into()]
    {
        let project = Project::new(&[("a.frag", &shader(&row))]);
        for show in [&[][..], &["--show", "a.frag:3:x"]] {
            let mut command = project.command(&[&["render", "a.frag", "-o", "o.png", "--size", "1x1"], show].concat());
            assert!(command.env("REGLOW_QUIRKS", "all").status().unwrap().success());
            assert_eq!(Picture::open(&project.path("o.png")).unwrap().pixels[0][0], 255, "{row}");
        }
    }
}
